"""From several systems' scores to bounded log10 likelihood ratios: calibrate each, fuse, and bound."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from validation.arrays import Bools, Floats, Ints, encode, labels
from validation.calibration import Calibration, Fusion, Line, Method
from validation.errors import InputError
from validation.folds import splits

FUSED = "fused"
#: With fewer speakers who have a same-speaker score, or fewer different-speaker scores, there is no LR.
MIN_TRAINING = 2


@dataclass(frozen=True)
class Weighed:
    """Log10 LRs with the scores' index, and a column for each system plus "fused". NaN means no LR.

    Attributes:
        log10_lr: the bounded LRs, which are the ones to report.
        unbounded: the LRs before bounding, on which precision is measured.

    Examples:
        >>> questioned, known = np.indices((20, 20)).reshape(2, -1)
        >>> same = questioned == known
        >>> scores = pd.DataFrame({"pitch": 3 * same + np.sin(np.arange(400))})
        >>> weighed = Weigher.fit(scores, same, questioned, known, cap=20).apply(scores)
        >>> list(weighed.log10_lr)
        ['pitch', 'fused']
    """

    log10_lr: pd.DataFrame
    unbounded: pd.DataFrame


class Weigher:
    """Calibrations, fusions and bounds from one set of training trials. Make one with `fit`.

    Attributes:
        systems: the names of the systems.
        calibrations: the fit of each system that had enough training scores.

    References:
        Morrison, G. S. (2013). Tutorial on logistic-regression calibration and fusion: converting a score to
        a likelihood ratio. Australian Journal of Forensic Sciences, 45(2), 173-197.

        Vergeer, P., van Es, A., de Jongh, A., Alberink, I. and Stoel, R. (2016). Numerical likelihood ratios
        outputted by LR systems are often based on extrapolation: when to stop extrapolating? Science and
        Justice, 56, 482-491.

    Examples:
        >>> questioned, known = np.indices((20, 20)).reshape(2, -1)
        >>> same = questioned == known
        >>> scores = pd.DataFrame({"pitch": 3 * same + np.sin(np.arange(400))})
        >>> weigher = Weigher.fit(scores, same, questioned, known, cap=10)
        >>> weigher.apply(pd.DataFrame({"pitch": [9, -9]})).log10_lr["fused"].tolist()
        [1.0, -1.0]
        >>> weigher.bounds()
        (-1.0, 1.0)
        >>> weigher.table()["system"].tolist()
        ['pitch', 'fused']
    """

    def __init__(
        self,
        systems: Sequence[str],
        scores: Floats,
        same: Bools,
        speaker: NDArray[np.int32],
        method: Method,
        cap: int | None,
    ) -> None:
        """`scores` is (systems, trials), and `speaker` holds a code for each trial's questioned speaker."""
        if method not in get_args(Method):
            raise InputError(f"There is no calibration method {method!r}. Use logistic or density.")
        self.systems = tuple(systems)
        #: Only the systems with enough training scores.
        self.calibrations: dict[str, Calibration] = {}
        self._same, self._speaker, self._cap = same, speaker, cap
        self._scores = dict(zip(systems, scores, strict=True))
        self._fusions: dict[tuple[str, ...], Fusion] = {}
        for system, own in self._scores.items():
            scored = ~np.isnan(own)
            if speakers := self._speakers(scored):
                self.calibrations[system] = Calibration.fit(
                    own[scored], same[scored], speakers=speakers, method=method, cap=cap
                )

    @classmethod
    def fit(
        cls,
        scores: pd.DataFrame,
        same: ArrayLike,
        questioned_speaker: ArrayLike,
        known_speaker: ArrayLike,
        *,
        method: Method = "logistic",
        cap: int | None,
    ) -> "Weigher":
        """Fit to training trials. The class has an example.

        Args:
            scores: a row for each trial and a column for each system. Higher scores mean more alike, and NaN
                means that the system has no score.
            same: whether each trial is of one speaker, shape (trials,).
            questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
            known_speaker: the same for the known speaker.
            method: "logistic" or "density" calibration, or "given" for scores that are log10 LRs already and
                need only bounds.
            cap: the number of speakers in the population. No LR will pass `cap` or 1/`cap`. None sets no such
                limit.

        Returns:
            The fitted `Weigher`.
        """
        matrix, same, speaker = _training(scores, same, questioned_speaker, known_speaker)
        return cls(list(scores.columns), matrix, same, speaker, method, cap)

    def apply(self, scores: pd.DataFrame) -> Weighed:
        """Weigh new trials.

        Args:
            scores: a row for each trial and a column for each system. A system that has no column counts as
                missing.

        Returns:
            The bounded and the unbounded log10 LRs.
        """
        if unknown := [system for system in scores if system not in self.systems]:
            raise InputError(f"The system {unknown[0]} was not among those calibrated.")
        matrix = _matrix(scores.reindex(columns=list(self.systems)))
        return _weighed(*self._weigh(matrix), self.systems, scores.index)

    def fusion(self, systems: Sequence[str] | None = None) -> Fusion | None:
        """The fusion for a trial that has these systems (by default all), or None if none is calibrated.

        If too few training trials have them all, the system with the fewest scores is left out, and so on.
        """
        members = tuple(s for s in self.calibrations if systems is None or s in systems)
        if members and members not in self._fusions:
            self._fusions[members] = self._fit_fusion(members)
        return self._fusions.get(members)

    def bounds(self, system: str = FUSED, *, systems: Sequence[str] | None = None) -> tuple[float, float]:
        """The strongest LRs that the training trials support.

        Args:
            system: one system's name, or "fused".
            systems: the systems that are fused. By default, all.

        Returns:
            The lower and the upper bound in log10 LR. They are NaN if there is no LR.
        """
        fit = self.fusion(systems) if system == FUSED else self.calibrations.get(system)
        return fit.bounds if fit else (np.nan, np.nan)

    def table(self, systems: Sequence[str] | None = None) -> pd.DataFrame:
        """The fit as a table, for a report.

        Args:
            systems: the systems to list and fuse. By default, all.

        Returns:
            A row for each system and then one for the fusion: `slope` in log10 LR per unit of score, the
            fusion `weight`, and `intercept`, `lower_bound` and `upper_bound` in log10 LR.
        """
        columns = ["system", "slope", "intercept", "weight", "lower_bound", "upper_bound"]
        fusion = self.fusion(systems)
        if fusion is None:
            return pd.DataFrame(columns=columns)
        weights, rows = dict(zip(fusion.systems, fusion.weights, strict=True)), []
        for system, fit in self.calibrations.items():
            if systems is None or system in systems:
                line = fit.curve if isinstance(fit.curve, Line) else Line(np.nan, np.nan)
                rows.append([system, line.slope, line.intercept, weights.get(system, 0.0), *fit.bounds])
        return pd.DataFrame(
            [*rows, [FUSED, np.nan, fusion.intercept, np.nan, *fusion.bounds]], columns=columns
        )

    def _speakers(self, trials: Bools) -> int:
        """How many speakers have a same-speaker trial among these, or 0 if they are too few to train on."""
        count = np.count_nonzero(np.bincount(self._speaker[trials & self._same]))
        return int(count) if min(count, np.count_nonzero(trials & ~self._same)) >= MIN_TRAINING else 0

    def _fit_fusion(self, members: tuple[str, ...]) -> Fusion:
        if len(members) == 1:
            return Fusion(members, np.ones(1), 0.0, self.calibrations[members[0]].bounds)
        scored = np.array([~np.isnan(self._scores[system]) for system in members])
        complete = np.logical_and.reduce(scored)
        speakers = self._speakers(complete)
        if speakers < max(MIN_TRAINING, max(self._speakers(own) for own in scored) / 2):
            rarest = members[scored.sum(axis=1).argmin()]
            return self._fit_fusion(tuple(system for system in members if system != rarest))
        lrs = {system: self.calibrations[system].curve(self._scores[system][complete]) for system in members}
        return Fusion.fit(members, self._inputs(lrs), self._same[complete], speakers=speakers, cap=self._cap)

    def _inputs(self, lrs: Mapping[str, Floats]) -> Floats:
        """A fusion's inputs (trials, systems). A system on its own is held by its bounds alone."""
        if len(lrs) == 1:
            return np.array(list(lrs.values())).T
        return np.array([np.clip(own, *self.calibrations[system].reach) for system, own in lrs.items()]).T

    def _weigh(self, scores: Floats) -> tuple[Floats, Floats]:
        """Bounded and unbounded LRs (systems + 1, trials) of scores (systems, trials)."""
        bounded, unbounded = np.full((2, len(scores) + 1, scores.shape[1]), np.nan)
        for row, system in enumerate(self.systems):
            if fit := self.calibrations.get(system):
                unbounded[row] = fit.curve(scores[row])
                bounded[row] = np.clip(unbounded[row], *fit.bounds)
        for present, trials in _patterns(~np.isnan(unbounded[:-1])):
            if fusion := self.fusion([self.systems[row] for row in present]):
                lrs = {system: unbounded[self.systems.index(system), trials] for system in fusion.systems}
                unbounded[-1, trials] = self._inputs(lrs) @ fusion.weights + fusion.intercept
                bounded[-1, trials] = np.clip(unbounded[-1, trials], *fusion.bounds)
        return bounded, unbounded


def cross_validate(
    scores: pd.DataFrame,
    same: ArrayLike,
    questioned_speaker: ArrayLike,
    known_speaker: ArrayLike,
    *,
    folds: Mapping[Any, int],
    method: Method = "logistic",
    cap: int | None,
) -> Weighed:
    """Weigh each trial by a `Weigher` fitted to the trials that involve neither of its speakers' folds.

    Args:
        scores: a row for each trial and a column for each system. Higher scores mean more alike, and NaN
            means that the system has no score.
        same: whether each trial is of one speaker, shape (trials,).
        questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
        known_speaker: the same for the known speaker.
        folds: each speaker's fold, from `assign_folds` or `one_fold_each`.
        method: "logistic" or "density" calibration, or "given" for scores that are log10 LRs already and need
            only bounds.
        cap: the number of speakers in the population. No LR will pass `cap` or 1/`cap`. None sets no such
            limit.

    Returns:
        The bounded and the unbounded log10 LRs of every trial.

    Examples:
        >>> from validation import assign_folds
        >>> questioned, known = np.indices((20, 20)).reshape(2, -1)
        >>> same = questioned == known
        >>> scores = pd.DataFrame({"pitch": 3 * same + np.sin(np.arange(400))})
        >>> folds = assign_folds(range(20), folds=5, seed=0)
        >>> weighed = cross_validate(scores, same, questioned, known, folds=folds, cap=20)
        >>> (weighed.log10_lr["fused"] > 0).tolist() == same.tolist()
        True
    """
    matrix, same, speaker = _training(scores, same, questioned_speaker, known_speaker)
    bounded, unbounded = np.full((2, len(matrix) + 1, len(scores)), np.nan)
    for train, test in splits(questioned_speaker, known_speaker, folds):
        weigher = Weigher(
            list(scores.columns), matrix.compress(train, axis=1), same[train], speaker[train], method, cap
        )
        bounded[:, test], unbounded[:, test] = weigher._weigh(matrix[:, test])
    return _weighed(bounded, unbounded, list(scores.columns), scores.index)


def _patterns(present: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Each set of systems that occurs in `present` (systems, trials), and the trials that have just those."""
    left = np.arange(present.shape[1])
    while len(left):
        pattern = present[:, left[0]]
        alike = (present[:, left] == pattern[:, None]).all(axis=0)
        yield np.flatnonzero(pattern), left[alike]
        left = left[~alike]


def _matrix(scores: pd.DataFrame) -> Floats:
    if FUSED in scores or not scores.columns.is_unique:
        raise InputError(f'Each system needs a name of its own, other than "{FUSED}".')
    matrix = np.ascontiguousarray(scores.to_numpy(dtype=np.float64, na_value=np.nan).T)
    if (infinite := np.isinf(matrix).any(axis=1)).any():
        raise InputError(f"{scores.columns[infinite][0]} has an infinite score, which cannot be calibrated.")
    return matrix


def _training(
    scores: pd.DataFrame, same: ArrayLike, questioned_speaker: ArrayLike, known_speaker: ArrayLike
) -> tuple[Floats, Bools, NDArray[np.int32]]:
    (questioned, known), _ = encode(questioned_speaker, known_speaker)
    same = labels(same)
    if not len(scores) == len(same) == len(questioned) == len(known):
        raise InputError("Give a label and both speakers for every row of scores.")
    return _matrix(scores), same, questioned


def _weighed(bounded: Floats, unbounded: Floats, systems: Sequence[str], index: pd.Index) -> Weighed:
    return Weighed(
        *(pd.DataFrame(lrs.T, index, [*systems, FUSED], copy=False) for lrs in (bounded, unbounded))
    )
