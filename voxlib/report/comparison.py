"""A comparison as its user gets it: the evidence, with its words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from validation.report.statement import Statement, court_statement
from validation.report.verbal import Scale
from validation.weighing import FUSED
from voxlib.casework.case_file import Propositions
from voxlib.casework.evidence import Evidence
from voxlib.casework.screening import Question
from voxlib.population.members import Population, is_synthetic
from voxlib.population.model import PopulationModel
from voxlib.population.selection import SystemSelection
from voxlib.population.summary import RecordingSummary
from voxlib.report.reasons import words_for


class Finding(Evidence):
    """The evidence on one questioned recording against one known speaker.

    Attributes:
        log10_lr: the fused, bounded log10 likelihood ratio, or None.
        half_width: half the width of its parametric 95% interval, in log10 LR, or None.
        outcomes: by system, its `score`, its `log10_lr`, that value `unbounded`, and the `reason` for none.
        validation: the fitted model that weighed it. Its `assessment` says how valid the model is.
        controls: the evidence of each trial of the controls, with the same attributes.
        refusal: the `code` and the `facts` of why the material is unsuitable, or None.
        unsuitable: the same in words, or an empty string.
    """

    @property
    def unsuitable(self) -> str:
        return words_for(self.refusal)


@dataclass(frozen=True)
class Comparison:
    """The result of `compare`, `compare_pairs` and `run_case`.

    Attributes:
        findings: a `Finding` for each questioned recording or pair, in the order asked.
        log10_lr: the fused, bounded log10 LR. It is None if there is none, or if there are several findings.
        trials: a row per finding and system, as in trials.csv.
        statements: each finding in words for a court, or None where it has no LR.
        unsuitable: the reasons for which any material is unsuitable for comparison.
        changes: for a case that was run before, what differs from its previous run.
    """

    findings: Sequence[Finding]
    #: As they were asked, with the known recordings that were later set aside.
    questions: Sequence[Question]
    selection: SystemSelection
    population: Population | None
    scale: Scale
    #: Every file that was read.
    files: Sequence[Path]
    controls: Sequence[RecordingSummary] = ()
    changes: Sequence[str] = ()

    @cached_property
    def trials(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "questioned": question.questioned.name,
                "known": known_names(question),
                "system": system,
                "score": outcome.score,
                "log10_lr": outcome.log10_lr,
                "reason": words_for(outcome.reason),
                "log10_lr_unbounded": outcome.unbounded,
            }
            for finding, question in zip(self.findings, self.questions, strict=True)
            for system, outcome in finding.outcomes.items()
        )

    @property
    def log10_lr(self) -> float | None:
        return self.findings[0].log10_lr if len(self.findings) == 1 else None

    @property
    def unsuitable(self) -> list[str]:
        return list(dict.fromkeys(finding.unsuitable for finding in self.findings if finding.unsuitable))

    @cached_property
    def statements(self) -> list[Statement | None]:
        return [self.statement(finding) for finding in self.findings]

    @cached_property
    def validations(self) -> dict[PopulationModel, int]:
        """Each validation that supports a finding with its number, the most used first."""
        used = Counter(finding.validation for finding in self.findings if finding.validation)
        return {validation: number for number, (validation, _) in enumerate(used.most_common(), 1)}

    @property
    def synthetic(self) -> bool:
        """Whether a manifest or the case says that any of the voices is synthetic."""
        own = (one.recording for question in self.questions for one in question.recordings)
        return any(map(is_synthetic, own)) or bool(self.population and self.population.synthetic)

    def statement(self, finding: Finding, propositions: Propositions | None = None) -> Statement | None:
        """A finding in words for a court, which quote the `propositions` if these are given."""
        if finding.log10_lr is None or finding.validation is None:
            return None
        return court_statement(
            finding.log10_lr,
            finding.half_width,
            unbounded=finding.outcomes[FUSED].unbounded,
            bounds=finding.bounds,
            scale=self.scale,
            reason=finding.validation.assessment.systems[FUSED].interval.reason,
            propositions=(propositions.same, propositions.different) if propositions else None,
        )


def known_names(question: Question) -> str:
    return " + ".join(one.name for one in question.known)
