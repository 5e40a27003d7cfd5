"""The fitted model: a population under given conditions. A validation and a case both go through it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import call

import numpy as np
import pandas as pd

from validation.arrays import Ints
from validation.assessment import Assessment, assess
from validation.bounds import elub
from validation.interpretation import Interpretation
from validation.weighing import FUSED, Weighed, Weigher, cross_validate
from voxlib.cache import Arrays, key
from voxlib.population.case_scores import PairScores, score_recordings
from voxlib.population.conditions import CaseSides, MatchedConditions
from voxlib.population.densities import interpret_case, validate_densities
from voxlib.population.features import FeatureRequest, describe
from voxlib.population.likeness import as_treated
from voxlib.population.members import Population, sessions_of
from voxlib.population.outliers import EDGE_LIMIT, Limit, Standing, judge_trials, limited
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.scoring import Cohort, FittedSystem, cross_validate_systems
from voxlib.population.settings import Settings
from voxlib.population.summary import RecordingSummary
from voxlib.population.trials import Pairs, Trials
from voxlib.runner import Runner
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Sample, System
from voxlib.systems.registry import OUTLIER_SYSTEM


@dataclass(frozen=True, eq=False)
class PopulationModel:
    """Some systems fitted to a population under given conditions, with their calibration and validation.

    Each part is computed when it is first needed, in the order below. The costly parts are left with the
    runner, which has to be `remembering`, so models with a system and conditions in common share the work.
    """

    population: Population
    conditions: MatchedConditions
    systems: Mapping[str, System]
    settings: Settings
    runner: Runner

    @cached_property
    def design(self) -> Trials:
        """Which of the population's recordings are compared, and the speakers' folds."""
        conditions, settings = self.conditions, self.settings
        questioned, known = (self.population.groups[side.group] for side in conditions.sides)
        shared = conditions.shared_channel
        pairs = Pairs.of(questioned, known, folds=settings.folds, seed=settings.seed, shared_channel=shared)
        return Trials.of(pairs, conditions.sessions, both_ways=self._both_ways)

    @property
    def speakers(self) -> int:
        return len(self.design.pairs.folds)

    @property
    def cap(self) -> int | None:
        """No LR may pass this number or its inverse. With None, the empirical bounds alone apply."""
        return self.speakers if self.settings.bounds == "speakers" else None

    @cached_property
    def surroundings(self) -> list[pd.DataFrame]:
        """For each side, the measures of the population's recordings `as_treated`."""
        found = []
        for side in self.conditions.sides:
            members = self.population.groups[side.group]
            found.append(
                as_treated([(one, self.conditions.treatment(side, one)) for one in members], self.runner)
            )
        return found

    @cached_property
    def cohorts(self) -> dict[str, Cohort]:
        """Each system's features of the population."""
        return self._cohorts(list(self.systems))

    @cached_property
    def fitted(self) -> dict[str, FittedSystem]:
        """Each system's fits, and its scores of the population's pairs."""
        stored = {name: FittedSystem.stored(self.runner, self._keys[name]) for name in self.systems}
        found = {name: fitted for name, fitted in stored.items() if fitted}
        missing = self._cohorts([name for name in self.systems if name not in found]).values()
        for name, fitted in cross_validate_systems(
            missing, self.design.pairs, self.settings.folds, self.runner
        ):
            fitted.store(self.runner, self._keys[name])
            found[name] = fitted
        return {name: found[name] for name in self.systems}

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per trial and a column per system. Raises `RefusedError` if there is nothing to calibrate."""
        parts = self.design.parts
        scores = pd.DataFrame({name: mean_score(one.scores[parts]) for name, one in self.fitted.items()})
        if not scores[self.design.same].notna().any(axis=None):
            reasons = {name: one.reason for name, one in self.fitted.items()}
            raise RefusedError(Code.NO_SYSTEM_FOR_POPULATION, reasons=reasons)
        return scores

    @cached_property
    def logistic(self) -> Weighed:
        """The trials' LRs by logistic calibration and fusion, cross-validated by speaker."""
        scores, design = self.scores, self.design

        def weigh() -> Arrays:
            folds = design.pairs.folds
            weighed = cross_validate(scores, design.same, *design.speakers, folds=folds, cap=self.cap)
            return {"bounded": weighed.log10_lr.to_numpy(), "unbounded": weighed.unbounded.to_numpy()}

        name = key("weighed", [*self._keys.values()], self.conditions.sessions, self._both_ways, self.cap)
        arrays, columns = self.runner.through(name, weigh), [*self.systems, FUSED]
        return Weighed(*(pd.DataFrame(arrays[kind], columns=columns) for kind in ("bounded", "unbounded")))

    @cached_property
    def calibrated(self) -> Weighed:
        """The trials' cross-validated LRs by the chosen calibration."""
        if self.settings.calibration == "density":
            return validate_densities(self.logistic, self.design, self.settings, self.cap)
        return self.logistic

    @cached_property
    def limits(self) -> Ints:
        """Each trial's `Limit`: what the rules for pairs unlike the population would do to it as a case."""
        judging = self
        if OUTLIER_SYSTEM.name not in self.systems:
            judging = replace(
                self, systems={**self.systems, OUTLIER_SYSTEM.name: OUTLIER_SYSTEM(self.settings)}
            )
        one_band = self.conditions.one_band
        name = key("standing", [*judging._keys.values()], self.conditions.sessions, self._both_ways, one_band)
        found = self.runner.through(
            name, lambda: vars(judge_trials(judging.cohorts.values(), self.design, one_band=one_band))
        )
        lrs = (one.unbounded[FUSED].to_numpy() for one in (self.calibrated, self.logistic))
        return Standing(**found).limits(*lrs)

    @cached_property
    def weighed(self) -> Weighed:
        """The same LRs as a case would get them: held at the edge, and 1 where they would be withheld."""
        lrs = self.calibrated.log10_lr
        held = pd.DataFrame(limited(lrs.to_numpy(), self.limits), lrs.index, lrs.columns)
        return Weighed(held, self.calibrated.unbounded)

    @cached_property
    def limited_trials(self) -> tuple[int, int]:
        """How many of the trials' fused LRs were lowered at the edge, and how many were withheld."""
        lrs = self.calibrated.log10_lr[FUSED]
        lowered = (self.limits == Limit.EDGE) & (lrs > EDGE_LIMIT)
        return int(lowered.sum()), int(((self.limits >= Limit.OUTSIDE) & lrs.notna()).sum())

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row per trial and system, with the numbers of trials.csv."""
        design, names = self.design, [*self.systems, FUSED]
        each = np.tile(np.arange(len(design.row)), len(names))
        scores = self.scores.assign(**{FUSED: self.logistic.unbounded[FUSED]})
        return pd.DataFrame(
            {
                "questioned": design.names[0].take(each),
                "known": design.names[1].take(each),
                "system": pd.Categorical(names, names).repeat(len(design.row)),
                "score": scores.to_numpy().T.ravel(),
                "log10_lr": self.weighed.log10_lr[names].to_numpy().T.ravel(),
                "questioned_speaker": design.speakers[0].take(each),
                "known_speaker": design.speakers[1].take(each),
                "same_speaker": design.same[each],
                "log10_lr_unbounded": self.weighed.unbounded[names].to_numpy().T.ravel(),
                "group": pd.arrays.IntegerArray(design.groups[each], design.groups[each] < 0),
            }
        )

    @cached_property
    def assessment(self) -> Assessment:
        """How valid and precise the trials' LRs are."""
        return assess(self.trials, reported=FUSED)

    @cached_property
    def weigher(self) -> Weigher:
        """The calibration and fusion for a case, from all of the trials."""
        return Weigher.fit(self.scores, self.design.same, *self.design.speakers, cap=self.cap)

    @cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest log10 LR that a case may get from each system."""
        if self.settings.calibration == "logistic":
            return {name: self.weigher.bounds(name) for name in (*self.systems, FUSED)}
        lrs = {str(name): own.dropna() for name, own in self.weighed.unbounded.items()}
        return {
            name: elub(own, self.design.same[own.index], cap=self.cap) if len(own) else (np.nan, np.nan)
            for name, own in lrs.items()
        }

    def score(
        self,
        pairs: Sequence[tuple[RecordingSummary, Sequence[RecordingSummary]]],
        samples: Mapping[str, CaseSides[Sample | str]],
        *,
        anchors: bool,
    ) -> list[PairScores]:
        """Score each questioned recording against its known ones, given each system's `samples` of them.

        With `anchors`, each side is scored against the population too.
        """
        jobs = []
        for name, fitted in self.fitted.items():
            questioned, known, as_questioned = ([*side.values()] for side in samples[name])
            score = partial(score_recordings, self.cohorts[name], fitted, self.settings.folds)
            jobs.append(partial(score, questioned + as_questioned, known, anchors))
        # For one pair, sending the population's features to a worker takes longer than scoring them.
        runner = self.runner if len(pairs) > 1 else replace(self.runner, jobs=1, scheduler=None)
        matrices = dict(zip(self.systems, runner.map(call, jobs, task="Comparing"), strict=True))
        sides = next(iter(samples.values()))
        rows, columns = (
            {name: at for at, name in enumerate(side)} for side in (sides.questioned, sides.known)
        )
        models = self.design.models.recordings if anchors else None
        scored = []
        for one, own_known in pairs:
            sessions = sessions_of(own_known) if sides.known_as_questioned else []
            own_columns = [columns[each.key] for each in own_known]
            scored.append(PairScores.among(matrices, rows[one.key], own_columns, models, sessions))
        return scored

    def weigh(self, pairs: Sequence[PairScores]) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The pairs' scores and unbounded log10 LRs: a row per pair, and a column per system and "fused"."""
        scores = pd.DataFrame([pair.evidence for pair in pairs])
        lrs = self.weigher.apply(scores).unbounded
        scores[FUSED] = lrs[FUSED]
        if self.settings.calibration == "density":
            interpreted = (self.interpret(pair, [*self.systems, FUSED]) for pair in pairs)
            lrs = pd.DataFrame([{name: one.unbounded for name, one in own.items()} for own in interpreted])
        return scores, lrs

    def interpret(self, pair: PairScores, systems: Sequence[str]) -> dict[str, Interpretation]:
        """These systems' evidence, read against the densities of target and non-target scores."""
        lrs = self.weigher.apply(pair.table()).unbounded
        return {
            name: interpret_case(
                lrs[name],
                pair.own_sessions,
                self.logistic.unbounded[name].to_numpy(),
                self.design.same,
                settings=self.settings,
                speakers=self.speakers,
                bounds=self.bounds[name],
            )
            for name in systems
        }

    @property
    def _both_ways(self) -> bool:
        """Otherwise the two sides are the same recordings, and each pair of them counts once."""
        conditions = self.conditions
        return self.settings.anchored or conditions.sessions > 1 or conditions.questioned != conditions.known

    @cached_property
    def _requests(self) -> dict[str, list[list[FeatureRequest]]]:
        """For each system, those of the population's questioned and of its known recordings."""
        return {
            name: self.conditions.population_requests(system, self.population)
            for name, system in self.systems.items()
        }

    @cached_property
    def _keys(self) -> dict[str, str]:
        """What each system's fits and scores are cached under."""
        pairs, keys = self.design.pairs, {}
        sessions = [member.session for member in (*pairs.questioned, *pairs.known)]
        for name, sides in self._requests.items():
            features = [[(one.speaker, *one.parts) for one in side] for side in sides]
            keys[name] = key("scores", features, sessions, self.settings.folds, self.settings.seed)
        return keys

    def _cohorts(self, names: Sequence[str]) -> dict[str, Cohort]:
        describe((one for name in names for side in self._requests[name] for one in side), self.runner)
        cohorts = {}
        for name in names:
            questioned, known = ([one.sample(self.runner) for one in side] for side in self._requests[name])
            cohorts[name] = Cohort(self.systems[name], questioned, known, self.design.pairs.folds)
        return cohorts
