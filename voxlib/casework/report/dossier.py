"""What a report needs from one recording of the case. Worker processes import this, so it imports little."""

from dataclasses import dataclass, replace

import pandas as pd

from validation.report.blocks import Series
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.display import long_term_spectrum, shown_stretch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.detection.activity import Activity
from voxlib.recordings.model import Band, Recording
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.textgrids.marks import Marks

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
    activity: Activity
    #: A row per marked vowel, measured in the band of the comparison.
    tokens: pd.DataFrame
    #: The stretch that the display shows, in its own band, with the pitch and formants that were compared.
    shown: Analysis
    spectrum: Series | None


def compile_dossier(job: Job) -> Dossier:
    loaded = load(job.recording)
    marks, channel, activity = loaded.marks, loaded.source.channel, loaded.activity
    own = Analysis(in_band(loaded.speech, job.band))
    spectrum = Series(job.label, *long_term_spectrum(own)) if len(own.speech.spoken) else None
    compared = Analysis(
        own.speech if job.compared_in == job.band else in_band(loaded.speech, job.compared_in), job.settings
    )
    del loaded, own  # Hours of speech are not held in two bands while they are analysed.
    return Dossier(marks, channel, activity, compared.vowels.tokens, _shown(job, channel, compared), spectrum)


def _shown(job: Job, channel: int, measured: Analysis) -> Analysis:
    """Only these few seconds of samples travel back from the worker."""
    (start, end), speech = shown_stretch(measured), measured.speech
    first = speech.offset + max(0, round((start - _MARGIN - speech.offset) * speech.rate)) / speech.rate
    if job.band == job.compared_in:
        speech = replace(speech, samples=speech.between(first, end + _MARGIN).copy(), offset=first)
    else:
        last = min(end + _MARGIN, speech.offset + len(speech.samples) / speech.rate)
        stretch = replace(job.recording, channel=channel, start=first, end=last)
        speech = replace(in_band(load(stretch, marks=False).speech, job.band), spans=speech.spans)
    # As all of it counts as a pause, the display draws no spectrum of the excerpt.
    shown = Analysis(replace(speech, pauses=speech.spans))
    tracks = {"pitch": measured.pitch, "long_term_formants": measured.long_term_formants}
    vars(shown).update(tracks)  # These fill its cached properties.
    return shown
