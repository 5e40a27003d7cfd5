"""`voxlib evaluate`: validity and precision of any system's scores or likelihood ratios."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from voxlib.cli import options

app = typer.Typer()


@app.command()
def evaluate(
    trials: Annotated[Path, typer.Argument(metavar="TRIALS.csv", help="A table or list of trials.")],
    out: options.Out,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A second file that says which trials are targets.")
    ] = None,
    values: Annotated[
        Literal["score", "log10_lr", "ln_lr", "lr"] | None,
        typer.Option(help="What the numbers in a file without a header are. By default, raw scores."),
    ] = None,
    speaker_before: Annotated[
        str | None,
        typer.Option(metavar="CHARACTER", help="Take each speaker from the recording's name, up to this."),
    ] = None,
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
    questioned_speaker and known_speaker. The columns group and system are optional. Score and key files
    in Kaldi's, VoxCeleb's and NIST's formats are read as they are.
    """
    from validation.evaluate import evaluate as run
    from validation.report.blocks import Text
    from validation.report.evaluation import evaluation_verdict

    evaluation = run(
        trials,
        out,
        key=key,
        values=values,
        speaker_before=speaker_before,
        system=system,
        method=method,
        folds=folds,
        seed=seed,
    )
    for block in evaluation_verdict(evaluation):
        if isinstance(block, Text):
            typer.echo(block.text)
    typer.echo(f"Report: {out / 'report.pdf'}")
