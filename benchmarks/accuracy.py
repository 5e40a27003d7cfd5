"""The cross-validated accuracy of every system on the reference speech: `python -m benchmarks.accuracy`.

Each cell is the mean of the men's and the women's figure, followed by the two.
"""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import voxlib
from benchmarks.material import MODEL, SPEECH
from validation.folds import assign_folds
from validation.metrics import cllr
from voxlib.commands.validating import Validated
from voxlib.systems.registry import SYSTEMS

SEXES = ("male", "female")
NO_DOWNLOAD = tuple(name for name, system in SYSTEMS.items() if not system.needs_network)
SIVE = ("pitch", "phonemes", "stationary")
#: The last row leaves out each of this many parts of the speakers in turn.
PARTS = 3
RUNNER = voxlib.Runner(progress=True)


def validated(sex: str, condition: str, seconds: float | None = None, **settings: Any) -> Validated:
    model = None if "systems" in settings else MODEL
    definition = voxlib.ValidationSet(
        population=voxlib.PopulationSource(manifest=SPEECH / f"{sex}.csv"),
        durations=(seconds,) if seconds else (),
        settings=voxlib.Settings(
            questioned_condition=condition, known_condition="studio", model=model, **settings
        ),
    )
    return voxlib.validate(definition, runner=RUNNER)


def cell(figure: Callable[[str], float], digits: int = 3) -> str:
    male, female = map(figure, SEXES)
    return f"{(male + female) / 2:.{digits}f} ({male:.{digits}f}, {female:.{digits}f})"


def other_books(sex: str, run: Validated) -> float:
    """Cllr with the same-speaker trials limited to chapters of different books."""
    book = pd.read_csv(SPEECH / f"{sex}.csv", dtype=str).set_index("audio")["book"]
    fused = run.trials[run.trials["system"] == "fused"]
    apart = book[fused["questioned"]].to_numpy() != book[fused["known"]].to_numpy()
    kept = fused[apart | ~fused["same_speaker"]].dropna(subset="log10_lr")
    return cllr(kept["log10_lr"], kept["same_speaker"])


def fused_row(title: str, condition: str, seconds: float | None = None, **settings: Any) -> str:
    runs = {sex: validated(sex, condition, seconds, **settings) for sex in SEXES}
    cells = [cell(lambda sex, key=key: runs[sex].result[key]) for key in ("cllr", "cllr_min", "eer")]
    cells.append(cell(lambda sex: runs[sex].result["ci95_half_width"], 2))
    cells.append(cell(lambda sex: other_books(sex, runs[sex])))
    return f"| {title} | {' | '.join(cells)} |"


def fused() -> None:
    print("| Questioned against studio | Cllr | Cllr_min | EER | 95% half-width | Cllr, other books only |")
    print("| --- | --- | --- | --- | --- | --- |")
    print(fused_row("call, with the network", "call"))
    print(fused_row("call, no download", "call", systems=NO_DOWNLOAD))
    print(fused_row("call, SIVE's three", "call", systems=SIVE))
    print(fused_row("studio, with the network", "studio"))
    print(fused_row("studio, no download", "studio", systems=NO_DOWNLOAD))
    print(fused_row("studio, SIVE's three", "studio", systems=SIVE))
    for seconds in (10, 5):
        print(fused_row(f"{seconds} s of a call, with the network", "call", seconds))
        print(fused_row(f"{seconds} s of a call, no download", "call", seconds, systems=NO_DOWNLOAD))


def systems() -> None:
    conditions = ("call", "studio")
    runs = {key: validated(*key).result["systems"] for key in itertools.product(SEXES, conditions)}
    print("| System alone | Cllr, call | Cllr, studio |\n| --- | --- | --- |")
    for name in SYSTEMS:
        cells = [cell(lambda sex, c=c, name=name: runs[sex, c][name]["cllr"]) for c in conditions]
        print(f"| `{name}` | {' | '.join(cells)} |")
    published = {"systems": ("gmm-ubm",), "gmm_recipe": "published"}
    cells = [cell(lambda sex, c=c: validated(sex, c, **published).result["cllr"]) for c in conditions]
    print(f"| `gmm-ubm` as published | {' | '.join(cells)} |")


def left_out_pairs(sex: str) -> pd.DataFrame:
    """Calls of speakers outside the population, weighed against its studio recordings alone."""
    rows = pd.read_csv(SPEECH / f"{sex}.csv", dtype=str)
    rows["audio"] = [str(SPEECH / name) for name in rows["audio"]]
    sessions = rows.groupby("speaker")["session"].nunique()
    part = assign_folds(list(sessions.index), folds=PARTS, seed=0, strata=list(sessions > 1))
    found = []
    for number in range(PARTS):
        own = rows[rows["speaker"].map(part) == number]
        pairs = own[own["condition"] == "call"].merge(own[own["condition"] == "studio"], how="cross")
        pairs = pairs[(pairs["speaker_x"] != pairs["speaker_y"]) | (pairs["session_x"] != pairs["session_y"])]
        population = voxlib.PopulationSource(
            manifest=SPEECH / f"{sex}.csv",
            where=("condition=studio",),
            exclude_speakers=tuple(own["speaker"].unique()),
        )
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder) / "pairs.csv"
            pairs[["audio_x", "audio_y"]].to_csv(table, header=["questioned", "known"], index=False)
            compared = voxlib.compare_pairs(
                table, population=population, settings=voxlib.Settings(model=MODEL), runner=RUNNER
            )
        lrs = [np.nan if one.log10_lr is None else one.log10_lr for one in compared.findings]
        found.append(
            pd.DataFrame({"log10_lr": lrs, "same": (pairs["speaker_x"] == pairs["speaker_y"]).to_numpy()})
        )
    return pd.concat(found)


def simulated() -> None:
    pairs = {sex: left_out_pairs(sex) for sex in SEXES}
    # A pair that is refused counts as an LR of 1.
    cost = cell(lambda sex: cllr(pairs[sex]["log10_lr"].fillna(0), pairs[sex]["same"]))
    refused = cell(lambda sex: 100 * pairs[sex]["log10_lr"].isna().mean(), 1)
    print("| Simulated calls, left out of the population | Cllr | Pairs refused (%) |\n| --- | --- | --- |")
    print(f"| with the network, population of studio recordings only | {cost} | {refused} |")


if __name__ == "__main__":
    tables = {table.__name__: table for table in (fused, systems, simulated)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(tables)}; by default all")
    for name in parser.parse_args().tables or tables:
        tables[name]()
        print(flush=True)
