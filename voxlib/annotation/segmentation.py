"""Draft TextGrids for one recording or a whole population."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Literal

from validation.errors import InputError
from voxlib.annotation.draft import Draft, DraftOptions, write_draft
from voxlib.annotation.source import existing_grid
from voxlib.annotation.transcript import find_transcript
from voxlib.recordings.manifests.manifest import gather
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import find_textgrid
from voxlib.recordings.textgrids.templates import new_textgrid
from voxlib.runner import Runner
from voxlib.systems.network_file import find_model

#: The most voices that can be asked for.
MOST_SPEAKERS = 26


@dataclass(frozen=True)
class _FileToDraft:
    #: Every row that names the file.
    rows: tuple[Recording, ...]
    target: Path
    options: DraftOptions


def segment(
    inputs: str | Path | Sequence[str | Path],
    *,
    transcript: str | Path | None = None,
    template: str = "default",
    speakers: int | str | None = None,
    model: str | Path | None = None,
    out: str | Path | None = None,
    channel: int | None = None,
    turn: str | None = None,
    runner: Runner | None = None,
) -> list[Draft]:
    """Write a draft TextGrid for each audio file. No file is ever replaced.

    With an English transcript, a draft has words and ARPAbet phones, and without one it has vowel nuclei.
    It has turns if `speakers` is given, or if the transcript names its speakers.

    Args:
        inputs: an audio file, a folder or a manifest, or a list of these.
        transcript: what is said, for one recording. By default NAME.txt beside the audio, if there is one.
        template: the name of a shipped layout of tiers, or a file.
        speakers: the number of voices to tell apart, from 1 to 26, or "auto" to estimate it.
        model: the speaker network's file. By default the fetched network is used, and cepstra without it.
        out: a .TextGrid file for one recording, or else a folder. By default, beside the audio.
        channel: the channel to use, counted from 1.
        turn: the only speaker whose words and phones are drafted.
        runner: the number of processes, and how progress is shown.

    Returns:
        A `Draft` for each file. Among several, a file that is skipped or fails does not stop the others.

    Raises:
        InputError: the options do not fit, or the one file that was named cannot be drafted.

    References:
        Transcripts are aligned with PocketSphinx: Huggins-Daines, D., Kumar, M., Chan, A., Black, A. W.,
        Ravishankar, M. and Rudnicky, A. I. (2006). PocketSphinx: a free, real-time continuous speech
        recognition system for hand-held devices. Proceedings of ICASSP 2006, volume 1, 185-188.

    Examples:
        >>> [draft] = voxlib.segment("demo/recordings/questioned.wav", out="draft.TextGrid")
        >>> print(draft.status, draft.textgrid)
        written draft.TextGrid
    """
    transcript, model, out = (None if path is None else Path(path) for path in (transcript, model, out))
    voices = _voices(speakers)
    if model and not voices:
        raise InputError("--model is used only to tell speakers apart. Add --speakers, or leave it out.")
    network = find_model(model, None) if voices else None
    given = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    new_textgrid(1.0, template)  # A wrong template is refused before any work is done.
    files = defaultdict(list)
    for row in gather(given, choices={"channel": channel, "turn": turn}):
        files[_located(row.audio), row.textgrid].append(row)
    if transcript and len(files) > 1:
        raise InputError(
            "--transcript is for one recording. For several, put NAME.txt beside each audio file."
        )
    groups = list(files.values())
    to_draft = []
    for rows, target in zip(groups, _targets([rows[0] for rows in groups], out), strict=True):
        options = DraftOptions(transcript or find_transcript(rows[0].audio), template, voices, network)
        to_draft.append(_FileToDraft(tuple(rows), target, options))
    if len(given) == len(to_draft) == 1 and Path(given[0]).resolve() == groups[0][0].audio.resolve():
        return [_write(to_draft[0] if out else _beside_existing_grid(to_draft[0]))]
    return (runner or Runner()).map(_attempt, to_draft, task="Drafting")


def _voices(speakers: int | str | None) -> int | Literal["auto"] | None:
    if speakers is None:
        return None
    if (text := str(speakers).strip().lower()) == "auto":
        return "auto"
    if text not in map(str, range(1, MOST_SPEAKERS + 1)):
        raise InputError(f"--speakers {speakers}: give a number from 1 to {MOST_SPEAKERS}, or auto.")
    return int(text)


def _located(audio: Path) -> Path:
    """The absolute path. A link keeps its own name, since its TextGrid lies beside it."""
    return audio.parent.resolve() / audio.name


def _targets(recordings: Sequence[Recording], out: Path | None) -> list[Path]:
    if out is None:
        targets = [find_textgrid(item) or item.audio.with_suffix(".TextGrid") for item in recordings]
    elif out.suffix.lower() == ".textgrid" or out.is_file():
        if len(recordings) > 1:
            raise InputError(f"--out {out}: one file cannot hold {len(recordings)} drafts. Give a folder.")
        targets = [out]
    else:
        # The folders are mirrored, since each speaker's may hold a file of the same name.
        paths = [_located(item.audio).with_suffix(".TextGrid") for item in recordings]
        levels = zip(*(path.parent.parts for path in paths), strict=False)
        common = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        targets = [out.joinpath(*path.parts[max(common, 1) :]) for path in paths]
    seen: dict[Path, Recording] = {}
    for recording, target in zip(recordings, targets, strict=True):
        if not target.exists() and (other := seen.setdefault(target.resolve(), recording)) is not recording:
            raise InputError(
                f"{target}: would be the draft of {other.name} and of {recording.name}. Rename one."
            )
    return targets


def _attempt(file: _FileToDraft) -> Draft:
    if file.target.exists():
        return Draft(file.rows[0].name, file.target, "skipped", "has a TextGrid already")
    try:
        return _write(file)
    except InputError as error:
        return Draft(file.rows[0].name, file.target, "failed", str(error))


def _beside_existing_grid(file: _FileToDraft) -> _FileToDraft:
    """A draft that only adds to the recording's own grid is written beside it, as NAME.draft.TextGrid."""
    try:
        grid = existing_grid(file.rows[0])
    except InputError as error:
        raise InputError(f"{error} It is left as it is, since a draft never replaces a file.") from error
    if file.options.speakers:
        adds = not grid.names
    else:
        adds = bool(grid.names or grid.labelled("exclude", "include")) and not grid.has_own_marks
    if grid.tiers and adds:
        return replace(file, target=file.target.with_suffix(".draft.TextGrid"))
    return file


def _write(file: _FileToDraft) -> Draft:
    return write_draft(_whole(file.rows), file.options, file.target)


def _whole(rows: Sequence[Recording]) -> Recording:
    """One recording for all the rows that share a file and a grid."""
    first = rows[0]
    if len({row.channel for row in rows}) > 1:
        raise InputError(
            f"{first.audio}: its rows use different channels, which one draft cannot serve. Draft each with "
            "--channel and --out, and name the drafts in the manifest's column `textgrid`."
        )
    if len({(row.start, row.end, row.turn, row.tier) for row in rows}) > 1:
        return replace(first, start=None, end=None, turn=None, tier=None)
    return first
