"""Speaking rate and pauses on tiers whose true rate is known."""

import numpy as np
import pytest

from voxlib.casework.speaking_rate import speaking_rate
from voxlib.recordings.model import Vowel
from voxlib.recordings.textgrids.labels import Label, spans_of
from voxlib.recordings.textgrids.marks import Marks

#: Twenty seconds without a pause, at 150 words a minute. Each word has one syllable.
WORDS = tuple(Label(f"w{number}", 0.4 * number, 0.4 * (number + 1)) for number in range(50))


def measured(words, phones=()):
    vowels = tuple(Vowel("a", "a", one.start, one.end) for one in phones)
    marks = Marks(np.array([[0.0, 20.0]]), vowels, phones=phones, words=words)
    return list(speaking_rate(marks, np.array([[0.0, 20.0]])).values())


def test_the_time_between_turns_is_no_pause():
    words = (Label("a", 0, 1), Label("b", 1.5, 2), Label("c", 2.1, 3), Label("d", 9, 10))
    vowels = tuple(Vowel("a", "a", time, time + 0.1) for time in (0.1, 0.5, 1.6, 2.2, 2.6, 9.1, 9.5))
    marks = Marks(np.array([[0.0, 3.0], [9.0, 10.0]]), vowels, phones=words, words=words)
    assert [*speaking_rate(marks, spans_of(words)).values()] == pytest.approx([60, 7 / 4, 7 / 3.5, 15, 0.5])


@pytest.mark.parametrize(
    "between",
    [
        (),
        (Label("kalba", 8, 11), Label("Kalba", 11, 12)),
        (Label("xxx", 8, 10), Label("?", 10, 12)),
        (Label("five words - in one label", 8, 10), Label("sounding", 10, 12)),
    ],
)
def test_speech_that_was_not_transcribed_neither_slows_the_rate_nor_is_a_pause(between):
    found = measured((*WORDS[:20], *between, *WORDS[30:]), phones=(*WORDS[:5], *WORDS[15:]))
    assert found == pytest.approx([150, 2.5, 2.5, 0, np.nan], nan_ok=True)


def test_a_tier_of_placeholders_or_a_few_marked_vowels_give_no_rate():
    stretches = tuple(Label("речь", start, end) for start, end in ((0, 1), (1.5, 2.5), (3, 20)))
    assert np.isnan(measured(stretches, phones=WORDS[::3])).all()
