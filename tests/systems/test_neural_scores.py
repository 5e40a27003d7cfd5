"""`Neural.fit` and `Neural.score`: against their definition, on known speakers, and with the real network."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats
from scipy.spatial.distance import cdist

from validation.files.disk import sha256
from validation.metrics import eer
from voxlib.acoustics.analysis import Analysis
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.systems.neural import Neural
from voxlib.systems.protocol import Sample, Training, Unusable, UnusableError
from voxlib.systems.settings import SystemSettings

NEURAL = Neural(SystemSettings())
WIDTH = 40


def samples(vectors):
    """Row n is a recording of speaker n."""
    return [Sample("", {"embedding": row[None]}, f"speaker {n}") for n, row in enumerate(vectors)]


def scores(population, questioned, known):
    training = Training(*map(samples, population))
    return NEURAL.score(NEURAL.fit(training), training, samples(questioned), samples(known))


def two_sessions(seed, speakers):
    """Two embeddings of each speaker. Sessions differ much in three directions, and a little in all."""
    random = np.random.default_rng(seed)
    voices, directions = random.normal(size=(speakers, WIDTH)), random.normal(size=(3, WIDTH))
    sessions = random.normal(size=(2, speakers, 3)) @ directions
    return voices + sessions + random.normal(0, 0.5, (2, speakers, WIDTH))


def by_definition(population, questioned, known):
    """The score with a whole covariance matrix and SciPy's cosines, where voxlib keeps a few directions."""
    means = population.mean(axis=1)
    first, second = population - means[:, None]
    within = np.cov(first - second, rowvar=False)
    mean_variance = np.trace(within) / np.linalg.matrix_rank(within)
    whiten = linalg.cholesky(linalg.inv(within + 2 * mean_variance * np.eye(WIDTH)), lower=True)

    def cosines(rows, columns):
        return 1 - cdist((rows - means[0]) @ whiten, (columns - means[1]) @ whiten, "cosine")

    cosine = cosines(questioned, known)
    by_row = stats.zmap(cosine, cosines(questioned, population[1]), axis=1, ddof=1)
    by_column = stats.zmap(cosine, cosines(population[0], known), axis=0, ddof=1)
    return (by_row + by_column) / 4 + cosine / cosines(*population).std() / 2


@given(st.integers(0, 1000), st.sampled_from([6, 20, 90]))
def test_scores_equal_their_definition(seed, speakers):
    vectors = two_sessions(seed, speakers + 4)
    case = vectors[:, :speakers], vectors[0, speakers:], vectors[1, speakers + 1 :]
    assert scores(*case) == pytest.approx(by_definition(*case), abs=1e-9)


def test_a_channel_changes_no_score_and_new_speakers_are_told_apart_better_than_by_the_cosine():
    clean = two_sessions(0, 100)
    call = clean.copy()
    call[0] += np.random.default_rng(1).normal(0, 3, WIDTH)
    found, same = scores(call[:, :60], *call[:, 60:]), np.eye(40, dtype=bool)
    assert found == pytest.approx(scores(clean[:, :60], *clean[:, 60:]), abs=1e-9)
    cosine_without_the_channel = 1 - cdist(*clean[:, 60:], "cosine")
    assert eer(found.ravel(), same.ravel()) < eer(cosine_without_the_channel.ravel(), same.ravel()) / 3
    # Strangers' scores are standard scores.
    assert (found[~same].mean(), found[~same].std()) == pytest.approx((0, 1), abs=0.2)


def test_a_score_depends_on_no_other_recording_that_is_scored_with_it():
    vectors = two_sessions(2, 30)
    population, (questioned, known) = vectors[:, :25], vectors[:, 25:]
    alone = scores(population, questioned[3:4], known[1:2])
    assert alone[0, 0] == pytest.approx(scores(population, questioned, known)[3, 1], abs=1e-9)


def test_a_common_kind_of_voice_scores_lower_than_a_rare_one_that_is_as_similar():
    population = two_sessions(3, 60)
    population[:, :20, 0] += 15
    pair = np.zeros((2, WIDTH))
    pair[:, :2] = [[15, 0], [0, 15]]
    common, rare = scores(population, *(population.mean(axis=1)[:, None] + pair)).diagonal()
    assert rare > common + 1


def test_a_population_whose_two_sides_are_the_same_recordings_is_refused():
    side = samples(two_sessions(4, 20)[0])
    with pytest.raises(UnusableError, match=Unusable.POPULATION_LACKS_VARIATION):
        NEURAL.fit(Training(side, side))


def test_the_real_network_tells_new_speakers_apart_between_a_call_and_a_studio(shared):
    model = shared / "models" / "campplus.onnx"
    system = Neural(SystemSettings(model=model, model_sha256=sha256(model)))

    def described(row):
        speech = load(Recording("", shared / "speech" / row.audio, end=5), marks=False).speech
        return Sample(row.audio, system.describe(Analysis(speech)), row.speaker)

    table = pd.read_csv(shared / "speech" / "male.csv", dtype=str)
    calls, studio = [], []
    for _, rows in table.groupby("speaker"):
        if len(calls) < 12 and rows["session"].nunique() > 1 and "call" in set(rows["condition"]):
            call = rows.query("condition == 'call'").iloc[0]
            calls.append(described(call))
            studio.append(described(rows.query("condition == 'studio' and session != @call.session").iloc[0]))
    training = Training(calls[:8], studio[:8])
    found = system.score(system.fit(training), training, calls[8:], studio[8:])
    assert found.shape == (4, 4)
    assert found.diagonal().min() > found[~np.eye(4, dtype=bool)].max()
