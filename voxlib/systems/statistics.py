"""The back end for systems that give a few statistics per recording: MVKD with a recording as one row."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import ClassVar

import numpy as np
import pandas as pd

from validation.arrays import Floats
from validation.errors import UnsuitableError
from validation.mvkd import Mvkd
from voxlib.cache import Arrays
from voxlib.systems.protocol import Sample, System, Training, Unusable, UnusableError

#: A statistic counts as no farther from the population's median than this many standard deviations.
_REACH = 4.0
#: A frame that lies this many interquartile ranges from its recording's median is not used.
_FRAME_REACH = 3.0


class StatisticsSystem(System):
    """The back end for a few numbers per recording. A subclass gives `describe`.

    The features must hold `statistics`, of shape (1, n) and in any units, with NaN for what the band does not
    have. The score is asinh(ln(LR) / 3), where LR is the multivariate kernel-density (MVKD) likelihood ratio.

    References:
        Aitken, C. G. G. and Lucy, D. (2004). Evaluation of trace evidence in the form of multivariate data.
        Journal of the Royal Statistical Society, Series C (Applied Statistics), 53(1), 109-122.

    Examples:
        >>> import numpy as np
        >>> from voxlib.systems.pitch import Pitch
        >>> from voxlib.systems.protocol import Sample, Training
        >>> from voxlib.systems.settings import SystemSettings
        >>> def sample(hertz, speaker=""):
        ...     return Sample(f"{speaker} {hertz}", {"statistics": np.array([[hertz]])}, speaker)
        >>> random = np.random.default_rng(0)
        >>> sessions = random.normal(120, 15, 20) + random.normal(0, 3, (2, 20))
        >>> first, second = ([sample(f0, str(n)) for n, f0 in enumerate(row)] for row in sessions)
        >>> training = Training(first, second)
        >>> system = Pitch(SystemSettings())
        >>> scores = system.score(system.fit(training), training, [sample(100)], [sample(102), sample(140)])
        >>> (scores > 0).tolist()
        [[True, False]]
    """

    #: A name for each statistic. With them, a report shows which statistics the LR rests on.
    statistic_names: ClassVar[tuple[str, ...]] = ()

    def fit(self, training: Training) -> Arrays:
        sides = {"questioned": _rows(training.questioned), "known": _rows(training.known)}
        used = np.all([np.isfinite(rows).mean(axis=0) > 0.5 for rows in sides.values()], axis=0)
        fit = {"used": used}
        for side, rows in sides.items():
            fit[f"{side}_median"] = np.nanmedian(rows[:, used], axis=0)
            fit[f"{side}_reach"] = _REACH * np.nanstd(rows[:, used], axis=0)
        # A recording that stands on both sides is still one observation of its speaker.
        rows_of = {
            sample.key: (sample.speaker, row)
            for side, samples in (("questioned", training.questioned), ("known", training.known))
            for sample, row in zip(samples, _centred(fit, samples, side), strict=True)
        }
        speakers, observed = zip(*rows_of.values(), strict=True)
        try:
            return fit | asdict(Mvkd.fit(observed, speakers))
        except UnsuitableError as error:
            raise UnusableError(Unusable.POPULATION_LACKS_PAIRS) from error

    def score(
        self, fit: Arrays, training: Training, questioned: Sequence[Sample], known: Sequence[Sample]
    ) -> Floats:
        first, second = _centred(fit, questioned, "questioned"), _centred(fit, known, "known")
        ln_lr = mvkd_of(fit).ln_lr(first, np.ones(len(first)), second, np.ones(len(second)))
        return tempered(ln_lr / 3)


def mvkd_of(fit: Arrays, prefix: str = "") -> Mvkd:
    return Mvkd(*(fit[prefix + name] for name in ("origin", "basis", "kernel", "centres")))


def tempered(ln_lr: Floats) -> Floats:
    """Linear near 0 and logarithmic beyond, since a normal model's far tails are not to be believed."""
    return np.arcsinh(ln_lr)


def without_extremes(frames: pd.DataFrame) -> pd.DataFrame:
    """Blanks each frame in which any measure lies far from its median, as in a sound that is no speech."""
    lower, median, upper = (frames.quantile(share) for share in (0.25, 0.5, 0.75))
    extreme = ((frames - median).abs() > _FRAME_REACH * (upper - lower)).any(axis=1)
    return frames if extreme.mean() > 0.5 else frames.mask(extreme, axis=0)


def _rows(samples: Sequence[Sample]) -> Floats:
    return np.concatenate([sample.features["statistics"] for sample in samples])


def _centred(fit: Arrays, samples: Sequence[Sample], side: str) -> Floats:
    """Each side has its own origin, because a channel shifts every recording's statistics alike."""
    deviations = np.nan_to_num(_rows(samples)[:, fit["used"]] - fit[f"{side}_median"])
    return deviations.clip(-fit[f"{side}_reach"], fit[f"{side}_reach"])
