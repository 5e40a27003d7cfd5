"""The verbal scale: words for the strength of a likelihood ratio, from a file that a laboratory can edit."""

import math
from itertools import pairwise
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, field_validator

from validation.errors import InputError
from validation.files.toml_files import read_toml

DEFAULT_SCALE = Path(__file__).parents[1] / "verbal_scale.toml"
#: A log10 LR nearer to 0 than this is written as an LR of 1, and supports neither proposition.
NEUTRAL = math.log10(1.05)


class VerbalBand(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    at_least: float = Field(ge=1, allow_inf_nan=False)
    strength: str = Field(min_length=1)


class Scale(BaseModel):
    """A verbal scale. Read one with `read_scale`.

    Attributes:
        same: the words for an LR above 1, with `{strength}` where the words of its band go.
        different: the same for an LR below 1.
        neutral: the words for an LR of about 1.
        bands: each band's lowest LR (`at_least`) and its words (`strength`), rising from 1.
        explain_belief: whether a statement also says how the LR should change what one believed before.

    Examples:
        >>> read_scale().band(-2.5).strength
        'moderately strong'
    """

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    same: str
    different: str
    neutral: str = Field(min_length=1)
    bands: list[VerbalBand] = Field(min_length=1)
    explain_belief: bool = False

    @field_validator("same", "different")
    @classmethod
    def _has_a_place_for_strength(cls, text: str) -> str:
        if "{strength}" not in text:
            raise ValueError("must hold {strength}, where the words of the band go")
        return text

    @field_validator("bands")
    @classmethod
    def _rise_from_one(cls, bands: list[VerbalBand]) -> list[VerbalBand]:
        if bands[0].at_least != 1 or any(a.at_least >= b.at_least for a, b in pairwise(bands)):
            raise ValueError("the first band must have at_least = 1, and each later one a higher value")
        return bands

    def band(self, log10_lr: float) -> VerbalBand:
        """The band of an LR or, if that is below 1, of its inverse."""
        if math.isnan(log10_lr):
            raise InputError("There is no likelihood ratio to put into words.")
        return [band for band in self.bands if abs(log10_lr) >= math.log10(band.at_least) - 1e-12][-1]

    def phrase(self, log10_lr: float) -> str:
        """Put a likelihood ratio into words.

        Args:
            log10_lr: the log10 likelihood ratio.

        Returns:
            What completes "The findings give ...".

        Examples:
            >>> read_scale().phrase(0)
            'no support for either proposition over the other'
        """
        if abs(log10_lr) < NEUTRAL:
            return self.neutral
        return (self.same if log10_lr > 0 else self.different).replace(
            "{strength}", self.band(log10_lr).strength
        )

    def table(self) -> pd.DataFrame:
        """The bands, for a report."""
        edges = [f"{band.at_least:,.15g}" for band in self.bands]
        ranges = [f"{low} to under {high}" for low, high in pairwise(edges)] + [f"{edges[-1]} or more"]
        return pd.DataFrame({"LR, or 1/LR": ranges, "Support": [band.strength for band in self.bands]})


def read_scale(path: Path | None = None) -> Scale:
    """Read a verbal scale.

    Args:
        path: a laboratory's edited copy of validation/verbal_scale.toml. By default, that file itself.

    Returns:
        The `Scale`.

    Examples:
        >>> [band.at_least for band in read_scale().bands[:3]]
        [1.0, 10.0, 100.0]
    """
    return read_toml(Path(path or DEFAULT_SCALE), Scale)
