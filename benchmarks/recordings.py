"""How well voxlib finds speech, noise, band and copies on ../shared/speech.

python -m benchmarks.recordings [--every N]
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import soundfile

from benchmarks.material import SPEECH
from voxlib.recordings.audio.filters import resample
from voxlib.recordings.fingerprint import MOST_DIFFERENT, differences, fingerprint
from voxlib.recordings.manifests.manifest import gather
from voxlib.recordings.model import TELEPHONE, WIDE, Recording, Samples, Speech
from voxlib.recordings.quality import measure_quality
from voxlib.recordings.reading import in_band, load


def mp3(path: Path, samples: Samples, rate: int, bit_rate: int) -> None:
    with av.open(path, "w") as file:
        stream = file.add_stream("libmp3lame", rate, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.sample_rate = rate
        assert isinstance(stream, av.AudioStream)
        file.mux([*stream.encode(frame), *stream.encode(None)])


def noisy(samples: Samples, noise: Samples, snr: float) -> Samples:
    return samples + np.resize(noise, len(samples)) * np.float32(
        samples.std() / noise.std() / 10 ** (snr / 20)
    )


def variants(speech: Speech, babble: Samples, folder: Path) -> Iterator[tuple[str, Path]]:
    """The same speech as other files, each with its name."""
    random = np.random.default_rng(0)
    samples, narrow, wav = speech.samples, in_band(speech, TELEPHONE).samples, folder / "copy.wav"
    mp3(folder / "copy.mp3", samples, WIDE.rate, 32000)
    yield "MP3, 32 kbit/s", folder / "copy.mp3"
    soundfile.write(wav, narrow, TELEPHONE.rate, "GSM610")
    yield "telephone band, GSM", wav
    call = resample(soundfile.read(wav, dtype="float32")[0], TELEPHONE.rate, 44100)
    soundfile.write(wav, noisy(call, random.standard_normal(len(call), np.float32), 40), 44100)
    yield "that call at 44.1 kHz, with hiss", wav
    soundfile.write(wav, 0.2 * narrow[80065:120065], TELEPHONE.rate, "GSM610")
    yield "5 s of that call, 14 dB lower", wav
    white = random.standard_normal(len(samples), np.float32)
    for name, noise, snr in (("babble", babble, 10), ("white noise", white, 10), ("white noise", white, 20)):
        soundfile.write(wav, noisy(samples, noise, snr), WIDE.rate, "FLOAT")
        yield f"{name} at {snr} dB", wav


def spread(values: list[float], digits: int) -> str:
    middle, low, high = (f"{value:.{digits}f}" for value in np.percentile(values, [50, 5, 95]))
    return f"{middle} ({low} to {high})"


def degraded(studio: list[Recording]) -> None:
    voices = [load(recording, marks=False).speech.samples[:480000] for recording in studio[:7]]
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for index, recording in enumerate(studio):
            clean = load(recording, marks=False)
            net, original = measure_quality(clean).net_speech, fingerprint(clean.speech)
            babble = np.sum([v / v.std() for at, v in enumerate(voices) if at != index][:6], axis=0)
            for name, path in variants(clean.speech, babble, Path(folder)):
                copy = load(replace(recording, audio=path), marks=False)
                quality = measure_quality(copy)
                (bits,) = differences(fingerprint(copy.speech), [original])
                results[name].append((quality.net_speech / net, quality.snr, quality.band == WIDE, bits))
    print(f"| {len(studio)} studio recordings as | Net speech, as a ratio | SNR, dB | Wide | Copy found |")
    print("| --- | --- | --- | --- | --- |")
    for name, rows in results.items():
        ratios, snrs, wide, bits = map(list, zip(*rows, strict=True))
        found = sum(share <= MOST_DIFFERENT for share in bits)
        print(f"| {name} | {spread(ratios, 2)} | {spread(snrs, 0)} | {sum(wide)} | {found} |")


def as_they_are(recordings: list[Recording]) -> None:
    prints, phrases, wide, snrs = [], [], defaultdict(list), defaultdict(list)
    for recording in recordings:
        loaded = load(recording)
        words = [word.text for word in loaded.marks.words]
        phrases.append({tuple(words[at : at + 8]) for at in range(len(words) - 7)})
        quality = measure_quality(loaded)
        prints.append(fingerprint(loaded.speech))
        wide[recording.condition].append(quality.band == WIDE)
        snrs[recording.condition].append(quality.snr or 0.0)
    print("\n| Condition | Recordings | Wide | SNR, dB |\n| --- | --- | --- | --- |")
    for name in wide:
        print(f"| {name} | {len(wide[name])} | {sum(wide[name])} | {spread(snrs[name], 0)} |")
    shares = defaultdict(list)
    for index, one in enumerate(recordings):
        for before, share in enumerate(differences(prints[index], prints[:index])):
            other = recordings[before]
            kind = "two speakers" if one.speaker != other.speaker else "one speaker, two sessions"
            if (one.speaker, one.session) == (other.speaker, other.session):
                kind = "one session"
            if phrases[index] & phrases[before]:
                kind += ", eight words in a row in common"
            shares[kind].append(share)
    print("\n| Recordings of | Pairs | Taken for copies | Fewest bits different |\n| --- | --- | --- | --- |")
    for name, found in sorted(shares.items()):
        print(f"| {name} | {len(found)} | {sum(s <= MOST_DIFFERENT for s in found)} | {min(found):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=7, help="degrade every Nth studio recording")
    recordings = gather([SPEECH / "male.csv", SPEECH / "female.csv"])
    degraded([row for row in recordings if row.condition == "studio"][:: parser.parse_args().every])
    as_they_are(recordings)


if __name__ == "__main__":
    main()
