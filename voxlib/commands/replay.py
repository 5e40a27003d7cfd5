"""Recordings as an audit stores them, so that a run can be repeated after its folder has moved."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from validation.files.disk import relative
from voxlib.population.settings import Choices
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.templates import shipped_names

#: Gives the file that a stored path stands for today.
Finder = Callable[[str], Path]
_PATHS = ("audio", "textgrid", "manifest", "verbal_scale")


def stored(recording: Recording, folder: Path) -> dict[str, Any]:
    """The fields that are set, with paths from `folder`."""
    inventory = Choices(inventory=recording.inventory).stored(folder)["inventory"]
    fields = asdict(recording) | {"inventory": inventory}
    return {
        name: relative(value, folder) if isinstance(value, Path) else value
        for name, value in fields.items()
        if value not in (None, "", {}, ()) and value is not False
    }


def found(fields: Mapping[str, Any], find: Finder) -> dict[str, Any]:
    """Stored fields of a recording, a population or settings, with their paths made usable."""
    paths: dict[str, Any] = {name: find(str(fields[name])) for name in _PATHS if fields.get(name)}
    if model := fields.get("model"):
        paths["model"] = [*map(find, model)] if isinstance(model, list) else find(model)
    if (inventory := fields.get("inventory")) and inventory.lower() not in shipped_names("inventories"):
        paths["inventory"] = str(find(inventory))
    shared = {"shared": tuple(map(tuple, fields["shared"]))} if "shared" in fields else {}
    return {**fields, **paths, **shared}
