"""Speed and memory of the statistics, each against its peer in the same run.

python -m benchmarks.statistics [metrics] [nested] [memory]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.material import SHARED
from validation.arrays import LN10, Floats
from validation.metrics import cllr, metrics
from validation.nested import SMOOTHING, nested_calibration, nested_mvkd

TOKENS = SHARED / "oracles" / "morrison2011" / "tokens.csv"
VOWELS = ("eI", "oU", "aU", "OI")
#: The peer runs one of this many trials, and its time is scaled up. Its trials share no work.
PEER_STRIDE = 21

Result = TypeVar("Result")
Row = tuple[str, str, str, str]


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The least CPU time in seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def metric_speed() -> list[Row]:
    from llreval.quick_eval import scoreslabels_2_eer_cllr_mincllr

    random, rows = np.random.default_rng(0), []
    for share in (0.01, 0.5):
        same = random.random(1_000_000) < share
        log10_lr = random.normal(np.where(same, 1.0, -1.0))
        ln_lr, labels = log10_lr * LN10, same.astype(int)
        ours, found = timed(partial(metrics, log10_lr, same), 5)
        theirs, expected = timed(partial(scoreslabels_2_eer_cllr_mincllr, ln_lr, labels), 5)
        np.testing.assert_allclose([found.eer, found.cllr, found.cllr_min], expected, atol=1e-6)
        work = f"Cllr, Cllr_min and EER of a million trials, {share:.0%} same-speaker"
        rows.append((work, f"{ours:.3f} s", f"{theirs:.3f} s (llreval)", f"{theirs / ours:.1f}x"))
    return rows


def plain_mvkd(background: list[Floats], first: Floats, second: Floats) -> float:
    """The published formula in NumPy, fitted from the background's rows."""
    m, p = len(background), first.shape[1]
    counts = np.array([len(rows) for rows in background])
    means = np.array([rows.mean(axis=0) for rows in background])
    scatters = np.array(
        [(rows - mean).T @ (rows - mean) for rows, mean in zip(background, means, strict=True)]
    )
    within = scatters.sum(axis=0) / (counts.sum() - m)
    between = np.cov(means.T) - (scatters / (counts - 1)[:, None, None]).sum(axis=0) / counts.sum()
    kernel = (4 / ((2 * p + 1) * m)) ** (2 / (p + 4)) * between

    def normal(offsets: Floats, covariance: Floats) -> Floats:
        distances = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=-1)
        return -0.5 * (np.linalg.slogdet(covariance)[1] + distances)

    def typicality(rows: Floats) -> float:
        return np.logaddexp.reduce(normal(rows.mean(axis=0) - means, within / len(rows) + kernel)) - np.log(m)

    similarity = normal(first.mean(axis=0) - second.mean(axis=0), within / len(first) + within / len(second))
    return float(similarity + typicality(np.vstack([first, second])) - typicality(first) - typicality(second))


def plain_protocol(vowels: list[pd.DataFrame], trials: list[tuple[int, int]]) -> Floats:
    """Fused ln LRs, refitting each background with NumPy and each calibration with scikit-learn."""
    from sklearn.linear_model import LogisticRegression

    pooled = [[part.filter(like="dct").to_numpy() for _, part in v.groupby("speaker")] for v in vowels]
    split = [
        [part.filter(like="dct").to_numpy() for _, part in v.groupby(["speaker", "session"])] for v in vowels
    ]

    def scores(u: int, v: int, *others: int) -> list[float]:
        return [
            plain_mvkd(
                [rows for s, rows in enumerate(both) if s not in (u, v, *others)], own[2 * u], own[2 * v + 1]
            )
            for both, own in zip(pooled, split, strict=True)
        ]

    results = []
    for i, j in trials:
        pairs = list(combinations_with_replacement(sorted(set(range(len(pooled[0]))) - {i, j}), 2))
        inputs, same = np.array([scores(u, v, i, j) for u, v in pairs]), np.array([u == v for u, v in pairs])
        weights = np.where(same, 1 / same.sum(), 1 / (~same).sum())
        model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
        model.fit(np.vstack([inputs] * 2), np.append(same, ~same), np.append(weights, SMOOTHING * weights))
        results.append(model.decision_function([scores(i, j)])[0])
    return np.array(results)


def nested_speed() -> list[Row]:
    import sklearn.linear_model  # noqa: F401 (so that the peer is not timed importing it)

    tokens = pd.read_csv(TOKENS)
    vowels = [tokens[tokens["vowel"] == vowel] for vowel in VOWELS]
    ours, found = timed(
        lambda: nested_calibration(
            [nested_mvkd(v.filter(like="dct"), v["speaker"], v["session"], published=True) for v in vowels]
        )
    )
    trials = list(combinations_with_replacement(range(tokens["speaker"].nunique()), 2))
    theirs, expected = timed(lambda: plain_protocol(vowels, trials[1::PEER_STRIDE]))
    np.testing.assert_allclose(found[1::PEER_STRIDE], expected, atol=1e-4)
    theirs *= len(trials) / len(expected)
    fused = cllr(found / LN10, [i == j for i, j in trials])
    work = f"Morrison's nested protocol, four vowels fused (Cllr {fused:.3f})"
    peer = f"{theirs:.0f} s (NumPy and scikit-learn, scaled from {len(expected)} of {len(trials)} trials)"
    return [(work, f"{ours:.1f} s", peer, f"{theirs / ours:.0f}x")]


def write_trials(path: Path, column: str) -> None:
    """Ten million trials of 1,000 speakers, in groups of two."""
    random = np.random.default_rng(0)
    questioned, known = np.indices((1000, 1000)).reshape(2, -1)
    table = pd.DataFrame({"questioned_speaker": questioned, "known_speaker": known})
    for repeat in range(10):
        table["group"] = table.index + repeat // 2 * len(table)
        table[column] = random.normal(np.where(questioned == known, 1.5, -1.5)).round(6)
        table.to_csv(path, mode="a", header=not repeat, index=False, encoding="utf-8")


def memory() -> list[Row]:
    """The peak resident memory of the whole command. This part needs Linux or macOS."""
    rows = []
    for column in ("log10_lr", "score"):
        with tempfile.TemporaryDirectory() as folder:
            write_trials(path := Path(folder, "input.csv"), column)
            command = [sys.executable, "-m", "voxlib", "evaluate", str(path), "--out", f"{folder}/out"]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            raise RuntimeError(f"{command} failed")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
        found = f"{peak:.2f} GB, {usage.ru_utime + usage.ru_stime:.0f} s"
        rows.append((f"`voxlib evaluate`, ten million `{column}` rows", found, "limit 2 GB", ""))
    return rows


def main() -> None:
    parts = {"metrics": metric_speed, "nested": nested_speed, "memory": memory}
    print("| Work | voxlib | Against | Ratio |\n| --- | --- | --- | --- |")
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            for row in parts[name]():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
