"""The commands that work on recordings before any is measured: inspect, manifest and process."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from validation.errors import InputError
from voxlib.cli import options

app = typer.Typer()


def _say(text: str) -> None:
    """Print text that may hold IPA, also where the output is in a Windows code page."""
    encoding = sys.stdout.encoding or "utf-8"
    typer.echo(text.encode(encoding, "backslashreplace").decode(encoding))


@app.command()
def inspect(
    audio: Annotated[list[str], Argument(metavar="AUDIO...", help="Audio files, folders or manifests.")],
    as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False,
    channel: options.Channel = None,
    tier: options.Tier = None,
    turn: options.Turn = None,
    inventory: options.Inventory = None,
) -> None:
    """Show each recording's format, hash, speech, noise, band and vowels."""
    from voxlib.recordings import inspection
    from voxlib.recordings.manifest import gather

    choices = {"channel": channel, "tier": tier, "turn": turn, "inventory": inventory}
    entries, problems = [], []
    for recording in gather(audio, choices=choices):
        try:
            result = inspection.inspect(recording)
        except InputError as error:
            problems.append(str(error))
            continue
        entries.append(result.as_dict())
        if not as_json:
            _say(f"{result}\n")
    if as_json:
        typer.echo(json.dumps(entries, indent=2))
    if problems:
        raise InputError("\n".join(problems))


@app.command()
def manifest(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A folder with one folder per speaker.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new manifest, .csv or .xlsx.")],
) -> None:
    """Write a first manifest from a folder per speaker."""
    from voxlib.recordings.manifest import make_manifest

    recordings = make_manifest(folder, out)
    _say(
        f"{out}: {len(recordings)} recordings of {len({row.speaker for row in recordings})} speakers.\n"
        "Check the columns session and condition: recordings made on one occasion need the same session."
    )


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
) -> None:
    """Write a cut, filtered or converted copy as WAV, with a log."""
    from voxlib.recordings import processing

    steps = processing.Steps(channel, start, end, hum, denoise, low, high, simulate, rate)
    log = processing.process(audio, out, steps)
    warnings = [f"Warning: {warning}" for warning in log["input"]["warnings"]]
    _say("\n".join([*warnings, *log["steps"], f"Wrote {out} and {processing.log_path(out)}."]))
