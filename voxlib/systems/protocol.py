"""What every comparison method does: describe one recording, fit a population, and score a matrix."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

import numpy as np

from validation.arrays import Floats, Ints
from validation.report.blocks import Block
from voxlib.acoustics.analysis import Analysis
from voxlib.cache import Arrays
from voxlib.systems.settings import SystemSettings


class Unusable(StrEnum):
    """Why a built-in system gives no score. The values are stored in trials.csv, so they must not change."""

    NO_TEXTGRID = "no TextGrid"
    NO_VOWELS = "no vowels are marked"
    NO_FORMANTS = "F1 to F3 could be measured in none of the marked vowels"
    LITTLE_SPEECH = "under 0.5 s of speech"
    LITTLE_VOICED_SPEECH = "under 0.2 s of voiced speech"
    LITTLE_CLEAR_SPEECH = "too little clearly voiced speech"
    FEW_STEADY_SEGMENTS = "under 4 steady voiced segments"
    POPULATION_LACKS_VOWELS = "too few of the population's speakers have the same vowel marked"
    POPULATION_LACKS_PAIRS = "too few of the population's speakers have two usable recordings"
    POPULATION_LACKS_VARIATION = "no speaker of the population has two different recordings"


class UnusableError(Exception):
    """A recording or a population gives a system nothing to work with.

    Its one argument is the reason: a member of `Unusable`, or any short text from a user's own system.
    """


@dataclass(frozen=True)
class Sample:
    """One recording as one system described it."""

    #: Equal keys mean equal features.
    key: str
    features: Arrays
    speaker: str = ""
    #: The features of a clean known recording passed through a simulated call, for a system that asks.
    as_call: Arrays | None = None


@dataclass(frozen=True)
class Training:
    """Population recordings in the questioned and in the known conditions, in a seeded order of speakers."""

    questioned: Sequence[Sample]
    known: Sequence[Sample]


class System(ABC):
    name: ClassVar[str]
    #: One sentence for a report.
    summary: ClassVar[str]
    #: Whether it works on marked vowels.
    needs_vowels: ClassVar[bool] = False
    #: Whether it needs the speaker network.
    needs_network: ClassVar[bool] = False
    #: Whether it takes each recording unfiltered at its own band's rate, rather than both in one band.
    keeps_band: ClassVar[bool] = False
    #: Whether its costly step depends on no fit, so that one process should score all folds.
    pairwise: ClassVar[bool] = False
    #: Whether it has anything to show without a population.
    descriptive: ClassVar[bool] = True

    def __init__(self, settings: SystemSettings) -> None:
        self.settings = settings

    @property
    def options(self) -> dict[str, object]:
        """The settings on which its features and scores depend."""
        return {}

    @property
    def wants_calls(self) -> bool:
        """Whether, against a call, it wants each clean known recording as a simulated call too."""
        return False

    @property
    def missing(self) -> str:
        """What it lacks to run at all, and how to get that; or an empty string."""
        return ""

    @abstractmethod
    def describe(self, analysis: Analysis) -> Arrays:
        """The recording's features, as arrays of rows that `pooled` can join. Raises `UnusableError`."""

    def fit(self, training: Training) -> Arrays:
        """What it learns from the population. Raises `UnusableError` if that holds too little."""
        return {}

    @abstractmethod
    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        """Scores (questioned, known) that rise with similarity and fall with typicality. NaN means none."""

    def memory(self) -> Arrays:
        """For a pairwise system, what it has computed that is worth caching."""
        return {}

    def recall(self, memory: Arrays) -> None:  # noqa: B027 - most systems remember nothing
        """Take back a `memory`."""

    def raw(self, questioned: Arrays, known: Arrays) -> float:
        """Its descriptive figure for a pair, such as SIVE's distance, which needs no population."""
        return np.nan

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        """Its tables and diagrams for a report. The population may be empty."""
        return []

    def portrait(self, features: Arrays) -> Floats | None:
        """A vector by which a voice can be seen to lie far outside a population, if it has one."""
        return None

    def texture(self, features: Arrays) -> Floats | None:
        """Numbers in which all speech is much alike and other sounds are not, if it has any."""
        return None


def pooled(features: Sequence[Arrays]) -> Arrays:
    """Several recordings' features as one's, for tables and diagrams."""
    return {name: np.concatenate([one[name] for one in features]) for name in features[0]}


def evenly(count: int, most: int) -> Ints:
    """The positions of at most `most` of `count` rows, evenly spread."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)
