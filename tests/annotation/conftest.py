from dataclasses import dataclass
from pathlib import Path

import pytest
import soundfile

from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import read_marks


@dataclass
class Clip:
    """Real speech in a folder of its own, with the reference's words and vowels."""

    audio: Path
    seconds: float
    words: list
    vowels: list

    @property
    def text(self):
        return " ".join(word.text for word in self.words)

    @property
    def grid(self):
        return self.audio.with_suffix(".TextGrid")


@pytest.fixture
def make_clip(shared, tmp_path):
    def make(name="clip.wav", seconds=8.0, source="1272-128104"):
        original = shared / "speech" / "studio" / f"{source}.opus"
        marks = read_marks(Recording(source, original))
        words = [word for word in marks.words if word.end < seconds]
        end = words[-1].end
        audio = tmp_path / name
        audio.parent.mkdir(parents=True, exist_ok=True)
        samples, rate = soundfile.read(original, frames=round(end * 16000))
        soundfile.write(audio, samples, rate)
        return Clip(audio, len(samples) / rate, words, [vowel for vowel in marks.vowels if vowel.end <= end])

    return make


@pytest.fixture
def clip(make_clip):
    return make_clip()
