"""One recording's draft TextGrid: turns, and aligned words and phones or else speech and vowel nuclei."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import tgt

from validation.errors import InputError
from voxlib.acoustics.network import Network
from voxlib.acoustics.voices import tell_voices
from voxlib.annotation.alignment import Alignment, align
from voxlib.annotation.layout import COMMENTS_TIER, lay_out
from voxlib.annotation.nuclei import find_nuclei
from voxlib.annotation.source import DraftSource, ExistingGrid, existing_grid, read_source, refuse_existing
from voxlib.annotation.sphinx_files import release
from voxlib.annotation.transcript import Transcript, read_transcript
from voxlib.annotation.transcript_turns import disagreements, from_transcript, names_in_transcript
from voxlib.annotation.turns import LETTERS, METHODS, Turns, lettered, put_turns, sign, turns_tier
from voxlib.recordings.choices import fold
from voxlib.recordings.model import Recording
from voxlib.recordings.spans import Spans, contains, total
from voxlib.recordings.textgrids.inventory import UNKNOWN_VOWEL
from voxlib.recordings.textgrids.labels import SPEECH, marks_within, spans_of
from voxlib.recordings.textgrids.marks import find_textgrid
from voxlib.recordings.textgrids.textgrid import textgrid_of, write_textgrid


@dataclass(frozen=True)
class DraftOptions:
    """What the examiner asks of a draft."""

    transcript: Path | None = None
    template: str = "default"
    #: The number of voices to tell apart, or None to keep the turns that the recording has.
    speakers: int | Literal["auto"] | None = None
    #: The speaker network's file and its SHA-256.
    network: Network | None = None


@dataclass(frozen=True)
class Draft:
    """What `segment` did with one audio file.

    Attributes:
        recording: the path as the user gave it.
        textgrid: where the draft was written, or would have been.
        status: `written`, `skipped` if that file is there already, or `failed`.
        summary: what was marked, or why nothing was.
        unaligned: each run of the transcript that was given no times, as (its first word's number, its text).
        speakers: the names on the tier `turns`, if it was drafted or its speakers were renamed.
        marked: the recording's own TextGrid, whose place the draft can take once it is checked.
    """

    recording: str
    textgrid: Path
    status: Literal["written", "skipped", "failed"]
    summary: str
    unaligned: tuple[tuple[int, str], ...] = ()
    speakers: tuple[str, ...] = ()
    marked: Path | None = None


@dataclass(frozen=True)
class _NewTurns:
    """The turns that a draft adds or renames, and what made them. It is empty if the examiner's are kept."""

    turns: Turns = field(default_factory=dict)
    method: str = ""


def write_draft(recording: Recording, options: DraftOptions, target: Path) -> Draft:
    """Write a draft of what the options ask for, with the rest of the recording's own TextGrid."""
    refuse_existing(target)
    transcript = read_transcript(options.transcript) if options.transcript else None
    existing = existing_grid(recording)
    _check(recording, options, existing, transcript)
    # A speaker who is known from the voices or the transcript is chosen once everyone has been drafted.
    in_transcript = transcript and transcript.has(recording.turn or "")
    later = recording.turn if options.speakers or in_transcript else None
    recording = replace(recording, turn=None) if later else recording
    everyone = not (recording.turn or recording.tier)
    outside_turns = bool(options.speakers) or (everyone and existing.has_drafted_turns)
    source = read_source(recording, outside_turns=outside_turns)

    only_turns = bool(options.speakers) and existing.has_own_marks
    if only_turns and not (transcript and transcript.names):
        transcript, marks = None, Alignment()
    else:
        marks = annotate(source, transcript)
    if transcript and not marks.words:
        raise InputError(
            f"{options.transcript}: could not be aligned with {recording.audio}. Check that they belong "
            "together and that the speech is English; without a transcript, vowel nuclei are marked in any "
            "language."
        )
    new = _new_turns(source, marks, transcript, options)
    turns = new.turns or source.speakers
    if transcript and transcript.names and new.method != "transcript":
        marks = replace(marks, notes=[*disagreements(turns, marks, transcript.speakers), *marks.notes])
    counts = _counts(marks, transcript)
    if later:
        spans = _chosen(turns, later, recording)
        words, phones, notes = (marks_within(one, spans) for one in (marks.words, marks.phones, marks.notes))
        marks = Alignment(words, phones, notes, marks.unaligned)
        counts += f"; only those of {later} are marked"

    summary = [_about(new)] if new.turns else []
    methods = [METHODS[new.method]] if new.turns and new.method else _earlier_methods(existing)
    if only_turns:
        grid = textgrid_of(tier for _, tier in existing.tiers)
        summary.append("your words and phones are kept")
    else:
        grid = lay_out(marks, turns, existing, options.template, source.duration)
        methods.append(_method(transcript))
        summary.append(counts)
        if marks.notes:
            summary.append(f"{len(marks.notes)} to check on the tier `{COMMENTS_TIER}`")
        if existing.has_own_marks:
            summary.append("the words and phones of your own TextGrid are not in it")
    if new.turns:
        put_turns(grid, new.turns, source.duration)
    else:
        _keep_apart(grid, source)
    sign(grid, methods, source.duration)
    refuse_existing(target)  # It may have been made in the meantime.
    marked = find_textgrid(recording)
    write_textgrid(grid, target)
    unaligned, speakers = tuple(marks.unaligned), tuple(new.turns)
    return Draft(recording.name, target, "written", "; ".join(summary), unaligned, speakers, marked)


def _check(
    recording: Recording, options: DraftOptions, existing: ExistingGrid, transcript: Transcript | None
) -> None:
    """Refuse what cannot be done, before any time is spent on it."""
    owners = {tier.owner for tier in existing.labelled("turns", "words", "phones")}
    if options.speakers and owners.intersection(existing.names):
        names = ", ".join(existing.names)
        raise InputError(
            f"{recording.audio}: its TextGrid has tiers for each speaker already ({names}). "
            "Leave out --speakers, and choose one of them with --turn."
        )
    turn = recording.turn
    if turn and transcript and transcript.names and not transcript.has(turn) and not existing.tiers:
        raise InputError(
            f"{options.transcript}: names no speaker {turn}; it has {', '.join(transcript.names[:12])}. "
            "Correct --turn, or leave it out to draft everyone's turns."
        )


def annotate(source: DraftSource, transcript: Transcript | None) -> Alignment:
    """The transcript's words and phones or, without one, the stretches of speech and their vowel nuclei."""
    speech = source.speech
    if transcript:
        return align(speech, source.pieces, transcript.words)
    by_piece = [start + find_nuclei(speech.between(start, end), speech.rate) for start, end in source.pieces]
    nuclei, spoken = np.vstack(by_piece), speech.spoken
    nuclei = nuclei[contains(spoken, nuclei.mean(axis=1))]
    return Alignment(
        words=[(start, end, SPEECH) for start, end in spoken.tolist()],
        phones=[(start, end, UNKNOWN_VOWEL) for start, end in nuclei.round(4).tolist()],
    )


def _new_turns(
    source: DraftSource, marks: Alignment, transcript: Transcript | None, options: DraftOptions
) -> _NewTurns:
    if transcript and transcript.names:
        if options.speakers or not source.speakers:
            return _NewTurns(from_transcript(marks, transcript.speakers), "transcript")
        return _renamed(source.grid, marks, transcript)
    if options.speakers:
        count = None if options.speakers == "auto" else options.speakers
        voices = tell_voices(source.speech, speakers=count, network=options.network)
        return _NewTurns(lettered(voices.turns, source.activity), voices.method)
    return _NewTurns()


def _renamed(existing: ExistingGrid, marks: Alignment, transcript: Transcript) -> _NewTurns:
    """An earlier draft's turns under the transcript's names, if they are still called A, B and so on."""
    tiers = existing.labelled("turns")
    letters = dict.fromkeys(label.text for tier in tiers for label in tier.labels)
    if not existing.has_drafted_turns or len(tiers) > 1 or tiers[0].owner or not set(letters) <= set(LETTERS):
        return _NewTurns()
    labels = tiers[0].labels
    turns = {letter: spans_of(label for label in labels if label.text == letter) for letter in letters}
    names = names_in_transcript(turns, marks, transcript.speakers)
    if len(names) < len(turns):
        return _NewTurns()
    return _NewTurns({name: spans_of(x for x in labels if names[x.text] == name) for name in names.values()})


def _chosen(turns: Turns, name: str, recording: Recording) -> Spans:
    for speaker, spans in turns.items():
        if fold(speaker) == fold(name):
            return spans
    raise InputError(
        f"{recording.audio}: no turn of {name} was found; the draft would have {', '.join(turns) or 'none'}. "
        "Correct --turn, or leave it out to draft everyone's turns."
    )


def _keep_apart(grid: tgt.TextGrid, source: DraftSource) -> None:
    """Give turns to the speakers who were told apart by words and phones, which the draft replaces."""
    existing = source.grid
    if source.speakers and not existing.labelled("turns"):
        put_turns(grid, source.speakers, source.duration)
        return
    lost = {tier.owner for tier in existing.labelled("words", "phones")}
    lost -= {tier.owner or fold(label.text) for tier in existing.labelled("turns") for label in tier.labels}
    for name in sorted(lost & set(source.speakers)):
        grid.add_tier(turns_tier(f"{name} - turns", {name: source.speakers[name]}, source.duration))


def _method(transcript: Transcript | None) -> str:
    if transcript is None:
        return "speech and vowel nuclei, without a transcript"
    origin = "a machine-made transcript" if transcript.machine_made else "a transcript"
    return f"{origin} aligned by PocketSphinx {release()}"


def _earlier_methods(existing: ExistingGrid) -> list[str]:
    """What an earlier draft said of its turns, which still holds if they are kept."""
    notes = " ".join(label.text for tier in existing.labelled("draft") for label in tier.labels)
    return [method for method in METHODS.values() if method in notes]


def _about(new: _NewTurns) -> str:
    times = ", ".join(f"{name} {total(spans):.1f} s" for name, spans in new.turns.items())
    return f"{METHODS.get(new.method, 'turns renamed after the transcript')} ({times})"


def _counts(marks: Alignment, transcript: Transcript | None) -> str:
    if transcript is None:
        return f"{len(marks.phones)} vowel nuclei, without a transcript"
    return f"{len(marks.words)} of {len(transcript.words)} words aligned"
