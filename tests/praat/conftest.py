import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.praat.screen import open_screen
from voxlib.praat.install import WORK, install
from voxlib.runner import Runner
from voxlib.synthetic.recordings import make_voices

#: Every path in these tests holds this. Praat, a shell or cmd.exe would each read something into it.
AWKWARD = "Žodis \"ə\" it's 'plugin$' $HOME %PATH% `x`"


@dataclass
class Praat:
    """Praat 6 or 7, with a home of its own that holds the plug-in."""

    program: str
    version: int
    home: Path
    plugin: Path
    #: The folder in which Praat is started.
    folder: Path

    @property
    def environment(self):
        path = f"{self.home / 'bin'}{os.pathsep}{os.environ['PATH']}"
        home = {"HOME": str(self.home), "XDG_CONFIG_HOME": str(self.home / ".config")}
        return os.environ | home | {"PATH": path, "OMP_NUM_THREADS": "1"}

    def start(self, script, *arguments):
        trust = ["--FULL-TRUST"] if self.version >= 7 else []
        command = [self.program, *trust, "--run", self.plugin / script, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, encoding="utf-8", **pipes)

    def end(self, process, *, fails=False):
        """What the script printed or, if it is meant to fail, its error."""
        out, err = process.communicate(timeout=600)
        assert bool(process.returncode) == fails, out + err
        assert "Traceback" not in out + err
        return err[err.index("Error: ") :] if fails else out

    def run(self, script, *arguments, fails=False):
        said = self.end(self.start(script, *arguments), fails=fails)
        assert not self.leftovers()
        return said

    def write(self, text, name="driver.praat"):
        """A user's own script, in which `plugin$` is the plug-in's folder."""
        head = 'plugin$ = homeDirectory$ + "/.praat-dir/plugin_voxlib/"\n'
        (self.folder / name).write_text(head + text, encoding="utf-16")
        return self.folder / name

    def drive(self, text, *, fails=False):
        return self.run(self.write(text), fails=fails)

    def leftovers(self):
        return [path for path in (self.plugin / WORK).iterdir() if path.name != "latest.json"]

    def pythons(self):
        """The processes that the plug-in has started. Praat starts them in the plug-in's folder."""
        everything = psutil.process_iter(["cwd", "name"])
        return [
            one for one in everything if one.info["cwd"] == str(self.plugin) and "python" in one.info["name"]
        ]

    def opened(self):
        """The file that the PDF viewer is given next."""
        record = self.home / "opened"
        self.until(record.exists)
        path = Path(record.read_text(encoding="utf-8"))
        record.unlink()
        return path

    @staticmethod
    def until(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.1)
        return result


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    return make_voices(tmp_path_factory.mktemp("voices") / AWKWARD, speakers=20, runner=Runner(jobs=1))


@pytest.fixture
def version():
    """Tests run in the Praat that users have today, and in both where they are parametrised by `version`."""
    return 7


@pytest.fixture
def praat(program, version, voices, tmp_path):
    home, folder = tmp_path / f"home {AWKWARD}", tmp_path / f"work {AWKWARD}"
    shutil.copytree(voices.questioned.parent, folder)
    (plugin,) = install(home / ".praat-dir")
    viewer = home / "bin" / "xdg-open"
    viewer.parent.mkdir()
    viewer.write_text('#!/bin/sh\nprintf %s "$1" > ~/opening && mv ~/opening ~/opened\n', encoding="utf-8")
    viewer.chmod(0o755)
    (home / ".config").mkdir()
    return Praat(program({6: "praat", 7: "praat7"}[version]), version, home, plugin, folder)


@pytest.fixture
def screen(praat, program):
    with open_screen(praat, program) as screen:
        yield screen
