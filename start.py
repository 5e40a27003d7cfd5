"""Set voxlib up in .venv beside this file, and use it. Needs only Python 3.11 or newer.

python start.py install                    add voxlib to Praat's menus, and offer the speaker network
python start.py demo [DIR]                 run the demo
python start.py test [PYTEST ARGUMENTS]    run the tests
python start.py wheels                     collect what `install` needs on a computer without the internet
"""

from __future__ import annotations  # An old Python has to get as far as the message that it is too old.

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
#: Lies in an environment until it is complete, so that one whose making was cut short is never trusted.
UNFINISHED = HOME / "unfinished"
WHEELS = ROOT / "wheels"
#: What pip needs, beside voxlib's dependencies, to install voxlib from this folder.
BUILD_TOOLS = ("hatchling", "editables")
#: Windows and macOS seldom have a compiler, so trying to build a library there only hides the cause.
BINARY = "--prefer-binary" if sys.platform == "linux" else "--only-binary=:all:"
FAILED = """
The installation failed, and the lines above give the cause. These are the usual ones:
- There is no connection to the internet. docs/install.md explains how to install without one.
- The libraries do not exist for this Python ({python}). They do for Python 3.11 to 3.14 on
  64-bit Intel or AMD processors, and on Apple's. On Windows for Arm, install the Python for x64.
- On Debian or Ubuntu, the package python3-venv is missing."""


def run(*arguments: str | Path) -> None:
    """Run the environment's Python."""
    subprocess.run([PYTHON, *arguments], cwd=ROOT, stdin=subprocess.DEVNULL, check=True)


def succeeds(*arguments: str) -> bool:
    """Whether the environment's Python starts and does this without an error."""
    try:
        return subprocess.run([PYTHON, *arguments], capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def prepare(extras: str = "") -> None:
    """Install voxlib once for each state of pyproject.toml, and again whenever the environment is amiss."""
    state = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + extras.encode()
    done = HOME / f"installed-{hashlib.sha256(state).hexdigest()[:16]}"
    if not is_usable():
        rebuild(extras)
    elif not (done.exists() and succeeds("-m", "pip", "check")):
        try:
            add_voxlib(extras)
        except subprocess.CalledProcessError:
            rebuild(extras)
    done.touch()


def is_usable() -> bool:
    """Whether .venv is complete, still starts, and holds the same kind of Python as this one."""
    theirs = "(sys.version_info[:2], sysconfig.get_platform().split('-')[-1])"
    ours = (sys.version_info[:2], sysconfig.get_platform().split("-")[-1])
    check = f"import pip, sys, sysconfig; sys.exit({theirs} != {ours})"
    return not UNFINISHED.exists() and succeeds("-c", check)


def rebuild(extras: str) -> None:
    """Make .venv afresh. The earlier one is given up only when the new one is complete."""
    earlier = HOME.with_name(".venv-earlier")
    if HOME.exists():
        print(f"{HOME} is damaged or was made by another Python, so it is made again.", flush=True)
        if UNFINISHED.exists():
            shutil.rmtree(HOME)
        else:
            shutil.rmtree(earlier, ignore_errors=True)
            HOME.rename(earlier)
    try:
        HOME.mkdir()
        UNFINISHED.touch()
        # This Python may itself lie in the environment that was just moved.
        subprocess.run([getattr(sys, "_base_executable", sys.executable), "-m", "venv", HOME], check=True)
        add_voxlib(extras)
        UNFINISHED.unlink()
    except BaseException:
        shutil.rmtree(HOME, ignore_errors=True)
        if earlier.exists():
            earlier.rename(HOME)
        raise
    shutil.rmtree(earlier, ignore_errors=True)


def add_voxlib(extras: str) -> None:
    collected = not extras and all(any(WHEELS.glob(f"{tool}-*.whl")) for tool in BUILD_TOOLS)
    source = ["--no-index", "--find-links", WHEELS.name] if collected else []
    print(f"Installing voxlib into {HOME}. This takes a few minutes, once.", flush=True)
    run("-m", "pip", "install", "--quiet", BINARY, *source, "--editable", f".{extras}")
    # pip notes this folder's path in UTF-8, which Python before 3.13 misreads on Windows if it has a letter
    # such as č. A relative path has no such letters.
    if not str(ROOT).isascii():
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(HOME)}))
        for note in packages.glob("*voxlib.pth"):
            note.write_text(os.path.relpath(ROOT, packages), encoding="ascii")


def agrees(question: str) -> bool:
    """Ask a question. Anything but a yes is a no."""
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False


def voxlib(*arguments: str | Path, **variables: str) -> int:
    return subprocess.call([PYTHON, "-m", "voxlib", *arguments], env=os.environ | variables)


def install() -> int:
    prepare()
    if status := voxlib("praat", "install"):
        return status
    fetched = "from voxlib.systems.network_file import find_model; exit(not find_model(None, None))"
    if not succeeds("-c", fetched):
        print("\nThe speaker network makes comparisons more accurate. voxlib also works without it.")
        if copies := sorted(WHEELS.glob("*.onnx")):
            status = voxlib("model", "fetch", "--from", copies[0])
        elif agrees("Download it now (28 MB, from huggingface.co)?"):
            status = voxlib("model", "fetch")
        else:
            print("It was not downloaded. To get it later, run this installation again.")
    print("\nvoxlib is installed, and appears in Praat's menus the next time that Praat starts.")
    print(f"Praat runs voxlib from {ROOT}. If you move that folder, run this installation again.")
    print(f"In a terminal, the command is {PYTHON.with_name('voxlib')}")
    return status


def collect_wheels() -> int:
    prepare()
    run("-m", "pip", "wheel", "--quiet", BINARY, "--wheel-dir", WHEELS.name, ".", *BUILD_TOOLS)
    print(f"The libraries are in {WHEELS}. Copy the whole of {ROOT} to the other computer.")
    if agrees("Download the speaker network too (28 MB, from huggingface.co)?"):
        return voxlib("model", "fetch", VOXLIB_MODELS=str(WHEELS))
    return 0


def main(task: str = "", *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is the first thing that an old Python meets
        sys.exit("voxlib needs Python 3.11 or newer.")
    if task == "install" and not arguments:
        return install()
    if task == "wheels" and not arguments:
        return collect_wheels()
    if task == "demo":
        prepare()
        return voxlib("demo", *(arguments or ["demo"]))
    if task == "test":
        prepare("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments], cwd=ROOT)
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # A Windows code page may lack a folder's letters.
    try:
        sys.exit(main(*sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit(FAILED.format(python=f"{sys.version.split()[0]}, {sysconfig.get_platform()}"))
    except OSError as error:
        sys.exit(
            f"{error.filename}: {error.strerror}. Close Praat and any other program that uses voxlib, and "
            "check that you may write to this folder. Then try again."
        )
    except KeyboardInterrupt:
        sys.exit(130)
