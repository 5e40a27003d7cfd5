"""Finding the same audio again after it was re-encoded, trimmed or made louder.

The method is Haitsma and Kalker's: each frame gives 32 bits, the signs of how the differences between
neighbouring strips of the spectrum change in time. The strips are narrower than the spacing of harmonics,
so two readings of one text by one speaker disagree in almost half of their bits, and copies in few.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from voxlib.recordings.model import Band, Speech
from voxlib.recordings.reading import in_band
from voxlib.recordings.spans import contains, merge
from voxlib.recordings.spectra import decibels, power_spectra

Fingerprint = NDArray[np.uint32]

_BAND = Band("fingerprint", rate=4000, low=0.0, high=2000.0, lpc_order=0)
_WINDOW, _HOP = 0.128, 0.016
#: 33 strips of 6 bins, from 336 to 1883 Hz, which every telephone passes.
_FIRST_BIN, _STRIP_BINS = 43, 6
#: The frames between the two spectra that are compared.
_LAG = 3
#: Frames this many dB below the loud ones hold more of the codec, or of a far voice, than of the speaker.
_DEPTH = 25.0
#: A copy has this many frames of speech in a row (2 s) that differ in at most this share of their bits.
_RUN, MOST_DIFFERENT = 125, 0.25
#: Shorter recordings are compared whole, down to this many frames.
_FEWEST = 25
_KEY_BITS = 20
_MOST_PER_KEY = 16
_SHIFTS_TRIED = 8
#: Among many recordings, each word is compared with this many equal ones, and so many must agree in step.
_NEIGHBOURS, _LEAST_WORDS = 4, 2


def fingerprint(speech: Speech) -> Fingerprint:
    """One word per 16 ms from the start of the first span, and 0 wherever the speaker is not heard."""
    indices, words, powers = [], [], []
    # All frames lie on one grid, so that a copy is in step with its original in every span.
    spans = merge(np.column_stack([np.ceil(speech.spans[:, 0] / _HOP) * _HOP, speech.spans[:, 1]]))
    for times, power in power_spectra(replace(in_band(speech, _BAND), spans=spans), window=_WINDOW, hop=_HOP):
        strips = power[:, _FIRST_BIN : _FIRST_BIN + 33 * _STRIP_BINS].reshape(-1, 33, _STRIP_BINS).sum(axis=2)
        slopes = np.diff(strips, axis=1)
        words.append(np.packbits(slopes[_LAG:] > slopes[:-_LAG], axis=1).view("<u4").ravel())
        indices.append(times[_LAG:])
        powers.append(strips.sum(axis=1)[_LAG:])
    times = np.concatenate([np.zeros(0), *indices])
    heard = contains(speech.spoken, times)
    if not heard.any():
        return np.zeros(0, np.uint32)
    levels = decibels(np.concatenate(powers))
    heard &= levels > np.percentile(levels[heard], 90) - _DEPTH
    places = np.rint((times - times[0]) / _HOP).astype(np.intp)
    marks = np.zeros(places[-1] + 1, np.uint32)
    marks[places[heard]] = np.concatenate(words)[heard]
    return marks


def find_copies(query: Fingerprint, others: Sequence[Fingerprint]) -> list[int]:
    """The indices of the `others` that share two seconds of speech or more with the query."""
    return np.flatnonzero(differences(query, others) <= MOST_DIFFERENT).tolist()


def differences(query: Fingerprint, others: Sequence[Fingerprint]) -> NDArray[np.float64]:
    """For each other, the share of bits that differ where it is most like the query; 0.5 if nowhere."""
    return np.array([runs.min(initial=0.5) for runs, _ in _alignments(query, others)])


def shared_parts(query: Fingerprint, others: Sequence[Fingerprint]) -> list[float]:
    """For each other, the share of the query's speech that it holds too; 0 if it is no copy."""
    shares = []
    for runs, length in _alignments(query, others):
        alike = np.count_nonzero(runs <= MOST_DIFFERENT)
        shares.append((alike + length - 1) / np.count_nonzero(query) if alike else 0.0)
    return shares


def likely_copies(prints: Sequence[Fingerprint]) -> NDArray[np.intp]:
    """Rows of (earlier, later) positions of fingerprints that have several whole words in common, in step.

    One sort of all words finds them, so the time grows little faster than the amount of speech.
    """
    heard = [np.flatnonzero(one).astype(np.int32) for one in prints]
    words = np.concatenate([np.zeros(0, np.uint32), *(one[one != 0] for one in prints)])
    order = np.argsort(words, kind="stable")
    words, places = words[order], np.concatenate([np.zeros(0, np.int32), *heard])[order]
    owners = np.repeat(np.arange(len(prints), dtype=np.int32), [len(own) for own in heard])[order]
    votes = []
    for step in range(1, _NEIGHBOURS + 1):
        first = np.flatnonzero((words[:-step] == words[step:]) & (owners[:-step] != owners[step:]))
        votes.append(
            np.column_stack([owners[first], owners[first + step], places[first] - places[first + step]])
        )
    alignments, counts = np.unique(np.vstack(votes), axis=0, return_counts=True)
    return np.unique(alignments[counts >= _LEAST_WORDS, :2], axis=0).astype(np.intp)


def _alignments(
    query: Fingerprint, others: Sequence[Fingerprint]
) -> Iterator[tuple[NDArray[np.float64], int]]:
    """For each other, `_runs` at the shift at which it is most like the query."""
    keys, places = _keys(query)
    order = np.argsort(keys, kind="stable")
    keys, places = keys[order], places[order]
    for other in others:
        # Words that agree in part vote for the shift that would align them.
        wanted, theirs = _keys(other)
        firsts = np.searchsorted(keys, wanted)
        found = np.minimum(np.searchsorted(keys, wanted, "right") - firsts, _MOST_PER_KEY)
        hits = np.repeat(firsts - np.cumsum(found) + found, found) + np.arange(found.sum())
        shifts, votes = np.unique(places[hits] - np.repeat(theirs, found), return_counts=True)
        best = np.argsort(-votes, kind="stable")[:_SHIFTS_TRIED]
        tried = (_runs(query, other, shift) for shift in shifts[best[votes[best] > 1]].tolist())
        yield min(tried, key=lambda one: one[0].min(initial=0.5), default=(np.zeros(0), 0))


def _keys(words: Fingerprint) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each word's lowest and highest bits as two keys, and each key's place."""
    places = np.flatnonzero(words)
    heard, size = words[places].astype(np.intp), 1 << _KEY_BITS
    return np.concatenate([heard % size, size + (heard >> 32 - _KEY_BITS)]), np.tile(places, 2)


def _runs(query: Fingerprint, other: Fingerprint, shift: int) -> tuple[NDArray[np.float64], int]:
    """With `other[0]` on `query[shift]`: the share of differing bits in each run, and a run's frames."""
    ours, theirs = query[max(shift, 0) :], other[max(-shift, 0) :]
    ours, theirs = ours[: len(theirs)], theirs[: len(ours)]
    errors = np.bitwise_count(ours ^ theirs)[(ours != 0) & (theirs != 0)]
    run = min(_RUN, len(errors))
    if run < _RUN and run < max(_FEWEST, 0.8 * min(np.count_nonzero(other), np.count_nonzero(query))):
        return np.zeros(0), 0
    sums = np.cumsum(np.r_[0, errors], dtype=np.int64)
    return (sums[run:] - sums[:-run]) / (32 * run), run
