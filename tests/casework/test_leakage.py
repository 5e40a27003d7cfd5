"""No trial is scored by anything that saw its speakers."""

import numpy as np
import pytest

from voxlib.commands.validating import validate
from voxlib.population.matching import match_validation
from voxlib.population.members import read_population
from voxlib.population.model import PopulationModel
from voxlib.population.scoring import Cohort, case_fits, scoring_jobs
from voxlib.population.selection import select_systems
from voxlib.population.settings import PopulationSource, Settings
from voxlib.population.trials import Pairs, Trials
from voxlib.runner import Runner
from voxlib.systems.protocol import Sample, System


def model_of(manifest):
    population = read_population(PopulationSource(manifest=manifest), Runner(), seed=0)
    selection = select_systems(Settings())
    conditions = match_validation(population, selection.settings)
    return PopulationModel(
        population, conditions, selection.systems, selection.settings, Runner().remembering()
    )


def test_with_speakers_shuffled_among_sessions_cllr_is_about_1(voices, rows, saved):
    assert validate(voices.manifest).result["cllr"] < 0.4
    rows["session"] = rows["speaker"] + rows["session"]
    rows["speaker"] = np.random.default_rng(0).permutation(rows["speaker"])
    summary = validate(saved(rows)).summary
    assert len(summary) == 8
    assert summary["cllr"].between(0.95, 1.08).all(), summary


def test_replacing_a_folds_recordings_leaves_the_fit_that_scores_it_unchanged(voices, rows, saved):
    model = model_of(voices.manifest)
    in_fold = rows.index[rows["speaker"].map(model.design.pairs.folds) == 0]
    rows.loc[in_fold[:3], "audio"] = [str(path) for path in (voices.questioned, *voices.known)]
    changed = model_of(saved(rows))
    assert len(model.fitted) == 7
    for name, before in model.fitted.items():
        after = changed.fitted[name]
        assert before.fits[0, 1]
        np.testing.assert_equal(after.fits[0, 1], before.fits[0, 1])
        with pytest.raises(AssertionError):
            np.testing.assert_equal(after.fits[2, 3], before.fits[2, 3])


class Witness(System):
    """Scores 1 where its fit or cohort saw one of the two speakers, and otherwise minus how many it saw."""

    name = summary = "witness"

    def describe(self, analysis):
        raise NotImplementedError

    def fit(self, training):
        return {"seen": np.array([one.speaker for one in (*training.questioned, *training.known)])}

    def score(self, fit, training, questioned, known):
        seen = {*fit["seen"], *(one.speaker for one in (*training.questioned, *training.known))}
        return np.array(
            [[1 if {a.speaker, b.speaker} & seen else -len(seen) for b in known] for a in questioned]
        )


@pytest.mark.parametrize(("folds", "most_pairs"), [(8, 10**6), (4, 2000), (6, 10**6)])
def test_every_pair_is_scored_once_by_a_like_fit_without_its_speakers(voices, monkeypatch, folds, most_pairs):
    monkeypatch.setattr("voxlib.population.trials.MOST_PAIRS", most_pairs)
    members = model_of(voices.manifest).population.members
    pairs = Pairs.of(members, members, folds=folds, seed=0)
    assert pairs.sampled == (most_pairs == 2000)
    samples = [Sample("", {}, one.speaker) for one in members]
    jobs = scoring_jobs(Cohort(Witness(Settings()), samples, samples, pairs.folds), pairs, folds)
    positions, scores = map(
        np.concatenate, zip(*(part for job in jobs for part in job().scores), strict=True)
    )
    assert sorted(positions) == list(range(len(pairs.rows)))
    assert set(scores) == {-(24 - 2 * 24 // folds)}
    sessions = np.unique([one.speaker for one in members], return_counts=True)[1]
    assert Trials.of(pairs, 1, both_ways=True).same.sum() == (sessions * (sessions - 1)).sum()


@pytest.mark.parametrize("folds", range(4, 10))
def test_each_fold_is_unknown_to_the_fit_that_scores_it_against_a_case(folds):
    assert all(fold in case_fits(folds)[fold // 2] for fold in range(folds))


def test_a_model_of_several_sessions_never_holds_the_questioned_one(voices):
    members = model_of(voices.manifest).population.members
    trials = Trials.of(Pairs.of(members, members, folds=8, seed=0), 2, both_ways=True)
    # Three speakers have three sessions and one model for each; three have four, and two for each.
    assert trials.same.sum() == 3 * 3 + 3 * 4 * 2
    used = {}
    for row, model, group in zip(
        trials.row, trials.models.recordings[trials.model], trials.groups, strict=True
    ):
        assert len({row, *model}) == 3
        assert len({members[at].speaker for at in model}) == 1
        if group >= 0:
            assert not used.setdefault(group, set()) & {row, *model}
            used[group] |= {row, *model}
    assert max(map(len, used.values())) > 3
