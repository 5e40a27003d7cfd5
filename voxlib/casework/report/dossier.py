"""What a report needs from one recording of the case. Worker processes import this, so it imports little."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from validation.report.blocks import Series
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.display import long_term_spectrum, shown_stretch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.marks import Marks
from voxlib.recordings.model import Band, Recording, Speech
from voxlib.recordings.reading import in_band, load

#: Seconds kept on either side of the stretch that the display shows.
_MARGIN = 0.1


@dataclass(frozen=True)
class Job:
    label: str
    recording: Recording
    #: The recording's own band, and the narrowest in which it was compared.
    band: Band
    compared_in: Band
    settings: AcousticSettings


@dataclass(frozen=True)
class Dossier:
    marks: Marks
    channel: int
    #: A row per marked vowel, measured in the band of the comparison.
    tokens: pd.DataFrame
    #: The stretch that the display shows, in its own band, with the pitch and formants that were compared.
    shown: Analysis
    spectrum: Series | None


def compile_dossier(job: Job) -> Dossier:
    loaded = load(job.recording)
    own = Analysis(in_band(loaded.speech, job.band))
    compared = Analysis(
        own.speech if job.compared_in == job.band else in_band(loaded.speech, job.compared_in), job.settings
    )
    spectrum = Series(job.label, *long_term_spectrum(own)) if len(own.activity) else None
    shown = _shown(own.speech, compared)
    return Dossier(loaded.marks, loaded.source.channel, compared.vowels.tokens, shown, spectrum)


def _shown(speech: Speech, measured: Analysis) -> Analysis:
    """Only these few seconds of samples travel back from the worker."""
    start, end = shown_stretch(measured)
    offset = speech.offset + max(0, round((start - _MARGIN - speech.offset) * speech.rate)) / speech.rate
    shown = Analysis(replace(speech, samples=speech.between(offset, end + _MARGIN).copy(), offset=offset))
    # These fill its cached properties. Without activity, the display draws no spectrum of the excerpt.
    tracks = {"pitch": measured.pitch, "long_term_formants": measured.long_term_formants}
    vars(shown).update(tracks, activity=np.empty((0, 2)))
    return shown
