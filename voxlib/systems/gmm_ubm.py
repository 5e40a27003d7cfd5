"""Cepstra under a universal background model that is trained on the laboratory's own population."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.cepstra import mapped_mfccs, root_cepstra
from voxlib.acoustics.manner import cepstral_manner
from voxlib.cache import Arrays
from voxlib.systems.mixture import Array, Mixture
from voxlib.systems.protocol import Floats, Sample, System, Training, Unusable, UnusableError, evenly
from voxlib.systems.vectors import fit_back_end, score_vectors, unit

#: The fewest frames of a recording, and the most that are kept: five minutes' worth, evenly spread.
_FEWEST_FRAMES, _MOST_FRAMES = 50, 30_000
#: A mixture gets one component for this many frames, up to the recipe's most.
_FRAMES_PER_COMPONENT = 400
_MOST_COMPONENTS = {"supervector": 128, "published": 512}
#: How many frames it takes to move a component's mean halfway from the background's.
_RELEVANCE = {"supervector": 8.0, "published": 16.0}
#: The published recipe scores each frame on the background's best components.
_BEST = 5


class GmmUbm(System):
    name = "gmm-ubm"
    summary = "The short-term spectra of all speech, compared under a mixture model of the population."
    descriptive = False

    @property
    def options(self) -> dict[str, object]:
        return {"recipe": self.settings.gmm_recipe}

    @property
    def wants_calls(self) -> bool:
        return not self._published

    @property
    def learns_rooms(self) -> bool:
        return not self._published

    @property
    def _published(self) -> bool:
        return self.settings.gmm_recipe == "published"

    def describe(self, analysis: Analysis) -> Arrays:
        frames = (mapped_mfccs if self._published else root_cepstra)(analysis.speech, analysis.speech.spoken)
        if len(frames) < _FEWEST_FRAMES:
            raise UnusableError(Unusable.LITTLE_SPEECH)
        kept = frames[evenly(len(frames), _MOST_FRAMES)].astype(np.float16)
        return {"cepstra": kept, "manner": cepstral_manner(frames)}

    def fit(self, training: Training) -> Arrays:
        background = self._background(training)
        fit = asdict(background)
        if self._published:
            return fit
        # Each condition has its own origin, so that what a recording happens to say cannot pose as a voice.
        sides = []
        for side, samples in (("questioned", training.questioned), ("known", training.known)):
            statistics = _statistics(background, samples)
            fit[f"{side}_origins"] = np.array(
                [sums.sum(axis=0) / (counts.sum(axis=0)[:, None] + 1e-3) for counts, sums in statistics]
            )
            sides.append(_supervectors(background, statistics, fit[f"{side}_origins"]))
        questioned, known = sides
        in_rooms = [
            _supervectors(background, [_sums(background, sample.in_rooms)], fit["known_origins"])
            for sample in training.known
            if sample.in_rooms
        ]
        return fit | fit_back_end(training, questioned, known, in_rooms)

    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        background = Mixture(fit["weights"], fit["means"], fit["variances"])
        if self._published:
            return _mean_log_ratios(background, questioned, known)
        return score_vectors(
            fit,
            _supervectors(background, _statistics(background, questioned), fit["questioned_origins"]),
            _supervectors(background, _statistics(background, known), fit["known_origins"]),
        )

    def speech_statistics(self, features: Arrays) -> Floats | None:
        """How much each coefficient varies. The published recipe maps that away."""
        return None if self._published else np.log(features["cepstra"].std(axis=0, dtype=np.float64) + 1e-9)

    def manner(self, features: Arrays) -> Floats | None:
        return features["manner"].ravel()

    def _background(self, training: Training) -> Mixture:
        samples = {sample.key: sample for sample in (*training.questioned, *training.known)}.values()
        parts = [one["cepstra"] for sample in samples for one in (sample.features, sample.as_call) if one]
        most = _MOST_COMPONENTS[self.settings.gmm_recipe]
        each = -(-most * _FRAMES_PER_COMPONENT // len(parts))
        frames = np.concatenate([part[evenly(len(part), each)] for part in parts])
        allowed = sum(map(len, parts)) / _FRAMES_PER_COMPONENT
        return Mixture.train(frames, min(most, 2 ** int(np.log2(max(allowed, 1)))))


def _statistics(background: Mixture, samples: Sequence[Sample]) -> list[tuple[Array, Array]]:
    """Counts (n, components) and sums (n, components, width) of the recordings, then of their calls."""
    versions = [[sample.features for sample in samples]]
    if any(sample.as_call for sample in samples):
        versions.append([sample.as_call or sample.features for sample in samples])
    return [_sums(background, version) for version in versions]


def _sums(background: Mixture, features: Sequence[Arrays]) -> tuple[Array, Array]:
    counts, sums = zip(*(background.statistics(one["cepstra"]) for one in features), strict=True)
    return np.array(counts), np.array(sums)


def _supervectors(background: Mixture, statistics: list[tuple[Array, Array]], origins: Array) -> Array:
    """How far each recording pulls each component's mean, summed over the recording and its call."""
    scale = np.sqrt(background.weights[:, None] / background.variances)
    vectors = []
    for (counts, sums), origin in zip(statistics, origins, strict=False):
        shifts = (sums - counts[..., None] * origin) / (counts[..., None] + _RELEVANCE["supervector"])
        shifts *= scale
        # A sound that is no speech pulls a few components far, so none counts for more than the median.
        lengths = np.linalg.norm(shifts, axis=2, keepdims=True) + 1e-12
        shifts *= np.minimum(1, np.median(lengths, axis=1, keepdims=True) / lengths)
        vectors.append(unit(shifts.reshape(len(counts), -1)))
    return unit(np.sum(vectors, axis=0)).astype(np.float32)


def _mean_log_ratios(background: Mixture, questioned: Sequence[Sample], known: Sequence[Sample]) -> Floats:
    """The mean log LR per frame of each known speaker's adapted mixture against the background."""
    counts, sums = _statistics(background, known)[0]
    shifts = (sums - counts[..., None] * background.means) / (counts[..., None] + _RELEVANCE["published"])
    slopes = (shifts / background.variances).transpose(1, 2, 0)
    offsets = ((background.means + shifts / 2) * shifts / background.variances).sum(axis=2).T
    scores = np.empty((len(questioned), len(known)))
    for row, sample in enumerate(questioned):
        frames = sample.features["cepstra"].astype(np.float64)
        densities = background.log_densities(frames)
        best = densities >= np.sort(densities, axis=0)[-min(_BEST, len(densities))]
        shares = np.exp(densities - densities.max(axis=0), dtype=np.float64) * best
        ratios = np.zeros((len(frames), len(known)))
        for component, used in enumerate(best):
            gain = frames[used] @ slopes[component] - offsets[component]
            ratios[used] += shares[component, used, None] * np.exp(gain.clip(-200, 200))
        scores[row] = np.log(ratios / shares.sum(axis=0)[:, None]).mean(axis=0)
    return scores
