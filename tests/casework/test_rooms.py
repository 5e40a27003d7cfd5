"""Cases in rooms that the population lacks. The rooms here share no code with voxlib's simulation."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal

import voxlib
from voxlib.population.ladders import shared_channel_of
from voxlib.population.likeness import as_treated, outside
from voxlib.population.matching import ConditionMatcher
from voxlib.population.members import read_population
from voxlib.population.reasons import Code, RefusedError
from voxlib.population.selection import select_systems
from voxlib.population.settings import PopulationSource, Settings
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import TELEPHONE, WIDE, Recording
from voxlib.recordings.simulation import CONDITIONS, SHARED_CHANNELS
from voxlib.recordings.surroundings import Surroundings
from voxlib.report.conditions import conditions_table, matched_words
from voxlib.report.reasons import words_for
from voxlib.report.validation import caveats
from voxlib.runner import Runner


@pytest.fixture(scope="module")
def population(voices):
    return read_population(PopulationSource(manifest=voices.manifest), Runner(jobs=1).remembering(), seed=0)


def like(member, decay, *, snr=30.0, contrast=30.0, bandwidth=None, codecs=("pcm_s16le",), noise=None):
    """A member's summary, as if it had been recorded elsewhere."""
    summary = member.summary
    quality = replace(summary.quality, snr=snr, bandwidth=bandwidth or summary.quality.bandwidth)
    return replace(
        summary,
        codecs=codecs,
        noise=noise or summary.noise,
        quality=quality,
        surroundings=Surroundings(decay, contrast),
    )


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
    assert conditions.shared_channel == shared


def test_a_population_that_was_recorded_in_rooms_is_used_as_it_is(match, population):
    conditions = match({"decay": 8}, {"decay": 8.5}, population=recorded_in(population, 9), simulate=False)
    assert [side.simulated for side in conditions.sides] == [None, None]
    with pytest.raises(RefusedError) as refused:
        match({"decay": 8}, {"decay": 8.5}, simulate=False)
    assert "decay 8 dB" in words_for(refused.value.reason)


def test_a_room_is_compared_in_the_telephone_band_only_if_its_high_frequencies_were_cut_off(match):
    hidden, cut = ({"decay": 8, "bandwidth": 5500, "noise": (0,) * 90 + (top,) * 39} for top in (-8, -45))
    assert match(hidden, {"decay": 8}).band == WIDE
    assert match(cut, {"decay": 8}).band == TELEPHONE


def test_calls_get_the_room_that_is_heard_in_them(match):
    distant, usual = ({"decay": decay, "bandwidth": 3500} for decay in (8, 13))
    in_room = match(distant, {"decay": 20}).questioned.simulated
    assert (in_room.distance, in_room.codecs) == (CONDITIONS["quiet-room"].distance, ("mobile",))
    assert match(usual, {"decay": 20}).questioned.simulated.distance is None


@pytest.mark.parametrize(
    ("known_of_it", "stated", "expected"),
    [
        (("gsm_ms",), None, ("gsm",)),
        (("amr_nb", "pcm_s16le"), None, ("mobile",)),
        (("mp3",), None, ("mobile", "recorder")),
        (("pcm_s16le",), "G.711, Opus", ("landline", "app")),
    ],
)
def test_a_call_gets_the_codecs_of_its_file_or_of_the_examiner(match, known_of_it, stated, expected):
    call = {"decay": 13, "bandwidth": 3500, "codecs": known_of_it}
    assert match(call, {"decay": 20}, questioned_codecs=stated).questioned.simulated.codecs == expected


def test_stated_codecs_are_added_to_a_population_that_lacks_them(match):
    conditions = match({"decay": 20}, {"decay": 20}, known_codecs=["AAC"])
    assert conditions.questioned.simulated is None
    assert conditions.known.simulated.codecs == ("recorder",)
    with pytest.raises(voxlib.InputError, match="does not know the codec 'tape'"):
        Settings().changed(known_codecs="tape")


def test_the_examiner_can_state_that_a_channel_is_shared_or_that_it_is_not(match):
    assert not match({"decay": 8}, {"decay": 9}, shared_channel=False).shared_channel
    stated = match({"decay": 22}, {"decay": 20}, shared_channel=True)
    assert stated.shared_channel
    assert all(side.simulated.ripple for side in stated.sides)


def test_the_case_s_own_noise_is_simulated_where_it_is_asked_for(match, population):
    noisy = {"decay": 8, "snr": 12}
    assert not match(noisy, {"decay": 20}).questioned.simulated.own_noise
    conditions = match(noisy, {"decay": 20}, own_noise=True)
    assert conditions.questioned.simulated.own_noise == population.members[0].summary.noise != ()
    assert conditions.questioned.simulated.snr == (9, 15)
    assert conditions.known.simulated is None


def test_two_calls_are_weighed_on_shared_lines_unless_the_population_has_their_line(match, population):
    gsm = {"decay": 14, "bandwidth": 3500, "codecs": ("gsm_ms",)}
    amr, dry = gsm | {"codecs": ("amr_nb",)}, gsm | {"decay": 21}
    calls = recorded_in(population, **gsm)
    calls = replace(
        calls, members=[replace(one, summary=like(population.members[0], **gsm)) for one in calls.members]
    )
    both = replace(population, members=[*population.members, *calls.members])
    selection = select_systems(Settings(systems="pitch,gmm-ubm"))
    for other in (amr, dry):
        simulated = match(other, other, population=both)
        assert simulated.shared_channel
        assert [side.group.band for side in simulated.sides] == [WIDE, WIDE]
        assert simulated.trusted(selection) == selection
        assert not match(other, other, population=calls).trusted(selection).systems
    for known in (gsm, amr, dry):
        own = match(gsm, known, population=both)
        assert [(side.group.band, side.simulated) for side in own.sides] == [(TELEPHONE, None)] * 2
        assert own.trusted(selection) == selection
    decoded = gsm | {"codecs": ("pcm_s16le",)}
    assert match(decoded, decoded, population=both) == match(gsm, gsm, population=both)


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
    measures = as_treated(treated, Runner(jobs=1))
    least = measures.quantile(0.05)
    assert least.decay < 10 < min(one.summary.surroundings.decay for one in members)
    assert outside(like(members[0], least.decay, contrast=least.contrast), measures) is None
    assert outside(like(members[0], 25, contrast=60), measures) is None
    for blurred in (like(members[0], least.decay / 2), like(members[0], 9, contrast=least.contrast - 12)):
        assert "more echo or noise" in words_for(outside(blurred, measures))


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
    rooms = np.array([shared_channel_of(one) for one in pairs.known])
    assert len(set(rooms)) > SHARED_CHANNELS / 2
    assert np.array_equal(rooms[pairs.rows], rooms[pairs.columns])
    assert any("share a room" in words for words in caveats(validation))
    table = conditions_table(found[0]).frame.set_index(["Side", "Measure"])
    assert (
        float(table.loc["Known", "Decay in 40 ms (dB)"]["Case"])
        == found[0].question.known[0].surroundings.decay
    )
    assert "the echo of the room" in matched_words(found[0])[0]

    # Where the simulation leaves the population far clearer than the case, there is no LR.
    clear = pd.DataFrame({"decay": [20.0], "contrast": [30.0]})
    monkeypatch.setattr("voxlib.population.model.as_treated", lambda *_: clear)
    assert findings([strangers[:2]])[0].refusal.code == Code.CONDITIONS_NOT_MATCHED
