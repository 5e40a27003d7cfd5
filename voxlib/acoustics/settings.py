"""The choices that change an acoustic measurement."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class AcousticSettings(BaseModel):
    """Frequencies are in Hz. Whatever is left unset is fitted to the speaker.

    Attributes:
        pitch_method: Praat's autocorrelation of the waveform, or SIVE's of the spectrum.
        pitch_floor: no F0 below this is reported.
        pitch_ceiling: no F0 above this is reported.
        formant_ceiling: one ceiling for all tokens, but for those with their own in the TextGrid.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    pitch_method: Literal["praat", "spectral"] = "praat"
    pitch_floor: float | None = Field(default=None, ge=30, le=400)
    pitch_ceiling: float | None = Field(default=None, ge=80, le=1000)
    formant_ceiling: float | None = Field(default=None, ge=2500, le=8000)

    def with_pitch_limits(self, floor: float | None, ceiling: float | None) -> Self:
        """These settings for a recording that has limits of its own."""
        own = {"pitch_floor": floor or self.pitch_floor, "pitch_ceiling": ceiling or self.pitch_ceiling}
        return self.model_validate(dict(self) | own)

    @model_validator(mode="after")
    def _floor_below_ceiling(self) -> Self:
        if self.pitch_floor and self.pitch_ceiling and self.pitch_floor >= self.pitch_ceiling:
            raise ValueError("pitch_floor must be below pitch_ceiling")
        return self
