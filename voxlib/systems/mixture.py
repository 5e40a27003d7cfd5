"""A Gaussian mixture with diagonal covariances, in single precision.

Cross-validation trains one for each pair of folds and passes every recording through each, so a frame's
log densities are one matrix product.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ROUNDS = 8
#: The least variance, as a share of all frames' variance.
_FLOOR = 0.02
#: Frames whose densities are held at once: few enough to stay in the processor's cache.
_BATCH = 1024


@dataclass(frozen=True)
class Mixture:
    weights: Array
    means: Array
    variances: Array

    @classmethod
    def train(cls, frames: Array, size: int) -> "Mixture":
        """Fit `size` components by expectation-maximisation, starting from evenly spread frames."""
        frames = frames.astype(np.float32)
        centre, spread = frames.mean(axis=0), frames.var(axis=0) + 1e-12
        starts = frames[np.arange(size) * len(frames) // size]
        mixture = cls(np.full(size, 1 / size), (starts + centre) / 2, np.tile(spread, (size, 1)))
        for _ in range(_ROUNDS):
            counts, sums = mixture.statistics(frames, squares=True)
            counts += 1e-3
            means, squares = np.split(sums / counts[:, None], 2, axis=1)
            mixture = cls(counts / counts.sum(), means, np.maximum(squares - means**2, _FLOOR * spread))
        return mixture

    @cached_property
    def _terms(self) -> Array:
        """What multiplies a frame's values, their squares and 1."""
        precision = 1 / self.variances
        normaliser = (np.log(2 * np.pi * self.variances) + self.means**2 * precision).sum(axis=1)
        constant = np.log(self.weights) - normaliser / 2
        return np.column_stack([self.means * precision, -precision / 2, constant]).astype(np.float32)

    def log_densities(self, frames: Array) -> Array:
        """Each weighted component's log density at each frame: (components, frames)."""
        return self._terms @ _expanded(frames).T

    def statistics(self, frames: Array, *, squares: bool = False) -> tuple[Array, Array]:
        """Each component's share of the frames, and its sum of them, followed by that of their squares."""
        width = frames.shape[1] * (2 if squares else 1)
        counts, sums = np.zeros(len(self.weights)), np.zeros((len(self.weights), width))
        for at in range(0, len(frames), _BATCH):
            rows = _expanded(frames[at : at + _BATCH])
            shares = self._terms @ rows.T
            shares -= shares.max(axis=0)
            # Far smaller values would be subnormal numbers, which processors handle slowly.
            np.exp(np.maximum(shares, -30, out=shares), out=shares)
            scale = 1 / shares.sum(axis=0)
            counts += shares @ scale
            sums += shares @ (rows[:, :width] * scale[:, None])
        return counts, sums


def _expanded(frames: Array) -> Array:
    frames = frames.astype(np.float32, copy=False)
    return np.hstack([frames, frames**2, np.ones((len(frames), 1), np.float32)])
