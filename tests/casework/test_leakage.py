"""No trial is scored by anything that saw its speakers."""

import numpy as np
import pytest

from voxlib.casework.population.matching import match_validation
from voxlib.casework.population.members import read_population
from voxlib.casework.settings import PopulationSource, Settings
from voxlib.casework.trials import design
from voxlib.casework.trials.design import Pairs, Trials
from voxlib.casework.trials.lineup import Lineup
from voxlib.casework.trials.scoring import Material, case_fits, fit_prefix, jobs_for
from voxlib.casework.trials.study import Study
from voxlib.casework.validating import validate
from voxlib.runner import Runner
from voxlib.systems.protocol import Sample, System


def study_of(manifest, **settings):
    population = read_population(PopulationSource(manifest=manifest), Runner(), seed=0)
    study = Study(population, Lineup.of(Settings(**settings)), Runner())
    return study, match_validation(population, study.settings)


def test_with_speakers_shuffled_among_sessions_cllr_is_about_1(voices, rows, saved):
    assert validate(voices.manifest).result["cllr"] < 0.4
    rows["session"] = rows["speaker"] + rows["session"]
    rows["speaker"] = np.random.default_rng(0).permutation(rows["speaker"])
    summary = validate(saved(rows)).summary
    assert len(summary) == 8
    assert summary["cllr"].between(0.95, 1.08).all(), summary


def test_replacing_a_folds_recordings_leaves_the_fit_that_scores_it_unchanged(voices, rows, saved):
    study, match = study_of(voices.manifest)
    names, folds = list(study.lineup.systems), study.pairs(match).folds
    in_fold = rows.index[rows["speaker"].map(folds) == 0]
    rows.loc[in_fold[:3], "audio"] = [str(path) for path in (voices.questioned, *voices.known)]
    before, after = study.scores(match, names), study_of(saved(rows))[0].scores(match, names)

    def fit(entry, without):
        return {key: array for key, array in entry.items() if key.startswith(fit_prefix(without))}

    for name in names:
        assert len(fit(before[name], (0, 1))) > 1
        np.testing.assert_equal(fit(after[name], (0, 1)), fit(before[name], (0, 1)))
        with pytest.raises(AssertionError):
            np.testing.assert_equal(fit(after[name], (2, 3)), fit(before[name], (2, 3)))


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
    monkeypatch.setattr(design, "MOST_PAIRS", most_pairs)
    members = study_of(voices.manifest)[0].population.members
    pairs = Pairs.of(members, members, folds=folds, seed=0)
    assert pairs.sampled == (most_pairs == 2000)
    samples = [Sample("", {}, one.speaker) for one in members]
    done = [
        job.run()
        for job in jobs_for(Material(Witness(Settings()), samples, samples, pairs.folds), pairs, folds)
    ]
    assert sorted(np.concatenate([part["pairs"] for part in done])) == list(range(len(pairs.rows)))
    assert set(np.concatenate([part["scores"] for part in done])) == {-(24 - 2 * 24 // folds)}
    sessions = np.unique([one.speaker for one in members], return_counts=True)[1]
    assert Trials.of(pairs, 1, both_ways=True).same.sum() == (sessions * (sessions - 1)).sum()


@pytest.mark.parametrize("folds", range(4, 10))
def test_each_fold_is_unknown_to_the_fit_that_scores_it_against_a_case(folds):
    assert all(fold in case_fits(folds)[fold // 2] for fold in range(folds))


def test_a_model_of_several_sessions_never_holds_the_questioned_one(voices):
    members = study_of(voices.manifest)[0].population.members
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
