"""Cases in rooms that the population lacks. The rooms here share no code with voxlib's simulation."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal

import voxlib
from voxlib.population.matching import ConditionMatcher
from voxlib.population.members import read_population
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.rooms import DRY_CALL, least_surroundings, outside, shared_room_of
from voxlib.population.selection import select_systems
from voxlib.population.settings import PopulationSource, Settings
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import TELEPHONE, WIDE, Recording
from voxlib.recordings.simulation import CONDITIONS, SHARED_ROOMS
from voxlib.recordings.surroundings import Surroundings
from voxlib.report.reasons import words_for
from voxlib.report.validation import caveats
from voxlib.runner import Runner


@pytest.fixture(scope="module")
def population(voices):
    return read_population(PopulationSource(manifest=voices.manifest), Runner(jobs=1).remembering(), seed=0)


def like(member, decay, *, snr=30.0, contrast=30.0, bandwidth=None):
    """A member's summary, as if it had been recorded elsewhere."""
    summary = member.summary
    quality = replace(summary.quality, snr=snr, bandwidth=bandwidth or summary.quality.bandwidth)
    return replace(summary, quality=quality, surroundings=Surroundings(decay, contrast))


@pytest.fixture
def match(population):
    def find(questioned, known, *, population=population, **settings):
        first, second = (like(population.members[0], **side) for side in (questioned, known))
        return ConditionMatcher(population, Settings(**settings))(first, (second,))

    return find


def recorded_in(population, decay, **others):
    members = [replace(one, summary=like(one, decay, **others)) for one in population.members]
    return replace(population, members=members)


@pytest.mark.parametrize(
    ("questioned", "known", "expected", "shared"),
    [
        ({"decay": 22}, {"decay": 20}, (None, None), False),
        ({"decay": np.nan}, {"decay": 20}, (None, None), False),
        ({"decay": 8}, {"decay": 20}, ("quiet-room", None), False),
        ({"decay": 8}, {"decay": 9}, ("quiet-room", "quiet-room"), True),
        ({"decay": 7, "snr": 12}, {"decay": 11}, ("noisy-room", "quiet-room"), True),
        ({"decay": 5}, {"decay": 10}, ("hall", "quiet-room"), False),
        # Two recordings from one room that fall on both sides of a rung.
        ({"decay": 5.2}, {"decay": 6.1}, ("hall", "hall"), True),
        ({"decay": 10.5}, {"decay": 12.4}, ("quiet-room", "quiet-room"), True),
    ],
)
def test_each_side_gets_its_rung(match, questioned, known, expected, shared):
    conditions = match(questioned, known)
    assert [side.simulated for side in conditions.sides] == [CONDITIONS.get(name) for name in expected]
    assert conditions.shared_rooms == shared


def test_a_population_that_was_recorded_in_rooms_is_used_as_it_is(match, population):
    conditions = match({"decay": 8}, {"decay": 8.5}, population=recorded_in(population, 9), simulate=False)
    assert [side.simulated for side in conditions.sides] == [None, None]
    with pytest.raises(RefusedError) as refused:
        match({"decay": 8}, {"decay": 8.5}, simulate=False)
    assert "decay 8 dB" in words_for(refused.value.reason)


def test_calls_get_the_room_that_is_heard_in_them(match, population):
    distant, usual, dry = ({"decay": decay, "bandwidth": 3500} for decay in (8, 13, 20))
    in_room = match(distant, {"decay": 20}).questioned.simulated
    assert (in_room.distance, in_room.codec) == (CONDITIONS["quiet-room"].distance, "GSM610")
    assert match(usual, {"decay": 20}).questioned.simulated.distance is None
    assert [side.simulated for side in match(dry, dry).sides] == [DRY_CALL, DRY_CALL]
    with pytest.raises(RefusedError, match=Code.NO_LIKE_RECORDINGS):
        match(dry, dry, population=recorded_in(population, **usual))


def test_a_known_recording_reaches_its_simulated_call_through_its_room(match, population):
    conditions = match({"decay": 13, "bandwidth": 3500}, {"decay": 8})
    system = select_systems(Settings(systems="gmm-ubm")).systems["gmm-ubm"]
    questioned, known = conditions.population_requests(system, population)
    assert known[0].as_call.simulated == known[0].treatment.simulated == CONDITIONS["quiet-room"]
    assert known[0].as_call.then.telephone_band
    assert not questioned[0].in_rooms
    assert {one.band for one in known[0].in_rooms} == {TELEPHONE}


def test_a_recording_more_blurred_than_the_simulated_population_is_noticed(population):
    members = population.members[:6]
    treated = [(one, Treatment(WIDE, CONDITIONS["quiet-room"], one.seed)) for one in members]
    least = least_surroundings(treated, Runner(jobs=1))
    assert least.decay < 10 < min(one.summary.surroundings.decay for one in members)
    assert outside(like(members[0], least.decay, contrast=least.contrast), least) is None
    assert outside(like(members[0], 25, contrast=60), least) is None
    for blurred in (like(members[0], least.decay / 2), like(members[0], 9, contrast=least.contrast - 12)):
        assert "more echo or noise" in words_for(outside(blurred, least))


def in_room(source, folder):
    """At a seat of its own, two metres from the microphone, in a room with a reverberation time of 0.5 s."""
    samples, rate = soundfile.read(source, frames=10 * soundfile.info(source).samplerate)
    random, time = np.random.default_rng(list(source.name.encode())), np.arange(rate // 2) / rate
    response = random.normal(size=len(time)) * 10 ** (-3 * time / 0.5)
    response[0] = np.linalg.norm(response) / 2
    heard = signal.oaconvolve(samples, response)[: len(samples)]
    heard += random.normal(0, heard.std() / 40, len(heard))
    target = folder / f"{source.parent.name}-{source.stem}.wav"
    soundfile.write(target, 0.5 * heard / abs(heard).max(), rate)
    return Recording(target.name, target, one_speaker=True)


def test_strangers_in_one_room_are_weighed_against_strangers_in_one_room(shared, tmp_path, monkeypatch):
    """Real voices: the population is 10 s of two sessions of 22 men, and eight other men share a room."""
    table = pd.read_csv(shared / "speech" / "male.csv", dtype=str).query("condition == 'studio'")
    table = table.assign(
        audio=[shared / "speech" / name for name in table["audio"]], end=10, one_speaker="yes"
    )
    repeated = table[table.duplicated("speaker", keep=False)]
    members = repeated[repeated["speaker"].isin(repeated["speaker"].unique()[:22])].groupby("speaker").head(2)
    members.to_csv(tmp_path / "men.csv", index=False)
    others = table[~table["speaker"].isin(members["speaker"])].drop_duplicates("speaker")[:8]
    strangers = [in_room(one, tmp_path) for one in others["audio"]]

    def findings(pairs):
        settings = Settings(systems="gmm-ubm", folds=4)
        manifest = tmp_path / "men.csv"
        return voxlib.compare_pairs(
            pairs, population=manifest, settings=settings, runner=Runner(jobs=1)
        ).findings

    found = findings(list(itertools.combinations(strangers, 2)))
    lrs = [one.log10_lr for one in found if one.log10_lr is not None]
    assert len(lrs) >= 21
    assert max(lrs) < 1
    assert np.median(lrs) < -0.5
    validation = found[0].validation
    pairs = validation.design.pairs
    rooms = np.array([shared_room_of(one) for one in pairs.known])
    assert len(set(rooms)) > SHARED_ROOMS / 2
    assert np.array_equal(rooms[pairs.rows], rooms[pairs.columns])
    assert any("share a room" in words for words in caveats(validation))

    # Where the simulation leaves the population far clearer than the case, there is no LR.
    monkeypatch.setattr("voxlib.population.model.least_surroundings", lambda *_: Surroundings(20, 30))
    assert findings([strangers[:2]])[0].refusal.code == Code.CONDITIONS_NOT_MATCHED
