"""What the acoustic-phonetic systems share: numbers per token, MVKD per vowel, and the sum over vowels."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from validation.arrays import Floats, Ints
from validation.errors import UnsuitableError
from validation.mvkd import Mvkd
from voxlib.acoustics.analysis import Analysis
from voxlib.cache import Arrays
from voxlib.systems.protocol import Sample, System, Training, Unusable, UnusableError
from voxlib.systems.statistics import mvkd_of, tempered

#: A vowel is used if this many training speakers have it on each side.
_LEAST_SPEAKERS = 8


class VowelTokenSystem(System):
    """The back end for numbers per marked vowel. A subclass gives `values`.

    The features hold a row per token: `ipa`, `tracks` (F1 to F3 in Hz) and the compared `values`. Each vowel
    gets a multivariate kernel-density (MVKD) likelihood ratio, and the score is the sum of asinh(ln(LR)).

    References:
        Aitken, C. G. G. and Lucy, D. (2004). Evaluation of trace evidence in the form of multivariate data.
        Journal of the Royal Statistical Society, Series C (Applied Statistics), 53(1), 109-122.

        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides for the 2nd Pan-American/Iberian Meeting on Acoustics, Cancún.

    Examples:
        >>> import numpy as np
        >>> from voxlib.systems.settings import SystemSettings
        >>> from voxlib.systems.vowel_tokens import VowelTokenSystem
        >>> class Midpoint(VowelTokenSystem):
        ...     name, summary = "midpoint", "F1 to F3 in the middle of each marked vowel."
        ...     def values(self, log_tracks):
        ...         return log_tracks[:, 4]
        >>> two_tokens = np.log(np.full((2, 9, 3), [500, 1500, 2500]))
        >>> Midpoint(SystemSettings()).values(two_tokens).shape
        (2, 3)
    """

    needs_vowels = True

    @property
    def options(self) -> dict[str, object]:
        return {"mvkd": self.settings.mvkd}

    @abstractmethod
    def values(self, log_tracks: Floats) -> Floats:
        """Choose the numbers to compare.

        Args:
            log_tracks: natural logarithms of F1 to F3 in Hz, at 10% to 90% of each token: (tokens, 9, 3).

        Returns:
            An array of shape (tokens, n). A token with NaN among its values is left out.
        """

    def describe(self, analysis: Analysis) -> Arrays:
        tracks = analysis.vowels.tracks[:, :, :3]
        values = self.values(np.log(tracks))
        whole = np.isfinite(values).all(axis=1)
        if not whole.any():
            raise UnusableError(Unusable.NO_FORMANTS)
        ipa = analysis.vowels.tokens["ipa"].to_numpy(str)
        return {"ipa": ipa[whole], "tracks": tracks[whole].astype(np.float32), "values": values[whole]}

    def fit(self, training: Training) -> Arrays:
        sides = {"questioned": training.questioned, "known": training.known}
        if [one.key for one in training.questioned] == [one.key for one in training.known]:
            del sides["known"]  # The same recordings stand on both sides, and count once.
        tokens = [_Tokens.of(samples) for samples in sides.values()]
        published = self.settings.mvkd == "published"
        fit, vowels = Arrays(), list[str]()
        for vowel in np.unique(tokens[0].ipa):
            rows = [side.values[side.ipa == vowel] for side in tokens]
            speakers = [side.speaker[side.ipa == vowel] for side in tokens]
            if min(len(np.unique(own)) for own in speakers) < _LEAST_SPEAKERS:
                continue
            # Each side has its own origin, because the telephone band raises F1 for everyone.
            origins = [own.mean(axis=0) for own in rows]
            centred = np.concatenate([own - origin for own, origin in zip(rows, origins, strict=True)])
            try:
                model = Mvkd.fit(centred, np.concatenate(speakers), published=published)
            except UnsuitableError:
                continue
            arrays = asdict(model) | {"questioned": origins[0], "known": origins[-1]}
            fit |= {f"{len(vowels)} {name}": array for name, array in arrays.items()}
            vowels.append(vowel)
        if not vowels:
            raise UnusableError(Unusable.POPULATION_LACKS_VOWELS)
        return fit | {"vowels": np.array(vowels)}

    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        total = np.zeros((len(questioned), len(known)))
        compared = np.zeros(total.shape, bool)
        first, second = _Tokens.of(questioned), _Tokens.of(known)
        for number, vowel in enumerate(fit["vowels"]):
            rows, row_means, row_counts = first.means(vowel, fit[f"{number} questioned"])
            columns, column_means, column_counts = second.means(vowel, fit[f"{number} known"])
            ln_lr = mvkd_of(fit, f"{number} ").ln_lr(row_means, row_counts, column_means, column_counts)
            total[np.ix_(rows, columns)] += tempered(ln_lr)
            compared[np.ix_(rows, columns)] = True
        return np.where(compared, total, np.nan)


@dataclass(frozen=True)
class _Tokens:
    """The tokens of several recordings, a row each. `recording` is the position of a token's recording."""

    ipa: NDArray[np.str_]
    values: Floats
    recording: Ints
    speaker: NDArray[np.str_]

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "_Tokens":
        ipa, values, recording = vowel_rows([one.features for one in samples], "values")
        return cls(ipa, values, recording, np.array([one.speaker for one in samples])[recording])

    def means(self, vowel: str, origin: Floats) -> tuple[Ints, Floats, Ints]:
        """The recordings that have this vowel, the mean of each one's tokens, and their number."""
        own = self.ipa == vowel
        recordings, starts, counts = np.unique(self.recording[own], return_index=True, return_counts=True)
        return recordings, np.add.reduceat(self.values[own] - origin, starts) / counts[:, None], counts


def vowel_rows(recordings: Sequence[Arrays], name: str) -> tuple[NDArray[np.str_], NDArray[Any], Ints]:
    """All rows of the feature `name`: each one's vowel, its values, and the position of its recording."""
    ipa, values = (np.concatenate([one[feature] for one in recordings]) for feature in ("ipa", name))
    return ipa, values, np.repeat(np.arange(len(recordings)), [len(one["ipa"]) for one in recordings])


def shared_vowels(questioned: Arrays, known: Arrays) -> list[str]:
    """The vowels that both recordings have, those with most tokens first."""
    counts = {
        vowel: min(int((one["ipa"] == vowel).sum()) for one in (questioned, known))
        for vowel in np.intersect1d(questioned["ipa"], known["ipa"]).tolist()
    }
    return sorted(counts, key=lambda vowel: -counts[vowel])


def mean_track(features: Arrays, vowel: str) -> Floats:
    """The mean of F1 to F3 in Hz at each point of this vowel's tokens: (points, 3). NaN if it has none."""
    return np.ma.masked_invalid(features["tracks"][features["ipa"] == vowel]).mean(axis=0).filled(np.nan)
