import pytest

from voxlib.casework.synthetic import make_voices


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """A synthetic population and a case. Tests share these files, so they must not change them."""
    return make_voices(tmp_path_factory.mktemp("voices"))
