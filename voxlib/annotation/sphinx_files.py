"""Reaching PocketSphinx and its files. It may be absent, since it has no wheel for Python 3.14."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from types import ModuleType

from validation.errors import InputError


def library() -> ModuleType:
    """The package `pocketsphinx`, imported only when a transcript needs it."""
    try:
        import pocketsphinx.lm
    except ImportError as error:
        raise InputError(
            "Aligning a transcript needs PocketSphinx, which is not installed. It comes with voxlib on "
            "Python 3.11 to 3.13, so the simplest remedy is to install voxlib with one of those. Otherwise "
            "add the extra `align`, which needs a C compiler. You can still make drafts without a transcript."
        ) from error
    return pocketsphinx


def release() -> str:
    """The release of PocketSphinx that is installed."""
    return version(library().__name__)


def english(name: str) -> Path:
    """A file or folder of the US English model."""
    return Path(library().get_model_path("en-us"), name)


@contextmanager
def ascii_name(path: Path) -> Iterator[str]:
    """A name by which PocketSphinx can open `path` inside this block.

    On Windows it misreads any letter beyond ASCII, as in the folder of a user called Žilvinas. Such a
    folder is made the working folder, so that it need not be named.
    """
    plain = str(path).isascii()
    with nullcontext() if plain else chdir(path.parent):
        yield str(path) if plain else path.name
