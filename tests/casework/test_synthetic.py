import csv
from dataclasses import replace

import numpy as np
import parselmouth
import pytest

from validation.errors import InputError
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.runner import Runner
from voxlib.synthetic.recordings import make_voices
from voxlib.synthetic.voice import COLOURED_AT, RATE, SHIFTED_AT, VOWELS, Voice, personalise, speak

SMALL = {"speakers": 8, "seconds": 3.0}
PLAIN = Voice(
    pitch=110, liveliness=1, pace=170, tract=1, vowel_shifts=np.zeros((len(VOWELS), len(SHIFTED_AT))),
    breath=-30, colour=np.zeros(len(COLOURED_AT)), snr=50, seed=1,
)  # fmt: skip


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    return make_voices(tmp_path_factory.mktemp("voices"), **SMALL, runner=Runner(jobs=1))


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


def test_the_manifest_lists_the_population_and_not_the_case(voices):
    with voices.manifest.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    speakers = [row["speaker"] for row in rows]
    assert sorted(map(speakers.count, set(speakers))) == [2] * 6 + [3, 4]
    assert len({(row["speaker"], row["session"]) for row in rows}) == len(rows)
    assert {row["synthetic"] for row in rows} == {"yes"}
    folder = voices.manifest.parent
    listed = {folder / row["audio"] for row in rows}
    assert set(folder.rglob("*.wav")) - listed == {voices.questioned, *voices.known}


def test_the_grids_are_understood_and_their_vowels_lie_on_voicing(voices):
    texts, voiced, unvoiced = set(), [], []
    files = list(voices.manifest.parent.rglob("*.wav"))
    for audio in files:
        marks = load(Recording(audio.name, audio)).marks
        assert marks.inventory == "ipa" and not marks.unknown and not marks.warnings
        assert parselmouth.read(str(marks.textgrid)).xmax == pytest.approx(marks.spans[-1, 1])
        texts.add(" ".join(word.text for word in marks.words))
        pitch = parselmouth.Sound(str(audio)).to_pitch()
        voiced += [pitch.get_value_at_time((vowel.start + vowel.end) / 2) for vowel in marks.vowels]
        unvoiced += [pitch.get_value_at_time(phone.middle) for phone in marks.phones if phone.text in "sʃf"]
    assert len(texts) == len(files)
    assert np.isfinite(voiced).mean() > 0.95 and np.isfinite(unvoiced).mean() < 0.1


def test_the_seed_decides_every_byte_and_the_jobs_none(voices, tmp_path):
    speak(PLAIN, 1.0)
    make_voices(tmp_path, **SMALL, runner=Runner(jobs=2))
    assert contents(tmp_path) == contents(voices.manifest.parent)


def test_other_voices_never_replace_what_is_there(voices):
    before = contents(voices.manifest.parent)
    with pytest.raises(InputError, match="there already"):
        make_voices(voices.manifest.parent, speakers=1, seconds=3.0, seed=1, runner=Runner(jobs=1))
    assert contents(voices.manifest.parent) == before


@pytest.mark.parametrize("size", [{"speakers": 0}, {"seconds": 0}, {"speakers": 10**6}])
def test_impossible_sizes_are_refused(tmp_path, size):
    with pytest.raises(InputError, match="cannot be made"):
        make_voices(tmp_path, **size)


def test_praat_measures_the_pitch_and_formants_that_were_asked_for():
    def measured(voice):
        utterance = speak(voice, 8.0)
        sound = parselmouth.Sound(personalise(utterance, voice), RATE)
        times = [(start + end) / 2 for start, end, label in utterance.phones if label[0] in VOWELS]
        pitch, formants = sound.to_pitch(), sound.to_formant_burg(maximum_formant=5000 * voice.tract)
        return np.array([(pitch.get_value_at_time(t), formants.get_value_at_time(2, t)) for t in times])

    plain = measured(PLAIN)
    assert np.nanmedian(plain[:, 0]) == pytest.approx(110, rel=0.05)
    assert np.nanmedian(measured(replace(PLAIN, pitch=140))[:, 0]) == pytest.approx(140, rel=0.05)
    for change, ratios in [
        ({"tract": 1.08}, (1.0, 1.08)),
        ({"vowel_shifts": PLAIN.vowel_shifts + np.log(1.05)}, (1.0, 1.05)),
    ]:
        assert np.nanmedian(measured(replace(PLAIN, **change)) / plain, axis=0) == pytest.approx(
            ratios, abs=0.025
        )
