"""Comparing questioned recordings with a known speaker, or a list of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from validation.errors import InputError
from voxlib.casework.description import describe
from voxlib.casework.evidence import weigh
from voxlib.casework.finding import Finding
from voxlib.casework.lineup import Lineup
from voxlib.casework.population import Population, read_population
from voxlib.casework.screening import Question
from voxlib.casework.settings import PopulationSource, Settings
from voxlib.casework.study import Study
from voxlib.casework.survey import survey
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import input_files
from voxlib.runner import Runner, one_thread

#: A questioned recording, and the recordings of one known speaker.
Asked = tuple[Recording, Sequence[Recording]]


@dataclass(frozen=True)
class Comparison:
    """The findings of one run, in the order asked."""

    findings: Sequence[Finding]
    lineup: Lineup
    population: Population | None
    #: Every file that was read.
    files: Sequence[Path]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row per finding and system, as in trials.csv."""
        return pd.DataFrame([row for finding in self.findings for row in finding.rows])

    @property
    def log10_lr(self) -> float | None:
        """The fused log10 LR of a single comparison. None if there is no LR, or several comparisons."""
        return self.findings[0].log10_lr if len(self.findings) == 1 else None


def answer(
    asked: Sequence[Asked],
    population: PopulationSource | None,
    settings: Settings,
    runner: Runner,
    *,
    detailed: bool,
) -> Comparison:
    """Weigh each question against the population or, without one, describe it. Nothing is written.

    Unsuitable material gives a finding that says so. Only `detailed` findings carry tables and diagrams.
    """
    if not asked or not all(known for _, known in asked):
        raise InputError("There is nothing to compare. Give a questioned and a known recording.")
    lineup = Lineup.of(settings)
    recordings = list(dict.fromkeys(one for questioned, known in asked for one in (questioned, *known)))
    files = [path for recording in recordings for path in input_files(recording)]
    with one_thread():
        surveyed = dict(zip(recordings, survey(recordings, runner), strict=True))
        questions = [Question(surveyed[one], tuple(surveyed[own] for own in known)) for one, known in asked]
        if population is None:
            return Comparison(
                [describe(question, lineup, runner) for question in questions], lineup, None, files
            )
        study = Study(read_population(population, runner, seed=settings.seed), lineup, runner)
        findings = weigh(questions, study, detailed=detailed)
    return Comparison(findings, lineup, study.population, [*files, *study.population.files, *lineup.files])
