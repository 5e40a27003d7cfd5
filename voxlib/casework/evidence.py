"""What a comparison found for one questioned recording against one known speaker, as numbers and codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan, nan

from validation.weighing import FUSED
from voxlib.cache import Arrays
from voxlib.casework.context import PopulationContext
from voxlib.casework.screening import Question
from voxlib.population.model import PopulationModel
from voxlib.population.reasons import Reason
from voxlib.recordings.model import Band
from voxlib.systems.protocol import Sample


@dataclass(frozen=True)
class Outcome:
    """One system's result. NaN stands for no number, and `reason` then says why there is no LR."""

    #: The score that was calibrated; without a population, the descriptive figure.
    score: float = nan
    log10_lr: float = nan
    unbounded: float = nan
    reason: Reason | None = None


@dataclass(frozen=True)
class Evidence:
    question: Question
    #: By system, and last the fused one. Systems that did not run are here with their reason.
    outcomes: Mapping[str, Outcome]
    #: Why the material is unsuitable for comparison.
    refusal: Reason | None = None
    #: The band in which the recordings were compared.
    band: Band | None = None
    #: The model of the systems that ran, with its validation under this case's conditions.
    validation: PopulationModel | None = None
    context: PopulationContext | None = None
    #: Whether the voices lie at the population's edge, so that the LR was held to weak support at most.
    at_edge: bool = False
    #: The least and the greatest fused log10 LR that this comparison could have given.
    bounds: tuple[float, float] = (nan, nan)
    #: For each system's `explain`: the questioned features, the known ones together, and the population's.
    features: Mapping[str, tuple[Arrays, Arrays, Sequence[Sample]]] = field(default_factory=dict)
    #: The trials of the controls, weighed under the same conditions.
    controls: Sequence["Evidence"] = ()

    @property
    def log10_lr(self) -> float | None:
        """The result to report: the fused, bounded log10 LR."""
        value = self.outcomes[FUSED].log10_lr
        return None if isnan(value) else value

    @property
    def half_width(self) -> float | None:
        """Of the parametric 95% interval, in log10 LR."""
        return self.validation.assessment.half_width() if self.validation else None
