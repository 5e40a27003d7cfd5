"""Simulated validations, for measuring how often an interval holds the truth."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from validation.arrays import LN10, Bools, Floats, Ints, encode
from validation.folds import assign_folds
from validation.weighing import Weigher, cross_validate

Random = np.random.Generator


@dataclass(frozen=True)
class Trials:
    log10_lr: Floats
    questioned: Ints
    known: Ints
    #: Where the system is trained on these speakers, what it then does on many new ones.
    later: "Trials | None" = None

    @property
    def same(self) -> Bools:
        return self.questioned == self.known


#: Draws one validation of so many speakers.
Model = Callable[[Random, int], Trials]


def normal(
    random: Random, speakers: int, *, separation: float, uneven: bool = False, hard: float = 0
) -> Trials:
    """Calibrated normal LRs. Half of their variance is due to the speakers.

    With `uneven`, speakers have 2 to 4 sessions, and so 2 to 12 same-speaker trials. The share `hard` of the
    speakers are unlike themselves, and the LRs are then bounded by the number of speakers.
    """
    sessions = random.choice([2, 2, 3, 4], speakers) if uneven else np.full(speakers, 2)
    q, k = np.indices((speakers, speakers)).reshape(2, -1)
    repeats = np.where(q == k, sessions[q] * (sessions[q] - 1), sessions[q] * sessions[k] // 4)
    q, k = q.repeat(repeats), k.repeat(repeats)
    own, other = random.normal(size=(2, speakers))
    shared = np.where(q == k, own[q], (other[q] + other[k]) / 2**0.5)
    noise = (shared + random.normal(size=len(q))) / 2**0.5
    means = np.where(q == k, np.where(random.random(speakers) < hard, -0.3, 0.5)[q], -0.5)
    log10_lr = (means * separation**2 + separation * noise) / LN10
    limit = np.log10(speakers) if hard else np.inf
    return Trials(log10_lr.clip(-limit, limit), q, k)


def overconfident(random: Random, speakers: int) -> Trials:
    """Twice too strong, and shifted towards the same speaker."""
    trials = normal(random, speakers, separation=3)
    return replace(trials, log10_lr=2 * trials.log10_lr + 1)


def heavy_tailed(random: Random, speakers: int) -> Trials:
    """The effects of speakers and of trials follow Student's t with 4 degrees of freedom."""
    q, k, _ = np.indices((speakers, speakers, 2)).reshape(3, -1)
    own, other = 0.5 * random.standard_t(4, (2, speakers))
    means = np.where(q == k, 1.8 + own[q], -1.8 + (other[q] + other[k]) / 2)
    return Trials(means + 0.6 * random.standard_t(4, len(q)), q, k)


def vectors(random: Random, speakers: int, *, noise: float, strangers: int | None = None) -> Trials:
    """The cosines of two recordings of each voice, with a fixed calibration.

    Voices are vectors in four groups of like accent, and some recordings are much noisier than others. With
    `strangers`, each speaker is compared with only so many others.
    """
    accents = 2 * np.eye(4, 24)[random.integers(4, size=speakers)]
    voices = accents + random.normal(size=(speakers, 24))
    levels = noise * random.lognormal(0, 0.3, (2, speakers, 1))
    recordings = voices + levels * random.normal(size=(2, speakers, 24))
    first, second = recordings / np.linalg.norm(recordings, axis=2, keepdims=True)
    q, step = np.indices((speakers, speakers if strangers is None else strangers + 1)).reshape(2, -1)
    k = (q + step) % speakers
    cosines = np.einsum("ij,ij->i", first[q], second[k])
    return Trials(6 / noise * (cosines - 0.6 / (1 + noise**2)), q, k)


def trained(random: Random, speakers: int, *, noise: float) -> Trials:
    """`vectors`, calibrated and bounded by cross-validation as voxlib does, and later used on new voices."""
    seen, new = vectors(random, speakers, noise=noise), vectors(random, 4000, noise=noise, strangers=2)
    arguments = pd.DataFrame({"cosine": seen.log10_lr}), seen.same, seen.questioned, seen.known
    folds = assign_folds(range(speakers), folds=8, seed=0)
    validated = cross_validate(*arguments, folds=folds, cap=speakers).log10_lr
    later = Weigher.fit(*arguments, cap=speakers).apply(pd.DataFrame({"cosine": new.log10_lr})).log10_lr
    return replace(
        seen,
        log10_lr=validated.iloc[:, -1].to_numpy(),
        later=replace(new, log10_lr=later.iloc[:, -1].to_numpy()),
    )


def resampled(path: Path, system: str) -> Model:
    """Speakers drawn with replacement from a validation's trials.csv, among those with two sessions."""
    table = pd.read_csv(path, usecols=["system", "log10_lr", "questioned_speaker", "known_speaker"])
    table = table[table["system"] == system].dropna()
    (q, k), names = encode(table["questioned_speaker"], table["known_speaker"])
    pairs, eligible = q * len(names) + k, np.unique(q[q == k])
    log10_lr = table["log10_lr"].to_numpy()[pairs.argsort()]
    counts = np.bincount(pairs, minlength=len(names) ** 2)
    starts = counts.cumsum() - counts

    def draw(random: Random, speakers: int) -> Trials:
        drawn = random.choice(eligible, speakers)
        q, k = np.indices((speakers, speakers)).reshape(2, -1)
        pair = drawn[q] * len(names) + drawn[k]
        sizes = np.where((q != k) & (drawn[q] == drawn[k]), 0, counts[pair])  # copies are no strangers
        rows = np.arange(sizes.sum()) + (starts[pair] - sizes.cumsum() + sizes).repeat(sizes)
        return Trials(log10_lr[rows], q.repeat(sizes), k.repeat(sizes))

    return draw


#: The interval of Cllr was chosen on models of this kind.
DESIGN: dict[str, Model] = {
    "Normal, weak": partial(normal, separation=1.3),
    "Normal": partial(normal, separation=2),
    "Normal, strong": partial(normal, separation=4),
    "Normal, hardly an error": partial(normal, separation=6),
    "Normal, uneven sessions": partial(normal, separation=3, uneven=True),
    "5% of speakers unlike themselves": partial(normal, separation=4, hard=0.05),
    "The same, uneven sessions": partial(normal, separation=4, hard=0.05, uneven=True),
}
#: These played no part in that choice.
CHECKS: dict[str, Model] = {
    "Overconfident and shifted": overconfident,
    "Heavy tails": heavy_tailed,
    "Vectors": partial(vectors, noise=1.0),
    "Vectors, strong": partial(vectors, noise=0.5),
    "Vectors, two strangers each": partial(vectors, noise=0.8, strangers=2),
}
TRAINED: dict[str, Model] = {
    "Vectors, trained": partial(trained, noise=1.0),
    "Vectors, strong, trained": partial(trained, noise=0.45),
}
