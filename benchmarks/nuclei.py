"""How drafts agree with the model-labelled TextGrids of ../shared/speech.

python -m benchmarks.nuclei [--alignment]
"""

import argparse
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from benchmarks.material import SPEECH
from voxlib.annotation.draft import annotate
from voxlib.annotation.source import read_source
from voxlib.annotation.transcript import Transcript
from voxlib.recordings.model import Recording
from voxlib.recordings.spans import contains, merge
from voxlib.recordings.textgrids.marks import read_marks

#: Vowels of at least this many seconds ought to be found.
LONG = 0.06
#: The alignment is tried on every so many of the test recordings.
EVERY = 10


def recordings(condition: str, *, development: bool) -> list[Recording]:
    """The method's settings were chosen on speakers whose number divides by four. The others are the test."""
    paths = sorted(path for path in (SPEECH / condition).iterdir() if path.suffix != ".TextGrid")
    return [Recording(p.name, p) for p in paths if (int(p.stem.split("-")[0]) % 4 == 0) == development]


def _inside(times: NDArray[np.float64], rows: NDArray[np.float64]) -> NDArray[np.bool_]:
    return (rows[:, 0] <= times[:, None]) & (times[:, None] < rows[:, 1])


def count_nuclei(recording: Recording) -> Counter[str]:
    """A nucleus is where its midpoint is. The reference is blank where its own alignment failed."""
    reference = read_marks(recording)
    vowels = np.array([(vowel.start, vowel.end) for vowel in reference.vowels]).reshape(-1, 2)
    middles = np.array([(start + end) / 2 for start, end, _ in annotate(read_source(recording), None).phones])
    inside = _inside(middles, vowels)
    long = (vowels[:, 1] - vowels[:, 0]).round(6) >= LONG
    labelled = merge([(word.start, word.end) for word in reference.words], gap=1.0)
    return Counter(
        nuclei=len(middles),
        labelled=int(contains(labelled, middles).sum()),
        right=int(inside.any(axis=1).sum()),
        vowels=int(long.sum()),
        found=int(inside[:, long].any(axis=0).sum()),
    )


def count_aligned(recording: Recording, words_of: Recording) -> Counter[str]:
    """A word is right if its midpoint lies in the same word of the reference."""
    reference = read_marks(recording).words
    words = tuple(word.text for word in read_marks(words_of).words)
    aligned = annotate(read_source(recording), Transcript(words, machine_made=False)).words
    right = sum(
        any(w.text == text and w.start <= (a + b) / 2 < w.end for w in reference) for a, b, text in aligned
    )
    return Counter(words=len(words), aligned=len(aligned), right=right, drafts=int(bool(aligned)))


def nuclei_table() -> None:
    print(
        "| Condition | Speakers | Files | Nuclei in a vowel | The same, where labelled | Long vowels found |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for condition, development in (("studio", True), ("studio", False), ("call", False)):
        chosen = recordings(condition, development=development)
        n = sum(map(count_nuclei, chosen), Counter[str]())
        shares = (n["right"] / n["nuclei"], n["right"] / n["labelled"], n["found"] / n["vowels"])
        cells = [
            condition,
            "development" if development else "test",
            len(chosen),
            *(f"{s:.1%}" for s in shares),
        ]
        print("|", " | ".join(map(str, cells)), "|")


def alignment_table() -> None:
    print(
        "| Condition | Transcript | Files | Drafts written | Words aligned | Of those, in the right place |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    for condition in ("studio", "call"):
        chosen = [r for r in recordings(condition, development=False)[::EVERY] if read_marks(r).words]
        for name, others in (("its own", chosen), ("another file's", [*chosen[1:], chosen[0]])):
            n = sum(map(count_aligned, chosen, others), Counter[str]())
            right = f"{n['right'] / n['aligned']:.1%}" if n["aligned"] else ""
            aligned = f"{n['aligned'] / n['words']:.1%}"
            print(f"| {condition} | {name} | {len(chosen)} | {n['drafts']} | {aligned} | {right} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--alignment", action="store_true", help="measure alignment with a transcript instead"
    )
    (alignment_table if parser.parse_args().alignment else nuclei_table)()
