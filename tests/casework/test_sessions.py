"""Sessions and speakers that are not what a manifest or a case claims."""

import numpy as np
import pandas as pd
import pytest
import soundfile

import voxlib
from voxlib.population.members import Unused, read_population
from voxlib.recordings.fingerprint import likely_copies
from voxlib.report.limitations import limitations

ONE = voxlib.Runner(jobs=1)


@pytest.fixture
def compare(voices):
    def run(population=voices.manifest, questioned=None, known=None):
        sides = [
            voxlib.Recording(path.name, path, **(fields or {}))
            for path, fields in ((voices.questioned, questioned), (voices.known[0], known))
        ]
        settings = voxlib.Settings(systems=["pitch"])
        return voxlib.compare(*sides, population=population, settings=settings, runner=ONE)

    return run


def mp3_of(path, target, skipped=0):
    samples, rate = soundfile.read(path)
    soundfile.write(target, 0.5 * samples[skipped:], rate)
    return str(target)


def test_copies_are_no_second_sessions(compare, rows, saved, tmp_path):
    first = rows[rows["session"] == "1"]
    copies = [mp3_of(path, tmp_path / f"{number}.mp3") for number, path in enumerate(first["audio"])]
    (reason,) = compare(saved(pd.concat([first, first.assign(audio=copies, session="2")]))).unsuitable
    assert "has 0 among" in reason
    assert "copies of others do not count (there are 24)" in reason


def test_copies_under_another_session_or_speaker_leave_the_lr_as_it_was(compare, rows, saved, tmp_path):
    added = rows.iloc[[0, 5]].assign(session="9", speaker=[rows["speaker"][0], "another"])
    added["audio"] = [mp3_of(path, tmp_path / f"{n}.mp3", 20011) for n, path in enumerate(added["audio"])]
    with_copies = compare(saved(pd.concat([rows, added])))
    assert with_copies.findings[0].outcomes["fused"] == compare().findings[0].outcomes["fused"]
    said = next(text for text in limitations(with_copies) if "copies of others" in text)
    assert "0.mp3" in said and "1.mp3" in said


def test_sessions_that_share_a_few_seconds_are_one(rows, saved, tmp_path):
    (first, rate), (second, _) = map(soundfile.read, rows["audio"][:2])
    soundfile.write(tmp_path / "joined.wav", np.concatenate([first[: 4 * rate], second]), rate)
    rows.loc[1, "audio"] = str(tmp_path / "joined.wav")
    members = read_population(voxlib.PopulationSource(manifest=saved(rows[:4])), ONE, seed=0).members
    sessions = pd.DataFrame([(one.speaker, one.session) for one in members if not one.unused])
    assert sessions.groupby(0)[1].agg(["size", "nunique"]).to_numpy().tolist() == [[2, 1], [2, 2]]


def test_likely_copies_are_those_with_words_in_step():
    prints = list(np.random.default_rng(0).integers(1, 2**32, (300, 1000), np.uint32))
    prints[200][500:503] = prints[7][100:103]
    prints[250][[10, 20, 30]] = prints[8][[40, 90, 300]]
    assert likely_copies(prints).tolist() == [[7, 200]]
    assert likely_copies([]).shape == (0, 2)


def test_two_sides_of_one_declared_session_get_no_lr(compare):
    (reason,) = compare(questioned={"session": "Interview"}, known={"session": "interview "}).unsuitable
    assert "both declared to be from the session" in reason
    assert compare(questioned={"session": "call"}, known={"session": "interview"}).log10_lr is not None


def test_a_speaker_with_the_suspects_name_is_left_out(compare, voices):
    named = compare(known={"speaker": "s03"})
    without = compare(voxlib.PopulationSource(manifest=voices.manifest, exclude_speakers=["S03"]))
    assert named.findings[0].outcomes == without.findings[0].outcomes
    assert named.findings[0].validation.speakers == 23
    assert any("The speaker S03 was left out" in text for text in limitations(named))


@pytest.mark.parametrize("column", ["absent", "empty"])
def test_a_manifest_without_sessions_gives_a_case_no_lr(compare, rows, saved, column):
    table = rows.drop(columns="session") if column == "absent" else rows.assign(session="")
    (reason,) = compare(saved(table)).unsuitable
    assert "manifest.csv, declares no sessions" in reason and "Add a column `session`" in reason


def test_rows_without_a_session_give_no_same_speaker_trial(rows, saved):
    rows = rows[:6].assign(session=["1", "", "", "", "1", "2"])
    population = read_population(voxlib.PopulationSource(manifest=saved(rows)), ONE, seed=0)
    assert [one.summary.name for one in population.unused(Unused.NO_SESSION)] == [rows["audio"][1]]
    sessions = pd.DataFrame([(one.speaker, one.session) for one in population.members if not one.unused])
    assert sessions.groupby(0)[1].nunique().to_dict() == {"S01": 1, "S02": 1, "S03": 2}
