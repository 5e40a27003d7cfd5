"""`voxlib evaluate`: validity and precision of any system's scores or likelihood ratios."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from voxlib.cli import options

app = typer.Typer()


@app.command()
def evaluate(
    trials: Annotated[Path, typer.Argument(metavar="TRIALS.csv", help="A row per trial, in CSV or xlsx.")],
    out: options.Out,
    system: Annotated[
        str | None, typer.Option(metavar="NAME", help="The system to report. By default fused, or the first.")
    ] = None,
    method: Annotated[
        Literal["logistic", "density"], typer.Option(help="How raw scores are calibrated.")
    ] = "logistic",
    folds: Annotated[int, typer.Option(metavar="N", min=3, max=100, help="Folds for raw scores.")] = 8,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The seed of the folds.")] = 0,
) -> None:
    """Judge any system's likelihood ratios or raw scores.

    The table needs one of the columns log10_lr, ln_lr, lr and score, and either same_speaker or both
    questioned_speaker and known_speaker. The columns group and system are optional.
    """
    from validation.evaluate import evaluate as run
    from validation.report.blocks import Text

    evaluation = run(trials, out, system=system, method=method, folds=folds, seed=seed)
    for block in evaluation.verdict():
        if isinstance(block, Text):
            typer.echo(block.text)
    typer.echo(f"Report: {out / 'report.pdf'}")
