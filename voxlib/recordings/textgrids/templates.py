"""Empty TextGrids from the tier layouts in textgrid_templates/layouts."""

from pathlib import Path

import tgt
from pydantic import BaseModel, ConfigDict, Field

from validation.errors import InputError
from validation.files.toml_files import read_toml
from voxlib.resources import shipped


class _Layout(BaseModel):
    model_config = ConfigDict(extra="forbid")

    tiers: list[str] = Field(min_length=1)
    point_tiers: list[str] = []


def shipped_names(kind: str) -> list[str]:
    """The names of the shipped `layouts` or `inventories`."""
    return sorted(path.stem for path in (shipped("textgrid_templates") / kind).glob("*.toml"))


def data_file(kind: str, name: str) -> Path:
    """The shipped file of that name among the `layouts` or `inventories`, or else a laboratory's own."""
    if (stem := name.strip().lower()) in shipped_names(kind):
        return shipped("textgrid_templates") / kind / f"{stem}.toml"
    if not Path(name).is_file():
        raise InputError(
            f"{name}: neither a file nor one of the shipped {kind}. "
            f"Choose from {', '.join(shipped_names(kind))}, or give the path of a TOML file."
        )
    return Path(name)


def new_textgrid(duration: float, template: str = "default") -> tgt.TextGrid:
    """An unlabelled grid from 0 to `duration` seconds. `template` is a shipped layout's name or a file."""
    layout = read_toml(data_file("layouts", template), _Layout)
    grid = tgt.TextGrid()
    grid.add_tiers([tgt.IntervalTier(0.0, duration, name) for name in layout.tiers])
    grid.add_tiers([tgt.PointTier(0.0, duration, name) for name in layout.point_tiers])
    return grid
