"""`voxlib praat install`, and the commands through which the plug-in's scripts reach Python."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from voxlib.cli import options

app = typer.Typer()
praat = typer.Typer(help="The Praat plug-in.", no_args_is_help=True)
app.add_typer(praat, name="praat")


@praat.command()
def install(
    to: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Praat's preferences folder. By default, one for Praat 6 and 7."),
    ] = None,
) -> None:
    """Add voxlib's commands to Praat's menus."""
    from importlib.util import find_spec

    from voxlib.praat.install import install

    for plugin in install(to):
        typer.echo(f"Installed {plugin}")
    if to:
        typer.echo("Praat 6 loads plug-ins from the folder in its option --pref-dir, but Praat 7 does not.")
    if not find_spec("_tkinter"):
        typer.echo(
            "This Python has no tkinter, so the plug-in cannot show its progress or be cancelled. To add it, "
            "install python3-tk on Debian and Ubuntu, or python-tk with Homebrew."
        )
    typer.echo("Restart Praat, select a Sound, and look for the button voxlib.")


@praat.command(hidden=True)
def answer(context: typer.Context, job: Path) -> None:
    """Answer a request from one of the plug-in's scripts."""
    from voxlib.praat.watching import answer_watched

    if not answer_watched(job):
        _work(context, job, watched=False)


@praat.command(hidden=True)
def watch(job: Path) -> None:
    """Show the progress and the result of a request for which Praat does not wait."""
    from voxlib.praat.watching import watch_in_background

    watch_in_background(job)


@praat.command(hidden=True)
def work(context: typer.Context, job: Path) -> None:
    """Carry out a request, and report its progress to the process that watches it."""
    _work(context, job, watched=True)


def _work(context: typer.Context, job: Path, *, watched: bool) -> None:
    from voxlib.praat.answer import answer
    from voxlib.praat.progress import Reporter

    reporter = Reporter()
    if watched:
        reporter.connect()
    options.PROGRESS.set(reporter)
    answer(job, partial(context.find_root().command.main, prog_name="voxlib"), reporter)
