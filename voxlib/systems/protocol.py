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
    #: The features of one excerpt of a population's recording, as it is and in several simulated channels.
    in_rooms: tuple[Arrays, ...] = ()
    #: For a case's long known recording, the pieces that are scored in its place.
    pieces: tuple["Sample", ...] = ()


@dataclass(frozen=True)
class Training:
    """Population recordings in the questioned and in the known conditions, in a seeded order of speakers."""

    questioned: Sequence[Sample]
    known: Sequence[Sample]


class System(ABC):
    """A method of comparing voices. A subclass gives `name`, `summary`, `describe` and `score`.

    `StatisticsSystem`, `VowelTokenSystem` and `DistanceSystem` supply `fit` and `score` for three common
    kinds of features. Calibration, fusion, caching and the reports take up every class in `registry.py`.

    Args:
        settings: the choices within the systems. Those that this system uses must be in its `options`.

    Examples:
        >>> from pathlib import Path
        >>> from voxlib.acoustics.analysis import Analysis
        >>> from voxlib.recordings.reading import load
        >>> from voxlib.systems.pitch import Pitch
        >>> from voxlib.systems.settings import SystemSettings
        >>> speech = load(voxlib.Recording("call", Path("demo/recordings/questioned.wav"))).speech
        >>> features = Pitch(SystemSettings()).describe(Analysis(speech))
        >>> sorted(features)
        ['clearness', 'f0', 'highest_harmonic', 'statistics', 'timbre']
    """

    #: Its name in `--systems` and in trials.csv.
    name: str
    #: One sentence for a report.
    summary: ClassVar[str]
    #: Whether it works on marked vowels.
    needs_vowels: ClassVar[bool] = False
    #: Whether its scores hold when both recordings have passed through a telephone line that it has not met.
    resists_lines: ClassVar[bool] = False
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
    def learns_rooms(self) -> bool:
        """Whether its fit can use `Sample.in_rooms`."""
        return False

    @abstractmethod
    def describe(self, analysis: Analysis) -> Arrays:
        """Compute the features of one recording. They are cached.

        Args:
            analysis: the recording's `speech`, and its `pitch`, `vowels`, `long_term_formants` and
                `segments`, which are each measured when they are first used.

        Returns:
            Named arrays. Those of several recordings must be fit to join along their first axis.

        Raises:
            UnusableError: the recording holds too little for this system.
        """

    def fit(self, training: Training) -> Arrays:
        """Learn from the population's speakers, none of whom will be scored with this fit.

        Args:
            training: their recordings, in the conditions of each side of the comparison.

        Returns:
            Named arrays, which `score` gets back. By default there are none.

        Raises:
            UnusableError: the population holds too little for this system.
        """
        return {}

    @abstractmethod
    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        """Score every questioned recording against every known one.

        Args:
            fit: what `fit` returned for `training`.
            training: the same recordings that `fit` was given, for use as a cohort.
            questioned: q recordings in the questioned conditions.
            known: k recordings in the known conditions.

        Returns:
            Scores of shape (q, k), which rise with similarity and fall with typicality. They may be on any
            scale, since calibration turns them into LRs. A pair without a score has NaN.
        """

    def saved_distances(self) -> Arrays:
        """For a pairwise system, what it has computed that is worth caching."""
        return {}

    def restore_distances(self, saved: Arrays) -> None:  # noqa: B027 - most systems save none
        """Take back its `saved_distances`."""

    def descriptive_score(self, questioned: Arrays, known: Arrays) -> float:
        """Its descriptive figure for a pair, such as SIVE's distance, which needs no population."""
        return np.nan

    def explain(self, questioned: Arrays, known: Arrays, population: Sequence[Sample]) -> list[Block]:
        """Make this system's tables and diagrams for a report.

        Args:
            questioned: the features of the questioned recording.
            known: those of the known recordings, joined.
            population: the population's recordings in the known conditions. It may be empty.

        Returns:
            Blocks from `validation.report.blocks`. By default there are none.
        """
        return []

    def voice_vector(self, features: Arrays) -> Floats | None:
        """A vector by which a voice can be seen to lie far outside a population, if it has one."""
        return None

    def speech_statistics(self, features: Arrays) -> Floats | None:
        """Numbers in which all speech is much alike and other sounds are not, if it has any."""
        return None

    def manner(self, features: Arrays) -> Floats | None:
        """Numbers that change with the language, the style of speech or the channel, if it has any."""
        return self.speech_statistics(features)


def pooled(features: Sequence[Arrays]) -> Arrays:
    """Several recordings' features as one's, for tables and diagrams."""
    return {name: np.concatenate([one[name] for one in features]) for name in features[0]}


def evenly(count: int, most: int) -> Ints:
    """The positions of at most `most` of `count` rows, evenly spread."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)
