"""Controls: strangers from the case's source reveal a population that does not fit it."""

import json
from dataclasses import replace

import pytest
from pypdf import PdfReader
from scipy.stats import binomtest

import voxlib
from voxlib.casework.controls import ControlCount, count_alike
from voxlib.population.reasons import Code, Reason

STRANGERS = ["S01", "S02", "S08"]


@pytest.fixture
def strangers(voices):
    return [voices.manifest.parent / "population" / name / f"{name}-1.wav" for name in STRANGERS]


def compare(voices, questioned, known, controls):
    population = voxlib.PopulationSource(manifest=voices.manifest, exclude_speakers=STRANGERS)
    settings = voxlib.Settings(systems="pitch,trajectory")
    return voxlib.compare(
        questioned,
        known,
        controls=controls,
        population=population,
        settings=settings,
        runner=voxlib.Runner(1),
    ).findings[0]


def test_ordinary_controls_leave_the_lr_and_get_their_own(voices, strangers):
    finding = compare(voices, voices.questioned, voices.known[0], strangers)
    assert finding.log10_lr == pytest.approx(compare(voices, voices.questioned, voices.known[0], ()).log10_lr)
    assert finding.log10_lr > 0
    assert len(finding.controls) == 3 + 3 + 3
    first = finding.controls[0]
    assert first.log10_lr == pytest.approx(compare(voices, strangers[0], voices.known[0], ()).log10_lr)


def test_controls_that_look_alike_take_the_lr_away(voices):
    # The sessions of one man stand for strangers whom their source makes alike.
    alike = sorted(voices.manifest.parent.glob("population/S08/*.wav"))
    finding = compare(voices, voices.questioned, voices.known[0], alike)
    assert (finding.log10_lr, finding.refusal.code) == (None, "controls_alike")
    assert finding.refusal.facts["trials"] == 4 + 4 + 6
    assert "The controls look too much alike" in finding.unsuitable


def test_a_control_s_lr_that_was_withheld_still_counts(voices, strangers):
    trial = compare(voices, voices.questioned, voices.known[0], strangers).controls[0]
    withheld = replace(trial, refusal=Reason(Code.FOREIGN_TO_POPULATION, {"withheld": 2.0}))
    unscored = replace(trial, refusal=Reason(Code.TOO_LITTLE_SPEECH))
    assert [(one.trials, one.found) for one in count_alike([withheld, unscored])] == [(1, 1), (1, 1)]


def test_one_person_or_one_session_is_not_compared_with_itself(voices, strangers):
    again = strangers[0].with_name("S01-2.wav")
    controls = [voxlib.Recording(path.name, path, speaker="officer") for path in (strangers[0], again)]
    controls.append(voxlib.Recording("other party", strangers[1], session="call"))
    questioned = voxlib.Recording("caller", voices.questioned, session="Call")
    finding = compare(voices, questioned, voices.known[0], controls)
    pairs = {frozenset(one.name for one in trial.question.recordings) for trial in finding.controls}
    assert len(pairs) == len(finding.controls) == 7
    assert not pairs & {frozenset(["S01-1.wav", "S01-2.wav"]), frozenset(["caller", "other party"])}


@pytest.mark.parametrize(("trials", "rate"), [(2, 0.004), (9, 0.004), (9, 0.08), (60, 0.2)])
def test_too_many_is_a_one_sided_binomial_test(trials, rate):
    for found in range(trials + 1):
        chance = binomtest(found, trials, rate, alternative="greater").pvalue
        assert ControlCount(1, trials, found, trials * rate).too_many == (chance < 0.025)


def test_a_cases_controls_are_reported_audited_and_verified(cli, voices, strangers, tmp_path):
    tables = {"questioned": voices.questioned, "known": voices.known[0], "control": strangers[0]}
    (tmp_path / "case.toml").write_text(
        'reference = "1"\nexaminer = "A"\n'
        + "".join(f"[[{name}]]\naudio = '{path}'\n" for name, path in tables.items())
        + f"[population]\nmanifest = '{voices.manifest}'\nrelevance = 'Men'\nexclude_speakers = {STRANGERS}\n"
        + '[settings]\nsystems = ["pitch"]\n',
        encoding="utf-8",
    )
    assert cli("case", "run", tmp_path, "--jobs", "1").status == 0
    results = tmp_path / "results"
    first, *rest = (" ".join(page.extract_text().split()) for page in PdfReader(results / "report.pdf").pages)
    assert "of 2 comparisons between different people" in first
    assert "reached without the speaker network" in first
    assert "The controls' trials" in " ".join(rest)
    (compared,) = json.loads((results / "result.json").read_text(encoding="utf-8"))["comparisons"]
    assert [one["questioned"] for one in compared["controls"]] == [str(strangers[0]), str(voices.questioned)]
    assert "S01-1.wav" in " ".join(json.loads((results / "audit.json").read_text(encoding="utf-8"))["inputs"])
    assert cli("verify", tmp_path, "--jobs", "1").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--questioned {q} --known {k} --control {c}", "Give a population"),
        ("--questioned {q} --known {k} --control {q} --population {p}", "has to be another person"),
        ("--pairs pairs.csv --control {c} --population {p}", "belongs to one case"),
    ],
)
def test_controls_that_can_show_nothing_are_refused(cli, voices, tmp_path, arguments, message):
    paths = {"q": voices.questioned, "k": voices.known[0], "c": voices.known[1], "p": voices.manifest}
    done = cli("compare", "--out", tmp_path / "out", *(part.format(**paths) for part in arguments.split()))
    assert (done.status, message in done.err) == (2, True)
