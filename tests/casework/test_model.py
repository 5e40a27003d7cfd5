"""The fitted model: one path for a validation and a case, and each piece of work done once."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import voxlib
from validation.arrays import LN10
from validation.folds import splits
from validation.interpretation import OwnScores, interpret
from voxlib.acoustics import analysis
from voxlib.cache import Cache, key
from voxlib.population.case_scores import Role
from voxlib.population.densities import interpret_case
from voxlib.population.matching import match_validation
from voxlib.population.members import read_population
from voxlib.population.model import PopulationModel
from voxlib.population.reasons import Code
from voxlib.population.scoring import FittedSystem
from voxlib.population.selection import select_systems
from voxlib.recordings import reading
from voxlib.report.reasons import _WORDS


def model_of(voices, **settings):
    population = read_population(voxlib.PopulationSource(manifest=voices.manifest), voxlib.Runner(1), seed=0)
    selection = select_systems(voxlib.Settings(systems="pitch", **settings))
    conditions = match_validation(population, selection.settings)
    runner = voxlib.Runner(1).remembering()
    return PopulationModel(population, conditions, selection.systems, selection.settings, runner)


@pytest.mark.parametrize("target", ["population", "suspect"])
@pytest.mark.parametrize("non_target", ["population", "suspect", "questioned"])
def test_a_trial_put_as_a_case_gets_the_density_lr_of_the_validation(voices, target, non_target):
    model = model_of(voices, calibration="density", target_scores=target, non_target_scores=non_target)
    design, lrs = model.design, model.logistic.unbounded["fused"].to_numpy()
    questioned, known = (np.asarray(side) for side in design.speakers)
    sessions = np.column_stack(
        [
            np.array([one.session for one in design.pairs.questioned])[design.row],
            np.array([one.session for one in design.pairs.known])[design.column],
        ]
    )
    checked = Counter()
    for train, test in splits(*design.speakers, design.pairs.folds):
        candidates = np.arange(len(lrs))[test]
        for trial in candidates[known[candidates] == "S08"][::3]:  # He has four sessions.
            own = design.same & (known == "S08")
            if design.same[trial]:
                own &= (sessions != sessions[trial, 0]).all(axis=1)
            strangers = {
                Role.TO_KNOWN: (design.model == design.model[trial]) & (questioned != questioned[trial]),
                Role.FROM_QUESTIONED: (design.row == design.row[trial]) & (known != known[trial]),
            }
            case = {role: lrs[chosen & ~design.same] for role, chosen in strangers.items()}
            case = {Role.EVIDENCE: lrs[[trial]], **case, Role.OWN: lrs[own]}
            found = interpret_case(
                pd.concat({role: pd.Series(values) for role, values in case.items()}).droplevel(1),
                sessions[own].tolist(),
                lrs[train],
                design.same[train],
                settings=model.settings,
                speakers=model.speakers,
                bounds=(-9, 9),
            )
            assert found.unbounded == pytest.approx(model.weighed.unbounded["fused"][trial], abs=1e-9)

            # The public function for one case is written another way, and agrees too.
            others = {"suspect": case[Role.TO_KNOWN], "questioned": case[Role.FROM_QUESTIONED]}
            expected = interpret(
                lrs[[trial]] * LN10,
                lrs[train][design.same[train]] * LN10,
                others.get(non_target, lrs[train][~design.same[train]]) * LN10,
                speakers=model.speakers,
                own=OwnScores(lrs[own] * LN10, len(set(sessions[own].ravel())))
                if target == "suspect"
                else None,
            )
            assert found.unbounded == pytest.approx(expected.unbounded, abs=1e-9)
            checked[bool(design.same[trial])] += 1
    assert checked[True] and checked[False] > 10


def test_a_case_is_weighed_by_the_model_that_validate_shows(voices):
    settings, runner = voxlib.Settings(systems="pitch"), voxlib.Runner(1)
    validated = voxlib.validate(voices.manifest, settings=settings, runner=runner)
    compared = voxlib.compare(
        voices.questioned, voices.known[0], population=voices.manifest, settings=settings, runner=runner
    )
    pd.testing.assert_frame_equal(
        compared.findings[0].validation.trials, validated.trials.drop(columns="reason")
    )


def test_a_fitted_system_comes_from_the_cache_whole_or_not_at_all(voices, tmp_path):
    runner, name = voxlib.Runner(1, cache=tmp_path), key("pitch")
    fitted = model_of(voices).fitted["pitch"]
    fitted.store(runner, name)
    np.testing.assert_equal(vars(FittedSystem.stored(runner, name)), vars(fitted))
    entries = Cache(tmp_path).files()
    assert len(entries) == 6  # Four fits, the memory, and the scores.
    for lost in entries:
        fitted.store(runner, name)
        lost.unlink()
        assert FittedSystem.stored(runner, name) is None


def test_a_cases_recording_is_decoded_twice_and_measured_once(voices, tmp_path, monkeypatch):
    calls = Counter()

    def counted(module, name):
        function = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: calls.update([name]) or function(*a, **k))

    options = {
        "population": voices.manifest,
        "settings": voxlib.Settings(systems="pitch,trajectory,long-term-formants"),
    }
    options["runner"] = voxlib.Runner(1)
    # Another case of the same conditions, so that the population's own work is in the cache.
    voxlib.compare(voices.questioned, voices.known[0], **options)
    counted(reading, "read_audio")
    measures = ("track_pitch", "measure_vowels", "long_term_formants")
    for name in measures:
        counted(analysis, name)
    sides = [voxlib.Recording(path.name, path, start=0.0123) for path in (voices.questioned, voices.known[0])]
    voxlib.compare(*sides, out=tmp_path, **options)
    assert calls == {"read_audio": 4, **dict.fromkeys(measures, 2)}


def test_every_reason_has_words():
    assert set(_WORDS) == set(Code)
