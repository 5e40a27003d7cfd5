"""Recordings of a population that hold the same audio, found in a time near linear in its size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voxlib.cache import Arrays, key
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.fingerprint import likely_copies, shared_parts
from voxlib.runner import Runner

#: Each recording is searched for with full care in this many other recordings of its speaker.
_NEIGHBOURS = 20
#: A recording is a whole copy if another holds at least this share of its speech.
_WHOLE = 0.5


@dataclass(frozen=True)
class Copy:
    """Two recordings that share audio. The original is the one with more speech, or else the earlier one."""

    copy: RecordingSummary
    original: RecordingSummary
    whole: bool


def copies_among(recordings: Sequence[RecordingSummary], runner: Runner) -> list[Copy]:
    """The copies among the recordings, whose order decides between two of the same length."""
    # Half seconds, so that a codec's padding does not make the copy the longer one.
    ranked = sorted(recordings, key=lambda one: -round(2 * one.quality.net_speech))
    name = key("copies", [(one.key, one.recording.speaker) for one in ranked])
    found = runner.through(name, lambda: _search(ranked))
    return [
        Copy(ranked[copy], ranked[original], share >= _WHOLE)
        for (copy, original), share in zip(found["pairs"].tolist(), found["shares"].tolist(), strict=True)
    ]


def _search(recordings: Sequence[RecordingSummary]) -> Arrays:
    """Rows of (later, earlier) positions, and the share of the later recording that the earlier one holds."""
    prints = [one.fingerprint for one in recordings]
    suspects: dict[int, set[int]] = defaultdict(set)
    for earlier, later in likely_copies(prints).tolist():
        suspects[later].add(earlier)
    by_speaker: dict[str, list[int]] = defaultdict(list)
    for position, one in enumerate(recordings):
        suspects[position].update(by_speaker[one.recording.speaker][-_NEIGHBOURS:])
        by_speaker[one.recording.speaker].append(position)
    shares: dict[tuple[int, int], float] = {}
    for later in sorted(suspects):
        others = sorted(suspects[later])
        found = shared_parts(prints[later], [prints[earlier] for earlier in others])
        shares |= {(later, earlier): share for earlier, share in zip(others, found, strict=True) if share}
    return {"pairs": np.array(list(shares), np.intp).reshape(-1, 2), "shares": np.array([*shares.values()])}
