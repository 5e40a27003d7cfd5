"""Where the Praat plug-in and the TextGrid templates lie."""

from pathlib import Path
from typing import Literal


def shipped(folder: Literal["scripts", "textgrid_templates"]) -> Path:
    """A data folder: inside the package when installed from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
