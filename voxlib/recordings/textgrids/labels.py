"""The tiers of a TextGrid and their labels, as voxlib holds them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

from voxlib.recordings.spans import Spans, contains, merge, total

#: The label of each stretch of speech on the tier of words, in a draft that had no transcript.
SPEECH = "speech"
#: The spoken word "speech" lasts under this many seconds, and makes up less than this share of a tier's time.
_LONGEST_WORD, _COMMONEST_WORD = 1.0, 0.1

#: An interval to be written: (start, end, text), in seconds.
Mark = tuple[float, float, str]


@dataclass(frozen=True)
class Label:
    """A labelled interval, or a point with start = end. Times are in seconds."""

    text: str
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class Tier:
    #: Counted from 1, as in Praat.
    number: int
    name: str
    #: One of turns, words, phones, exclude, include, notes and draft, or empty.
    role: str
    #: The speaker in a name such as `A - phones` or `phones@A`, folded; or empty.
    owner: str
    points: bool
    labels: tuple[Label, ...]

    def __str__(self) -> str:
        return f"{self.name} (tier {self.number})"


def spans_of(labels: Iterable[Label], *, gap: float = 0.0) -> Spans:
    return merge([(label.start, label.end) for label in labels], gap=gap)


def marks_within(marks: Sequence[Mark], spans: Spans) -> list[Mark]:
    """The marks whose middles lie in the spans."""
    return list(compress(marks, contains(spans, [(start + end) / 2 for start, end, _ in marks])))


def words_on(tier: Tier) -> list[Label]:
    """The labels of a tier of words without a draft's `SPEECH`, even if some have been replaced by words."""
    stretches = total(spans_of(label for label in tier.labels if label.text == SPEECH))
    longest = 0.0 if stretches > _COMMONEST_WORD * total(spans_of(tier.labels)) else _LONGEST_WORD
    return [label for label in tier.labels if label.text != SPEECH or label.end - label.start < longest]
