"""`voxlib praat install`, and the command through which the plug-in's scripts reach Python."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()
praat = typer.Typer(help="The Praat plug-in.", no_args_is_help=True)
app.add_typer(praat, name="praat")


@praat.command()
def install(
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Praat's preferences folder. By default, those of Praat 6 and 7."),
    ] = None,
) -> None:
    """Add voxlib's commands to Praat's menus."""
    from voxlib.praat.install import install

    for plugin in install(to):
        typer.echo(f"Installed {plugin}")
    typer.echo("Restart Praat, select a Sound, and look for the button voxlib.")


@praat.command(hidden=True)
def answer(job: Path) -> None:
    """Answer a request from one of the plug-in's scripts."""
    from voxlib.cli.main import main
    from voxlib.praat.answer import answer

    answer(job, main)
