"""Each system's features of each view of a recording: computed once, on all cores, and cached."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import Arrays, key
from voxlib.casework.population.survey import Surveyed
from voxlib.casework.population.views import View
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.runner import Runner
from voxlib.systems.protocol import Sample, System, UnusableError

_REASON = "unusable"


@dataclass(frozen=True, eq=False)
class Request:
    """What one system needs of one recording."""

    system: System
    surveyed: Surveyed
    view: View
    speaker: str = ""
    #: The view that fills `Sample.as_call`.
    as_call: View | None = None

    @cached_property
    def parts(self) -> dict[str, View]:
        """The views to describe, by a name that holds all but the acoustic settings."""
        views = (self.view, self.as_call) if self.as_call else (self.view,)
        return {f"{self.system.name} {self.system.options} {self.surveyed.key} {v}": v for v in views}


@dataclass
class Features:
    settings: AcousticSettings
    runner: Runner
    _held: dict[str, Arrays] = field(default_factory=dict)

    def prepare(self, requests: Iterable[Request], runner: Runner | None = None) -> None:
        """Describe whatever is neither in memory nor in the cache, reading each recording once."""
        jobs: dict[str, dict[str, tuple[System, View]]] = defaultdict(dict)
        recordings = {}
        for request in requests:
            for name, view in request.parts.items():
                if name in self._held:
                    continue
                if (arrays := self.runner.get(self._key(name))) is None:
                    jobs[request.surveyed.key][name] = (request.system, view)
                    recordings[request.surveyed.key] = request.surveyed.recording
                else:
                    self._held[name] = arrays
        items = [(recordings[source], self.settings, wanted) for source, wanted in jobs.items()]
        for _, described in (runner or self.runner).each(_describe, items, task="Measuring"):
            for name, arrays in described.items():
                self.runner.put(self._key(name), arrays)
            self._held |= described

    def sample(self, request: Request) -> Sample | str:
        """The prepared features, or the reason why there are none."""
        name, *others = request.parts
        if _REASON in (arrays := self._held[name]):
            if request.system.needs_vowels and not request.surveyed.has_textgrid:
                return "no TextGrid"
            return str(arrays[_REASON])
        as_call = next((self._held[other] for other in others if _REASON not in self._held[other]), None)
        return Sample(name, arrays, request.speaker, as_call)

    def _key(self, name: str) -> str:
        return key("features", name, repr(self.settings))


def _describe(job: tuple[Recording, AcousticSettings, dict[str, tuple[System, View]]]) -> dict[str, Arrays]:
    recording, settings, wanted = job
    speech = load(recording).speech
    described = {}
    for view in dict.fromkeys(view for _, view in wanted.values()):
        analysis = Analysis(view.of(speech), settings)
        for name, system in ((name, system) for name, (system, own) in wanted.items() if own == view):
            try:
                if system.needs_vowels and not analysis.speech.vowels:
                    raise UnusableError("no vowels are marked")
                described[name] = system.describe(analysis)
            except UnusableError as error:
                described[name] = {_REASON: np.array(str(error))}
        del analysis
    return described
