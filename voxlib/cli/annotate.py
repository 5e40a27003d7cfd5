"""`voxlib segment` and `voxlib transcribe`."""

from collections import Counter
from pathlib import Path
from textwrap import shorten
from typing import Annotated

import typer
from typer import Argument, Option

from voxlib.cli import options

app = typer.Typer()


@app.command()
def segment(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="Audio files, folders or manifests.")],
    transcript: Annotated[
        Path | None,
        Option(metavar="FILE", help="What is said, in English. By default, NAME.txt if there is one."),
    ] = None,
    template: Annotated[
        str, Option(metavar="NAME", help="The layout of tiers: a shipped one's name, or a file.")
    ] = "default",
    speakers: Annotated[
        str | None,
        Option(metavar="N|auto", help="Draft the turns of this many speakers, or estimate their number."),
    ] = None,
    model: options.Model = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="A .TextGrid file, or a folder. By default, beside the audio."),
    ] = None,
    channel: options.Channel = None,
    turn: options.Turn = None,
    jobs: options.Jobs = None,
) -> None:
    """Draft TextGrids to correct: turns, and words and phones from a transcript or else vowel nuclei."""
    from voxlib.annotation import segmentation

    drafts = segmentation.segment(
        inputs, transcript=transcript, template=template, speakers=speakers,
        model=model, out=out, channel=channel, turn=turn, runner=options.runner(jobs),
    )  # fmt: skip
    for draft in drafts:
        if draft.status == "written":
            typer.echo(f"Wrote {draft.textgrid}: {draft.summary}.")
        elif draft.status == "skipped":
            typer.echo(f"Skipped {draft.recording}: {draft.summary}.")
        else:
            typer.echo(f"Error: {draft.summary}", err=True)
        for number, text in draft.unaligned:
            count = len(text.split())
            place = f"word {number}" if count == 1 else f"words {number} to {number + count - 1}"
            typer.echo(f"  Not aligned, {place}: {shorten(text, 200)}")
        if draft.marked and out is None:
            typer.echo(f"{draft.marked} is unchanged. When you have checked the draft, save it in its place.")
    counts = Counter(draft.status for draft in drafts)
    if len(drafts) > 1:
        typer.echo(f"{counts['written']} written, {counts['skipped']} skipped, {counts['failed']} failed.")
    if counts["written"]:
        typer.echo("Drafts are machine-made: check them in Praat.")
    if counts["failed"]:
        raise typer.Exit(2)


@app.command()
def transcribe(
    audio: Annotated[str, Argument(metavar="AUDIO", help="The recording.")],
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The transcript. By default, NAME.txt beside the audio.")
    ] = None,
    model: Annotated[
        str | None,
        Option(metavar="NAME|DIR", help="A Whisper model's folder, or its name on the Hugging Face hub."),
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="The language, such as en. By default Whisper decides.")
    ] = None,
    channel: options.Channel = None,
    turn: options.Turn = None,
) -> None:
    """Write a timed transcript with Whisper, to correct and give to `segment`."""
    from voxlib.annotation import transcription

    path = transcription.transcribe(
        audio, out=out, model=model, language=language, channel=channel, turn=turn, runner=options.runner(1)
    )
    typer.echo(f"Wrote {path}. It is machine-made: correct it by ear, then run voxlib segment.")
