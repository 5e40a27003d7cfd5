"""Comparing questioned recordings with a known speaker, or a list of pairs. Nothing is written here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from validation.errors import InputError
from validation.report.statement import Statement, court_statement
from validation.report.verbal import Scale, read_scale
from validation.weighing import FUSED
from voxlib.casework.evidence.description import describe
from voxlib.casework.evidence.finding import Finding
from voxlib.casework.evidence.screening import Question
from voxlib.casework.evidence.weighing import weigh
from voxlib.casework.population.members import Population, is_synthetic, read_population
from voxlib.casework.population.survey import survey
from voxlib.casework.settings import PopulationSource, Settings
from voxlib.casework.trials.lineup import Lineup
from voxlib.casework.trials.outcome import Validation
from voxlib.casework.trials.study import Study
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.runner import Runner, one_thread

#: A questioned recording, and the recordings of one known speaker.
Asked = tuple[Recording, Sequence[Recording]]


@dataclass(frozen=True)
class Comparison:
    """The findings of one run, in the order asked."""

    findings: Sequence[Finding]
    #: As they were asked, with the known recordings that were later set aside.
    questions: Sequence[Question]
    lineup: Lineup
    population: Population | None
    scale: Scale
    #: Every file that was read.
    files: Sequence[Path]
    #: For a case that was run before: what differs from its previous run.
    changes: Sequence[str] = ()

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row per finding and system, as in trials.csv."""
        rows = (
            row | {"known": known_names(question)}
            for finding, question in zip(self.findings, self.questions, strict=True)
            for row in finding.rows
        )
        return pd.DataFrame(rows)

    @property
    def log10_lr(self) -> float | None:
        """The fused log10 LR of a single comparison. None if there is no LR, or several comparisons."""
        return self.findings[0].log10_lr if len(self.findings) == 1 else None

    @property
    def unsuitable(self) -> list[str]:
        """The reasons for which any material is unsuitable for comparison."""
        return list(dict.fromkeys(finding.unsuitable for finding in self.findings if finding.unsuitable))

    @cached_property
    def statements(self) -> list[Statement | None]:
        """Each finding in words for a court, or None where it has no LR."""
        return [self._statement(finding) for finding in self.findings]

    @cached_property
    def validations(self) -> dict[Validation, int]:
        """Each validation that supports a finding with its number, the most used first."""
        used = Counter(finding.validation for finding in self.findings if finding.validation)
        return {validation: number for number, (validation, _) in enumerate(used.most_common(), 1)}

    @property
    def synthetic(self) -> bool:
        """Whether a manifest or the case says that any of the voices is synthetic."""
        own = (one.recording for question in self.questions for one in (question.questioned, *question.known))
        return any(map(is_synthetic, own)) or bool(self.population and self.population.synthetic)

    def _statement(self, finding: Finding) -> Statement | None:
        if finding.log10_lr is None or finding.validation is None:
            return None
        return court_statement(
            finding.log10_lr,
            finding.half_width,
            unbounded=finding.outcomes[FUSED].unbounded,
            bounds=finding.bounds,
            scale=self.scale,
            reason=finding.validation.assessment.systems[FUSED].interval.reason,
        )


def known_names(question: Question) -> str:
    return " + ".join(one.name for one in question.known)


def answer(
    asked: Sequence[Asked],
    population: PopulationSource | None,
    settings: Settings,
    runner: Runner,
    *,
    detailed: bool,
    absent: Mapping[str, str] | None = None,
) -> Comparison:
    """Weigh each question against the population or, without one, describe it.

    Unsuitable material gives a finding that says so. Only `detailed` findings carry tables and diagrams.
    `absent` holds the systems that an earlier run lacked and `settings` leave out, each with the reason.
    """
    if not asked or not all(known for _, known in asked):
        raise InputError("There is nothing to compare. Give a questioned and a known recording.")
    lineup, scale = Lineup.of(settings), read_scale(settings.verbal_scale)
    lineup = replace(lineup, absent={**lineup.absent, **(absent or {})})
    recordings = list(dict.fromkeys(one for questioned, known in asked for one in (questioned, *known)))
    files = [path for recording in recordings for path in input_files(recording)]
    with one_thread():
        surveyed = dict(zip(recordings, survey(recordings, runner, lineup.network), strict=True))
        questions = [Question(surveyed[one], tuple(surveyed[own] for own in known)) for one, known in asked]
        if population is None:
            findings = [describe(question, lineup, runner) for question in questions]
            return Comparison(findings, questions, lineup, None, scale, files)
        speakers = {one.speaker for one in recordings}
        members = read_population(
            population, runner, seed=settings.seed, network=lineup.network, case_speakers=speakers
        )
        study = Study(members, lineup, runner)
        findings = weigh(questions, study, detailed=detailed)
    files += [*study.population.files, *lineup.files, *filter(None, [settings.verbal_scale])]
    return Comparison(findings, questions, lineup, study.population, scale, files)
