"""Array types, and the checks that every statistic makes of its input."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from validation.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.intp]

LN10 = math.log(10)


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def labels(same: ArrayLike) -> Bools:
    """`same` as booleans. Text is refused, because NumPy would read "0" and "no" as true."""
    array = np.asarray(same)
    if array.dtype != bool and not ((array == 0) | (array == 1)).all():
        raise InputError("Each same-speaker label must be True, False, 1 or 0.")
    return array.astype(bool, copy=False)


def by_class(values: ArrayLike, same: ArrayLike) -> tuple[Floats, Floats]:
    """The same-speaker values and the different-speaker values, each as a sorted copy."""
    values, same = floats(values), labels(same)
    if values.ndim != 1 or values.shape != same.shape:
        raise InputError(f"Give one label per value: the shapes are {same.shape} and {values.shape}.")
    if same.all() or not same.any():
        raise InputError("Both same-speaker and different-speaker trials are needed.")
    targets, others = values[same], values[~same]
    targets.sort()
    others.sort()
    if np.isnan(targets[-1]) or np.isnan(others[-1]):
        raise InputError("Some trials have no value (NaN). Leave them out first.")
    return targets, others


def joined(targets: Floats, others: Floats) -> tuple[Floats, Bools]:
    """Same-speaker and different-speaker values as one array, with its labels."""
    return np.concatenate([targets, others]), np.repeat([True, False], [len(targets), len(others)])


def encode(*columns: ArrayLike) -> tuple[list[NDArray[np.int32]], "pd.Index"]:
    """Columns of names as codes into one sorted list of names, which is returned too."""
    import pandas as pd  # Commands that need only the types above start sooner without it.

    found = [pd.factorize(pd.Series(column, copy=False)) for column in columns]
    if any((codes < 0).any() for codes, _ in found):
        raise InputError("A speaker or session has no name. Name it in every trial.")
    names = pd.Index(np.concatenate([np.asarray(own) for _, own in found])).unique().sort_values()
    places = [names.get_indexer(pd.Index(np.asarray(own))).astype(np.int32) for _, own in found]
    return [place[codes] for place, (codes, _) in zip(places, found, strict=True)], names


def quantile(ordered: Floats, share: float) -> float:
    """A quantile of sorted values, interpolated as NumPy does but without sorting again."""
    position = share * (len(ordered) - 1)
    low, high = ordered[math.floor(position)], ordered[math.ceil(position)]
    return float(low + (high - low) * (position % 1))


def thin(ordered: Floats, most: int) -> Floats:
    """Sorted values, or `most` evenly spaced quantiles of them if there are more."""
    if len(ordered) <= most:
        return ordered
    return ordered[((np.arange(most) + 0.5) * len(ordered) / most).astype(np.intp)]


def softplus(z: Floats) -> Floats:
    """ln(1 + e^z), without overflow."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
