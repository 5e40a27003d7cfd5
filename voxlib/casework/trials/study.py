"""A population under one set of settings: its scores and its validation for any match of conditions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from validation.errors import UnsuitableError
from validation.weighing import FUSED, Weighed, cross_validate
from voxlib.cache import Arrays, key
from voxlib.casework.population.features import Features, Request
from voxlib.casework.population.matching import Match
from voxlib.casework.population.members import Population
from voxlib.casework.settings import Settings
from voxlib.casework.trials.design import Pairs, Trials
from voxlib.casework.trials.lineup import Lineup
from voxlib.casework.trials.outcome import Validation, commonest_reason
from voxlib.casework.trials.scoring import Job, Material, jobs_for
from voxlib.runner import Runner
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import System


@dataclass(frozen=True)
class Study:
    population: Population
    lineup: Lineup
    runner: Runner
    _scores: dict[str, Arrays] = field(default_factory=dict)
    _keys: dict[object, str] = field(default_factory=dict)
    _pairs: dict[object, Pairs] = field(default_factory=dict)
    _validations: dict[object, Validation] = field(default_factory=dict)

    @property
    def settings(self) -> Settings:
        return self.lineup.settings

    @cached_property
    def features(self) -> Features:
        return Features(self.settings.acoustics, self.runner)

    def pairs(self, match: Match) -> Pairs:
        groups = (match.questioned.group, match.known.group)
        if groups not in self._pairs:
            questioned, known = (self.population.groups[group] for group in groups)
            self._pairs[groups] = Pairs.of(
                questioned, known, folds=self.settings.folds, seed=self.settings.seed
            )
        return self._pairs[groups]

    def materials(self, match: Match, systems: Sequence[System]) -> list[Material]:
        """Each system's features of the population, under the match's conditions."""
        requests = [self._requests(match, system) for system in systems]
        self.features.prepare(one for sides in requests for side in sides for one in side)
        sample, folds = self.features.sample, self.pairs(match).folds
        return [
            Material(system, [*map(sample, questioned)], [*map(sample, known)], folds)
            for system, (questioned, known) in zip(systems, requests, strict=True)
        ]

    def scores(self, match: Match, names: Sequence[str]) -> dict[str, Arrays]:
        """For each system: the `scores` of all pairs, the reasons for those missing, and the case's fits."""
        keys = {name: self._key(match, self.lineup.systems[name]) for name in names}
        for entry in set(keys.values()) - set(self._scores):
            if (arrays := self.runner.get(entry)) is not None:
                self._scores[entry] = arrays
        missing = [self.lineup.systems[name] for name in names if keys[name] not in self._scores]
        pairs, materials = self.pairs(match), self.materials(match, missing)
        jobs = [job for material in materials for job in jobs_for(material, pairs, self.settings.folds)]
        jobs.sort(key=lambda job: not job.material.system.pairwise)  # The longest first.
        entries = {material.system.name: _blank(material, pairs) for material in materials}
        left = [job.material.system.name for job in jobs]
        for index, done in self.runner.each(Job.run, jobs, task="Scoring"):
            name = jobs[index].material.system.name
            entries[name]["scores"][done.pop("pairs")] = done.pop("scores")
            entries[name] |= done
            left.remove(name)
            if name not in left:
                self._scores[keys[name]] = entries[name]
                self.runner.put(keys[name], entries[name])
        return {name: self._scores[keys[name]] for name in names}

    def validation(self, match: Match, names: Sequence[str]) -> Validation:
        """These systems and their fusion, cross-validated by speaker under the match's conditions."""
        if (match, *names) not in self._validations:
            self._validations[match, *names] = self._validate(match, names)
        return self._validations[match, *names]

    def _validate(self, match: Match, names: Sequence[str]) -> Validation:
        entries, settings = self.scores(match, names), self.settings
        both_ways = settings.anchored or match.sessions > 1 or match.questioned != match.known
        trials = Trials.of(self.pairs(match), match.sessions, both_ways=both_ways)
        scores = pd.DataFrame({name: mean_score(entries[name]["scores"][trials.parts]) for name in names})
        if not scores[trials.same].notna().any(axis=None):
            causes = [f"{name}: {commonest_reason(entries[name])}" for name in names]
            raise UnsuitableError(
                f"No system could compare the population's recordings ({'; '.join(causes)})."
            )

        def weigh() -> Arrays:
            folds = trials.pairs.folds
            weighed = cross_validate(scores, trials.same, *trials.speakers, folds=folds, cap=len(folds))
            return {name: frame.to_numpy() for name, frame in vars(weighed).items()}

        sources = [self._key(match, self.lineup.systems[name]) for name in names]
        arrays = self.runner.through(key("weighed", sources, match.sessions, both_ways), weigh)
        weighed = Weighed(
            **{name: pd.DataFrame(lrs, columns=[*names, FUSED]) for name, lrs in arrays.items()}
        )
        return Validation(self.population, settings, match, trials, scores, weighed, entries)

    def _requests(self, match: Match, system: System) -> list[list[Request]]:
        return [
            [match.request(system, side, member) for member in self.population.groups[side.group]]
            for side in (match.questioned, match.known)
        ]

    def _key(self, match: Match, system: System) -> str:
        if (match, system) not in self._keys:
            self._keys[match, system] = self._new_key(match, system)
        return self._keys[match, system]

    def _new_key(self, match: Match, system: System) -> str:
        pairs, settings = self.pairs(match), self.settings
        sessions = [member.session for member in (*pairs.questioned, *pairs.known)]
        sides = [[(one.speaker, *one.parts) for one in side] for side in self._requests(match, system)]
        return key("scores", sides, sessions, settings.folds, settings.seed, repr(settings.acoustics))


def _blank(material: Material, pairs: Pairs) -> Arrays:
    sides = {"questioned": material.questioned, "known": material.known}
    reasons = {side: np.array([x if isinstance(x, str) else "" for x in own]) for side, own in sides.items()}
    return reasons | {"scores": np.full(len(pairs.rows), np.nan)}
