import numpy as np
import pytest
import soundfile
import tgt

from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.recordings.textgrids.textgrid import write_textgrid


@pytest.fixture
def wav(tmp_path):
    """Write samples to a file, and give it as a Recording."""

    def write(samples, rate=16000, name="a.wav", subtype=None, **choices):
        soundfile.write(tmp_path / name, samples, rate, subtype)
        return Recording(name, tmp_path / name, **choices)

    return write


@pytest.fixture
def marked(wav, tmp_path):
    """Load 10 s of noise with a TextGrid, given as {tier: [(start, end, label) or (time, label)]}."""

    def read(tiers, **choices):
        grid = tgt.TextGrid()
        for name, items in tiers.items():
            if items and len(items[0]) == 2:
                grid.add_tier(tgt.PointTier(0, 10, name, [tgt.Point(*item) for item in items]))
            else:
                grid.add_tier(tgt.IntervalTier(0, 10, name, [tgt.Interval(*item) for item in items]))
        write_textgrid(grid, tmp_path / "a.TextGrid")
        return load(wav(np.random.default_rng(0).normal(0, 0.1, 160000), **choices))

    return read


@pytest.fixture(scope="session")
def studio(shared):
    """40 s of clean read speech."""
    return load(Recording("studio", shared / "speech/studio/26-495.opus")).speech
