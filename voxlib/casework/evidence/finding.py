"""What a comparison found for one questioned recording against one known speaker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import nan

import pandas as pd

from validation.interpretation import Interpretation
from validation.precision import Interval
from validation.report.blocks import Block
from validation.weighing import FUSED
from voxlib.casework.evidence.screening import Question
from voxlib.casework.trials.outcome import Validation
from voxlib.recordings.model import Band


@dataclass(frozen=True)
class Outcome:
    """One system's result. NaN stands for no number, and `reason` then says why there is no LR."""

    #: The score that was calibrated; without a population, the descriptive figure.
    score: float = nan
    log10_lr: float = nan
    unbounded: float = nan
    reason: str = ""


@dataclass(frozen=True)
class Context:
    """The case's recordings against the population's, in the fused system."""

    #: The Evidence against the target and non-target densities.
    interpretation: Interpretation
    #: Precision given this questioned recording.
    fixed_interval: Interval
    #: The population's speakers who score against the known recordings like the known speaker himself.
    lookalikes: Sequence[str]
    #: Each system's score and the fused unbounded log10 LR against each known recording alone.
    by_known: pd.DataFrame


@dataclass(frozen=True)
class Finding:
    question: Question
    #: By system, and last the fused one. Systems that did not run are here with their reason.
    outcomes: Mapping[str, Outcome]
    #: Why the material is unsuitable for comparison, or empty.
    unsuitable: str = ""
    #: The band in which the recordings were compared.
    band: Band | None = None
    #: The validation under this case's conditions, of the systems that ran.
    validation: Validation | None = None
    context: Context | None = None
    #: Whether the voices lie at the population's edge, so that the LR was held to weak support at most.
    at_edge: bool = False
    #: The least and the greatest fused log10 LR that this comparison could have given.
    bounds: tuple[float, float] = (nan, nan)
    #: Each system's tables and diagrams.
    exhibits: Mapping[str, Sequence[Block]] = field(default_factory=dict)

    @property
    def log10_lr(self) -> float | None:
        """The result to report: the fused, bounded log10 LR."""
        value = self.outcomes[FUSED].log10_lr
        return None if pd.isna(value) else value

    @property
    def half_width(self) -> float | None:
        """Of the parametric 95% interval, in log10 LR."""
        return self.validation.assessment.half_width() if self.validation else None

    @property
    def rows(self) -> list[dict[str, object]]:
        """Its rows of trials.csv."""
        known = " + ".join(one.name for one in self.question.known)
        return [
            {
                "questioned": self.question.questioned.name,
                "known": known,
                "system": system,
                "score": outcome.score,
                "log10_lr": outcome.log10_lr,
                "reason": outcome.reason,
                "log10_lr_unbounded": outcome.unbounded,
            }
            for system, outcome in self.outcomes.items()
        ]
