"""The `measure` command."""

from pathlib import Path
from typing import Annotated

import typer

from voxlib.cli import options

app = typer.Typer()


@app.command()
def measure(
    inputs: Annotated[
        list[str], typer.Argument(metavar="INPUT...", help="Audio files, folders or a manifest.")
    ],
    out: options.Out,
    review: Annotated[
        bool, typer.Option("--review", help="Also write review.pdf, with spectrograms of the flagged vowels.")
    ] = False,
    channel: options.Channel = None,
    tier: options.Tier = None,
    turn: options.Turn = None,
    inventory: options.Inventory = None,
    where: options.Where = None,
    exclude_speaker: options.ExcludeSpeaker = None,
    settings: options.SettingsFile = None,
    jobs: options.Jobs = None,
    cache: options.CacheFolder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure pitch, and the formants of the marked vowels, into CSV files and a workbook."""
    from voxlib.commands import measuring
    from voxlib.recordings.manifests.manifest import gather, is_table

    acoustics, read = None, [Path(given) for given in inputs if is_table(given)]
    if settings:
        from voxlib.population.settings import read_settings

        acoustics, read = read_settings(settings).acoustics, [*read, settings]
    choices = {"channel": channel, "tier": tier, "turn": turn, "inventory": inventory}
    measured = measuring.measure(
        gather(inputs, choices=choices, where=where, exclude_speakers=exclude_speaker),
        out=out,
        settings=acoustics,
        runner=options.runner(jobs, cache, scheduler),
        review=review,
        other_files=read,
    )
    for name, value in measured.totals().items():
        typer.echo(f"{name}: {value}")
    typer.echo(f"The results are in {out}. The workbook's sheet Notes lists every warning and exclusion.")
