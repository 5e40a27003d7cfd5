"""Putting the plug-in where Praat looks for it, bound to this Python."""

import hashlib
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from validation.errors import InputError
from validation.files.disk import atomic
from voxlib.praat.exchange import write_text
from voxlib.praat.tidying import remove
from voxlib.resources import shipped

PLUGIN = "plugin_voxlib"
#: The plug-in's private folder, through which voice data pass.
WORK = "work"
_PYTHON, _RELEASE = "python.txt", "release.txt"


def preferences_folders(platform: str, home: Path) -> list[Path]:
    """The preferences folders of Praat 6 and Praat 7, given `sys.platform`. Praat 7 reads both."""
    folders = {
        "win32": ("Praat", "AppData/Roaming/Praat"),
        "darwin": ("Library/Preferences/Praat Prefs", "Library/Application Support/Praat"),
    }
    unix = (".praat-dir", f"{os.environ.get('XDG_CONFIG_HOME') or '.config'}/praat")
    return [home / folder for folder in folders.get(platform, unix)]


def install(to: Path | None = None) -> list[Path]:
    """Install into the preferences folder `to`, or else where Praat 6 and 7 look. Returns the plug-in."""
    _check_python()
    usual = [folder / PLUGIN for folder in preferences_folders(sys.platform, Path.home())]
    plugin = usual[0] if to is None else to if to.name == PLUGIN else to / PLUGIN
    # Of two copies, Praat 7 loads the one in its own folder, and complains at every start.
    if plugin.resolve() == usual[0].resolve() != usual[1].resolve():
        _uninstall(usual[1])
    for script in _scripts():
        with atomic(plugin / script.name, durable=False) as temporary:
            shutil.copyfile(script, temporary)
    try:
        (plugin / WORK).mkdir(mode=0o700, exist_ok=True)
        (plugin / WORK).chmod(0o700)
    except OSError as error:
        raise InputError(f"{plugin / WORK}: cannot be made ({error.strerror}). Remove it.") from error
    # Never resolved: a virtual environment's Python is a link to one that lacks its packages.
    write_text(sys.executable, plugin / _PYTHON)
    write_text(_release(), plugin / _RELEASE)
    return [plugin]


def check_release(plugin: Path) -> None:
    """Refuse scripts that were installed by a voxlib whose scripts differ from this one's."""
    stamp = plugin / _RELEASE
    if not stamp.is_file() or stamp.read_bytes() != _release().encode():
        raise InputError(
            f'{plugin}: is from another release of voxlib. Type "voxlib praat install", and restart Praat.'
        )


def _uninstall(plugin: Path) -> None:
    """Remove the plug-in's own files. A folder that holds others gets a name that Praat does not load."""
    remove(plugin / name for name in (WORK, _PYTHON, _RELEASE, *(script.name for script in _scripts())))
    with suppress(OSError):
        plugin.rmdir()
    try:
        if plugin.exists():
            plugin.rename(plugin.with_name(f"your_files_from_{PLUGIN}"))
    except OSError as error:
        raise InputError(
            f"{plugin}: is a second copy of the plug-in, and cannot be removed ({error.strerror}). "
            "Close Praat, remove that folder, and try again."
        ) from error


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
