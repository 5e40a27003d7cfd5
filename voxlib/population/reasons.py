"""Why there is no number: codes with their facts. `voxlib.report.reasons` puts them into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any


class Code(StrEnum):
    """The values are written to result.json as `reason_code`."""

    # A pair gets no likelihood ratio.
    SAME_AUDIO = auto()
    SAME_FILE = auto()
    SAME_SESSION = auto()
    DENOISED = auto()
    PERHAPS_DENOISED = auto()
    TOO_LITTLE_SPEECH = auto()
    UNDER_SHARED_SOUND = auto()
    SEVERAL_VOICES = auto()
    ALSO_IN_POPULATION = auto()
    TOO_POOR = auto()
    TOO_FEW_OWN_SESSIONS = auto()
    NOT_ORDINARY_SPEECH = auto()
    UNLIKE_SPEECH = auto()
    OUTSIDE_POPULATION = auto()
    FOREIGN_TO_POPULATION = auto()
    NO_SYSTEM_FOR_CASE = auto()
    NO_SESSIONS_DECLARED = auto()
    POPULATION_TOO_SMALL = auto()
    NO_LIKE_RECORDINGS = auto()
    CONDITIONS_NOT_MATCHED = auto()
    TWO_UNMATCHED_CALLS = auto()
    NO_SYSTEM_FOR_POPULATION = auto()
    TOO_FEW_TRIALS = auto()
    NO_BETTER_THAN_CHANCE = auto()
    PERHAPS_CHANCE = auto()
    UNTESTED_AGAINST_CHANCE = auto()
    CONTROLS_ALIKE = auto()
    # One system gives none.
    NO_POPULATION = auto()
    NO_NETWORK = auto()
    NOT_IN_EARLIER_RUN = auto()
    UNUSABLE_RECORDINGS = auto()
    TOO_FEW_TO_FIT = auto()
    NOTHING_IN_COMMON = auto()
    UNCALIBRATED = auto()
    MISLED_BY_LINE = auto()
    # One of several known recordings is set aside.
    ASIDE_AS_SILENT = auto()
    ASIDE_FOR_BAND = auto()
    ASIDE_AS_COPY = auto()


@dataclass(frozen=True)
class Reason:
    #: One of `Code`, or a phrase: that of a system's `UnusableError`, or one that an audit has stored.
    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)


class RefusedError(Exception):
    """The material can support no likelihood ratio."""

    def __init__(self, code: Code, **facts: Any) -> None:
        super().__init__(code)
        self.reason = Reason(code, facts)
