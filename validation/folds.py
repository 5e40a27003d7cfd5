"""Cross-validation by speaker: which trials may train the fit that weighs which others."""

import hashlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Bools, Ints, encode
from validation.errors import InputError

Speaker = TypeVar("Speaker", bound=Hashable)


def assign_folds(
    speakers: Sequence[Speaker],
    *,
    folds: int,
    seed: int,
    strata: Sequence[Hashable] | Mapping[Speaker, Hashable] | None = None,
) -> dict[Speaker, int]:
    """Deal the speakers into folds numbered from 0, whose sizes differ by one at most.

    The result depends on the names and the seed, not on their order or on a library's random numbers.
    `strata` gives each speaker a value, by position or by name; each value is spread evenly too.
    """
    if folds < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
    if isinstance(strata, Mapping):
        strata = [strata[speaker] for speaker in speakers]
    values = [""] * len(speakers) if strata is None else [str(value) for value in strata]
    stratum = dict(zip(speakers, values, strict=True))
    if len(set(zip(speakers, values, strict=True))) > len(stratum):
        raise InputError("A speaker is in two strata. Give each speaker one value.")
    order = sorted(stratum, key=lambda s: (stratum[s], hashlib.sha256(f"{seed}:{s}".encode()).digest()))
    return {speaker: place % folds for place, speaker in enumerate(order)}


def one_fold_each(speakers: Iterable[Speaker]) -> dict[Speaker, int]:
    """Folds for leaving speakers out one or two at a time."""
    return {speaker: fold for fold, speaker in enumerate(sorted(set(speakers), key=str))}


def splits(
    questioned_speaker: ArrayLike,
    known_speaker: ArrayLike,
    folds: Mapping[Any, int],
    *,
    balanced: bool = True,
) -> Iterator[tuple[Bools, Ints]]:
    """Yield a mask of training trials and the positions of the trials that they may weigh.

    Every trial is tested once, and its training trials involve neither of its speakers' folds. A
    same-speaker trial lies in one fold, so it would get more training data than the others, and wider
    bounds: its label would leak into its LR. When `balanced`, it gives up a second fold, taken in rotation.
    With `one_fold_each`, `balanced=True` is leave-two-speakers-out for every trial, and `balanced=False` is
    the customary leave-one-out for same-speaker trials and leave-two-out for the others.
    """
    (questioned, known), names = encode(questioned_speaker, known_speaker)
    if missing := [name for name in names if name not in folds]:
        raise InputError(f"Speaker {missing[0]} has no fold. Assign folds to all speakers of the trials.")
    numbers, fold = np.unique([folds[name] for name in names], return_inverse=True)
    count, fold = len(numbers), fold.astype(np.int32)
    if count < 3:
        raise InputError(f"Leaving out both speakers of a trial needs at least 3 folds; there are {count}.")
    first, second = fold[questioned], fold[known]
    partner = second
    if balanced:
        turn = np.argsort(np.argsort(fold, kind="stable")).astype(np.int32)
        spare = (fold + 1 + turn % (count - 1)) % count
        partner = np.where(first == second, spare[np.minimum(questioned, known)], second)
    pairs = np.minimum(first, partner) * count + np.maximum(first, partner)
    del questioned, known, partner
    for pair in np.unique(pairs):
        a, b = divmod(pair, count)
        yield (first != a) & (first != b) & (second != a) & (second != b), np.flatnonzero(pairs == pair)
