"""Each system's features of each recording under each treatment: computed once, on all cores, and cached."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from operator import call

import numpy as np

from voxlib.acoustics.analysis import Analysis
from voxlib.cache import Arrays, key
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import Recording, Speech
from voxlib.recordings.reading import load
from voxlib.runner import Runner
from voxlib.systems.protocol import Sample, System, Unusable, UnusableError

#: What is still to be described of one recording: for each treatment, the systems by their cache keys.
Pending = dict[Treatment, dict[str, System]]
_UNUSABLE = "unusable"


@dataclass(frozen=True, eq=False)
class FeatureRequest:
    """What one system needs of one recording."""

    system: System
    summary: RecordingSummary
    treatment: Treatment
    speaker: str = ""
    #: The treatment that fills `Sample.as_call`.
    as_call: Treatment | None = None
    #: Those that fill `Sample.in_rooms`.
    in_rooms: tuple[Treatment, ...] = ()
    #: The requests that fill `Sample.pieces`.
    pieces: tuple["FeatureRequest", ...] = ()

    @cached_property
    def parts(self) -> dict[str, Treatment]:
        """The treatments to describe, by their keys in the cache."""
        common = (self.system.name, self.system.options, self.summary.key, self.system.settings.acoustics)
        treatments = (self.treatment, self.as_call, *self.in_rooms)
        return {key("features", *common, one): one for one in treatments if one}

    def sample(self, runner: Runner) -> Sample | str:
        """The features that `describe` has left with the runner, or the code of why there are none."""
        found = {treatment: runner.get(name) or {} for name, treatment in self.parts.items()}
        features = found[self.treatment]
        if _UNUSABLE in features:
            unmarked = self.system.needs_vowels and not self.summary.has_textgrid
            return Unusable.NO_TEXTGRID if unmarked else str(features[_UNUSABLE])
        usable = {treatment: one for treatment, one in found.items() if _UNUSABLE not in one}
        as_call = usable.get(self.as_call) if self.as_call else None
        in_rooms = tuple(usable[one] for one in self.in_rooms) if usable.keys() >= {*self.in_rooms} else ()
        pieces = tuple(one for piece in self.pieces if isinstance(one := piece.sample(runner), Sample))
        return Sample(next(iter(self.parts)), features, self.speaker, as_call, in_rooms, pieces)


def undescribed(requests: Iterable[FeatureRequest], runner: Runner) -> dict[RecordingSummary, Pending]:
    """What the runner does not hold yet, by recording."""
    pending: dict[RecordingSummary, Pending] = defaultdict(partial(defaultdict, dict))
    for request in (one for whole in requests for one in (whole, *whole.pieces)):
        for name, treatment in request.parts.items():
            if runner.get(name) is None:
                pending[request.summary][treatment][name] = request.system
    return pending


def describe(requests: Iterable[FeatureRequest], runner: Runner) -> None:
    """Leave the features with a runner that is `remembering`. Each recording is read once."""
    pending = undescribed(requests, runner)
    jobs = [partial(_describe_recording, one.recording, own) for one, own in pending.items()]
    for _, described in runner.each(call, jobs, task="Measuring"):
        runner.put_all(described)


def _describe_recording(recording: Recording, pending: Pending) -> dict[str, Arrays]:
    return describe_speech(load(recording).speech, pending)


def describe_speech(speech: Speech, pending: Pending) -> dict[str, Arrays]:
    """All systems have the same settings, so those that want the same treatment share an analysis."""
    described: dict[str, Arrays] = {}
    for treatment, systems in pending.items():
        acoustics = next(iter(systems.values())).settings.acoustics
        described |= describe_analysis(Analysis(treatment.of(speech), acoustics), systems)
    return described


def describe_analysis(analysis: Analysis, systems: Mapping[str, System]) -> dict[str, Arrays]:
    described = {}
    for name, system in systems.items():
        try:
            if system.needs_vowels and not analysis.speech.vowels:
                raise UnusableError(Unusable.NO_VOWELS)
            described[name] = system.describe(analysis)
        except UnusableError as error:
            described[name] = {_UNUSABLE: np.array(str(error))}
    return described
