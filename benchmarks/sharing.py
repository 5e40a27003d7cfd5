"""How often ordinary recordings seem to share a sound: `python -m benchmarks.sharing`."""

import itertools
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.material import SHARED, SPEECH
from voxlib.recordings.detection.shared_sounds import shared_sounds
from voxlib.recordings.detection.sound_prints import SoundPrint, sound_print
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.recordings.spans import intersect, total


def print_of(path: Path) -> SoundPrint:
    loaded = load(Recording(path.name, path), marks=False)
    return sound_print(loaded.speech, loaded.marks.spans)


def row(title: str, pairs: Sequence[tuple[SoundPrint, SoundPrint]]) -> str:
    began = time.process_time()
    found = [shared_sounds(*pair) for pair in pairs]
    each = (time.process_time() - began) / len(pairs)
    lost = [
        max(total(intersect(spans, own.spoken)) for spans, own in zip(both, pair, strict=True))
        for both, pair in zip(found, pairs, strict=True)
    ]
    return f"| {title} | {len(pairs)} | {np.count_nonzero(lost)} | {max(lost):.1f} s | {1000 * each:.1f} ms |"


def main() -> None:
    # Names begin with the speaker, so that neighbours are often two sessions of one voice.
    calls = [*map(print_of, sorted((SPEECH / "call").glob("*.wav"))[-120:])]
    studio = [*map(print_of, sorted((SPEECH / "studio").glob("*.opus"))[:60])]
    spontaneous = [*map(print_of, sorted((SHARED / "exhibits" / "spontaneous").glob("*.opus")))]
    print("| Recordings | Pairs | With a shared sound | Most speech lost | Time for a pair |")
    print("| --- | --- | --- | --- | --- |")
    print(row("two calls", [*itertools.combinations(calls, 2)]))
    print(row("a call and a studio recording", [*itertools.product(calls[:40], studio[:40])]))
    print(row("two studio recordings", [*itertools.combinations(studio, 2)]))
    print(row("two of spontaneous speech", [*itertools.combinations(spontaneous, 2)]))


if __name__ == "__main__":
    main()
