"""The docstrings of the package's public names are complete, and their examples are true."""

import dataclasses
import doctest
import importlib
import inspect
import pkgutil
import re

import pytest

import validation
from validation import plots
from validation.evaluate import evaluate
from validation.metrics import metrics
from validation.report.pdf_charts import chart_png

MODULES = [module.name for module in pkgutil.walk_packages(validation.__path__, "validation.")]
PLOTS = [
    function
    for name, function in inspect.getmembers(plots, inspect.isfunction)
    if function.__module__ == plots.__name__ and not name.startswith("_")
]
PUBLIC = [*(getattr(validation, name) for name in validation.__all__), evaluate, metrics, chart_png, *PLOTS]


def test_the_examples_print_what_they_say():
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.failed for result in results) == 0
    assert sum(result.attempted for result in results) >= len(PUBLIC)


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_a_public_name_has_its_arguments_its_result_and_an_example(public):
    text = inspect.getdoc(public)
    assert "Examples:\n    >>> " in text
    described = re.findall(r"^    (\w+): ", text, re.MULTILINE)
    if inspect.isfunction(public):
        assert "Returns:" in text or "Yields:" in text
        names = inspect.signature(public).parameters
    elif dataclasses.is_dataclass(public):
        names = [field.name for field in dataclasses.fields(public)]
    else:
        names = getattr(public, "model_fields", [])
    assert [name for name in names if name not in described] == []
