"""What the acoustic-phonetic systems share: numbers per token, MVKD per vowel, and the sum over vowels."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray

from validation.errors import UnsuitableError
from validation.mvkd import Mvkd
from voxlib.acoustics.analysis import Analysis
from voxlib.cache import Arrays
from voxlib.systems.protocol import Floats, Sample, System, Training, Unusable, UnusableError
from voxlib.systems.statistics import mvkd_of, tempered

#: A vowel is used if this many training speakers have it on each side.
_LEAST_SPEAKERS = 8


class VowelTokenSystem(System):
    """Its features hold a row per token: `ipa`, `tracks` (F1 to F3 in Hz) and the compared `values`."""

    needs_vowels = True

    @property
    def options(self) -> dict[str, object]:
        return {"mvkd": self.settings.mvkd}

    @abstractmethod
    def values(self, log_tracks: Floats) -> Floats:
        """The numbers to compare (tokens, n), from the logarithms of F1 to F3 (tokens, points, 3)."""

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
        tokens = [_tokens(samples) for samples in sides.values()]
        speakers = [np.array([one.speaker for one in samples]) for samples in sides.values()]
        fit, vowels = Arrays(), list[str]()
        for vowel in np.unique(tokens[0][0]):
            rows = [values[ipa == vowel] for ipa, values, _ in tokens]
            sources = [
                own[owner[ipa == vowel]] for (ipa, _, owner), own in zip(tokens, speakers, strict=True)
            ]
            if min(len(np.unique(own)) for own in sources) < _LEAST_SPEAKERS:
                continue
            # Each side has its own origin, because the telephone band raises F1 for everyone.
            origins = [own.mean(axis=0) for own in rows]
            centred = np.concatenate([own - origin for own, origin in zip(rows, origins, strict=True)])
            try:
                model = Mvkd.fit(
                    centred, np.concatenate(sources), published=self.settings.mvkd == "published"
                )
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
        total, compared = (
            np.zeros((len(questioned), len(known))),
            np.zeros((len(questioned), len(known)), bool),
        )
        first, second = _tokens(questioned), _tokens(known)
        for number, vowel in enumerate(fit["vowels"]):
            rows, *one = _means(first, vowel, fit[f"{number} questioned"])
            columns, *other = _means(second, vowel, fit[f"{number} known"])
            total[np.ix_(rows, columns)] += tempered(mvkd_of(fit, f"{number} ").ln_lr(*one, *other))
            compared[np.ix_(rows, columns)] = True
        return np.where(compared, total, np.nan)


Tokens = tuple[NDArray[np.str_], Floats, NDArray[np.intp]]


def _tokens(samples: Sequence[Sample]) -> Tokens:
    """All tokens' vowels and values, and the position of each one's recording."""
    ipa, values = (np.concatenate([one.features[name] for one in samples]) for name in ("ipa", "values"))
    return ipa, values, np.repeat(np.arange(len(samples)), [len(one.features["ipa"]) for one in samples])


def _means(tokens: Tokens, vowel: str, origin: Floats) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
    """The recordings that have this vowel, the mean of each one's tokens, and their number."""
    own = tokens[0] == vowel
    recordings, starts, counts = np.unique(tokens[2][own], return_index=True, return_counts=True)
    return recordings, np.add.reduceat(tokens[1][own] - origin, starts) / counts[:, None], counts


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
