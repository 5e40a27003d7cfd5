"""The multivariate kernel-density likelihood ratio (Aitken and Lucy's model), in the log domain.

One change of basis makes the within-source covariance the identity and the kernel diagonal. After it no
comparison needs a matrix inverse, whatever its row counts. Arrays may have leading axes, one per background.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from validation.arrays import Floats, Ints, floats
from validation.errors import InputError, UnsuitableError

_FLOOR = 1e-6  # The least variance, as a share of the variance that it is measured against.
_CELLS = 1 << 20  # Kernel evaluations held at once.


@dataclass(frozen=True)
class Sources:
    """What MVKD needs of m sources with p features: counts (m), means (m, p) and scatters (m, p, p)."""

    counts: Floats
    means: Floats
    scatters: Floats

    @classmethod
    def of(cls, rows: ArrayLike, sources: ArrayLike) -> "Sources":
        """Summarise rows (n, p) by their source (n), in the sorted order of the sources."""
        rows, sources = floats(rows), np.asarray(sources)
        if rows.ndim != 2 or sources.shape != rows.shape[:1] or not np.isfinite(rows).all():
            raise InputError("MVKD needs a table of finite numbers, and the source of each of its rows.")
        _, codes, counts = np.unique(sources, return_inverse=True, return_counts=True)
        if len(counts) < 2:
            raise UnsuitableError("MVKD needs a background of at least two sources.")
        rows, starts = rows[np.argsort(codes, kind="stable")], counts.cumsum() - counts
        means = np.add.reduceat(rows, starts) / counts[:, None]
        deviations = np.split(rows - means.repeat(counts, axis=0), starts[1:])
        return cls(floats(counts), means, np.array([own.T @ own for own in deviations]))

    def take(self, positions: Ints) -> "Sources":
        return Sources(self.counts[positions], self.means[positions], self.scatters[positions])


@dataclass(frozen=True)
class Mvkd:
    """A background of m sources with p features, for multivariate kernel-density LRs. Make one with `fit`.

    Attributes:
        origin: the mean of the sources' means, shape (1, p).
        basis: shape (p, p). In `(y - origin) @ basis` the within-source covariance is the identity.
        kernel: the diagonal of the kernel's covariance in that basis, shape (1, p).
        centres: the sources' means in that basis, shape (m, p).

    References:
        Aitken, C. G. G. and Lucy, D. (2004). Evaluation of trace evidence in the form of multivariate data.
        Applied Statistics, 53(1), 109-122.

    Examples:
        >>> model = Mvkd.fit([[0], [1], [5], [6], [10], [11]], sources=[1, 1, 2, 2, 3, 3])
        >>> model.origin
        array([[5.5]])
    """

    origin: Floats
    basis: Floats
    kernel: Floats
    centres: Floats

    @classmethod
    def fit(cls, rows: ArrayLike, sources: ArrayLike, *, published: bool = False) -> "Mvkd":
        """Fit to the measurements of a background population.

        Args:
            rows: the measurements in any units, shape (n, p).
            sources: the speaker or item of each row, shape (n,). A source may have one row.
            published: use Morrison's form, which leaves both covariances as estimated and takes absolute
                determinants. By default they are shrunk, and so positive definite.

        Returns:
            The fitted background.

        Examples:
            >>> model = Mvkd.fit([[0], [1], [5], [6], [10], [11]], sources=[1, 1, 2, 2, 3, 3])
            >>> model.centres.shape
            (3, 1)
        """
        return cls.of_sources(Sources.of(rows, sources), published=published)

    @classmethod
    def of_sources(cls, sources: Sources, *, published: bool = False) -> "Mvkd":
        m, p = sources.means.shape[-2:]
        counts = sources.counts[..., None, None]
        total = counts.sum(axis=-3)
        if (total == m).any():
            raise UnsuitableError("MVKD needs a background source with more than one row.")
        origin = sources.means.mean(axis=-2, keepdims=True)
        centred = sources.means - origin
        spread = centred.mT @ centred / (m - 1)
        within = sources.scatters.sum(axis=-3) / (total - m)
        if published:
            between = spread - (sources.scatters / np.maximum(counts - 1, 1)).sum(axis=-3) / total
        else:
            between = spread - within * (1 / counts).mean(axis=-3)
            within = _shrunk(within, spread, origin, p / (p + total - m))
        try:
            whiten = np.linalg.inv(np.linalg.cholesky(within))
        except np.linalg.LinAlgError as error:
            raise UnsuitableError("The within-source covariance is singular. Use the shrunk form.") from error
        variances, rotation = np.linalg.eigh(whiten @ between @ whiten.mT)
        if not published:
            variances = np.maximum(variances, _FLOOR)
            variances += p / (p + m - 1) * (variances.mean(axis=-1, keepdims=True) - variances)
        bandwidth = (4 / ((2 * p + 1) * m)) ** (1 / (p + 4))
        basis = whiten.mT @ rotation
        return cls(origin, basis, bandwidth**2 * variances[..., None, :], centred @ basis)

    def ln_lr(
        self, means_1: ArrayLike, counts_1: ArrayLike, means_2: ArrayLike, counts_2: ArrayLike
    ) -> Floats:
        """Compare every sample of one list with every sample of another.

        Args:
            means_1: the mean of each sample of the first list, shape (n1, p).
            counts_1: the number of rows behind each of those means, shape (n1,).
            means_2: the same for the second list, shape (n2, p).
            counts_2: shape (n2,).

        Returns:
            The natural logarithms of the LRs, uncalibrated, shape (n1, n2).

        Examples:
            >>> model = Mvkd.fit([[0], [1], [5], [6], [10], [11]], sources=[1, 1, 2, 2, 3, 3])
            >>> (model.ln_lr([[5]], [4], [[5.2], [9]], [4, 4]) > 0).tolist()
            [[True, False]]
        """
        y1, y2 = ((floats(means) - self.origin) @ self.basis for means in (means_1, means_2))
        k1, k2 = floats(counts_1)[..., None], floats(counts_2)[..., None]
        if (k1 <= 0).any() or (k2 <= 0).any():
            raise InputError("Each sample compared by MVKD needs at least one row.")
        result = -self._typicality(y1, k1)[..., :, None] - self._typicality(y2, k2)[..., None, :]
        if not result.size:
            return result
        step = max(1, _CELLS // (y2.shape[-2] * self.centres.shape[-2]))
        b, kb, p = y2[..., None, :, :], k2[..., None, :, :], y2.shape[-1]
        for at in range(0, y1.shape[-2], step):
            a, ka = y1[..., at : at + step, None, :], k1[..., at : at + step, None, :]
            variance = (1 / ka + 1 / kb)[..., 0]
            similarity = -0.5 * (p * np.log(variance) + ((a - b) ** 2).sum(axis=-1) / variance)
            flat = (*similarity.shape[:-2], -1)
            pooled = ((ka * a + kb * b) / (ka + kb)).reshape(*flat, p)
            typicality = self._typicality(pooled, (ka + kb).reshape(*flat, 1))
            result[..., at : at + step, :] += similarity + typicality.reshape(similarity.shape)
        return result

    def _typicality(self, means: Floats, counts: Floats) -> Floats:
        """The ln density (n) of means (n, p) of `counts` (n, 1) rows, less a constant that cancels."""
        precision = 1 / (1 / counts + self.kernel)
        terms = (precision * means) @ self.centres.mT - precision @ (0.5 * self.centres**2).mT
        peak = terms.max(axis=-1)
        terms -= peak[..., None]
        mixture = peak + np.log(np.exp(terms, out=terms).mean(axis=-1))
        return mixture + 0.5 * (np.log(np.abs(precision)) - precision * means**2).sum(axis=-1)


def _shrunk(within: Floats, spread: Floats, origin: Floats, share: Floats) -> Floats:
    """Move a covariance towards its diagonal by `share`. A feature that never varies gets variance 1."""
    diagonal = np.eye(within.shape[-1])
    total = (within + spread) * diagonal
    constant = total <= (1e-12 * origin) ** 2
    return (1 - share) * within + diagonal * np.where(constant, 1, share * within + _FLOOR * total)
