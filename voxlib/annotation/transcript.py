"""Transcripts as files: plain text as people type it, or the timed lines that `transcribe` writes."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from validation.errors import InputError
from validation.files.disk import open_text, reading
from voxlib.annotation.speaker_names import CLOCK, REMARK, by_speaker
from voxlib.recordings.choices import fold
from voxlib.recordings.textgrids.labels import Mark

#: About ten hours of talk.
MOST_WORDS = 100_000
MACHINE_MADE = "# Machine-made"
#: Comment lines, and a subtitle's number and times.
_NOT_TEXT = re.compile(
    r"^[ \t]*#(?!\d).*|^WEBVTT.*|^(\d+[ \t]*\n)?[\d:.,]+ --> [\d:.,]+( +\w+:\S+)*", re.MULTILINE
)
#: Remarks in brackets, a pause's length or a time in round brackets, and a time that opens a line.
_NOT_SPOKEN = re.compile(
    r"\[[^\[\]]*\]|<[^<>]*>|\{[^{}]*\}|\(\([^()]*\)\)"
    rf"|\((\d*\.\d+|{CLOCK}|[\d.]+ ?(s|secs?|seconds?))\)|^[ \t]*\d+:\d\d:\d\d([.,]\d+)?"
)
#: What stands in brackets may run on to the next line.
_BRACKETED = re.compile(r"\[[^\[\]:]{1,200}\]|\([^():]{1,60}\)")
#: Round brackets and stars hold either a remark or words of which the transcriber was unsure.
_ASIDE = re.compile(r"\([^()]{1,60}\)|\*[^*]{1,30}\*")
_LETTERS = r"[^\W_]"
_WORD = re.compile(
    rf"[£$€]?\d+(?:[.:]\d+|,\d{{3}}(?!\d))+{_LETTERS}*%?"  # 1,250  3.5  10:30pm  £5.50
    rf"|[£$€]?{_LETTERS}+(?:['’‘`]{_LETTERS}+)*%?|[&%+@=]"
)


@dataclass(frozen=True)
class Transcript:
    #: As typed, without punctuation.
    words: tuple[str, ...]
    #: Whether it still has the line that says a machine wrote it.
    machine_made: bool
    #: Who says each word, or "" where no name stands before it. Empty if the transcript names no one.
    speakers: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The speakers, in the order of first speaking."""
        return tuple(filter(None, dict.fromkeys(self.speakers)))

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.names)


def find_transcript(audio: Path) -> Path | None:
    """NAME.txt beside the audio, if it is there."""
    beside = (audio.with_suffix(suffix) for suffix in (".txt", ".TXT", ".Txt"))
    return next((path for path in beside if path.is_file()), None)


def read_transcript(path: Path) -> Transcript:
    with reading(path), open_text(path) as stream:
        text = stream.read(30 * MOST_WORDS + 1)
    if text.startswith(("{\\rtf", "%PDF")):
        raise InputError(f"{path}: is not plain text. Save the transcript as a .txt file.")
    said = split_speakers(text)
    if not said:
        raise InputError(f"{path}: holds no words. Type the transcript, or do without the file.")
    if len(said) > MOST_WORDS or len(text) > 30 * MOST_WORDS:
        raise InputError(
            f"{path}: longer than the limit of {MOST_WORDS} words. Draft the recording in parts."
        )
    speakers, words = zip(*said, strict=True)
    return Transcript(words, MACHINE_MADE in text, speakers if any(speakers) else ())


def split_speakers(text: str) -> list[tuple[str, str]]:
    """The spoken words of a transcript as (speaker, word). A hyphen parts words; an apostrophe does not."""
    # Word processors leave soft hyphens, zero-width marks and ligatures within words.
    visible = "".join(letter for letter in text.replace("´", "'") if unicodedata.category(letter) != "Cf")
    text, said = _NOT_TEXT.sub(" ", unicodedata.normalize("NFKC", visible)), []
    for speaker, part in by_speaker(_BRACKETED.sub(lambda remark: remark[0].replace("\n", " "), text)):
        spoken = _NOT_SPOKEN.sub(" ", part)
        spoken = _ASIDE.sub(lambda aside: " " if REMARK.search(aside[0]) else aside[0], spoken)
        said += [(speaker, word) for word in _WORD.findall(spoken)]
    return said


def timed_text(lines: Iterable[Mark], maker: str) -> str:
    """A transcript to correct: a header that says what made it, then a line for each stretch."""
    header = [
        f"{MACHINE_MADE} by {maker}.",
        "# It may hold words that were never said. Correct it by ear, then give it to voxlib segment.",
        "# Lines that begin with #, and anything in [square brackets], are not taken as speech.",
        "# To name the speakers, put a name and a colon, such as CALLER:, before each one's words.",
        "",
    ]
    timed = [f"[{_clock(start)} - {_clock(end)}] {text}" for start, end, text in lines]
    return "\n".join([*header, *timed, ""])


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}"
