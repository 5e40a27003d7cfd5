import pandas as pd
import pytest

from voxlib.casework.demo.synthetic import make_voices


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """A synthetic population and a case. Tests share these files, so they must not change them."""
    return make_voices(tmp_path_factory.mktemp("voices"))


@pytest.fixture
def rows(voices):
    """The synthetic population's manifest as a table with absolute paths, to change and to save."""
    table = pd.read_csv(voices.manifest, dtype=str)
    return table.assign(audio=[str(voices.manifest.parent / name) for name in table["audio"]])


@pytest.fixture
def saved(tmp_path):
    """Save a table as a manifest, and return its path."""

    def save(table, name="manifest.csv"):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save
