"""A population and a case of synthetic voices, laid out as a laboratory would lay out real ones."""

import csv
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
import tgt
from joblib.externals.loky import ProcessPoolExecutor

from validation.errors import InputError
from validation.files.disk import atomic, sha256
from voxlib.runner import Runner, end_with
from voxlib.synthetic.voice import (
    COLOURED_AT,
    RATE,
    SHIFTED_AT,
    VOWELS,
    Utterance,
    Voice,
    personalise,
    speak,
)

CONDITION = "studio"
NOTE = "A synthetic voice, made by voxlib demo. No person is speaking."
#: The most speech that is made at once, in seconds. It is all held in memory.
MOST_SECONDS = 20_000


@dataclass(frozen=True)
class SyntheticRecordings:
    """The population's manifest, and a case: recordings of one further speaker, each from its own session."""

    manifest: Path
    questioned: Path
    known: tuple[Path, ...]


def make_voices(
    folder: Path,
    *,
    speakers: int = 24,
    sessions: int = 2,
    seconds: float = 12.0,
    seed: int = 0,
    runner: Runner | None = None,
) -> SyntheticRecordings:
    """Write WAVs and TextGrids of synthetic men's voices, and their manifest.

    `folder` gets population.csv, a folder per speaker in population/, and the case in recordings/.
    The same arguments give the same bytes, whatever the runner. A file that is there already is never
    replaced by a different one.

    Args:
        speakers: the size of the population.
        sessions: the least number of sessions of a speaker. Every fourth has one more, every eighth two.
        seconds: the least amount of speech in a recording, which ends with the sentence.
    """
    if min(speakers, sessions) < 1 or not 0 < speakers * sessions * seconds <= MOST_SECONDS:
        raise InputError(
            f"{speakers} speakers with {sessions} sessions of {seconds} s cannot be made. Each number must "
            f"be above zero, and their product at most {MOST_SECONDS}."
        )
    case = [folder / "recordings" / f"{name}.wav" for name in ("questioned", "known-1", "known-2")]
    plan = dict(zip(case, _sessions(seed, 0, len(case)), strict=True))
    rows = []
    for number in range(1, speakers + 1):
        speaker = f"S{number:02}"
        count = sessions + (number % 4 == 0) + (number % 8 == 0)
        for session, voice in enumerate(_sessions(seed, number, count), start=1):
            audio = f"population/{speaker}/{speaker}-{session}.wav"
            plan[folder / audio] = voice
            rows.append([audio, speaker, str(session), CONDITION, "yes"])

    # Only a new process that says everything in one order gets the same samples from the synthesiser.
    with ProcessPoolExecutor(max_workers=1, initializer=end_with, initargs=(os.getpid(),)) as process:
        utterances = list(process.map(partial(speak, seconds=seconds), plan.values()))
    jobs = list(zip(plan, plan.values(), utterances, strict=True))
    (runner or Runner()).map(_write_recording, jobs, task="Making voices")

    manifest = folder / "population.csv"
    with _never_changing(manifest) as path, path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([["audio", "speaker", "session", "condition", "synthetic"], *rows])
    return SyntheticRecordings(manifest, questioned=case[0], known=tuple(case[1:]))


def _sessions(seed: int, speaker: int, count: int) -> list[Voice]:
    """Draw a speaker, and then how he and the recording differ from his usual self on each day."""
    random = np.random.default_rng([seed, speaker])

    def factor(spread: float) -> float:
        return float(np.exp(spread * np.clip(random.normal(), -2.5, 2.5)))

    shifts = (len(VOWELS), len(SHIFTED_AT))
    octaves = np.log2(np.maximum(COLOURED_AT, 300.0) / 300.0)
    usual = Voice(
        pitch=110 * factor(0.13),
        liveliness=1.3 * factor(0.1),
        pace=170 * factor(0.07),
        tract=factor(0.04),
        vowel_shifts=random.normal(0, 0.04, shifts) + random.normal(0, 0.02, shifts[1]),
        breath=random.normal(-14, 3),
        colour=random.normal(0, 0.8) * octaves + random.normal(0, 1.5, len(octaves)),
        snr=32,
        seed=0,
    )
    return [
        replace(
            usual,
            pitch=usual.pitch * factor(0.035),
            liveliness=usual.liveliness * factor(0.07),
            pace=usual.pace * factor(0.05),
            tract=usual.tract * factor(0.008),
            vowel_shifts=usual.vowel_shifts + random.normal(0, 0.015, shifts),
            breath=usual.breath + random.normal(0, 2),
            colour=usual.colour + random.normal(0, 0.4) * octaves + random.normal(0, 1.2, len(octaves)),
            snr=usual.snr + random.uniform(-5, 5),
            seed=int(random.integers(2**32)),
        )
        for _ in range(count)
    ]


def _write_recording(job: tuple[Path, Voice, Utterance]) -> None:
    audio, voice, utterance = job
    with _never_changing(audio) as path:
        soundfile.write(path, personalise(utterance, voice), RATE, subtype="PCM_16")
    duration = len(utterance.samples) / RATE
    grid = tgt.TextGrid()
    tiers = {"words": utterance.words, "phones": utterance.phones, "notes": [(0.0, duration, NOTE)]}
    for name, marks in tiers.items():
        grid.add_tier(tgt.IntervalTier(0.0, duration, name, [tgt.Interval(*mark) for mark in marks]))
    with _never_changing(audio.with_suffix(".TextGrid")) as path:
        tgt.write_to_file(grid, str(path), format="long", encoding="utf-8")


@contextmanager
def _never_changing(path: Path) -> Iterator[Path]:
    """Like `atomic`, but refuses to replace a file that differs, as one that was edited in Praat does."""
    with atomic(path, durable=False) as temporary:
        yield temporary
        if path.exists() and sha256(path) != sha256(temporary):
            raise InputError(f"{path}: a different file of this name is there already. Choose a new folder.")
