"""Set voxlib up in .venv beside this file, then run its demo or its tests. Needs only Python 3.11 or newer.

python start.py demo [DIR]
python start.py test [PYTEST ARGUMENTS]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install once for each state of pyproject.toml."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    done = HOME / f"installed-{digest[:16]}"
    if done.exists():
        return
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True)
    print(f"Installing voxlib into {HOME}. This takes a minute or two, once.", flush=True)
    subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT, check=True
    )
    done.touch()


def main(task: str = "", *arguments: str) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is the first thing that an old Python meets
        sys.exit("voxlib needs Python 3.11 or newer.")
    if task == "demo":
        install("")
        return subprocess.call([PYTHON, "-m", "voxlib", "demo", *(arguments or ["demo"])])
    if task == "test":
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments], cwd=ROOT)
    sys.exit(__doc__)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the cause is above. Without a network, see docs/install.md.")
