import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import imread

from benchmarks.pitch_voices import recorded, voice
from validation.report.blocks import Charts, Picture
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.display import long_term_spectrum, shown_stretch
from voxlib.recordings.model import WIDE, Speech
from voxlib.report.sound_pictures import display_blocks


@pytest.fixture(scope="module")
def speech():
    return recorded(voice(130, 0, 16), "clean", 0)


def test_recordings_stand_in_pairs_above_one_chart(speech):
    call = Analysis(recorded(voice(220, 0, 3), "telephone", 0))
    silent = Analysis(Speech(np.zeros(100, np.float32), WIDE, np.empty((0, 2))))
    blocks = display_blocks({"call $\\x$": call, "known": Analysis(speech), "silent": silent})
    assert [type(block) for block in blocks] == [Picture, Picture, Charts]
    red, green, blue = imread(io.BytesIO(blocks[0].png))[..., :3].transpose(2, 0, 1)
    for side in np.array_split(np.stack([red - green, blue - red]), 2, axis=2):
        assert ((side > 0.5).sum(axis=(1, 2)) > 100).all()  # Formants and F0, on both sides.
    questioned, known = blocks[2].charts[0].series
    assert (questioned.label, known.label) == ("call $\\x$", "known")
    assert 300 < min(questioned.x) < max(questioned.x) < 3400


def test_nothing_outside_the_spans_is_shown(speech):
    chosen = replace(speech, spans=np.array([[4.0, 5.5]]))
    samples = np.random.default_rng(0).normal(size=len(speech.samples)).astype(np.float32)
    samples[64000:88000] = speech.samples[64000:88000]
    first, second = Analysis(chosen), Analysis(replace(chosen, samples=samples))
    start, end = shown_stretch(first)
    assert start <= 4.01 < 5.49 <= end
    assert display_blocks({"a": first})[0].png == display_blocks({"a": second})[0].png


def test_the_long_term_spectrum_shows_a_known_filter(speech):
    hertz, plain = long_term_spectrum(Analysis(speech))
    _, tilted = long_term_spectrum(
        Analysis(replace(speech, samples=np.diff(speech.samples, prepend=np.float32(0))))
    )
    rest = (tilted - plain - 20 * np.log10(np.sin(np.pi * hertz / WIDE.rate)))[(hertz > 500) & (hertz < 4000)]
    assert np.ptp(rest) < 2
