"""A laboratory's logo."""

from pathlib import Path

from PIL import Image

from validation.errors import InputError


def read_logo(path: Path) -> Image.Image:
    """The image, no larger than the head of a page needs."""
    try:
        with Image.open(path) as image:
            small = image.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: cannot be read as a logo. Give a PNG or JPEG file.") from error
    small.thumbnail((720, 160))
    return small
