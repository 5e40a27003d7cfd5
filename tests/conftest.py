import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from voxlib.annotation import sphinx_files
from voxlib.cli.main import main
from voxlib.synthetic.recordings import make_voices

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
def voices(tmp_path_factory):
    """A synthetic population and a case. Tests share these files, so they must not change them."""
    return make_voices(tmp_path_factory.mktemp("voices"))


@pytest.fixture(scope="session")
def program():
    """The path of a program that a test needs, such as `praat`."""

    def find(name):
        require(shutil.which(name), f"the program {name}")
        return shutil.which(name)

    return find


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Tests never see the user's cache or model. Parallel workers share a cache, to save time."""
    own = tmp_path_factory.getbasetemp()
    cache = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOXLIB_CACHE", str(cache))
        patch.setenv("VOXLIB_MODELS", str(tmp_path_factory.mktemp("models")))
        yield


@pytest.fixture(scope="session", autouse=True)
def aligner():
    """Where PocketSphinx is absent, as on Python 3.14, a test is skipped when it comes to need it."""
    with pytest.MonkeyPatch.context() as patch:
        if find_spec("pocketsphinx") is None:
            patch.setattr(sphinx_files, "library", lambda: require(False, "the extra `align`"))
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


@dataclass
class Seen:
    home: Path
    #: The system calls that opened a socket for the internet.
    sockets: list[str]
    #: What was left in the home folder and the temporary folder.
    files: list[Path]


@pytest.fixture
def watched(program, tmp_path_factory):
    """Run a command as a new user would, where it can reach no other computer, and see what it tries."""
    if sys.platform != "linux":
        pytest.skip("needs Linux's namespaces")
    apart = [program("unshare"), "--map-root-user", "--net"]
    require(subprocess.run([*apart, "true"]).returncode == 0, "leave to make a network namespace")

    def run(*command, **variables):
        home, log = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("trace") / "log"
        # No other variable is passed on: onnxruntime keeps quiet by itself where it finds CI set.
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        trace = [program("strace"), "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output", log]
        environment = kept | {"HOME": str(home), "TMPDIR": str(home), "LANG": "C.UTF-8"} | variables
        subprocess.run([*apart, *trace, *command], env=environment, cwd=log.parent, check=True)
        sockets = [line for line in log.read_text().splitlines() if "AF_INET" in line]
        return Seen(home, sockets, sorted(path for path in home.rglob("*") if path.is_file()))

    return run
