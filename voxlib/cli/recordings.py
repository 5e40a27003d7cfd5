"""The commands that work on recordings before any is measured: manifest and process."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from voxlib.cli import options

app = typer.Typer()


@app.command()
def manifest(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="The folder that holds the recordings.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new manifest, .csv or .xlsx.")],
    pattern: Annotated[
        str | None,
        Option(metavar="P", help='How the files are named, such as "{speaker}({session})_{condition}".'),
    ] = None,
) -> None:
    """Write a first manifest from a folder per speaker, or from the files' names."""
    from voxlib.recordings.manifests.listing import make_manifest, summary

    typer.echo(summary(make_manifest(folder, out, pattern=pattern), out))


@app.command()
def process(
    audio: Annotated[Path, Argument(metavar="AUDIO", help="The recording, which is never changed.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new WAV file.")],
    channel: options.Channel = None,
    start: Annotated[float | None, Option(metavar="SECONDS", help="Cut off what comes before.")] = None,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Cut off what comes after.")] = None,
    hum: Annotated[float | None, Option(metavar="HZ", help="Remove hum of this mains frequency.")] = None,
    denoise: Annotated[bool, Option("--denoise", help="Reduce steady noise, for listening only.")] = False,
    low: Annotated[float | None, Option(metavar="HZ", help="Band-pass: remove what lies below.")] = None,
    high: Annotated[float | None, Option(metavar="HZ", help="Band-pass: remove what lies above.")] = None,
    simulate: Annotated[str | None, Option(metavar="NAME", help="Simulate a recording condition.")] = None,
    rate: Annotated[int | None, Option(metavar="HZ", help="Resample. By default, the source's.")] = None,
    raw_rate: Annotated[
        int | None, Option(metavar="HZ", help="The sampling rate of a file without a header.")
    ] = None,
    raw_encoding: Annotated[
        str | None, Option(metavar="NAME", help="The encoding of such a file, such as s16le, ulaw or vox.")
    ] = None,
) -> None:
    """Write a cut, filtered or converted copy as WAV, with a log."""
    from voxlib.recordings import custody, processing

    log = processing.process(
        audio, out, channel=channel, start=start, end=end, hum=hum, denoise=denoise, low=low, high=high,
        simulate=simulate, rate=rate, raw_rate=raw_rate, raw_encoding=raw_encoding,
    )  # fmt: skip
    warnings = [f"Warning: {warning}" for warning in log["input"]["warnings"]]
    typer.echo("\n".join([*warnings, *log["steps"], f"Wrote {out} and {custody.log_path(out)}."]))
