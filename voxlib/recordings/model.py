"""What the rest of voxlib knows about a recording: where it is, and the speech that it holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voxlib.recordings.spans import Spans, merge, subtract

#: Any array of single precision,
Singles = NDArray[np.float32]
#: and one that holds a waveform.
Samples = Singles


@dataclass(frozen=True)
class Band:
    """A named range of frequencies, with the sampling rate and LPC order that go with it."""

    name: str
    rate: int
    low: float
    high: float
    lpc_order: int

    @property
    def unfiltered(self) -> "Band":
        """All that this band's sampling rate can hold."""
        return replace(self, low=0.0, high=self.rate / 2)


WIDE = Band("wide", rate=16000, low=0.0, high=8000.0, lpc_order=18)
TELEPHONE = Band("telephone", rate=8000, low=300.0, high=3400.0, lpc_order=10)


@dataclass(frozen=True)
class Recording:
    """One speaker's part of one audio file: a row of a manifest. Nothing has been read yet.

    Attributes:
        name: what tables and reports call it. For a file, it is the path as the user gave it.
        audio: the audio file.
        textgrid: its TextGrid. By default, the file of the same name beside the audio, if there is one.
        tier: the name or number of the tier that holds the vowels, where the TextGrid leaves a choice.
        turn: the speaker whose turns are used, where the TextGrid has several.
        inventory: the alphabet of the labels, such as `sampa`, or an inventory file. By default it is
            inferred from the labels.
        channel: the channel to use, counted from 1 as in Praat. It is needed if the channels differ.
        start: where the part starts, in seconds from the start of the file.
        end: where the part ends, in seconds from the start of the file.
        speaker: the speaker's id in a population.
        session: the occasion of recording. Two recordings of one session are never a trial.
        condition: the laboratory's name for the recording conditions, such as `studio`.
        one_speaker: the examiner's declaration that she has listened, and that only one person speaks.
        extra: the manifest's other columns.
        shared: the (start, end) in seconds of each sound that is left out because the other side of a
            comparison holds it too. A comparison finds these by itself.
        pitch_floor: the lowest F0 in Hz for this recording, in place of the one in the settings.
        pitch_ceiling: likewise the highest.

    Examples:
        >>> from pathlib import Path
        >>> part = voxlib.Recording("part", Path("demo/recordings/questioned.wav"), start=1.0, end=3.0)
        >>> times = voxlib.measure(part).pitch["time"]
        >>> print(times.min(), times.max())
        1.0 2.99
    """

    name: str
    audio: Path
    textgrid: Path | None = None
    tier: str | None = None
    turn: str | None = None
    inventory: str | None = None
    channel: int | None = None
    start: float | None = None
    end: float | None = None
    speaker: str = ""
    session: str = ""
    condition: str = ""
    one_speaker: bool = False
    extra: Mapping[str, str] = field(default_factory=dict, compare=False)
    shared: tuple[tuple[float, float], ...] = ()
    pitch_floor: float | None = None
    pitch_ceiling: float | None = None


class Exclusion(StrEnum):
    """Why a marked vowel is not measured. The values are stored in tokens.csv, so they must not change."""

    #: The examiner's own reason follows it after a colon.
    BY_EXAMINER = "excluded by the examiner"
    OVERLAPPED = "overlaps another speaker's turn"
    CUT = "cut by the start or end of the recording"
    OUTSIDE_TURNS = "not within the speaker's turns"
    SHARED_SOUND = "under a sound that the other side holds too"
    OUTSIDE_SPEECH = "not inside the speech chosen for analysis"
    TOO_SHORT = "shorter than 25 ms"
    NO_FORMANTS = "no formants found at the midpoint"


@dataclass(frozen=True)
class Vowel:
    """One marked vowel. Times are in seconds on the file's timeline."""

    #: As Praat displays it, in NFC.
    label: str
    #: The vowel's identity, whatever alphabet it was marked in.
    ipa: str
    start: float
    end: float
    #: A formant ceiling in Hz that the examiner set for this token.
    ceiling: float | None = None
    #: The `Exclusion` for which this token must not be used, or empty.
    excluded: str = ""


@dataclass(frozen=True)
class Speech:
    """A recording in memory: one channel, in one band, with its marks.

    Every time is in seconds on the file's timeline, as Praat shows it. `samples[0]` lies at `offset`.
    """

    samples: Samples
    band: Band
    #: Rows of (start, end), sorted and apart: the chosen speaker's turns, less the examiner's exclusions,
    #: other sounds and long pauses. No measurement may use a sample outside them.
    spans: Spans
    offset: float = 0.0
    #: The marked vowels of the chosen speaker, in order of time.
    vowels: tuple[Vowel, ...] = ()
    #: The times within the spans in which nobody speaks.
    pauses: Spans = field(default_factory=lambda: merge([]))
    #: The pitch floor and ceiling in Hz that the examiner set for this recording.
    pitch_limits: tuple[float | None, float | None] = (None, None)

    @property
    def spoken(self) -> Spans:
        """The times at which the speaker is heard. Their length is the net speech."""
        return subtract(self.spans, self.pauses)

    @property
    def rate(self) -> int:
        return self.band.rate

    def between(self, start: float, end: float) -> Samples:
        """The samples from `start` to `end`, as a view."""
        first, last = (max(0, round((time - self.offset) * self.rate)) for time in (start, end))
        return self.samples[first:last]
