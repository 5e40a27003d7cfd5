"""What differs between two runs of a case, in words."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from validation.errors import InputError
from validation.files.baseline import compare_runs
from validation.files.runs import hash_inputs
from validation.report.qa import describe
from voxlib.report.comparison import Comparison

_MOST_CHANGES = 30


def changes_since(
    previous: Path,
    comparison: Comparison,
    result: Mapping[str, Any],
    files: Mapping[str, Path],
    record: Mapping[str, Any],
) -> list[str]:
    """What differs from the run in `previous`: first the reported figures, and last the single trials."""
    try:
        drift = compare_runs(
            previous, trials=comparison.trials, result=result, inputs=hash_inputs(files), record=record
        )
    except InputError as error:
        return [f"the two runs cannot be compared ({error})"]
    reported = ("cllr", "log10_lr" if len(comparison.findings) == 1 else "comparisons")
    moved = [one for one in drift.changes if one.fails or one.kind not in ("metric", "trials")]
    figures = [
        describe(one) for one in moved if one.kind == "metric" and one.subject.partition(".")[0] in reported
    ]
    changes = [f"result: {what}" for what in figures] + [
        f"{kind}: {describe(one)}"
        for kind in ("baseline", "settings", "versions", "population", "asked", "input", "trials")
        for one in moved
        if one.kind == kind
    ]
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES:] = [f"and {len(changes) - _MOST_CHANGES:,} more"]
    return changes
