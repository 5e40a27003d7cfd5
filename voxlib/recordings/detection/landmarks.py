"""Proposing the moments at which two recordings may hold the same sound, without trying every lag.

A landmark is two nearby peaks of the spectrogram: their frequencies and the time between them. The same sound
gives many equal landmarks at one lag, even if speech hides some of its peaks.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from validation.arrays import Bools, Ints

#: Two rows, the landmarks' keys in rising order and their frames.
Landmarks = NDArray[np.int32]

#: A peak is the largest amplitude among so many frames and bins, and has this share of its frame's largest.
_NEIGHBOURHOOD, _FAINTEST = (5, 7), 0.02
#: Each peak is joined with up to so many later ones, within the same zone of bins and within so many frames.
_JOINED, _ZONE, _REACH = 6, 32, 16
#: Equal landmarks at one lag support each other within so many frames.
_TOGETHER = 32
#: More than any recording has frames, so that one integer holds a lag and a frame.
_FRAMES = 1 << 30


def peaks_of(amplitude: NDArray[np.float32]) -> Bools:
    """Which cells of a spectrogram, given as (frames, bins), are peaks."""
    highest = amplitude == maximum_filter(amplitude, _NEIGHBOURHOOD)
    return np.asarray(highest & (amplitude > _FAINTEST * amplitude.max(axis=1, keepdims=True)))


def landmarks_of(frames: Ints, bins: Ints) -> Landmarks:
    """The landmarks of the peaks that lie at these frames and bins."""
    order = np.lexsort((frames, bins // _ZONE))
    frames, bins = frames[order].astype(np.int32), bins[order].astype(np.int32)
    found = []
    for step in range(1, _JOINED + 1):
        apart, first, second = frames[step:] - frames[:-step], bins[:-step], bins[step:]
        near = (apart < _REACH) & (first // _ZONE == second // _ZONE)
        keys = (first * _ZONE + second % _ZONE) * _REACH + apart
        found.append(np.stack([keys[near], frames[:-step][near]]))
    landmarks = np.hstack(found)
    return np.ascontiguousarray(landmarks[:, np.argsort(landmarks[0], kind="stable")])


def likely_moments(first: Landmarks, second: Landmarks, most: int) -> Ints:
    """Up to `most` rows of a frame of the first recording and one of the second, the best supported first."""
    ours, theirs = _equal_landmarks(first, second)
    # A peak may fall into the next frame, so each match votes for two lags.
    votes = (ours - theirs) * _FRAMES + ours
    votes = np.sort(np.concatenate([votes, votes + _FRAMES]))
    support = np.searchsorted(votes, votes + _TOGETHER) - np.arange(len(votes))
    best = np.argsort(-support.astype(np.int16), kind="stable")[: most * _TOGETHER]
    lags, frames = np.divmod(votes[best + support[best] // 2], _FRAMES)
    _, distinct = np.unique(lags // 3 * _FRAMES + frames // _TOGETHER, return_index=True)
    chosen = np.sort(distinct)[:most]
    return np.column_stack([frames, frames - lags])[chosen]


def _equal_landmarks(first: Landmarks, second: Landmarks) -> tuple[Ints, Ints]:
    """The frames in both recordings of each two landmarks that are equal.

    Their number would grow with the square of the length. So the commonest landmarks are passed over, until
    there are no more matches than landmarks.
    """
    starts = np.searchsorted(first[0], second[0])
    counts = np.searchsorted(first[0], second[0], "right") - starts
    matches = np.cumsum(np.bincount(counts, weights=counts))
    counts[counts >= np.searchsorted(matches, first.shape[1] + second.shape[1], "right")] = 0
    places = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
    return first[1, places].astype(np.intp), np.repeat(second[1], counts).astype(np.intp)
