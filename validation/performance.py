"""One system's trials and what they show, each figure computed when it is first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from validation.arrays import Bools, Floats, floats, labels
from validation.confidence import bootstrap_metrics
from validation.errors import UnsuitableError
from validation.metrics import Metrics, metrics
from validation.precision import Interval, LocalPrecision, parametric_interval
from validation.reasons import NoInterval

#: From this Cllr up, LRs count as no better than chance, which alone takes a useless system this far.
CHANCE_CLLR = 0.95
_MOST_DURATIONS = 8
_ROUNDING = 1e-9  # Log10 LRs that differ by less are equal.


@dataclass(frozen=True)
class Frequency:
    """How many trials of each kind gave an LR of some strength, and how many there are in all."""

    same: int
    same_total: int
    different: int
    different_total: int


@dataclass(frozen=True)
class Performance:
    #: The trials that have an LR, in the columns that `assess` takes.
    trials: pd.DataFrame
    without_lr: int = 0

    @property
    def log10_lr(self) -> Floats:
        return floats(self.trials["log10_lr"])

    @property
    def unbounded(self) -> Floats | None:
        return floats(self.trials["log10_lr_unbounded"]) if "log10_lr_unbounded" in self.trials else None

    @cached_property
    def same(self) -> Bools:
        return labels(self.trials["same_speaker"])

    @property
    def speakers(self) -> tuple[pd.Series, pd.Series] | None:
        if "questioned_speaker" in self.trials and "known_speaker" in self.trials:
            return self.trials["questioned_speaker"], self.trials["known_speaker"]
        return None

    @cached_property
    def metrics(self) -> Metrics | None:
        """None unless trials of both kinds have an LR."""
        return metrics(self.log10_lr, self.same) if self.same.any() and not self.same.all() else None

    @cached_property
    def metric_intervals(self) -> tuple[Metrics, Metrics] | NoInterval:
        """The ends of the metrics' 95% intervals, or why there are none."""
        if self.speakers is None:
            return NoInterval.NO_SPEAKERS
        try:
            return bootstrap_metrics(self.log10_lr, self.same, *self.speakers)
        except UnsuitableError as error:
            return NoInterval(error.args[0])

    @property
    def at_chance(self) -> bool:
        """Whether Cllr fails to show that these LRs are better than chance."""
        return self.metrics is None or self.metrics.cllr >= CHANCE_CLLR

    @property
    def informative(self) -> bool:
        """Whether the LRs are shown to be better than chance: Cllr has a 95% interval, and it is below 1."""
        if self.at_chance or isinstance(self.metric_intervals, NoInterval):
            return False
        return self.metric_intervals[1].cllr < 1

    @cached_property
    def interval(self) -> Interval:
        """The parametric 95% interval of an LR, pooled over the groups of both kinds."""
        if "group" not in self.trials:
            return Interval(None, NoInterval.NOT_GROUPED)
        return parametric_interval(self._before_bounding, self.trials["group"])

    @cached_property
    def local(self) -> LocalPrecision:
        if "group" not in self.trials:
            return LocalPrecision(np.empty(0), np.empty(0), self.interval.reason)
        return LocalPrecision.fit(self._before_bounding, self.trials["group"], self.same)

    @property
    def _before_bounding(self) -> Floats:
        return self.log10_lr if self.unbounded is None else self.unbounded

    def as_strong(self, log10_lr: float) -> Frequency:
        """Count the trials with this LR or more or, if it is below 1, with this LR or less.

        They are counted before bounding. Each fold has bounds of its own, often a little narrower than a
        case's, so hardly a bounded trial would reach a case that is at its bound.
        """
        direction = -1 if log10_lr < 0 else 1
        reached = direction * (self._before_bounding - log10_lr) >= -_ROUNDING
        return Frequency(
            same=int(reached[self.same].sum()),
            same_total=int(self.same.sum()),
            different=int(reached[~self.same].sum()),
            different_total=int((~self.same).sum()),
        )

    def by_duration(self) -> list["Performance"]:
        """The trials of each questioned duration, or of each quartile if there are many."""
        if "questioned_duration" not in self.trials:
            return []
        seconds = self.trials["questioned_duration"]
        classes = seconds if seconds.nunique() <= _MOST_DURATIONS else pd.qcut(seconds, 4, duplicates="drop")
        return [Performance(part) for _, part in self.trials.groupby(classes, observed=True, dropna=False)]
