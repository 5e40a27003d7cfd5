"""The validity and precision of each system in a table of trials."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from validation.arrays import labels
from validation.errors import InputError
from validation.metrics import Metrics
from validation.performance import Performance

FORMAT_VERSION = 1
SPEAKERS = ["questioned_speaker", "known_speaker"]
_USED = ["log10_lr", "same_speaker", "log10_lr_unbounded", "group", *SPEAKERS, "questioned_duration"]


@dataclass(frozen=True)
class Assessment:
    """The validity and precision of several systems. Make one with `assess`.

    Attributes:
        systems: each system's trials, with its `metrics`, `metric_intervals` and `interval`.
        reported: the name of the system that the verdict is about.

    Examples:
        >>> trials = pd.DataFrame({"system": "pitch", "log10_lr": [1, -1], "same_speaker": [True, False]})
        >>> assessment = assess(trials, reported="pitch")
        >>> assessment.summary["cllr"].round(3).tolist(), assessment.at_chance
        ([0.138], False)
    """

    systems: Mapping[str, Performance]
    reported: str

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per system: its trials, `Metrics` and `ci95_half_width`. NaN marks what has no value."""
        return pd.DataFrame([{"system": name, **_row(one)} for name, one in self.systems.items()])

    def result(self) -> dict[str, Any]:
        """For result.json: the reported system's figures, and every system's. None stands for no number."""
        systems = {
            name: {key: value if math.isfinite(value) else None for key, value in _row(one).items()}
            for name, one in self.systems.items()
        }
        return {
            **{key: systems[self.reported][key] for key in ("cllr", "cllr_min", "eer", "ci95_half_width")},
            "ci95_reason": self.systems[self.reported].interval.reason or None,
            "reported_system": self.reported,
            "systems": systems,
        }

    def half_width(self, system: str | None = None) -> float | None:
        """The parametric 95% half-width in log10 LR. `systems[system].interval` says why there is none."""
        return self.systems[system or self.reported].interval.half_width

    @property
    def at_chance(self) -> bool:
        """Whether the reported system's Cllr fails to show that it is better than chance."""
        return self.systems[self.reported].at_chance

    @property
    def informative(self) -> bool:
        """Whether the reported system is shown to be better than chance, by the interval of its Cllr."""
        return self.systems[self.reported].informative


@dataclass(frozen=True)
class Evaluation:
    """What `validation.evaluate.evaluate` found."""

    #: As in trials.csv.
    trials: pd.DataFrame
    assessment: Assessment
    #: The input column that was judged.
    column: str
    #: How raw scores were calibrated. Empty for LRs.
    calibration: dict[str, Any]
    source: str

    def result(self) -> dict[str, Any]:
        """As in result.json."""
        calibration = self.calibration or None
        head = {"format_version": FORMAT_VERSION, **self.assessment.result()}
        return {**head, "input_column": self.column, "calibration": calibration}

    def reversed_systems(self) -> list[str]:
        """The systems whose raw scores are clearly lower for same-speaker trials, as distances are."""
        found = []
        for system in self.assessment.systems if self.calibration else ():
            own = self.trials.loc[self.trials["system"] == system, ["score", "same_speaker"]]
            same, different = own["score"][own["same_speaker"]], own["score"][~own["same_speaker"]]
            if different.mean() - same.mean() > different.std() / 4:
                found.append(system)
        return found


def names_speakers(trials: pd.DataFrame) -> bool:
    """Whether a table of trials has both columns of speakers."""
    return all(column in trials for column in SPEAKERS)


def _row(performance: Performance) -> dict[str, float]:
    measured = performance.metrics
    same = int(performance.same.sum())
    return {
        "same_trials": same,
        "different_trials": len(performance.same) - same,
        "trials_without_lr": performance.without_lr,
        **(asdict(measured) if measured else {field.name: math.nan for field in fields(Metrics)}),
        "ci95_half_width": performance.interval.half_width or math.nan,
    }


def assess(trials: pd.DataFrame, *, reported: str) -> Assessment:
    """Judge the likelihood ratios of one or more systems, as they are given.

    Args:
        trials: a row for each trial and system, with `system`, `log10_lr` (NaN for no LR) and `same_speaker`.
            Optional columns are `log10_lr_unbounded` and `group` for precision, `questioned_speaker` and
            `known_speaker` for the intervals of the metrics and for the hardest speakers, and
            `questioned_duration` in seconds.
        reported: the name of the system that the verdict is about.

    Returns:
        The `Assessment`. Each of its figures is computed when it is first needed.

    Examples:
        >>> trials = pd.DataFrame({"system": "pitch", "log10_lr": [1, -1], "same_speaker": [True, False]})
        >>> round(assess(trials, reported="pitch").result()["cllr"], 3)
        0.138
    """
    if missing := [column for column in ("system", "log10_lr", "same_speaker") if column not in trials]:
        raise InputError(f"The trials have no column {missing[0]!r}. Add it.")
    codes, names = pd.factorize(trials["system"])
    if reported not in names:
        raise InputError(
            f"No trial is of the system {reported!r}. Choose from: {', '.join(map(str, names))}."
        )
    if (codes < 0).any():
        raise InputError("Some trials name no system. Name it in every row.")
    trials = trials[[column for column in _USED if column in trials]]
    labels(trials["same_speaker"])
    scored = trials["log10_lr"].notna().to_numpy()
    systems = {}
    for code, name in enumerate(names):
        own = codes == code
        kept = own & scored
        without_lr = int(np.count_nonzero(own) - np.count_nonzero(kept))
        systems[str(name)] = Performance(trials if kept.all() else trials[kept], without_lr)
    return Assessment(systems, reported)
