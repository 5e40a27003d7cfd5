"""The commands `case new`, `case review`, `case run`, `verify` and `demo`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from voxlib.cli import options
from voxlib.cli.compare import conclude

app = typer.Typer()
case = typer.Typer(
    help="A case folder: start, review or run one.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(case, name="case")

CaseFolder = Annotated[Path, Argument(metavar="DIR", help="The case's folder.")]


@case.command()
def new(folder: CaseFolder) -> None:
    """Write a commented case.toml to fill in."""
    from voxlib.commands.case import new_case
    from voxlib.systems.network_file import fetched_path

    typer.echo(f"Wrote {new_case(folder)}. Fill it in with a text editor.")
    if not fetched_path().is_file():
        typer.echo("Get the speaker network, which more than halves the error: voxlib model fetch")
    typer.echo(f"Check the measurements: voxlib case review {folder}")
    typer.echo(f"Then run the case: voxlib case run {folder}")


@case.command()
def review(
    folder: CaseFolder,
    jobs: options.Jobs = None,
    cache: options.CacheFolder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Show the flagged vowels of every exhibit as the case will measure them, and no LR."""
    from voxlib.commands.reviewing import review_case

    reviewed = review_case(folder, runner=options.runner(jobs, cache, scheduler))
    typer.echo("\n".join([*reviewed.lines, f"Review sheet: {reviewed.folder / 'review.pdf'}"]))


@case.command()
def run(
    folder: CaseFolder,
    jobs: options.Jobs = None,
    cache: options.CacheFolder = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run a case, and write its report to DIR/results. Earlier runs are kept."""
    from voxlib.commands.case import RESULTS, case_file, run_case

    comparison = run_case(folder, runner=options.runner(jobs, cache, scheduler))
    conclude(comparison, case_file(folder).with_name(RESULTS))


@app.command()
def verify(
    folder: Annotated[Path, Argument(metavar="DIR", help="A case's folder, or any folder of results.")],
    model: options.Models = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Check a run's hashes, recompute it without the cache, and name whatever differs."""
    from voxlib.commands import verifying

    verification = verifying.verify(folder, model=model, runner=options.runner(jobs, scheduler=scheduler))
    for line in verification.lines:
        typer.echo(line)
    raise typer.Exit(0 if verification.passed else 1)


@app.command()
def demo(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder to fill.")],
    jobs: options.Jobs = None,
    cache: options.CacheFolder = None,
) -> None:
    """Make synthetic voices, validate on them and run a case. Needs no internet."""
    from voxlib.commands import demonstration

    for line in demonstration.demo(folder, runner=options.runner(jobs, cache)).lines:
        typer.echo(line)
