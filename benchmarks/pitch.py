"""F0 against the truth on synthetic voices, and against Praat's defaults on real speech.

python -m benchmarks.pitch
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import parselmouth

from benchmarks.material import SHARED
from benchmarks.pitch_voices import CONDITIONS, RATE, Floats, recorded, voice
from voxlib.acoustics.excerpts import excerpt, grid
from voxlib.acoustics.pitch import track_pitch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Speech
from voxlib.recordings.reading import in_band, load

TRACKERS = ("Praat's defaults", "voxlib", "voxlib, spectral")
CENTRES = (55, 65, 75, 90, 110, 135, 165, 200, 250, 320, 400, 500)
#: Not the voices on which the method was developed.
SEEDS = range(100, 105)


@dataclass(frozen=True)
class Errors:
    """Percentages: `gross` of the frames that both tracks call voiced, the others of all frames."""

    gross: float
    added: float
    missed: float

    @property
    def voicing(self) -> float:
        return self.added + self.missed


def track(speech: Speech, tracker: str) -> Floats:
    """F0 on the 10 ms grid."""
    if tracker != TRACKERS[0]:
        return track_pitch(
            speech, AcousticSettings(pitch_method="praat" if tracker == "voxlib" else "spectral")
        ).f0
    # This margin puts Praat's frames on the grid.
    samples = excerpt(speech, -0.021, grid(speech)[-1] + 0.021).astype(np.float64)
    f0 = parselmouth.Sound(samples, speech.rate).to_pitch().selected_array["frequency"]
    return np.where(f0 > 0, f0, np.nan)


def errors(f0: Floats, reference: Floats) -> Errors:
    ours, theirs = np.isfinite(f0), np.isfinite(reference)
    gross = np.abs(f0 / reference - 1)[ours & theirs] > 0.2
    return Errors(100 * gross.mean(), 100 * (ours & ~theirs).mean(), 100 * (theirs & ~ours).mean())


def synthetic_errors(
    condition: str, trackers: Sequence[str], centres: Sequence[float], seeds: Sequence[int]
) -> dict[str, Errors]:
    voices = [voice(centre, seed) for centre in centres for seed in seeds]
    speeches = [recorded(spoken, condition, seed) for seed, spoken in enumerate(voices)]
    truth = np.concatenate(
        [
            spoken.f0[:: RATE // 100][: len(grid(speech))]
            for spoken, speech in zip(voices, speeches, strict=True)
        ]
    )
    return {
        name: errors(np.concatenate([track(speech, name) for speech in speeches]), truth) for name in trackers
    }


def _synthetic_table() -> None:
    print("| Condition | Tracker | Gross errors, % | Voicing errors, % | The same two, 90 to 250 Hz |")
    print("| --- | --- | --- | --- | --- |")
    for condition in CONDITIONS:
        usual = synthetic_errors(condition, TRACKERS, [c for c in CENTRES if 90 <= c <= 250], SEEDS)
        for name, found in synthetic_errors(condition, TRACKERS, CENTRES, SEEDS).items():
            part = f"{usual[name].gross:.2f}, {usual[name].voicing:.1f}"
            print(f"| {condition} | {name} | {found.gross:.2f} | {found.voicing:.1f} | {part} |")


def _real_table() -> None:
    print(
        "| Speech | Tracker | Over 20% from Praat, % | Voiced here only, % | Voiced in Praat only, % ", end=""
    )
    print("| Over an octave from the median, % |\n| --- | --- | --- | --- | --- | --- |")
    sets = {
        "studio": sorted(SHARED.glob("speech/studio/*.opus"))[3::5],
        "call": sorted(SHARED.glob("speech/call/*.wav"))[3::5],
        "vowels": sorted(SHARED.glob("vowels/*.flac")),
    }
    for title, paths in sets.items():
        tracks: dict[str, list[Floats]] = {name: [] for name in TRACKERS}
        for path in paths:
            recording = Recording(path.name, path, end=None if title == "vowels" else 10)
            speech = in_band(load(recording, marks=False).speech, TELEPHONE if title == "call" else WIDE)
            for name in TRACKERS:
                tracks[name].append(track(speech, name))
        for name, parts in tracks.items():
            found = errors(np.concatenate(parts), np.concatenate(tracks[TRACKERS[0]]))
            octaves = np.concatenate([np.log2(f0[np.isfinite(f0)] / np.nanmedian(f0)) for f0 in parts])
            cells = (found.gross, found.added, found.missed, 100 * np.mean(np.abs(octaves) > 1))
            print(f"| {title}, {len(paths)} files | {name} | {' | '.join(f'{cell:.2f}' for cell in cells)} |")


if __name__ == "__main__":
    _synthetic_table()
    print()
    _real_table()
