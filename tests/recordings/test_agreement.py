import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from benchmarks.agreement import degraded, interrupted, shifted, sound
from validation.errors import InputError
from voxlib.recordings.audio.samples import read_audio
from voxlib.recordings.choices import ChoiceError
from voxlib.recordings.model import Recording, Vowel
from voxlib.recordings.spans import merge
from voxlib.recordings.textgrids.agreement import check_agreement, find_misfit
from voxlib.recordings.textgrids.marks import Marks, read_marks


def read(path):
    return read_audio(path, rate=16000).samples, read_marks(Recording("", path))


@pytest.fixture(scope="module", params=["studio/*.opus", "call/*.wav"])
def recordings(shared, request):
    return [read(path) for path in sorted((shared / "speech").glob(request.param))[5::60]]


def test_marks_that_fit_are_never_refused(recordings):
    random = np.random.default_rng(0)
    for samples, marks in recordings:
        assert len(marks.vowels) > 30
        for shift in (0, -0.13, 0.13):
            moved = shifted(marks, shift, len(samples) / 16000)
            for count in (3, 10, 25, 1000):
                chosen = np.sort(random.permutation(len(moved.vowels))[:count])
                assert not find_misfit(
                    sound(samples), replace(moved, vowels=[moved.vowels[n] for n in chosen])
                )


def test_noise_and_other_voices_are_no_misfit(recordings, shared):
    (samples, marks), *others = recordings
    music = read_audio(shared / "exhibits/sounds/music-vibe_ace.opus", rate=16000).samples
    for mixed in degraded(samples, [other for other, _ in others], [music], seed=0):
        assert not find_misfit(sound(mixed), marks)
    for loud in (music, others[0][0]):
        mixed, his = interrupted(samples, marks, loud)
        assert not find_misfit(sound(mixed), his)


def test_phoneticians_grids_fit(shared):
    folders = (shared / name for name in ("ipa", "vowels", "exhibits/faults"))
    for grid in (grid for folder in folders for grid in sorted(folder.glob("*.TextGrid"))):
        audio = next(path for path in grid.parent.glob(f"{grid.stem}.*") if path != grid)
        with suppress(ChoiceError):  # Some of the faults need a choice of speaker or alphabet.
            samples, marks = read(audio)
            assert not find_misfit(sound(samples), marks), grid


@pytest.mark.parametrize("shift", [-2, -0.3, 0.5, 1])
def test_a_shifted_grid_is_refused_with_its_shift(recordings, shift):
    for samples, marks in recordings:
        with pytest.raises(
            InputError, match=r"TextGrid: does not fit its audio, a\.wav\. Its marks"
        ) as refusal:
            check_agreement(sound(samples), shifted(marks, shift, len(samples) / 16000), Path("a.wav"))
        seconds, side = re.search(r"([\d.]+) s (before|after)", str(refusal.value)).groups()
        assert float(seconds) == pytest.approx(abs(shift), abs=0.035) and (side == "after") == (shift > 0)


def test_another_recordings_grid_is_refused(recordings):
    for (samples, _), (_, marks) in pairwise(recordings):
        with pytest.raises(InputError, match="made for this recording"):
            check_agreement(sound(samples), marks, Path("a.wav"))


def test_a_grid_that_goes_out_of_step_in_a_stretch_of_a_file(recordings):
    samples, marks = max(recordings, key=lambda pair: len(pair[1].vowels))  # Some grids are half blank.
    seconds = len(samples) / 16000
    speech = replace(sound(samples), offset=100.0, spans=merge([(100, 100 + seconds)]))
    marks = shifted(marks, 100, 1000)
    assert not find_misfit(speech, marks)
    misfit = find_misfit(speech, shifted(marks, 1, 100 + seconds, after=100 + seconds / 2))
    assert misfit.shift == pytest.approx(-1, abs=0.035) and misfit.part[0] > 100 + seconds / 3


def marked(times):
    return Marks(merge([]), tuple(Vowel("a", "a", start, start + 0.2) for start in times))


def test_the_steady_middles_of_held_vowels_fit_and_the_pauses_between_do_not():
    time = np.arange(12 * 32000) / 16000
    buzz = sum(np.sin(2 * np.pi * 120 * n * time) for n in range(1, 20))
    held = buzz * (time % 2 < 1.2) * 10 ** (-(time % 2) / 2) + np.random.default_rng(0).normal(
        0, 0.01, len(time)
    )
    assert not find_misfit(sound(held), marked(np.arange(12) * 2 + 0.5))
    assert find_misfit(sound(held), marked(np.arange(12) * 2 + 1.5))


@pytest.mark.parametrize("seconds", [0, 0.01, 0.9, 10])
@pytest.mark.parametrize("level", [0, 0.1])
def test_silence_and_even_noise_say_nothing(seconds, level):
    samples = np.random.default_rng(0).normal(0, level, round(seconds * 16000))
    assert not find_misfit(sound(samples), marked(np.arange(30) * 0.3))
