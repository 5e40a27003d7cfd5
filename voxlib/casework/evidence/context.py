"""A case among the population's speakers: score densities, precision, and speakers like the suspect."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from validation.arrays import LN10
from validation.interpretation import Interpretation, OwnScores, interpret
from validation.precision import fixed_questioned_interval
from validation.weighing import FUSED
from voxlib.casework.evidence.case_scores import CaseScores
from voxlib.casework.evidence.finding import Context
from voxlib.casework.evidence.screening import Question
from voxlib.casework.population.members import sessions_of
from voxlib.casework.trials.outcome import Validation
from voxlib.systems.cohort import mean_score
from voxlib.systems.protocol import Floats


@dataclass(frozen=True)
class Placed:
    """One question's place in the scores of its batch. Every frame holds unbounded logistic log10 LRs."""

    question: Question
    validation: Validation
    bounds: Mapping[str, tuple[float, float]]
    scores: Mapping[str, CaseScores]
    row: int
    columns: list[int]
    #: The rows of the known recordings in the questioned one's conditions, if they were scored.
    own_rows: list[int]

    def interpretation(self, system: str, log10_lr: float) -> Interpretation:
        """This system's logistic LR for the case, read against the densities that the settings choose."""
        validation, settings = self.validation, self.validation.settings
        trials, same = validation.logistic.unbounded[system], validation.design.same
        others = trials[~same]
        if settings.non_target_scores != "population":
            others = (self._to_known if settings.non_target_scores == "suspect" else self._from_questioned)[
                system
            ]
        own = None
        if self.own_rows:
            own = OwnScores(self._own[system].dropna() * LN10, len(set(sessions_of(self.question.known))))
        return interpret(
            [log10_lr * LN10],
            trials[same].dropna() * LN10,
            others.dropna() * LN10,
            speakers=validation.speakers,
            own=own,
            bounds=self.bounds[system],
            axis=settings.score_axis,
        )

    def context(self, log10_lr: float) -> Context:
        design = self.validation.design
        firsts = design.models.recordings[:, 0]
        speakers = np.array([design.pairs.known[first].speaker for first in firsts])
        # Only models from separate sessions are independent repeats.
        units = pd.Series([(design.pairs.known[at].speaker, design.pairs.known[at].session) for at in firsts])
        used = design.models.separate & ~units.duplicated().to_numpy()
        by_known = pd.DataFrame(
            {name: self.scores[name].evidence[self.row, self.columns] for name in self._names}
        )
        by_known[FUSED] = self.validation.weigher.apply(by_known).unbounded[FUSED]
        by_known.insert(0, "known", [one.name for one in self.question.known])
        return Context(
            self.interpretation(FUSED, log10_lr),
            fixed_questioned_interval(self._from_questioned[FUSED].to_numpy()[used], speakers[used]),
            self._lookalikes(),
            by_known,
        )

    @property
    def _names(self) -> list[str]:
        return self.validation.systems

    def _weighed(self, scores: Mapping[str, Floats]) -> pd.DataFrame:
        return self.validation.weigher.apply(pd.DataFrame(scores)).unbounded

    @cached_property
    def _from_questioned(self) -> pd.DataFrame:
        """The questioned recording against each of the population's models."""
        models = self.validation.design.models.recordings
        return self._weighed(
            {n: mean_score(self.scores[n].from_questioned[self.row][models]) for n in self._names}
        )

    @cached_property
    def _to_known(self) -> pd.DataFrame:
        """Each of the population's questioned recordings against the known speaker."""
        return self._weighed({n: mean_score(self.scores[n].to_known[:, self.columns]) for n in self._names})

    @cached_property
    def _own(self) -> pd.DataFrame:
        """The known recordings against each other, across sessions."""
        sessions = np.array(sessions_of(self.question.known))
        apart = sessions[:, None] != sessions
        return self._weighed(
            {n: self.scores[n].evidence[np.ix_(self.own_rows, self.columns)][apart] for n in self._names}
        )

    def _lookalikes(self) -> list[str]:
        """Those whose mean LR passes a tenth of the same-speaker trials and nearly all of the others."""
        trials, design = self.validation.logistic.unbounded[FUSED], self.validation.design
        threshold = max(trials[design.same].quantile(0.1), trials[~design.same].quantile(0.999), 0)
        means = self._to_known[FUSED].groupby([one.speaker for one in design.pairs.questioned]).mean()
        return [str(speaker) for speaker in means[means >= threshold].sort_values(ascending=False).index]
