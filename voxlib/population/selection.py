"""Which systems run, and with which speaker networks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from validation.errors import InputError
from voxlib.acoustics.network import Network
from voxlib.population.reasons import Code, Reason
from voxlib.population.settings import Settings
from voxlib.systems.network_file import HOW_TO_GET, find_models
from voxlib.systems.protocol import System
from voxlib.systems.registry import SYSTEMS


@dataclass(frozen=True)
class SystemSelection:
    systems: Mapping[str, System]
    #: Default systems that do not run, each with the reason.
    absent: Mapping[str, Reason]
    #: The settings with the systems and the networks' hashes named, so that no rerun changes silently.
    settings: Settings
    #: The speaker networks that are used, in the order given.
    networks: Sequence[Network]

    @property
    def network(self) -> Network | None:
        """The first speaker network, which also tells voices apart."""
        return self.networks[0] if self.networks else None


def select_systems(settings: Settings) -> SystemSelection:
    """The systems that the settings name, or by default all that can run."""
    wanted = settings.systems or tuple(SYSTEMS)
    networked = [name for name in wanted if SYSTEMS[name].needs_network]
    networks = find_models(settings.models, settings.model_hashes) if settings.model or networked else []
    absent = {} if networks else dict.fromkeys(networked, Reason(Code.NO_NETWORK))
    if absent and (settings.systems or settings.model_sha256):
        raise InputError(f"The system {networked[0]} cannot run: it needs the speaker network: {HOW_TO_GET}.")
    names = [name for name in wanted if name not in absent]
    systems = {one.name: one for name in names for one in _instances(SYSTEMS[name], settings, networks)}
    pinned = settings.changed(model_sha256=[one.sha256 for one in networks])
    return SystemSelection(systems, absent, pinned.model_copy(update={"systems": tuple(names)}), networks)


def _instances(kind: type[System], settings: Settings, networks: Sequence[Network]) -> Iterator[System]:
    """A system that needs a speaker network runs once with each: as `neural`, `neural-2` and so on."""
    if not kind.needs_network:
        yield kind(settings)
        return
    for number, network in enumerate(networks, 1):
        system = kind(settings.model_copy(update={"model": network.path, "model_sha256": network.sha256}))
        system.name = f"{kind.name}-{number}" if number > 1 else kind.name
        yield system
