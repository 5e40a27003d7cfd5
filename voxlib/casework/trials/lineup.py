"""Which systems run, and with which speaker network."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from validation.errors import InputError
from voxlib.casework.settings import Settings
from voxlib.systems.network_file import find_model
from voxlib.systems.protocol import System
from voxlib.systems.registry import SYSTEMS


@dataclass(frozen=True)
class Lineup:
    """The systems that will run."""

    systems: Mapping[str, System]
    #: Default systems that cannot run, each with the reason.
    absent: Mapping[str, str]
    #: The settings with the systems and the network's hash named, so that a rerun cannot change silently.
    settings: Settings
    #: The network's file, if it is used.
    files: tuple[Path, ...]

    @property
    def network(self) -> tuple[Path, str] | None:
        """The file and the SHA-256 of the speaker network, which also tells voices apart."""
        return (self.files[0], str(self.settings.model_sha256)) if self.files else None

    @classmethod
    def of(cls, settings: Settings) -> "Lineup":
        wanted = settings.systems or tuple(SYSTEMS)
        networked = settings.model or any(SYSTEMS[name].needs_network for name in wanted)
        found = find_model(settings.model, settings.model_sha256) if networked else None
        path, digest = found or (None, None)
        usable = settings.model_copy(update={"model": path, "model_sha256": digest})
        systems = {name: SYSTEMS[name](usable) for name in wanted}
        absent = {name: system.missing for name, system in systems.items() if system.missing}
        if absent and (settings.systems or settings.model_sha256):
            raise InputError(
                "\n".join(f"The system {name} cannot run: {why}." for name, why in absent.items())
            )
        systems = {name: system for name, system in systems.items() if name not in absent}
        pinned = {"systems": tuple(systems), "model": found and settings.model, "model_sha256": digest}
        return cls(systems, absent, settings.model_copy(update=pinned), (path,) if path else ())
