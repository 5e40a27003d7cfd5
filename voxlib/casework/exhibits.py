"""The case's recordings as a report shows them, measured in the same job as the systems' features."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call

import pandas as pd
import soundfile

from validation.arrays import Floats
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.display import long_term_spectrum, shown_stretch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.cache import Arrays
from voxlib.casework.screening import Question
from voxlib.casework.speaking_rate import speaking_rate
from voxlib.population.conditions import narrowest
from voxlib.population.features import Pending, describe_analysis, describe_speech
from voxlib.population.summary import RecordingSummary
from voxlib.population.treatment import Treatment
from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.model import Band, Speech
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.spans import Spans
from voxlib.recordings.textgrids.marks import Marks
from voxlib.runner import Runner

#: Seconds kept on either side of the stretch that the display shows.
_MARGIN = 0.1


@dataclass(frozen=True)
class Exhibit:
    """One recording of a case."""

    #: Q for questioned or K for known, numbered where there are several.
    label: str
    summary: RecordingSummary
    marks: Marks
    channel: int
    activity: Activity
    #: A row per marked vowel, measured in the band of the comparison.
    tokens: pd.DataFrame
    #: The stretch that the display shows, in its own band, with the pitch and formants that were compared.
    shown: Analysis
    #: The long-term spectrum's frequencies in Hz and levels in dB, if there is speech.
    spectrum: tuple[Floats, Floats] | None
    #: A WAV file of the used stretches end to end, at the rate and the level at which they were measured.
    used_wav: bytes

    @property
    def title(self) -> str:
        return f"{self.label}: {self.summary.name}"

    @property
    def speaking_rate(self) -> dict[str, float]:
        return speaking_rate(self.marks, self.activity.spoken)


def labelled(questions: Sequence[Question]) -> dict[str, RecordingSummary]:
    """The questioned recordings in the order asked, then the known ones, by their labels."""
    sides = {"Q": [one.questioned for one in questions], "K": questions[0].known}
    return {
        f"{letter}{number}" if len(side) > 1 else letter: one
        for letter, side in sides.items()
        for number, one in enumerate(side, 1)
    }


def exhibit_bands(
    questions: Sequence[Question], compared_in: Sequence[tuple[Question, Band]]
) -> dict[str, Band]:
    """By its label, the narrowest band in which each recording is compared, or else its own."""
    return {
        label: narrowest(
            [one.quality.band, *(band for asked, band in compared_in if one in asked.recordings)]
        )
        for label, one in labelled(questions).items()
    }


def measure_exhibits(
    questions: Sequence[Question],
    compared_in: Sequence[tuple[Question, Band]],
    pending: Mapping[RecordingSummary, Pending],
    acoustics: AcousticSettings,
    runner: Runner,
) -> list[Exhibit]:
    """Measure each recording in the narrowest band in which it is compared.

    Its `pending` features are described on the way, and left with the runner.
    """
    bands = exhibit_bands(questions, compared_in)
    jobs = [
        partial(_measure, label, summary, bands[label], pending.get(summary, {}), acoustics)
        for label, summary in labelled(questions).items()
    ]
    exhibits = []
    for exhibit, features in runner.map(call, jobs, task="Measuring"):
        exhibits.append(exhibit)
        runner.put_all(features)
    return exhibits


def _measure(
    label: str, summary: RecordingSummary, band: Band, pending: Pending, acoustics: AcousticSettings
) -> tuple[Exhibit, dict[str, Arrays]]:
    loaded, as_compared = load(summary.recording), Treatment(band)
    features = describe_speech(
        loaded.speech, {one: own for one, own in pending.items() if one != as_compared}
    )
    compared = Analysis(in_band(loaded.speech, band), acoustics)
    features |= describe_analysis(compared, pending.get(as_compared, {}))
    own = compared.speech if band == summary.quality.band else loaded.speech
    exhibit = Exhibit(
        label,
        summary,
        loaded.marks,
        loaded.source.channel,
        loaded.activity,
        compared.vowels.tokens,
        _shown(own, compared),
        long_term_spectrum(Analysis(own)) if len(own.spoken) else None,
        _wav(loaded.speech, loaded.activity.used),
    )
    return exhibit, features


def _shown(speech: Speech, measured: Analysis) -> Analysis:
    """Only these few seconds of samples travel back from the worker."""
    start, end = shown_stretch(measured)
    first = speech.offset + max(0, round((start - _MARGIN - speech.offset) * speech.rate)) / speech.rate
    shown = Analysis(replace(speech, samples=speech.between(first, end + _MARGIN).copy(), offset=first))
    tracks = {"pitch": measured.pitch, "long_term_formants": measured.long_term_formants}
    vars(shown).update(tracks)  # These fill its cached properties.
    return shown


def _wav(speech: Speech, spans: Spans) -> bytes:
    stream = io.BytesIO()
    with soundfile.SoundFile(stream, "w", speech.rate, 1, format="WAV") as wav:
        for start, end in spans:
            wav.write(speech.between(start, end))
    return stream.getvalue()
