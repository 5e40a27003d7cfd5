"""Where a file's timestamps show that sound is missing, and what to say about it.

A frame's lead is its timestamp less the samples that came before it. In an intact file the lead is
constant, whatever the start offset or the encoder's delay. It jumps up and stays up where sound is missing.
A lead that creeps is a drifting clock, and one that jumps and comes back is jitter or a wrong timestamp.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from statistics import median
from typing import Generic, NamedTuple, TypeVar

#: The shortest gap in seconds. Containers round their timestamps, and a lost packet is 10 ms or more.
SHORTEST_GAP = 0.008
#: A longer jump, in seconds, is a clock that was set anew. No silence is put in for it.
LONGEST_GAP = 3600
#: Jumps up to this many seconds can be jitter.
_JITTER = 0.25
#: How many seconds jitter and a wrong timestamp get to come back. A Matroska cluster lasts up to 33 s.
_WAIT_FOR_JITTER, _WAIT_FOR_WRONG = 3, 35
#: This many frames must confirm a jump, and as many at the start may hold the encoder's delay.
_FEW = 3
_LISTED = 20

Sound = TypeVar("Sound")


class Frame(NamedTuple, Generic[Sound]):
    #: The timestamp in samples, or None.
    stamp: float | None
    length: int
    sound: Sound


@dataclass
class Faults:
    """What went wrong in one reading. Times are in seconds on the timeline as it is read."""

    #: The start and end of each stretch in which silence stands for missing or damaged sound.
    gaps: list[tuple[float, float]] = field(default_factory=list)
    #: Where the timestamps start anew, and by how much they jump.
    joins: list[tuple[float, float]] = field(default_factory=list)
    #: Where data are damaged in a format without timestamps, so that the loss cannot be measured.
    damage: list[float] = field(default_factory=list)
    #: The seconds of pauses that a telephone did not transmit.
    pauses: float = 0.0

    def add_gap(self, start: float, end: float) -> None:
        if self.gaps and start - self.gaps[-1][1] < SHORTEST_GAP:
            start = self.gaps.pop()[0]
        self.gaps.append((start, end))

    def add_damage(self, time: float) -> None:
        if not self.damage or time - self.damage[-1] > 1:
            self.damage.append(time)

    def warnings(self) -> list[str]:
        said = [
            f"A gap of {end - start:.2f} s at {start:.2f} s: sound is missing or damaged there, and silence "
            "stands in its place."
            for start, end in self.gaps[:_LISTED]
        ]
        if rest := self.gaps[_LISTED:]:
            seconds = sum(end - start for start, end in rest)
            said.append(f"There are {len(rest)} more gaps, of {seconds:.2f} s in all.")
        said += [
            f"The timestamps jump {'forward' if jump > 0 else 'back'} by {abs(jump):.2f} s at {time:.2f} s, "
            "as where recordings were joined or data are damaged. The sound is read straight through."
            for time, jump in self.joins[:_LISTED]
        ]
        if len(self.joins) > _LISTED:
            said.append(f"The timestamps jump in {len(self.joins) - _LISTED} more places.")
        if self.damage:
            places = ", ".join(f"{time:.2f}" for time in self.damage[:_LISTED])
            said.append(
                f"The data are damaged at {places} s{' and later' * (len(self.damage) > _LISTED)}. The file "
                "does not show how much sound is lost, so what follows may be early or late. Check the "
                "TextGrid's alignment."
            )
        if self.pauses:
            said.append(f"Silence stands for {self.pauses:.2f} s of pauses that were not transmitted.")
        return said


class Timeline(Generic[Sound]):
    """Goes through frames in order, and yields each with the jump in samples that comes before it.

    The jump is 0 unless sound is missing there or the timestamps start anew.
    """

    def __init__(self, frames: Iterator[Frame[Sound]], rate: int) -> None:
        self._rate = rate
        self._source = self._with_leads(frames)
        self._ahead: deque[tuple[float | None, Frame[Sound]]] = deque()

    def __iter__(self) -> Iterator[tuple[int, Frame[Sound]]]:
        shortest, jitter = SHORTEST_GAP * self._rate, _JITTER * self._rate
        # In samples: the usual lead, the last frame's lead, and how far leads have lately strayed.
        level = previous = spread = 0.0
        # The frames with timestamps so far, those still to pass before the lead is back, and the last's size.
        seen = excused = length = 0
        while item := self._ahead.popleft() if self._ahead else next(self._source, None):
            lead, frame = item
            jump, excused = 0, excused - 1
            if lead is not None:
                change = lead - level if seen else 0.0
                if not seen:
                    level = lead
                elif -shortest <= change <= shortest:
                    level += change / 20
                    spread = max(abs(change), spread * 0.995)
                elif excused >= 0 or (excused := self._frames_until_back(level, change)) >= 0:
                    spread = max(abs(change), spread) if abs(change) <= jitter else spread
                else:
                    settled = self._settled(lead, spread)
                    sudden = abs(lead - previous) > max(shortest, length / 8)
                    least = shortest + 1.5 * spread if seen >= _FEW else jitter
                    if sudden and abs(settled - level) > least and (change > 0 or seen >= _FEW):
                        jump = self._in_whole_frames(settled - level, length)
                    level = settled
                previous, length, seen = lead, frame.length, seen + 1
            yield jump, frame

    @staticmethod
    def _with_leads(frames: Iterator[Frame[Sound]]) -> Iterator[tuple[float | None, Frame[Sound]]]:
        samples = 0
        for frame in frames:
            yield None if frame.stamp is None else frame.stamp - samples, frame
            samples += frame.length

    def _coming(self) -> Iterator[tuple[float | None, Frame[Sound]]]:
        """The frames after the present one, which are kept for later."""
        yield from self._ahead
        for item in self._source:
            self._ahead.append(item)
            yield item

    def _frames_until_back(self, level: float, change: float) -> int:
        """How many frames follow before the lead is at least half way back at `level`, or -1 if it stays."""
        jitter = _JITTER * self._rate
        left = self._rate * (_WAIT_FOR_JITTER if abs(change) <= jitter else _WAIT_FOR_WRONG)
        sign, half = (1 if change > 0 else -1), abs(change) / 2
        beyond = -max(half, jitter)
        frames = 0
        for lead, frame in self._coming():
            if lead is not None and beyond < sign * (lead - level) < half:
                return frames
            frames, left = frames + 1, left - frame.length
            if left < 0:
                return -1
        return frames if frames < _FEW - 1 else -1

    def _settled(self, lead: float, spread: float) -> float:
        """The lead after a jump, without the jitter of its first frame."""
        coming = (later for later, _ in islice(self._coming(), 25) if later is not None)
        return median([lead, *(later for later in coming if abs(later - lead) <= 2 * spread)])

    def _in_whole_frames(self, jump: float, length: int) -> int:
        """Lost packets are whole frames, though their timestamps may be rounded to milliseconds."""
        whole = round(jump / length) * length if length else 0
        return whole if abs(whole - jump) <= 0.0015 * self._rate else round(jump)
