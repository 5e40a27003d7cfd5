"""The command that describes recordings: inspect."""

import json
from typing import Annotated

import typer
from typer import Argument, Option

from validation.errors import InputError
from voxlib.cli import options

app = typer.Typer()


@app.command()
def inspect(
    audio: Annotated[list[str], Argument(metavar="AUDIO...", help="Audio files, folders or manifests.")],
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
    model: options.Model = None,
    channel: options.Channel = None,
    tier: options.Tier = None,
    turn: options.Turn = None,
    inventory: options.Inventory = None,
) -> None:
    """Show each recording's format, hash, speech, voices, noise, band and vowels."""
    from voxlib.commands import inspecting
    from voxlib.recordings.manifests.manifest import gather

    choices = {"channel": channel, "tier": tier, "turn": turn, "inventory": inventory}
    entries, problems = [], []
    for recording in gather(audio, choices=choices):
        try:
            result = inspecting.inspect(recording, model=model)
        except InputError as error:
            problems.append(str(error))
            continue
        entries.append(result.as_dict())
        if not as_json:
            typer.echo(f"{result}\n")
    if as_json:
        typer.echo(json.dumps(entries, indent=2))
    if problems:
        raise InputError("\n".join(problems))
