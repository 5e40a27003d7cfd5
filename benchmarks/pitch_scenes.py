"""F0 and net speech in calls and rooms, against the same speech in its clean recording.

python -m benchmarks.pitch_scenes [--every N] [--folder FOLDER]
"""

import argparse
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.conversations import read
from benchmarks.material import SPEECH
from benchmarks.rooms import PLACES, SEXES, sessions
from benchmarks.scenes import Place, crowd
from validation.arrays import Floats
from voxlib.acoustics.pitch import track_pitch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Speech
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.spans import intersect, total

SECONDS = 19.9
#: `gsm` is made like the calls of the reference data: a small room, babble and GSM.
SCENES = PLACES | {"gsm": Place((0.2, 0.5), (0.15, 0.6), (crowd,), (10, 20), codec="gsm", seconds=20)}
ROWS = (
    ("studio", TELEPHONE),
    ("gsm", TELEPHONE),
    ("street", TELEPHONE),
    ("interview", TELEPHONE),
    ("table", WIDE),
    ("far", WIDE),
    ("hall", WIDE),
)
#: The groups of speakers below this number served to develop the method.
FIRST_GROUP = 4


def heard(path: Path) -> Speech:
    return load(Recording(path.name, path, end=SECONDS), marks=False).speech


def recorded(clean: Path, place: str, folder: Path) -> Path:
    """The recording in a room and with a device of its own. It is made if the folder lacks it."""
    if place == "studio":
        return clean
    target = folder / f"{place}-{clean.stem}.wav"
    if not target.exists():
        SCENES[place].recorder(np.random.default_rng(zlib.crc32(target.name.encode())))(read(clean), target)
    return target


def statistics(f0: Floats) -> pd.Series:
    """In semitones."""
    semitones = pd.Series(12 * np.log2(f0))
    return semitones.describe(percentiles=[0.1, 0.5, 0.9]).drop("count")


def errors(clean: Path, folder: Path) -> Iterator[dict[str, str | float]]:
    """A row for each scene: percentages, and then the absolute error of each statistic."""
    original = heard(clean)
    reference = track_pitch(original, AcousticSettings()).f0
    for place, band in ROWS:
        speech = heard(recorded(clean, place, folder))
        f0 = track_pitch(in_band(speech, band), AcousticSettings()).f0
        off = pd.Series(np.abs(f0 / reference - 1)).dropna()
        yield {
            "scene": f"{place}, {band.name}",
            "speech kept": 100 * total(intersect(speech.spoken, original.spoken)) / total(original.spoken),
            "voicing kept": 100 * len(off) / np.isfinite(reference).sum(),
            "gross": 100 * (off > 0.2).mean(),
        } | dict((statistics(f0) - statistics(reference)).abs())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="use only one in this many speakers")
    parser.add_argument("--folder", type=Path, help="keep the recordings here, and use those that it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for sex in SEXES:
            speakers = sessions(sex).query(f"group >= {FIRST_GROUP}").drop_duplicates("speaker")
            files = [SPEECH / name for name in speakers["audio"][:: options.every]]
            rows = pd.DataFrame(
                row for file in files for row in errors(file, options.folder or Path(temporary))
            )
            print(f"{sex}, the mean of {len(files)} speakers")
            print(rows.groupby("scene", sort=False).mean().round(2).to_string())


if __name__ == "__main__":
    main()
