"""Which systems run, and with which speaker network."""

from collections.abc import Mapping
from dataclasses import dataclass

from validation.errors import InputError
from voxlib.acoustics.network import Network
from voxlib.population.reasons import Code, Reason
from voxlib.population.settings import Settings
from voxlib.systems.network_file import HOW_TO_GET, find_model
from voxlib.systems.protocol import System
from voxlib.systems.registry import SYSTEMS


@dataclass(frozen=True)
class SystemSelection:
    systems: Mapping[str, System]
    #: Default systems that do not run, each with the reason.
    absent: Mapping[str, Reason]
    #: The settings with the systems and the network's hash named, so that a rerun cannot change silently.
    settings: Settings
    #: The speaker network, if it is used. It also tells voices apart.
    network: Network | None


def select_systems(settings: Settings) -> SystemSelection:
    """The systems that the settings name, or by default all that can run."""
    wanted = settings.systems or tuple(SYSTEMS)
    networked = [name for name in wanted if SYSTEMS[name].needs_network]
    network = find_model(settings.model, settings.model_sha256) if settings.model or networked else None
    absent = {} if network else dict.fromkeys(networked, Reason(Code.NO_NETWORK))
    if absent and (settings.systems or settings.model_sha256):
        raise InputError(f"The system {networked[0]} cannot run: it needs the speaker network: {HOW_TO_GET}.")
    path, digest = network or (None, None)
    located = settings.model_copy(update={"model": path, "model_sha256": digest})
    systems = {name: SYSTEMS[name](located) for name in wanted if name not in absent}
    pinned = {"systems": tuple(systems), "model": network and settings.model, "model_sha256": digest}
    return SystemSelection(systems, absent, settings.model_copy(update=pinned), network)
