"""Another speaker's turn never enters a system's features."""

from dataclasses import replace

import numpy as np
import pytest

from voxlib.acoustics.analysis import Analysis
from voxlib.population.selection import select_systems
from voxlib.population.settings import Settings
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import TELEPHONE, WIDE, Recording
from voxlib.recordings.reading import load
from voxlib.recordings.simulation import CONDITIONS


@pytest.mark.parametrize(
    "view", [Treatment(WIDE), Treatment(TELEPHONE, replace(CONDITIONS["call"], codecs=()))]
)
def test_whoever_speaks_between_the_turns(shared, view):
    suspect, interviewer = (
        load(Recording("", shared / f"speech/studio/{name}.opus", end=12)).speech
        for name in ("26-495", "1088-134315")
    )
    vowels = tuple(vowel for vowel in suspect.vowels if vowel.end < 4 or vowel.start > 8)
    alone = replace(suspect, spans=np.array([[0.0, 4.0], [8.0, 12.0]]), vowels=vowels)
    interrupted = replace(alone, samples=alone.samples.copy())
    interrupted.between(4.02, 7.98)[:] = interviewer.between(4.02, 7.98)
    analyses = [Analysis(view.of(speech)) for speech in (alone, interrupted)]
    for name, system in select_systems(Settings(model=shared / "models/campplus.onnx")).systems.items():
        first, second = map(system.describe, analyses)
        for part, array in first.items():
            if array.dtype.kind == "f":
                np.testing.assert_allclose(
                    second[part], array, rtol=2e-3, atol=2e-3, err_msg=f"{name} {part}"
                )
