from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from validation.folds import assign_folds
from validation.weighing import cross_validate


@pytest.fixture(scope="session")
def simulate():
    """Trials whose scores are normal with unit variance, the same-speaker mean higher by each system's d'.

    Half of the variance belongs to the pair of speakers, so that a speaker's trials are dependent.
    """

    def make(separations, *, speakers=40, repeats=5, seed=0):
        random = np.random.default_rng(seed)
        questioned, known = (axis.ravel().repeat(repeats) for axis in np.indices((speakers, speakers)))
        same = questioned == known
        pair = np.minimum(questioned, known) * speakers + np.maximum(questioned, known)
        scores = pd.DataFrame(
            {
                name: d * same
                + (random.normal(size=speakers**2)[pair] + random.normal(size=len(pair))) / 2**0.5
                for name, d in separations.items()
            }
        )
        folds = assign_folds(range(speakers), folds=8, seed=seed)

        def weigh(table=scores, **options):
            return cross_validate(
                table, same, questioned, known, **{"folds": folds, "cap": speakers, **options}
            )

        return SimpleNamespace(
            scores=scores, same=same, questioned=questioned, known=known, pair=pair, folds=folds, weigh=weigh
        )

    return make
