"""One recording's measurements, each made when first asked for, so that the systems share the work."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from voxlib.acoustics.long_term import long_term_formants
from voxlib.acoustics.pitch import PitchTrack, track_pitch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.acoustics.stationary import Segments, stationary_segments
from voxlib.acoustics.vowels import VowelMeasures, measure_vowels
from voxlib.recordings.model import Speech


@dataclass(frozen=True, eq=False)
class Analysis:
    speech: Speech
    settings: AcousticSettings = field(default_factory=AcousticSettings)

    @cached_property
    def pitch(self) -> PitchTrack:
        return track_pitch(self.speech, self.settings.with_pitch_limits(*self.speech.pitch_limits))

    @cached_property
    def vowels(self) -> VowelMeasures:
        return measure_vowels(self.speech, self.pitch, self.settings)

    @cached_property
    def long_term_formants(self) -> pd.DataFrame:
        return long_term_formants(self.speech, self.pitch, self.settings)

    @cached_property
    def segments(self) -> Segments:
        return stationary_segments(self.speech, self.pitch)
