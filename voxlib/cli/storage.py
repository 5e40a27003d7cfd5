"""The commands for what voxlib keeps on the computer: the speaker network and the cache."""

from pathlib import Path
from typing import Annotated

import typer

from voxlib.cli import options

app = typer.Typer()
model = typer.Typer(help="The speaker network.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(model, name="model")


@model.command()
def fetch(
    copy: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Take this copy instead of downloading.")
    ] = None,
) -> None:
    """Download the speaker network (28 MB) from huggingface.co, and check its hash."""
    from voxlib.systems.network_file import fetch_model

    typer.echo(f"The speaker network is {fetch_model(copy)}. The system `neural` now runs by default.")


@app.command()
def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Delete every entry.")] = False,
    folder: options.CacheFolder = None,
) -> None:
    """Show where the cache lies and its size, or clear it. It holds voice data."""
    from voxlib.cache import Cache, default_folder

    store = Cache(folder or default_folder())
    if clear:
        store.clear()
    sizes = [path.stat().st_size for path in store.files()]
    typer.echo(f"{store.folder}\n{len(sizes)} entries, {sum(sizes) / 1e6:.1f} MB")
