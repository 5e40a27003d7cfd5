"""How much of the time that a transcript's names give to a speaker is someone else's.

python -m benchmarks.dialogues [--development]
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

import voxlib
from benchmarks.nuclei import recordings
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.recordings.spans import Spans, intersect, merge, total
from voxlib.recordings.textgrids.labels import Label, spans_of
from voxlib.recordings.textgrids.marks import read_marks

NAMES = ("CALLER", "OFFICER")
#: The numbers of words that a turn may have.
LENGTHS = (1, 2, 4, 7, 12, 20)
DIALOGUES = 10


@dataclass(frozen=True)
class Dialogue:
    #: (name, words) of each turn.
    lines: list[tuple[str, list[str]]]
    #: For each name, the times of the audio that came from that speaker, and of the words within it.
    audio: dict[str, Spans]
    words: dict[str, Spans]

    @property
    def transcript(self) -> str:
        return "".join(f"{name}: {' '.join(words)}\n" for name, words in self.lines)


def make_dialogue(pair: list[Recording], path: Path, seconds: float, seed: int) -> Dialogue:
    """Write two recordings as alternating turns, cut between words with no pause added."""
    random = np.random.default_rng(seed)
    sources = [load(recording) for recording in pair]
    left = [list(source.marks.words) for source in sources]
    parts, lines, now = [], [], 0.0
    audio: dict[str, list[Label]] = {name: [] for name in NAMES}
    words: dict[str, list[Label]] = {name: [] for name in NAMES}
    while all(left) and now < seconds:
        who = len(lines) % 2
        said = [left[who].pop(0)]
        length = random.choice(LENGTHS)
        # The reference is blank where its own alignment failed, so no turn runs over a long gap.
        while len(said) < length and left[who] and left[who][0].start - said[-1].end < 1:
            said.append(left[who].pop(0))
        start, end = said[0].start, min(left[who][0].start if left[who] else 0, said[-1].end + 0.5)
        parts.append(sources[who].speech.between(start, max(end, said[-1].end)))
        lines.append((NAMES[who], [word.text for word in said]))
        words[NAMES[who]] += [Label(w.text, w.start - start + now, w.end - start + now) for w in said]
        audio[NAMES[who]].append(Label("", now, now := now + len(parts[-1]) / 16000))
    soundfile.write(path, np.concatenate(parts), 16000)
    return Dialogue(lines, *({name: spans_of(rows[name]) for name in NAMES} for rows in (audio, words)))


def as_typed(dialogue: Dialogue, seed: int) -> str:
    """The transcript with one word in ten left out, and with half of the turns of one word missing."""
    random = np.random.default_rng(seed)
    lines = [(name, words) for name, words in dialogue.lines if len(words) > 1 or random.random() < 0.5]
    kept = [(name, [word for word in words if random.random() > 0.1]) for name, words in lines]
    return Dialogue(kept, {}, {}).transcript


def count(pair: list[Recording], seed: int, *, exact: bool) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        audio = Path(folder) / "dialogue.wav"
        dialogue = make_dialogue(pair, audio, 30, seed)
        text = dialogue.transcript if exact else as_typed(dialogue, seed)
        audio.with_suffix(".txt").write_text(text, encoding="utf-8")
        seconds = Counter({"talk": sum(map(total, dialogue.words.values()))})
        try:
            (draft,) = voxlib.segment(audio)
        except voxlib.InputError:
            return seconds + Counter(refused=1)
        for name, other in (NAMES, NAMES[::-1]):
            found = name in draft.speakers
            turns = read_marks(Recording("", audio, turn=name)).spans if found else merge([])
            seconds["right"] += total(intersect(turns, dialogue.words[name]))
            seconds["wrong"] += total(intersect(turns, dialogue.words[other]))
        return seconds


def main(development: bool) -> None:
    print("| Condition | Transcript | Drafts written | Talk labelled | Of that, with the wrong name |")
    print("| --- | --- | --- | --- | --- |")
    for condition in ("studio", "call"):
        chosen = [r for r in recordings(condition, development=development) if len(read_marks(r).words) > 30]
        people = list({recording.name.split("-")[0]: recording for recording in chosen}.values())
        pairs = [people[at : at + 2] for at in range(0, 2 * DIALOGUES, 2)]
        for exact in (True, False):
            n = sum((count(pair, seed, exact=exact) for seed, pair in enumerate(pairs)), Counter[str]())
            labelled = n["right"] + n["wrong"]
            print(
                f"| {condition} | {'exact' if exact else 'with omissions'} | {len(pairs) - n['refused']} of "
                f"{len(pairs)} | {labelled / n['talk']:.1%} | {n['wrong'] / labelled:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="use the development speakers")
    main(parser.parse_args().development)
