"""Acceptance criteria, stated before a validation run and checked after it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

METRICS = ("cllr", "cllr_min", "calibration_loss", "eer", "ci95_half_width")
DEFAULT_TOLERANCE = 1e-6

Limit = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]


class Maxima(BaseModel):
    """The highest acceptable value of each metric. `eer` is a fraction; the half-width is in log10 LR."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    cllr: Limit | None = None
    cllr_min: Limit | None = None
    calibration_loss: Limit | None = None
    eer: Annotated[Limit, Field(le=0.5)] | None = None
    ci95_half_width: Limit | None = None


class Criteria(Maxima):
    """Maxima for the reported system, and under `systems` for named ones."""

    systems: dict[str, Maxima] = {}
    #: The most that a log10 LR or a metric may differ from the approved run's.
    tolerance: Limit = DEFAULT_TOLERANCE


@dataclass(frozen=True)
class Check:
    """One criterion. It fails if the run gave no such value."""

    system: str
    metric: str
    maximum: float
    value: float | None

    @property
    def passed(self) -> bool:
        return self.value is not None and self.value <= self.maximum


@dataclass(frozen=True)
class Acceptance:
    checks: Sequence[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def check_criteria(criteria: Criteria, result: Mapping[str, Any]) -> Acceptance:
    """Check each stated maximum against `result`, which has the keys of result.json."""
    groups: list[tuple[str, Maxima, Mapping[str, Any]]] = [("reported system", criteria, result)]
    groups += [(name, one, result.get("systems", {}).get(name, {})) for name, one in criteria.systems.items()]
    return Acceptance(
        [
            Check(system, metric, getattr(maxima, metric), _measured(metrics, metric))
            for system, maxima, metrics in groups
            for metric in METRICS
            if getattr(maxima, metric) is not None
        ]
    )


def _measured(metrics: Mapping[str, Any], name: str) -> float | None:
    value = metrics.get(name)
    if name == "calibration_loss" and value is None:
        cllr, least = _measured(metrics, "cllr"), _measured(metrics, "cllr_min")
        value = None if cllr is None or least is None else cllr - least
    return None if value is None or math.isnan(value) else float(value)
