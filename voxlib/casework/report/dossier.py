"""What a report needs from one recording of the case. Worker processes import this, so it imports little."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from validation.report.blocks import Block, Series, Table
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.display import long_term_spectrum, shown_stretch
from voxlib.acoustics.review import review_blocks
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.marks import Marks
from voxlib.recordings.model import Band, Recording
from voxlib.recordings.reading import in_band, load

#: The most spectrograms of flagged vowels for one recording. The table lists them all.
_PICTURED = 3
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
    review: list[Block]
    #: The stretch that the display shows, with the whole recording's pitch and formants.
    shown: Analysis
    spectrum: Series | None


def compile_dossier(job: Job) -> Dossier:
    loaded = load(job.recording)
    analyses = {
        band: Analysis(in_band(loaded.speech, band), job.settings) for band in {job.band, job.compared_in}
    }
    own, compared = analyses[job.band], analyses[job.compared_in]
    review = review_blocks(compared.speech, compared.vowels, name=job.label, limit=_PICTURED)
    return Dossier(
        loaded.marks,
        loaded.source.channel,
        compared.vowels.tokens,
        [replace(one, pdf_rows=len(one.frame)) if isinstance(one, Table) else one for one in review],
        _shown(own),
        Series(job.label, *long_term_spectrum(own)) if len(own.activity) else None,
    )


def _shown(analysis: Analysis) -> Analysis:
    """Only these few seconds of samples travel back from the worker."""
    speech, (start, end) = analysis.speech, shown_stretch(analysis)
    offset = speech.offset + max(0, round((start - _MARGIN - speech.offset) * speech.rate)) / speech.rate
    shown = Analysis(replace(speech, samples=speech.between(offset, end + _MARGIN).copy(), offset=offset))
    # These fill its cached properties. Without activity, the display draws no spectrum of the excerpt.
    measured = {"pitch": analysis.pitch, "long_term_formants": analysis.long_term_formants}
    vars(shown).update(measured, activity=np.empty((0, 2)))
    return shown
