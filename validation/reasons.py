"""Why a statistic has no interval."""

from enum import StrEnum


class NoInterval(StrEnum):
    """A code that a program can test for. Printed, it is the explanation that result.json also holds."""

    NOT_GROUPED = "the trials are not grouped into repeated comparisons of the same speakers"
    NO_REPEATS = "no pair of speakers was compared twice with separate recordings"
    NO_SECOND_SESSION = "no population speaker has two sessions in the known recording's conditions"
    INFINITE_LR = "some LRs are zero or infinite"
    ALL_EQUAL = "the repeated LRs are all equal, as constant, bounded or copied values are"
    FEW_REPEATS = "it needs 80 repeated different-speaker comparisons, and there are fewer"
    OUT_OF_RANGE = "this LR lies outside the range of the repeated different-speaker comparisons"
    NO_WIDTH = "the local regression gives a width of zero or less at this LR"
    NO_SPEAKERS = "the trials do not name their speakers"
    FEW_SPEAKERS = "fewer than 10 speakers have a same-speaker trial"
    FEW_STRANGERS = (
        "the different-speaker trials hold fewer than 10 speakers, or one speaker is in all of them"
    )
    INFINITE_COST = "a misleading LR of zero or infinity makes the cost infinite"
