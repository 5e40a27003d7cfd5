"""Putting the plug-in where Praat looks for it, bound to this Python."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from validation.errors import InputError
from validation.files import atomic
from voxlib.praat.exchange import write_text
from voxlib.resources import shipped

PLUGIN = "plugin_voxlib"
#: The plug-in's private folder, through which voice data pass.
WORK = "work"
_RELEASE = "release.txt"


def preferences_folders(platform: str, home: Path) -> list[Path]:
    """Where Praat 6 and Praat 7 look for plug-ins, given `sys.platform`."""
    folders = {
        "win32": ("Praat", "AppData/Roaming/Praat"),
        "darwin": ("Library/Preferences/Praat Prefs", "Library/Application Support/Praat"),
    }
    return [home / folder for folder in folders.get(platform, (".praat-dir", ".config/praat"))]


def install(to: Path | None = None) -> list[Path]:
    """Install into the preferences folder `to`, or else into those of Praat 6 and 7. Returns the plug-ins."""
    _check_python()
    if to is None:
        plugins = [folder / PLUGIN for folder in preferences_folders(sys.platform, Path.home())]
    else:
        plugins = [to if to.name == PLUGIN else to / PLUGIN]
    for plugin in plugins:
        for script in _scripts():
            with atomic(plugin / script.name, durable=False) as temporary:
                shutil.copyfile(script, temporary)
        try:
            (plugin / WORK).mkdir(mode=0o700, exist_ok=True)
            (plugin / WORK).chmod(0o700)
        except OSError as error:
            raise InputError(f"{plugin / WORK}: cannot be made ({error.strerror}). Remove it.") from error
        # Never resolved: a virtual environment's Python is a link to one that lacks its packages.
        write_text(sys.executable, plugin / "python.txt")
        write_text(_release(), plugin / _RELEASE)
    return plugins


def check_release(plugin: Path) -> None:
    """Refuse scripts that were installed by a voxlib whose scripts differ from this one's."""
    stamp = plugin / _RELEASE
    if not stamp.is_file() or stamp.read_bytes() != _release().encode():
        raise InputError(
            f'{plugin}: is from another release of voxlib. Type "voxlib praat install", and restart Praat.'
        )


def _scripts() -> list[Path]:
    return sorted(path for path in shipped("scripts").iterdir() if path.suffix in (".praat", ".proc"))


def _release() -> str:
    return hashlib.sha256(b"".join(script.read_bytes() for script in _scripts())).hexdigest()


def _check_python() -> None:
    """Python is started without the working folder or PYTHONPATH, and must still find this voxlib."""
    code = "from voxlib.resources import shipped; print(ascii(shipped('scripts').resolve()))"
    found = subprocess.run([sys.executable, "-E", "-P", "-c", code], capture_output=True, check=False)
    if found.stdout.strip() != ascii(shipped("scripts").resolve()).encode():
        raise InputError(
            f"{sys.executable}: finds this voxlib only through PYTHONPATH or the working folder, which Praat "
            "cannot rely on. Install voxlib into that Python with pip, and try again."
        )
