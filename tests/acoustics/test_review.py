import io

import numpy as np
import pytest
from matplotlib.image import imread

from tests.acoustics.vowel_voices import MAN, pitch_of, speech_of, vowel
from validation.report.blocks import Picture, Table, Text
from voxlib.acoustics.settings import AcousticSettings
from voxlib.acoustics.vowels import measure_vowels
from voxlib.recordings.model import TELEPHONE, WIDE
from voxlib.recordings.reading import in_band
from voxlib.report.review import review_blocks


def review(f0, limit, band=WIDE, label="ɑ"):
    speech = in_band(speech_of([vowel(MAN["a"])] * 8, [label] * 8), band)
    measures = measure_vowels(speech, pitch_of(speech, f0), AcousticSettings())
    blocks = review_blocks(speech, measures, name="call.wav", limit=limit)
    return [[block for block in blocks if isinstance(block, kind)] for kind in (Text, Table, Picture)]


def test_with_no_flags_the_sheet_says_so():
    texts, tables, pictures = review(110, 12)
    assert texts[0].text == "Vowels measured: 8. Flagged: 0."
    assert not tables + pictures


def test_the_table_holds_every_flag_and_the_text_owns_up_to_the_limit():
    texts, tables, pictures = review(np.nan, 7)
    assert "shown for 7 only; the table holds all 8" in texts[0].text
    assert tables[0].frame["flags"].tolist() == ["unvoiced"] * 8
    assert len(pictures) == 2


@pytest.mark.parametrize("band", [WIDE, TELEPHONE])
def test_the_chosen_and_the_rival_tracks_are_drawn_whatever_the_label(band):
    _, _, pictures = review(np.nan, 1, band, label=r"$\nonsense{$")
    pixels = imread(io.BytesIO(pictures[0].png))[70:, :, :3]
    for colour in ((215, 25, 28), (0, 114, 178), (230, 159, 0)):
        assert (np.abs(255 * pixels - colour).max(axis=2) < 40).sum() > 20
