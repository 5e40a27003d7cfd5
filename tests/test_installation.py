"""docs/install.md, followed outside the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads every dependency; set CI to run it")
def test_wheels_from_a_git_url_install_without_a_network_and_run_the_demo(tmp_path, program):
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
    run(programs / "voxlib", "demo", "demo")
    assert (tmp_path / "praat/plugin_voxlib/setup.praat").is_file()
    assert (tmp_path / "demo/results/report.pdf").is_file()
    (templates,) = (tmp_path / "fresh").rglob("voxlib/textgrid_templates")
    shipped = (
        sorted(path.name for path in one.rglob("*.toml")) for one in (templates, ROOT / "textgrid_templates")
    )
    assert next(shipped) == next(shipped)
