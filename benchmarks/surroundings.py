"""The decay of studio speech, calls and rooms: `python -m benchmarks.surroundings`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.conversations import RATE, read, transmit
from benchmarks.material import SHARED, SPEECH
from benchmarks.rooms import PLACES
from voxlib.population.ladders import CALL_IN_ROOM, IN_ROOM
from voxlib.recordings.model import TELEPHONE, Recording
from voxlib.recordings.quality import measure_quality
from voxlib.recordings.reading import load
from voxlib.recordings.surroundings import measure_surroundings


def kinds(folder: Path) -> Iterator[tuple[str, list[Path]]]:
    """Each simulated recording has a room of its own."""
    studio, random = sorted((SPEECH / "studio").glob("*.opus")), np.random.default_rng(0)
    yield "studio", studio[::3]
    yield "call", sorted((SPEECH / "call").glob("*.wav"))[::3]
    yield "spontaneous", sorted((SHARED / "exhibits" / "spontaneous").glob("*.opus"))
    yield "meetings", sorted((SHARED / "exhibits" / "meetings").glob("*.flac"))
    made = {folder / f"{source.stem}.wav": source for source in studio[1::14]}
    for target, source in made.items():
        soundfile.write(target, transmit([read(source)], "room", random), RATE)
    yield "image sources", list(made)
    for name, place in PLACES.items():
        for target, source in made.items():
            place.recorder(random)(read(source), target)
        yield name, list(made)


def row(name: str, files: list[Path]) -> str:
    decays, in_room, seconds = [], [], []
    for file in files:
        loaded = load(Recording(file.name, file), marks=False)
        started = time.process_time()
        decay = measure_surroundings(loaded.speech).decay
        if not np.isnan(decay):
            seconds.append(time.process_time() - started)
            decays.append(decay)
            in_room.append(decay < (CALL_IN_ROOM if measure_quality(loaded).band == TELEPHONE else IN_ROOM))
    low, median, high = np.percentile(decays, [5, 50, 95])
    cells = f"{median:.1f} ({low:.1f} to {high:.1f}) | {sum(in_room)} of {len(decays)}"
    return f"| {name} | {cells} | {1000 * np.mean(seconds):.0f} ms |"


if __name__ == "__main__":
    print(
        "| Recordings | Decay in dB: median (5% to 95%) | Taken for a room | CPU time |\n"
        + "| --- " * 4
        + "|"
    )
    with tempfile.TemporaryDirectory() as temporary:
        for kind in kinds(Path(temporary)):
            print(row(*kind), flush=True)
