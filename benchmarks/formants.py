"""Formants: accuracy, agreement with Praat, stability between sessions, and CPU time.

python -m benchmarks.formants [accuracy] [praat] [stability] [speed]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
from numpy.typing import NDArray

from benchmarks.material import SHARED
from voxlib.acoustics.long_term import long_term_formants
from voxlib.acoustics.pitch import PitchTrack, track_pitch
from voxlib.acoustics.settings import AcousticSettings
from voxlib.acoustics.vowels import measure_vowels
from voxlib.recordings.model import TELEPHONE, WIDE, Band, Recording, Speech
from voxlib.recordings.reading import in_band, load
from voxlib.recordings.simulation import CONDITIONS, simulate

LOWER = ["f1", "f2", "f3"]
ALL = [*LOWER, "f4", "f5"]
DEFAULTS = AcousticSettings()

#: What docs/methods/formants.md tells the examiner to do, for a table of tokens.
RETYPE = """
form Retype
    sentence Audio
    sentence Tokens
    boolean Telephone
endform
tokens = Read Table from comma-separated file: tokens$
sound = Read from file: audio$
if telephone
    sound = Filter (pass Hann band): 300, 3400, 50
endif
for row to object[tokens].nrow
    middle = (object[tokens, row, "start"] + object[tokens, row, "end"]) / 2
    selectObject: sound
    part = Extract part: middle - 0.1, middle + 0.1, "rectangular", 1, "yes"
    formant = To Formant (burg): object[tokens, row, "time_step"], object[tokens, row, "n_formants"],
    ... object[tokens, row, "ceiling"], object[tokens, row, "window"], object[tokens, row, "pre_emphasis"]
    for number to 5
        value = Get value at time: number, middle, "hertz", "linear"
        appendInfoLine: value
    endfor
    removeObject: part, formant
endfor
"""


def read(audio: Path, band: Band = WIDE) -> Speech:
    return in_band(load(Recording(audio.name, audio)).speech, band)


def measured(speech: Speech, settings: AcousticSettings = DEFAULTS) -> pd.DataFrame:
    return measure_vowels(speech, track_pitch(speech, settings), settings).tokens


def retyped(tokens: pd.DataFrame, audio: Path, band: Band, praat: str = "praat") -> NDArray[np.float64]:
    """F1 to F5 of each token, as the Praat program gives them from the file and the token's settings."""
    with tempfile.TemporaryDirectory() as folder:
        script, table = Path(folder, "retype.praat"), Path(folder, "tokens.csv")
        script.write_text(RETYPE, encoding="utf-8")
        columns = ["start", "end", "time_step", "n_formants", "ceiling", "window", "pre_emphasis"]
        tokens[columns].to_csv(table, index=False)
        command = [praat, "--run", str(script), str(audio), str(table), str(int(band == TELEPHONE))]
        printed = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    return np.array(printed.replace("--undefined--", "nan").split(), float).reshape(-1, 5)


def wrong(tokens: pd.DataFrame, reference: pd.DataFrame, below: float = np.inf) -> NDArray[np.float64]:
    """Per value: 1 if missing or over 10% off, else 0. NaN where there is no reference under `below` Hz."""
    truth = reference[[f"{name}_50" for name in LOWER]].to_numpy()
    return np.where(truth < below, ~(np.abs(tokens[LOWER].to_numpy() / truth - 1) <= 0.1), np.nan)


def accuracy() -> pd.DataFrame:
    """The percentage of wrong midpoint F1 to F3 values. The method was developed on every other talker."""
    reference = pd.read_csv(SHARED / "vowels" / "reference.csv", keep_default_na=False, na_values=[""])
    rows = []
    for number, (name, truth) in enumerate(reference.groupby("audio", sort=False)):
        speech = read(SHARED / "vowels" / str(name))
        pitch = track_pitch(speech, DEFAULTS)
        call = in_band(in_band(simulate(speech, CONDITIONS["call"], seed=number), WIDE), TELEPHONE)
        narrowed = soxr.resample(soxr.resample(speech.samples, WIDE.rate, 11025), 11025, WIDE.rate)
        alone = [replace(speech, vowels=(vowel,)) for vowel in speech.vowels]
        for label, parts, settings in [
            ("default", [speech], DEFAULTS),
            ("each vowel alone", alone, DEFAULTS),
            ("5500 Hz for all", [speech], AcousticSettings(formant_ceiling=5500)),
            ("sampled at 11.025 kHz", [replace(speech, samples=narrowed)], DEFAULTS),
            ("telephone band", [in_band(speech, TELEPHONE)], DEFAULTS),
            ("simulated call", [call], DEFAULTS),
        ]:
            tokens = pd.concat([measure_vowels(part, pitch, settings).tokens for part in parts])
            for value in wrong(tokens, truth, parts[0].band.high).ravel():
                half = "held out" if number % 2 else "development"
                rows += [(label, part, 100 * value) for part in (half, "all", truth["group"].iloc[0])]
    table = pd.DataFrame(rows, columns=["analysis", "talkers", "wrong"])
    means = table.pivot_table("wrong", "analysis", "talkers", sort=False)
    return means[["development", "held out", "all", "man", "woman", "boy", "girl"]].round(1)


def praat() -> pd.DataFrame:
    """How far, in per cent, Praat's values from the recorded settings lie from those reported."""
    studio, calls = (
        sorted((SHARED / "speech" / name).glob("*.TextGrid"))[::50] for name in ("studio", "call")
    )
    vowels = sorted((SHARED / "vowels").glob("*.flac"))[::4]
    words = sorted(file for file in (SHARED / "ipa").iterdir() if file.suffix in (".wav", ".flac"))
    rows = {}
    for label, files, rate, band in [
        ("isolated vowels, 16 kHz", vowels, 16000, WIDE),
        ("the same, 11.025 kHz", vowels, 11025, WIDE),
        ("words in 28 languages, 44.1 kHz", words, 44100, WIDE),
        ("running speech, 44.1 kHz", [grid.with_suffix(".opus") for grid in studio], 44100, WIDE),
        ("the same, telephone band", [grid.with_suffix(".opus") for grid in studio], 44100, TELEPHONE),
        ("calls, 8 kHz", [grid.with_suffix(".wav") for grid in calls], 8000, TELEPHONE),
    ]:
        apart = np.concatenate([_apart_from_praat(file, rate, band) for file in files])
        for names, values in (("F1-F3", apart[:, :3]), ("F4, F5", apart[:, 3:])):
            if len(values := 100 * values[~np.isnan(values)]):
                shares = {f"within {limit}%": 100 * np.mean(values <= limit) for limit in (1, 2, 5)}
                rows[f"{label}, {names}"] = {"values": len(values), "median": np.median(values), **shares}
    return pd.DataFrame(rows).T.round(2)


def _apart_from_praat(file: Path, rate: int, band: Band) -> NDArray[np.float64]:
    """Relative differences, (tokens, 5), on a WAV copy. Infinite where only Praat lacks the formant."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.wav")
        samples, own_rate = soundfile.read(file)
        soundfile.write(copy, soxr.resample(samples, own_rate, rate) / 2, rate)
        speech = load(Recording(file.name, copy, textgrid=file.with_suffix(".TextGrid"))).speech
        tokens = measured(in_band(speech, band)).query("excluded == ''")
        theirs = np.nan_to_num(retyped(tokens, copy, band), nan=np.inf)
    return np.abs(theirs / tokens[ALL].to_numpy() - 1)


def stability() -> pd.DataFrame:
    """Standard deviations in per cent: between a speaker's two sessions / among all recordings of a sex."""
    rows = {}
    for label, condition, band in (("studio", "studio", WIDE), ("call", "call", TELEPHONE)):
        sessions = _sessions(condition)
        for choice, ceilings in (("default", {}), ("5000 or 5500 Hz by sex", {"M": 5000, "F": 5500})):
            summaries = [
                _summary(SHARED / "speech" / audio, band, ceilings.get(sex)).assign(sex=sex, speaker=speaker)
                for audio, sex, speaker in sessions[["audio", "sex", "speaker"]].to_numpy()
            ]
            values = pd.concat(summaries)
            within, among = (
                100 * np.sqrt(values.groupby(["measure", "of", by])["value"].var().groupby("measure").mean())
                for by in ("speaker", "sex")
            )
            rows[f"{label}, {choice}"] = within.round(1).astype(str) + " / " + among.round(1).astype(str)
    return pd.DataFrame(rows).T


def _sessions(condition: str) -> pd.DataFrame:
    """Two sessions each of twelve men and twelve women."""
    table = pd.concat([pd.read_csv(SHARED / "speech" / f"{sex}.csv") for sex in ("male", "female")])
    table = table[(table["condition"] == condition)].groupby("speaker").head(2)
    speakers = table[table.duplicated("speaker")].groupby("sex").nth(slice(1, 36, 3))["speaker"]
    return table[table["speaker"].isin(speakers)]


@cache
def _with_pitch(audio: Path, band: Band) -> tuple[Speech, PitchTrack]:
    speech = read(audio, band)
    return speech, track_pitch(speech, DEFAULTS)


def _summary(audio: Path, band: Band, ceiling: float | None) -> pd.DataFrame:
    """Logarithms of the ceiling, of the mean of each vowel with five tokens, and of the long-term means."""
    speech, pitch = _with_pitch(audio, band)
    settings = AcousticSettings(formant_ceiling=ceiling)
    tokens = measure_vowels(speech, pitch, settings).tokens
    long_term = long_term_formants(speech, pitch, settings)
    rows = [("ceiling", "", value) for value in tokens["speaker_ceiling"].head(1)]
    rows += [(f"long-term {name.upper()}", "", long_term[name].mean()) for name in LOWER]
    for ipa, own in tokens.groupby("ipa"):
        rows += [(f"vowel {name.upper()}", str(ipa), own[name].mean()) for name in LOWER if len(own) >= 5]
    summary = pd.DataFrame(rows, columns=["measure", "of", "value"])
    return summary.assign(value=np.log(summary["value"]))


def speed() -> pd.DataFrame:
    """Mean seconds of CPU for a 40 s studio recording, its pitch given."""
    recordings = [_with_pitch(SHARED / "speech" / audio, WIDE) for audio in _sessions("studio")["audio"][::4]]
    rows = {}
    for job in (measure_vowels, long_term_formants):
        start = time.process_time()
        for speech, pitch in recordings:
            job(speech, pitch, DEFAULTS)
        rows[job.__name__] = {
            "seconds": (time.process_time() - start) / len(recordings),
            "marked vowels": np.mean([len(speech.vowels) for speech, _ in recordings]),
        }
    return pd.DataFrame(rows).T.round(3)


def main() -> None:
    parts: list[Callable[[], pd.DataFrame]] = [accuracy, praat, stability, speed]
    for part in parts:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table = part()
            rows = [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
            print(part.__doc__, "", *(f"| {' | '.join(map(str, row))} |" for row in rows), "", sep="\n")


if __name__ == "__main__":
    main()
