"""A case among the population's speakers: score densities, precision, and speakers like the suspect."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from validation.arrays import Floats
from validation.interpretation import Interpretation
from validation.precision import Interval, fixed_questioned_interval
from validation.weighing import FUSED
from voxlib.casework.screening import Question
from voxlib.population.case_scores import PairScores, Role
from voxlib.population.model import PopulationModel


@dataclass(frozen=True)
class PopulationContext:
    """The case's recordings against the population's, in the fused system."""

    #: The Evidence against the target and non-target densities.
    interpretation: Interpretation
    #: Precision given this questioned recording.
    fixed_interval: Interval
    #: The population's speakers who score against the known recordings like the known speaker himself.
    lookalikes: Sequence[str]
    #: Each system's score and the fused unbounded log10 LR against each known recording alone.
    by_known: pd.DataFrame


def context_of(
    question: Question, pair: PairScores, model: PopulationModel, bounds: tuple[float, float]
) -> PopulationContext:
    """The pair has to have been scored with anchors. `bounds` are those of its fused log10 LR."""
    lrs = model.weigher.apply(pair.table()).unbounded[FUSED]
    by_known = pd.DataFrame({name: pair.by_known[name] for name in model.systems})
    by_known[FUSED] = model.weigher.apply(by_known).unbounded[FUSED]
    by_known.insert(0, "known", [one.name for one in question.known])
    return PopulationContext(
        replace(model.interpret(pair, [FUSED])[FUSED], bounds=bounds),
        _fixed_interval(lrs.to_numpy()[lrs.index == Role.FROM_QUESTIONED], model),
        _lookalikes(lrs.to_numpy()[lrs.index == Role.TO_KNOWN], model),
        by_known,
    )


def _fixed_interval(lrs: Floats, model: PopulationModel) -> Interval:
    """From the questioned recording's LRs against each of the population's known speakers."""
    models = model.design.models
    firsts = [model.design.pairs.known[first] for first in models.recordings[:, 0]]
    # Only models from separate sessions are independent repeats.
    repeated = pd.Series([(one.speaker, one.session) for one in firsts]).duplicated().to_numpy()
    used = models.separate & ~repeated
    return fixed_questioned_interval(lrs[used], np.array([one.speaker for one in firsts])[used])


def _lookalikes(lrs: Floats, model: PopulationModel) -> list[str]:
    """Those whose mean LR passes a tenth of the same-speaker trials and nearly all of the others."""
    trials, design = model.logistic.unbounded[FUSED], model.design
    threshold = max(
        float(trials[design.same].quantile(0.1)), float(trials[~design.same].quantile(0.999)), 0.0
    )
    means = pd.Series(lrs).groupby([one.speaker for one in design.pairs.questioned]).mean()
    return [str(speaker) for speaker in means[means >= threshold].sort_values(ascending=False).index]
