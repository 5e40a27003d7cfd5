"""The `compare` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from validation.errors import InputError, UnsuitableError
from voxlib.cli import options

if TYPE_CHECKING:
    from voxlib.report.comparison import Comparison

app = typer.Typer()


@app.command()
def compare(
    out: options.Out,
    questioned: Annotated[
        list[str] | None,
        Option(metavar="AUDIO", help="The unknown speaker's recording, or a manifest. Repeatable."),
    ] = None,
    known: Annotated[
        list[str] | None,
        Option(metavar="AUDIO", help="A recording of the known speaker, or a manifest. Repeatable."),
    ] = None,
    pairs: Annotated[
        Path | None, Option(metavar="PAIRS.csv", help="A table with the columns questioned and known.")
    ] = None,
    population: Annotated[
        Path | None, Option(metavar="MANIFEST", help="The relevant population. Without it there is no LR.")
    ] = None,
    control: Annotated[
        list[str] | None,
        Option(metavar="AUDIO", help="Another person from the case's own source, or a manifest. Repeatable."),
    ] = None,
    questioned_condition: options.QuestionedCondition = None,
    known_condition: options.KnownCondition = None,
    systems: options.Systems = None,
    model: options.Models = None,
    channel: options.Channel = None,
    tier: options.Tier = None,
    turn: options.Turn = None,
    questioned_turn: Annotated[
        str | None, Option(metavar="NAME", help="Like --turn, for the questioned recordings alone.")
    ] = None,
    known_turn: Annotated[
        str | None, Option(metavar="NAME", help="Like --turn, for the known recordings alone.")
    ] = None,
    one_speaker: options.OneSpeaker = False,
    inventory: options.Inventory = None,
    where: options.Where = None,
    exclude_speaker: options.ExcludeSpeaker = None,
    settings: options.SettingsFile = None,
    jobs: options.Jobs = None,
    cache: options.CacheFolder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Compare questioned with known recordings, and weigh the evidence against a population."""
    if (questioned or known) if pairs else not (questioned and known):
        raise InputError("Give --questioned and --known, or else --pairs.")
    if not population and (pairs or where or exclude_speaker):
        raise InputError("--pairs, --where and --exclude-speaker need a population. Give --population.")
    if pairs and control:
        raise InputError("--control belongs to one case. Give it with --questioned and --known.")
    if pairs and (questioned_turn or known_turn):
        raise InputError(f"{pairs}: give each side's turn in the columns questioned_turn and known_turn.")
    from voxlib.commands import comparing
    from voxlib.population.settings import PopulationSource, read_settings

    rows = {"where": where, "exclude_speakers": exclude_speaker}
    shared: dict[str, Any] = {
        "population": population and PopulationSource(manifest=population).changed(**rows),
        "out": out,
        "settings": read_settings(settings).changed(
            questioned_condition=questioned_condition,
            known_condition=known_condition,
            systems=systems,
            model=model,
        ),
        "runner": options.runner(jobs, cache, scheduler),
        "choices": {
            "channel": channel,
            "tier": tier,
            "turn": turn,
            "questioned_turn": questioned_turn,
            "known_turn": known_turn,
            "one_speaker": one_speaker,
            "inventory": inventory,
        },
        "inputs": [settings] if settings else [],
    }
    if pairs:
        findings = comparing.compare_pairs(pairs, **shared).findings
        refused = sum(bool(finding.unsuitable) for finding in findings)
        typer.echo(f"Pairs: {len(findings)}, of which unsuitable for comparison: {refused}.")
        typer.echo(f"Each pair's LRs or reason: {out / 'trials.csv'}\nReport: {out / 'report.pdf'}")
    else:
        conclude(comparing.compare(questioned or [], known or [], controls=control or [], **shared), out)


def conclude(comparison: "Comparison", out: Path) -> None:
    """Print a case's findings, and exit with status 3 if any of its material is unsuitable."""
    from voxlib.report.listening import drafts_of
    from voxlib.report.summary import lines

    drafts = [f"Draft of the turns in {one.name}: {out / name}" for one, name in drafts_of(comparison)]
    for line in (*lines(comparison), *drafts, f"Report: {out / 'report.pdf'}"):
        typer.echo(line)
    if comparison.unsuitable:
        raise UnsuitableError("\n".join(comparison.unsuitable))
