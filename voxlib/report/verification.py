"""The outcome of verifying a run, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from validation.errors import InputError, UnsuitableError
from validation.files.baseline import Drift
from validation.files.differences import Difference
from validation.report.qa import moved_trials, sentence

_LISTED = 40


@dataclass(frozen=True)
class Verification:
    """What `voxlib.verify` found. It has `passed` if there are no differences, and `lines` for a terminal.

    Attributes:
        time: when the run was made, in UTC.
        differences: a sentence for each file or number that is not as it was recorded.
        notes: a sentence for each change that does not fail the run, such as a library's new release.
    """

    time: str
    differences: Sequence[str]
    notes: Sequence[str]

    @property
    def passed(self) -> bool:
        return not self.differences

    @property
    def lines(self) -> list[str]:
        verdict = f"Failed: the run of {self.time} is not as it was recorded."
        if self.passed:
            verdict = (
                f"Verified: every file of the run of {self.time} has its recorded hash, and computing it "
                "again without the cache gave the same numbers."
            )
        more = [f"and {len(self.differences) - _LISTED:,} more."] if len(self.differences) > _LISTED else []
        listed = [*self.differences[:_LISTED], *more, *(f"Note: {note}" for note in self.notes)]
        return [verdict, *(f"  {line}" for line in listed)]


def verification(
    time: str, found: Sequence[Difference | Drift], notes: Sequence[Difference], failure: Exception | None
) -> Verification:
    """Put what was `found` into words. `failure` is what stopped the new computation, if anything did."""
    differences: list[str] = []
    for one in found:
        if isinstance(one, Drift):
            differences += moved_trials(one)
        changes = one.changes if isinstance(one, Drift) else [one]
        differences += [sentence(change) for change in changes if change.fails]
    if isinstance(failure, InputError | UnsuitableError):
        differences.append(f"The run could not be computed again and compared: {failure}")
    elif failure:
        differences.append(f"audit.json or result.json is not as the run wrote it ({failure}).")
    return Verification(time, differences, [sentence(note) for note in notes])


def no_audit(error: InputError) -> Verification:
    """For a results folder that holds runs, but whose own audit cannot be read."""
    return Verification("an unknown time", [str(error)], [])
