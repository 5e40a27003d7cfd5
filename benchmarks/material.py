"""The reference data, and the longer recordings that the benchmarks make from it."""

import shutil
from pathlib import Path

import soundfile
import soxr
import tgt

from voxlib.recordings.textgrids.textgrid import read_textgrid, write_textgrid

SHARED = Path(__file__).resolve().parents[2] / "shared"
SPEECH, MODEL = SHARED / "speech", SHARED / "models" / "campplus.onnx"
RATE = 44100


def studio_wavs(folder: Path, count: int) -> list[Path]:
    """Recordings of 40 s as WAV at 44.1 kHz, each with its TextGrid."""
    folder.mkdir()
    sources = sorted((SPEECH / "studio").glob("*.opus"))
    made = []
    for source in sources[:: len(sources) // count][:count]:
        made.append(joined([source], folder / f"{source.stem}.wav"))
        shutil.copyfile(source.with_suffix(".TextGrid"), made[-1].with_suffix(".TextGrid"))
    return made


def joined(sources: list[Path], target: Path) -> Path:
    """The recordings end to end as one WAV at 44.1 kHz, with their phones in a TextGrid."""
    phones, start = [], 0.0
    with soundfile.SoundFile(target, "w", RATE, 1, "PCM_16") as sound:
        for source in sources:
            samples, rate = soundfile.read(source)
            sound.write(soxr.resample(samples, rate, RATE).clip(-1, 1))
            end = sound.frames / RATE
            for phone in read_textgrid(source.with_suffix(".TextGrid")).get_tier_by_name("phones"):
                times = (min(start + float(time), end) for time in (phone.start_time, phone.end_time))
                first, last = times
                if first - (reached := phones[-1].end_time if phones else 0) > 0:
                    phones.append(tgt.Interval(reached, first, ""))  # tgt fills gaps in quadratic time.
                phones.append(tgt.Interval(first, last, phone.text))
            start = end
    grid = tgt.TextGrid()
    grid.add_tier(tgt.IntervalTier(0, start, "phones", phones))
    write_textgrid(grid, target.with_suffix(".TextGrid"))
    return target
