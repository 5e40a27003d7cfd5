"""Validating and interpreting likelihood ratios, for voices or any other trace.

Each name is imported when it is first used, so that importing the package is instant. The functions
`validation.evaluate.evaluate` and `validation.metrics.metrics` share their modules' names: import them there.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "assessment": ("Assessment", "assess"),
    "bounds": ("elub",),
    "confidence": ("bootstrap_metrics",),
    "density": ("Normal", "density_log10_lr", "pool_target"),
    "errors": ("InputError", "UnsuitableError"),
    "folds": ("assign_folds", "one_fold_each", "splits"),
    "interpretation": ("Interpretation", "OwnScores", "interpret"),
    "logistic": ("fit_logistic",),
    "metrics": ("Metrics", "cllr", "cllr_min", "eer"),
    "mvkd": ("Mvkd",),
    "nested": ("nested_calibration", "nested_mvkd"),
    "precision": (
        "Interval",
        "fixed_questioned_interval",
        "independent_groups",
        "nonparametric_interval",
        "parametric_interval",
    ),
    "report.densities": ("odds_table", "score_table"),
    "report.statement": ("Statement", "court_statement", "round_lr"),
    "report.verbal": ("Scale", "read_scale"),
    "weighing": ("Weighed", "Weigher", "cross_validate"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
