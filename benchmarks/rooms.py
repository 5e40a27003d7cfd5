"""Likelihood ratios in conditions that the population lacks: `python -m benchmarks.rooms`.

A third of the speakers at a time is left out of the population and dealt into groups. Each group is recorded
in rooms and with devices of its own, and all pairs within a group are compared with automatic matching.
A refused pair counts as an LR of 1. Each cell is the mean of the sexes, followed by each.
"""

import argparse
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import voxlib
from benchmarks.conversations import read
from benchmarks.material import MODEL, SPEECH
from benchmarks.scenes import Place, crowd, traffic, ventilation
from validation.arrays import Floats
from validation.folds import assign_folds
from validation.metrics import cllr
from validation.weighing import FUSED, Weigher
from voxlib.population.features import FeatureRequest, describe
from voxlib.population.selection import select_systems
from voxlib.population.summary import summarise
from voxlib.population.treatment import Treatment
from voxlib.recordings.model import Recording
from voxlib.systems.vectors import unit

PLACES = {
    "table": Place((0.3, 0.7), (0.6, 1.5), (ventilation,), (20, 35)),
    "interview": Place((0.25, 0.55), (0.5, 1.2), (ventilation,), (25, 38)),
    "far": Place((0.4, 0.8), (2, 3), (ventilation, crowd), (10, 18)),
    "street": Place(None, (0, 0), (traffic,), (10, 18), codec="amr-nb", seconds=20),
    "laptop": Place((0.25, 0.5), (0.25, 0.5), (ventilation,), (25, 40), codec="vorbis"),
    "hall": Place((0.9, 1.5), (2, 4), (ventilation,), (20, 30)),
    "speakerphone": Place((0.3, 0.7), (0.5, 1.5), (ventilation, crowd), (18, 30), codec="amr-nb", seconds=20),
}
#: The places of the questioned and of the known recordings. One name twice means one room and one device.
CONDITIONS = {
    "table": ("table", "table"),
    "far": ("far", "interview"),
    "street": ("street", "interview"),
    "streets": ("street", "street"),
    "laptop": ("laptop", "laptop"),
    "hall": ("hall", "hall"),
    "speakerphone": ("speakerphone", "interview"),
}
LINEUPS = {"no-download": ("pitch", "gmm-ubm"), "network": ("pitch", "gmm-ubm", "neural")}
SEXES = ("male", "female")
PARTS, GROUPS = 3, 3


def sessions(sex: str) -> pd.DataFrame:
    """The studio recordings, each with its speaker's `part` and `group`."""
    rows = pd.read_csv(SPEECH / f"{sex}.csv", dtype=str).query("condition == 'studio'")
    counts = rows.groupby("speaker").size()
    groups = assign_folds(list(counts.index), folds=PARTS * GROUPS, seed=0, strata=list(counts))
    return rows.assign(group=rows["speaker"].map(groups), part=lambda rows: rows["group"] % PARTS)


def recorded(rows: pd.DataFrame, place: str, folder: Path) -> list[Path]:
    """The files of one group's sessions in a place. Those that the folder lacks are made."""
    files = [folder / f"{place}-{Path(name).stem}.wav" for name in rows["audio"]]
    if not all(file.exists() for file in files):
        record = PLACES[place].recorder(np.random.default_rng(zlib.crc32(files[0].name.encode())))
        for name, file in zip(rows["audio"], files, strict=True):
            record(read(SPEECH / name), file)
    return files


def pairs_of(rows: pd.DataFrame, condition: str, folder: Path) -> pd.DataFrame:
    """Every pair of two sessions within a group: `questioned`, `known`, their speakers and `same`."""
    found = []
    for _, own in rows.groupby("group"):
        questioned, known = (
            own.assign(file=recorded(own, place, folder))[["file", "speaker", "audio", "part"]]
            for place in CONDITIONS[condition]
        )
        found.append(questioned.merge(known, how="cross").query("audio_x != audio_y"))
    pairs = pd.concat(found, ignore_index=True)
    pairs = pairs.rename(columns={"file_x": "questioned", "file_y": "known", "part_x": "part"})
    return pairs.assign(same=pairs["speaker_x"] == pairs["speaker_y"])


def compared(
    pairs: pd.DataFrame, sex: str, lineup: str, runner: voxlib.Runner, choices: dict[str, bool]
) -> Iterator[pd.DataFrame]:
    """The pairs of each part with their `log10_lr`, and the Cllr that their validation `claimed`."""
    settings = voxlib.Settings(systems=LINEUPS[lineup], model=MODEL if lineup == "network" else None)
    for _, own in pairs.groupby("part"):
        source = voxlib.PopulationSource(
            manifest=SPEECH / f"{sex}.csv", exclude_speakers=tuple(own["speaker_x"].unique())
        )
        asked = list(zip(own["questioned"], own["known"], strict=True))
        findings = voxlib.compare_pairs(
            asked, population=source, settings=settings, runner=runner, choices=choices
        ).findings
        weighed = {id(one.validation): one.validation for one in findings if one.log10_lr is not None}
        claims = {at: validation.assessment.result()["cllr"] for at, validation in weighed.items()}
        yield own.assign(
            log10_lr=[one.outcomes[FUSED].log10_lr for one in findings],
            unbounded=[one.outcomes[FUSED].unbounded for one in findings],
            claimed=[claims.get(id(one.validation), np.nan) for one in findings],
            reason=[one.refusal and one.refusal.code for one in findings],
        )


def peers(pairs: pd.DataFrame, runner: voxlib.Runner) -> dict[str, float]:
    """The Cllr of the network's plain cosine, and of that after each side's mean is subtracted.

    Both are calibrated on the very pairs that they score, which no case allows and which flatters them.
    """
    files = list(dict.fromkeys([*pairs["questioned"], *pairs["known"]]))
    vectors = dict(zip(files, _embeddings(files, runner), strict=True))
    pairs = pairs[
        [vectors[a] is not None and vectors[b] is not None for a, b in pairs[["questioned", "known"]].values]
    ]
    first, second = (np.array([vectors[file] for file in pairs[side]]) for side in ("questioned", "known"))
    scores = pd.DataFrame(
        {
            "cosine": (first * second).sum(axis=1),
            "centred": (unit(first - first.mean(axis=0)) * unit(second - second.mean(axis=0))).sum(axis=1),
        }
    )
    weigher = Weigher.fit(scores, pairs["same"], pairs["speaker_x"], pairs["speaker_y"], cap=None)
    return {name: cllr(weigher.apply(scores).unbounded[name], pairs["same"]) for name in scores}


def _embeddings(files: Sequence[Path], runner: voxlib.Runner) -> list[Floats | None]:
    """As the comparison left them in the cache. A recording in which no speech was found has none."""
    selection = select_systems(voxlib.Settings(model=MODEL))
    summaries = summarise([Recording(str(file), file) for file in files], runner, selection.network)
    neural = selection.systems["neural"]
    requests = [FeatureRequest(neural, one, Treatment(one.quality.band.unfiltered)) for one in summaries]
    describe(requests, runner := runner.remembering())
    samples = [request.sample(runner) for request in requests]
    return [None if isinstance(one, str) else one.features["embedding"][0] for one in samples]


def figures(pairs: pd.DataFrame) -> dict[str, float]:
    lrs = pairs["log10_lr"].fillna(0)
    return {
        "Cllr": cllr(lrs, pairs["same"]),
        "Claimed": pairs["claimed"].mean(),
        "Refused (%)": 100 * pairs["log10_lr"].isna().mean(),
        "Strangers at LR 10 or more (%)": 100 * (lrs[~pairs["same"]] >= 1).mean(),
    }


def cell(by_sex: Sequence[dict[str, float]], name: str) -> str:
    if name not in by_sex[0]:
        return ""
    show: Callable[[float], str] = ("{:.1f}" if "%" in name else "{:.3f}").format
    values = [own[name] for own in by_sex]
    return show(np.mean(values)) + (f" ({', '.join(map(show, values))})" if len(values) > 1 else "")


def main(options: argparse.Namespace, folder: Path) -> None:
    runner = voxlib.Runner(jobs=options.jobs, progress=sys.stderr.isatty())
    names = ["Cllr", "Claimed", "Refused (%)", "Strangers at LR 10 or more (%)", "cosine", "centred"]
    print(f"| Condition | Systems | {' | '.join(names[:4])} | Peer: cosine | Peer: means subtracted |")
    print("| --- " * 8 + "|")
    for condition in options.conditions:
        for lineup in options.lineups:
            by_sex = []
            for sex in options.sexes:
                pairs = pairs_of(sessions(sex).query(f"part < {options.parts}"), condition, folder)
                weighed = pd.concat(
                    compared(pairs, sex, lineup, runner, {"one_speaker": options.one_speaker})
                )
                weighed.to_csv(folder / f"{condition}-{lineup}-{sex}.csv", index=False)
                by_sex.append(figures(weighed) | (peers(pairs, runner) if lineup == "network" else {}))
            print(f"| {condition} | {lineup} | {' | '.join(cell(by_sex, n) for n in names)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--lineups", nargs="+", choices=LINEUPS, default=list(LINEUPS))
    parser.add_argument("--sexes", nargs="+", choices=SEXES, default=SEXES)
    parser.add_argument("--parts", type=int, default=PARTS, help="leave out only so many of the thirds")
    parser.add_argument(
        "--one-speaker", action="store_true", help="declare that each recording has one voice"
    )
    parser.add_argument("--jobs", type=int, help="the number of processes")
    parser.add_argument("--folder", type=Path, help="keep the recordings and each pair's result here")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (kept := chosen.folder or Path(temporary)).mkdir(parents=True, exist_ok=True)
        main(chosen, kept)
