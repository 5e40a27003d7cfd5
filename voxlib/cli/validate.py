"""The `validate` command."""

from pathlib import Path
from typing import Annotated

import typer

from voxlib.cli import options

app = typer.Typer()


@app.command()
def validate(
    source: Annotated[
        Path, typer.Argument(metavar="MANIFEST|SET.toml", help="A population, or a validation set.")
    ],
    out: options.Out,
    baseline: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Recompute, and compare with this approved run.")
    ] = None,
    duration: Annotated[
        list[float] | None,
        typer.Option(
            metavar="SECONDS", min=2, max=3600, help="Cut the questioned speech to this. Repeatable."
        ),
    ] = None,
    questioned_condition: options.QuestionedCondition = None,
    known_condition: options.KnownCondition = None,
    systems: options.Systems = None,
    model: options.Models = None,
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
    """Measure how valid and precise the likelihood ratios are on a population."""
    from validation.report.qa import criteria_lines, drift_lines
    from voxlib.commands import validating
    from voxlib.population.settings import read_settings

    found = validating.read_set(source)
    rows = {"where": where, "exclude_speakers": exclude_speaker}
    choices = {"channel": channel, "tier": tier, "turn": turn, "inventory": inventory} | rows
    changes = {
        "durations": tuple(duration or found.durations),
        "population": found.population.changed(**choices),
        "settings": (read_settings(settings) if settings else found.settings).changed(
            questioned_condition=questioned_condition,
            known_condition=known_condition,
            systems=systems,
            model=model,
        ),
    }
    validated = validating.validate(
        found.model_copy(update=changes),
        out=out,
        baseline=baseline,
        runner=options.runner(jobs, cache, scheduler),
        inputs=[source, *filter(None, [settings])],
    )
    table = validated.summary[["system", "cllr", "cllr_min", "eer", "ci95_half_width"]]
    typer.echo(table.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))
    for line in (
        *validated.notes,
        *criteria_lines(validated.acceptance),
        *(drift_lines(validated.drift) if validated.drift else ()),
    ):
        typer.echo(line)
    typer.echo(f"Report: {out / 'report.pdf'}")
    raise typer.Exit(0 if validated.passed else 1)
