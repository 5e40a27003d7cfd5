"""The outcome of validating some systems on a population under one match of conditions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from validation.assessment import Assessment, assess
from validation.bounds import elub
from validation.weighing import FUSED, Weighed, Weigher
from voxlib.cache import Arrays
from voxlib.casework.population.matching import Match
from voxlib.casework.population.members import Population
from voxlib.casework.settings import Settings
from voxlib.casework.trials.densities import by_densities
from voxlib.casework.trials.design import Trials

NOTHING_IN_COMMON = "the two recordings and the population have too little in common for this system"
UNCALIBRATED = "too few trials to calibrate this system"
NO_SYSTEM = "no system gave a likelihood ratio"


@dataclass(frozen=True, eq=False)
class Validation:
    population: Population
    settings: Settings
    match: Match
    design: Trials
    #: A row per trial and a column per system.
    scores: pd.DataFrame
    logistic: Weighed
    #: What `Study.scores` gave for each system.
    entries: Mapping[str, Arrays]

    @property
    def systems(self) -> list[str]:
        return list(self.entries)

    @property
    def speakers(self) -> int:
        return len(self.design.pairs.folds)

    @cached_property
    def weighed(self) -> Weighed:
        """The cross-validated LRs by the chosen calibration."""
        if self.settings.calibration == "density":
            return by_densities(self.logistic, self.design, self.settings)
        return self.logistic

    @cached_property
    def weigher(self) -> Weigher:
        """The calibration and fusion for a case, from all of these trials."""
        return Weigher.fit(self.scores, self.design.same, *self.design.speakers, cap=self.speakers)

    @cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest log10 LR that a case may get from each system."""
        if self.settings.calibration == "logistic":
            return {name: self.weigher.bounds(name) for name in (*self.systems, FUSED)}
        lrs = {str(name): own.dropna() for name, own in self.weighed.unbounded.items()}
        return {
            name: elub(own, self.design.same[own.index], cap=self.speakers) if len(own) else (np.nan, np.nan)
            for name, own in lrs.items()
        }

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row per trial and system, as in trials.csv."""
        design, names = self.design, [*self.systems, FUSED]
        each = np.tile(np.arange(len(design.row)), len(names))
        lrs = self.weighed.log10_lr[names]
        scores = self.scores.assign(**{FUSED: self.logistic.unbounded[FUSED]})
        reasons = [self._reasons(name, lrs[name].isna().to_numpy()) for name in names]
        return pd.DataFrame(
            {
                "questioned": design.names[0].take(each),
                "known": design.names[1].take(each),
                "system": pd.Categorical(names, names).repeat(len(design.row)),
                "score": scores.to_numpy().T.ravel(),
                "log10_lr": lrs.to_numpy().T.ravel(),
                "reason": pd.Categorical(np.concatenate(reasons)),
                "questioned_speaker": design.speakers[0].take(each),
                "known_speaker": design.speakers[1].take(each),
                "same_speaker": design.same[each],
                "log10_lr_unbounded": self.weighed.unbounded[names].to_numpy().T.ravel(),
                "group": pd.arrays.IntegerArray(design.groups[each], design.groups[each] < 0),
            }
        )

    @cached_property
    def assessment(self) -> Assessment:
        return assess(self.trials, reported=FUSED)

    def failure(self, system: str) -> str:
        """Why a system has no scores."""
        return commonest_reason(self.entries[system])

    def _reasons(self, name: str, missing: np.ndarray) -> np.ndarray:
        reasons = np.full(len(missing), "", object)
        if name == FUSED:
            reasons[missing] = NO_SYSTEM
            return reasons
        entry = self.entries[name]
        reasons[missing] = str(entry.get("failure", NOTHING_IN_COMMON))
        reasons[missing & self.scores[name].notna().to_numpy()] = UNCALIBRATED
        for side, positions in (("known", self.design.column), ("questioned", self.design.row)):
            own = np.array([f"{side} recording: {why}" if why else "" for why in entry[side]], object)[
                positions
            ]
            reasons = np.where(missing & (own != ""), own, reasons)
        return reasons


def commonest_reason(entry: Arrays) -> str:
    reasons = pd.Series([*entry["questioned"].tolist(), *entry["known"].tolist()])
    return str(next(iter(reasons[reasons != ""].mode()), entry.get("failure", NOTHING_IN_COMMON)))
