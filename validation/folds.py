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
    """Deal the speakers into folds, whose sizes differ by one at most.

    The result depends on the names and the seed, not on their order or on a library's random numbers.

    Args:
        speakers: their names or numbers.
        folds: the number of folds.
        seed: another seed gives another deal.
        strata: a value for each speaker, such as the sex, by position or by name. Each value is spread evenly
            too.

    Returns:
        Each speaker's fold, counted from 0.

    Examples:
        >>> sorted(assign_folds(["anna", "berta", "carla", "dora"], folds=2, seed=0).values())
        [0, 0, 1, 1]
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
    """Folds for leaving speakers out one or two at a time.

    Args:
        speakers: their names or numbers, which may repeat.

    Returns:
        A fold of their own for each speaker, counted from 0.

    Examples:
        >>> one_fold_each(["berta", "anna", "berta"])
        {'anna': 0, 'berta': 1}
    """
    return {speaker: fold for fold, speaker in enumerate(sorted(set(speakers), key=str))}


def splits(
    questioned_speaker: ArrayLike,
    known_speaker: ArrayLike,
    folds: Mapping[Any, int],
    *,
    balanced: bool = True,
) -> Iterator[tuple[Bools, Ints]]:
    """Split the trials so that each is tested once, by a fit that saw neither of its speakers' folds.

    A same-speaker trial lies in one fold, so it would get more training data than the others, and wider
    bounds: its label would leak into its LR. It therefore gives up a second fold, taken in rotation.

    Args:
        questioned_speaker: the name or number of each trial's questioned speaker, shape (trials,).
        known_speaker: the same for the known speaker.
        folds: each speaker's fold, from `assign_folds` or `one_fold_each`. There must be three or more.
        balanced: whether a trial within one fold gives up a second one. With `one_fold_each`, False is the
            customary leave-one-out for same-speaker trials and leave-two-out for the others.

    Yields:
        A mask of the training trials, shape (trials,), and the positions of the trials that they may weigh.

    Examples:
        >>> train, test = next(splits(["a", "a", "c"], ["a", "b", "c"], one_fold_each("abc")))
        >>> train.tolist(), test.tolist()
        ([False, False, True], [0, 1])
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
