"""Speaker embeddings from a neural network, with a back end adapted to the population."""

from collections.abc import Sequence

import numpy as np

from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.embedding import embed
from voxlib.cache import Arrays
from voxlib.recordings.spans import total
from voxlib.systems.protocol import Floats, Sample, System, Training, Unusable, UnusableError
from voxlib.systems.vectors import fit_back_end, score_vectors

_LEAST_SECONDS = 0.5


class Neural(System):
    name = "neural"
    summary = "A neural network's description of each voice, compared after adapting to the population."
    needs_network = True
    resists_lines = True
    # The network was trained on mixed channels, and narrowing the known recording only loses information.
    keeps_band = True
    descriptive = False

    @property
    def options(self) -> dict[str, object]:
        return {"model": self.settings.model_sha256}

    def describe(self, analysis: Analysis) -> Arrays:
        if total(analysis.speech.spoken) < _LEAST_SECONDS:
            raise UnusableError(Unusable.LITTLE_SPEECH)
        (model,), (digest,) = self.settings.models, self.settings.model_hashes
        return {"embedding": embed(analysis.speech, analysis.speech.spoken, model, model_sha256=digest)[None]}

    def fit(self, training: Training) -> Arrays:
        return fit_back_end(training, _embeddings(training.questioned), _embeddings(training.known))

    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        return score_vectors(fit, _embeddings(questioned), _embeddings(known))

    def voice_vector(self, features: Arrays) -> Floats:
        return features["embedding"][0]


def _embeddings(samples: Sequence[Sample]) -> Floats:
    return np.concatenate([sample.features["embedding"] for sample in samples])
