"""docs/install.md, followed outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
#: A project that stands in for voxlib. It has no dependencies, and only says what it was asked to do.
STAND_IN = {
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    '[project]\nname = "voxlib"\nversion = "0"\n',
    "voxlib/__init__.py": "",
    "voxlib/__main__.py": "import sys; print('\\nasked:', *sys.argv[1:4])",
}

pytestmark = pytest.mark.skipif(not os.environ.get("CI"), reason="downloads libraries; set CI to run it")


def test_start_asks_before_it_downloads_and_recovers_from_a_bad_environment(tmp_path):
    project = tmp_path / "Žilvino atsiųsti"
    (project / "voxlib").mkdir(parents=True)
    for name, text in STAND_IN.items():
        (project / name).write_text(text)
    shutil.copy(ROOT / "start.py", project)

    def start(task, answer="", **variables):
        environment = os.environ | {"PYTHONPATH": "", "PYTHONUTF8": "1"} | variables
        command = [sys.executable, project / "start.py", task]
        done = subprocess.run(
            command, input=answer, env=environment, cwd=tmp_path, capture_output=True, encoding="utf-8"
        )
        asked = [line.removeprefix("asked: ") for line in done.stdout.splitlines() if "asked: " in line]
        return done.returncode, asked, done.stdout + done.stderr

    # An environment whose Python is gone. It is kept for as long as no new one can be made.
    (project / ".venv").mkdir()
    (project / ".venv/pyvenv.cfg").write_text("home = /gone")
    status, _, said = start("install", PIP_NO_INDEX="1", PIP_FIND_LINKS=str(tmp_path / "empty"))
    assert status == 1
    assert "The installation failed" in said
    assert [path.name for path in project.glob(".venv*/*")] == ["pyvenv.cfg"]

    assert start("install")[:2] == (0, ["praat install"])
    assert [path.name for path in project.glob(".venv*")] == [".venv"]
    status, asked, said = start("install", "y\n")
    assert (status, asked) == (0, ["praat install", "model fetch"])
    assert "Installing" not in said

    # The folder is carried to a computer without the internet, where an installation was once cut short.
    assert start("wheels", "n\n")[:2] == (0, [])
    project = project.rename(tmp_path / "laboratory")
    (project / "wheels/network.onnx").touch()
    (project / ".venv/unfinished").touch()
    status, asked, said = start("install", PIP_INDEX_URL=(tmp_path / "empty").as_uri())
    assert (status, asked) == (0, ["praat install", "model fetch --from"])
    assert "is made again" in said


def test_wheels_from_a_git_url_install_offline_and_run_the_demo(tmp_path, program, watched):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True)

    program("git")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", f"git+{ROOT.as_uri()}", "--wheel-dir", "wheels")
    venv.create(tmp_path / "fresh", with_pip=True)
    programs = tmp_path / "fresh" / ("Scripts" if os.name == "nt" else "bin")
    run(
        programs / "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--no-index",
        "--find-links",
        "wheels",
        "voxlib",
    )
    run(programs / "voxlib", "praat", "install", "--to", "praat")
    assert watched(programs / "voxlib", "demo", tmp_path / "demo", PYTHONPATH="").sockets == []
    assert (tmp_path / "praat/plugin_voxlib/setup.praat").is_file()
    assert (tmp_path / "demo/results/report.pdf").is_file()
    (templates,) = (tmp_path / "fresh").rglob("voxlib/textgrid_templates")
    shipped = (
        sorted(path.name for path in one.rglob("*.toml")) for one in (templates, ROOT / "textgrid_templates")
    )
    assert next(shipped) == next(shipped)
