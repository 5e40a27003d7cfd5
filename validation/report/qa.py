"""Acceptance criteria, differences from a stored run, and the approval of a run, in words."""

from collections.abc import Iterator
from gettext import gettext as _

import pandas as pd

from validation.assessment import Assessment
from validation.criteria import Acceptance
from validation.files.baseline import Drift
from validation.files.differences import Difference
from validation.report.blocks import Block, Bullets, Heading, Signatures, Table, Text
from validation.report.findings import verdict_blocks

_LISTED, _LISTED_TRIALS = 10, 5
_EXAMPLE = "such as {example[0]} against {example[1]} ({example[2]})"
_HASHES = "{subject} has changed (SHA-256 was {old:.12}, is {new:.12})"
#: By a difference's kind and code. A code alone serves every other kind.
_WORDS: dict[tuple[str, str] | str, str] = {
    ("baseline", "changed"): "its {subject} was edited after that run",
    ("audit", "changed"): "audit.json differs from its copy in {subject}",
    ("output", "changed"): _HASHES,
    ("input", "changed"): _HASHES,
    ("input", "gone"): "{subject} is no longer used",
    ("input", "new"): "{subject} is read now, and was not part of that run",
    ("trials", "gone"): "{count:,} gone, " + _EXAMPLE,
    ("trials", "new"): "{count:,} added, " + _EXAMPLE,
    ("trials", "missing"): "{subject} is gone, and cannot be compared",
    "emptied": "{count:,} whose {subject} became empty, " + _EXAMPLE,
    "filled": "{count:,} whose {subject} is no longer empty, " + _EXAMPLE,
    "moved": "{subject} moved by more than {tolerance:g} in {count:,} of {of:,}, at most by {most:.3g}",
    "unreadable": "{subject} cannot be read, so it was not compared",
    "rows": "{subject} has {old:,} rows, and there are now {new:,}",
    "missing": "{subject} is missing",
    "changed": "{subject} was {old}, is {new}",
    "gone": "{subject} was {old}, is absent",
    "new": "{subject} was absent, is {new}",
}
_OPENINGS = {"input": "Input ", "output": "Output ", "metric": "result.json: ", "trials": "trials.csv: "}


def describe(one: Difference) -> str:
    """A difference as a phrase, to stand beside its kind."""
    if one.code == "moved" and one.kind == "table":
        return f"{one.subject} differs in {', '.join(one.details['columns'])}"
    if one.code == "moved" and not one.fails:
        return f"{one.subject} moved by at most {one.details['most']:.3g}"
    words = _WORDS.get((one.kind, one.code)) or _WORDS[one.code]
    return words.format(subject=one.subject, old=one.old, new=one.new, **one.details).strip()


def sentence(one: Difference) -> str:
    """A difference as a sentence that stands alone."""
    return f"{_OPENINGS.get(one.kind, '')}{describe(one)}."


def moved_trials(drift: Drift) -> Iterator[str]:
    """A sentence for each of the few trials that moved most."""
    for questioned, known, system, value, old, new, _change in drift.moved.head(_LISTED_TRIALS).to_numpy():
        yield f"{questioned} against {known} ({system}): {value} was recorded as {old:.9g}, and is {new:.9g}."


def drift_lines(drift: Drift) -> list[str]:
    """For the terminal: the verdict, the first changes of each kind, and the trials that moved most."""
    lines = [_verdict(drift)]
    for kind in dict.fromkeys(change.kind for change in drift.changes):
        group = [change for change in drift.changes if change.kind == kind]
        lines += [f"{_outcome(change)}  {kind}: {describe(change)}" for change in group[:_LISTED]]
        if len(group) > _LISTED:
            lines.append(f"      and {len(group) - _LISTED:,} more")
    return [*lines, *moved_trials(drift)]


def drift_blocks(drift: Drift) -> Iterator[Block]:
    yield Heading("Comparison with the approved run")
    yield Text(_verdict(drift), "finding")
    if rows := [(change.kind, describe(change), _outcome(change)) for change in drift.changes]:
        yield Table("Changes", pd.DataFrame(rows, columns=["Kind", "Change", "Outcome"]))
    else:
        yield Bullets(["Versions, settings, input files and metrics are unchanged."])
    if len(drift.moved):
        yield Table("Trials that moved most", drift.moved, pdf_rows=_LISTED)


def _outcome(change: Difference) -> str:
    return "FAIL" if change.fails else "note"


def _verdict(drift: Drift) -> str:
    if not drift.passed:
        kinds = ", ".join(dict.fromkeys(change.kind for change in drift.changes if change.fails))
        return f"Failed: this run differs from the run of {drift.approved_time} ({kinds})."
    return (
        f"Passed: the inputs are those of the run of {drift.approved_time}, and all {drift.compared:,} "
        f"trials agree with it within {drift.tolerance:g} in log10 LR."
    )


def criteria_lines(acceptance: Acceptance) -> list[str]:
    """For the terminal: a line for each criterion."""
    lines = []
    for check in acceptance.checks:
        value = "was not measured" if check.value is None else f"is {check.value:.6g}"
        outcome = "PASS" if check.passed else "FAIL"
        lines.append(f"{outcome}  {check.metric} ({check.system}) {value}; the maximum is {check.maximum:g}.")
    return lines


def criteria_blocks(acceptance: Acceptance) -> Iterator[Block]:
    if checks := acceptance.checks:
        rows = [(c.system, c.metric, c.maximum, c.value, "pass" if c.passed else "FAIL") for c in checks]
        outcome, met = "Passed" if acceptance.passed else "Failed", sum(check.passed for check in checks)
        yield Heading("Acceptance criteria")
        yield Text(f"{outcome}: {met} of {len(checks)} criteria met.", "finding")
        yield Table(
            "Criteria", pd.DataFrame(rows, columns=["System", "Metric", "Maximum", "Measured", "Outcome"])
        )


def approval_blocks(assessment: Assessment, source: str) -> Iterator[Block]:
    """The verdict once more, so that the page that is signed says what is approved."""
    yield Heading(_("Approval"))
    yield verdict_blocks(assessment)[0]
    yield Text(
        _(
            "The signatures cover this whole report on {source}, including any criteria that were not met. "
            "Until the approver has signed, the run is not approved."
        ).format(source=source)
    )
    yield Signatures({_("Run by"): "", _("Approver"): ""})
