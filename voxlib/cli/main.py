"""The `voxlib` command. Each command imports its library function when it runs, so that help is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from validation.errors import InputError, UnsuitableError
from voxlib.cli import (
    annotate,
    case,
    compare,
    evaluate,
    inspect,
    measure,
    praat,
    recordings,
    storage,
    validate,
)
from voxlib.version import __version__

app = typer.Typer(
    help="Forensic voice comparison: from recordings and TextGrids to a validated likelihood ratio.",
    epilog="Exit status: 0 done, 1 a criterion or verification failed, 2 bad input, 3 unsuitable material.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (inspect, recordings, annotate, measure, compare, validate, evaluate, case, praat, storage):
    app.add_typer(module.app)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"voxlib {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the release.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and turn a refusal into its message and exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A Windows code page lacks IPA and most alphabets.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The libraries are many objects and no garbage, so searching them at the start and the end is time lost.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(arguments, prog_name="voxlib")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except UnsuitableError as error:
        typer.echo(f"Unsuitable for comparison: {error}", err=True)
        sys.exit(3)
