import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from voxlib.cli.main import main

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def require(present, what):
    """Skip where something is missing, except in CI, which has to run everything."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    require((folder / "oracles").is_dir(), "the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def program():
    """The path of a program that a test needs, such as `praat`."""

    def find(name):
        require(shutil.which(name), f"the program {name}")
        return shutil.which(name)

    return find


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Tests never see the user's cache or model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOXLIB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("VOXLIB_MODELS", str(tmp_path_factory.mktemp("models")))
        yield


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `voxlib ARGUMENTS...` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
