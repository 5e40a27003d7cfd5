"""The case's recordings in a report: what they are, how they look, and what was left out of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from validation.files.disk import sha256
from validation.report.blocks import Block, Bullets, Facts, Heading, Table, Text
from voxlib.casework.exhibits import Exhibit
from voxlib.casework.speaking_rate import LEAST_PAUSE
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED
from voxlib.report.custody import custody_blocks
from voxlib.report.inspection import VOICES_METHODS
from voxlib.report.review import MEANINGS
from voxlib.report.sound_pictures import pictures, spectra_blocks

#: The most printed rows of the examiner's own decisions, and of the program's. The workbook holds all.
_MOST_OWN, _MOST_PRINTED = 500, 20
_FLAGGED = {
    "recording": "Recording",
    "label": "Label",
    "start": "Start (s)",
    **{name: name.upper() for name in ("f0", "f1", "f2", "f3")},
    "ceiling": "Ceiling",
    "flags": "Flags",
}


def exhibit_blocks(exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    for exhibit in exhibits:
        yield Heading(exhibit.title, 2)
        yield Facts({name: value for name, value in _facts(exhibit).items() if value})
        if warnings := exhibit.summary.quality.warnings:
            yield Bullets(warnings)
        yield from custody_blocks(exhibit.summary)
    yield Text(
        "For each recording, the folder 'speech' beside this report holds a WAV file of exactly the speech "
        "that was used, and a TextGrid that says what was left out and why.",
        "note",
    )
    seconds = pd.DataFrame({one.label: pd.Series(one.summary.vowels, dtype=float) for one in exhibits})
    if len(seconds):
        caption = f"Usable seconds of each vowel. SIVE asks for {SECONDS_NEEDED:g} s on each side."
        table = seconds.fillna(0.0).T.rename_axis("Recording").reset_index()
        yield Table("Vowels marked", table, caption, pdf_rows=len(table))


def _facts(exhibit: Exhibit) -> dict[str, str]:
    recording, quality, marks = exhibit.summary.recording, exhibit.summary.quality, exhibit.marks
    channel = "mono" if quality.channels == 1 else f"channel {exhibit.channel} of {quality.channels}"
    end = min(recording.end or quality.duration, quality.duration)
    stretch = f"{recording.start or 0:.2f} to {end:.2f} s" if recording.start or recording.end else ""
    noise = "" if quality.snr is None else f", {quality.snr:.0f} dB above the noise"
    grid = [
        marks.textgrid.name if marks.textgrid else "none",
        marks.tier and f"vowels on tier {marks.tier}, read as {marks.inventory}",
        f"a machine-made draft ({marks.made_by})" if marks.machine_made else "",
    ]
    turn = exhibit.summary.turn
    return {
        "Description": recording.extra.get("description", ""),
        "Speaker": recording.speaker,
        "Session": recording.session,
        "SHA-256": exhibit.summary.sha256,
        "Format": f"{quality.format}, {quality.sample_rate} Hz, {channel}, {quality.duration:.2f} s",
        "Part used": ", ".join(filter(None, [stretch, turn and f"the turns of {turn}"])),
        "Speech": (
            f"{quality.net_speech:.1f} s{noise}, up to {quality.bandwidth:.0f} Hz "
            f"({quality.band.name} band), {quality.clipping:.2%} clipped"
        ),
        "Pitch floor set by the examiner": f"{recording.pitch_floor:g} Hz" if recording.pitch_floor else "",
        "Pitch ceiling set by the examiner": (
            f"{recording.pitch_ceiling:g} Hz" if recording.pitch_ceiling else ""
        ),
        "Voices": _voices(exhibit.summary),
        "Sounds left out": ", ".join(f"{kind} {time:.1f} s" for kind, time in exhibit.summary.sounds.items()),
        "TextGrid": "; ".join(filter(None, grid)),
        "TextGrid's SHA-256": sha256(marks.textgrid) if marks.textgrid else "",
    }


def _voices(one: RecordingSummary) -> str:
    declared = "; the examiner declares one speaker" if one.recording.one_speaker else ""
    return (
        f"{one.voices.count} in the part used, as estimated by {VOICES_METHODS[one.voices.method]}{declared}"
    )


def display(exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    """After SIS: the recordings side by side."""
    # By number first, so that Q1 stands beside K1.
    paired = sorted(exhibits, key=lambda one: int(one.label[1:] or 1))
    yield from pictures({one.label: one.shown for one in paired}, deferred=True)
    yield from spectra_blocks({one.label: one.spectrum for one in exhibits if one.spectrum})


def speaking_rates(exhibits: Sequence[Exhibit]) -> Table:
    rates = pd.DataFrame([{"Recording": one.label} | one.speaking_rate for one in exhibits])
    caption = (
        f"From the TextGrids. Each vowel counts as a syllable, and a gap of {LEAST_PAUSE:g} s or more "
        "within a turn as a pause. Speech that was not transcribed is left out, and a figure is missing "
        "where too little was transcribed. None of these figures enters a likelihood ratio."
    )
    return Table("Speaking rate and pauses", rates, caption, pdf_rows=len(rates))


def decisions(exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    """Every exclusion, override and flagged vowel."""
    own = [(one.label, *row) for one in exhibits for row in _by_examiner(one)]
    automatic = [(one.label, *row) for one in exhibits for row in _by_program(one)]
    table = pd.DataFrame(
        own + automatic, columns=["Recording", "Start (s)", "End (s)", "What", "Reason or note"]
    )
    caption = (
        "What the TextGrids say comes first, and then what the program decided." if own and automatic else ""
    )
    yield Table(
        "Exclusions, overrides and notes", table, caption, pdf_rows=min(len(own), _MOST_OWN) + _MOST_PRINTED
    )
    if not (marked := {one.label: one.tokens for one in exhibits if len(one.tokens)}):
        return
    tokens = pd.concat(marked, names=["recording", None]).reset_index(level=0).reset_index(drop=True)
    flagged = tokens.loc[tokens["flags"] != "", list(_FLAGGED)].round(
        dict.fromkeys(("f0", "f1", "f2", "f3"), 0)
    )
    yield Text(
        f"Of {(tokens['excluded'] == '').sum():,} vowels measured, {len(flagged):,} are flagged as doubtful. "
        "A flagged vowel is still used, unless the examiner excludes it."
    )
    if len(flagged):
        raised = set(", ".join(flagged["flags"]).split(", "))
        yield Bullets([f"{flag.capitalize()}: {means}" for flag, means in MEANINGS.items() if flag in raised])
        each = flagged["flags"].str.get_dummies(", ").groupby(flagged["recording"], sort=False).sum()
        counts = each.rename(columns=str.capitalize).rename_axis("Recording").reset_index()
        yield Table("Flags in each recording", counts, "A vowel can have several.", pdf_rows=len(counts))
        caption = "In Hz at the midpoint. `voxlib case review` draws their spectrograms."
        yield Table("Flagged vowels", flagged.rename(columns=_FLAGGED), caption, pdf_rows=_MOST_PRINTED)
    caption = "Each marked vowel in the band of the comparison, with the Praat settings that give it."
    yield Table("Tokens", tokens, caption, pdf_rows=0)


def _by_examiner(exhibit: Exhibit) -> list[tuple[Any, ...]]:
    marks = exhibit.marks
    rows = [
        *((one.start, one.end, "stretch excluded by the examiner", one.text) for one in marks.exclusions),
        *((one.start, one.end, "stretch included by the examiner", one.text) for one in marks.inclusions),
        *(
            (one.vowel.start, one.vowel.end, f"examiner's override of {one.vowel.label}", one.note)
            for one in marks.overrides
        ),
        *((one.start, one.end, "note in the TextGrid", one.text) for one in marks.notes),
    ]
    return sorted(rows)


def _by_program(exhibit: Exhibit) -> list[tuple[Any, ...]]:
    tokens = exhibit.tokens
    stray = [] if exhibit.summary.needs_turns else exhibit.summary.voices.stray.tolist()
    left_out = tokens.loc[tokens["excluded"] != "", ["start", "end", "label", "excluded"]]
    rows = [
        *(
            (*span, "left out" if kind == Kind.SHARED else "left out as no speech", str(kind))
            for kind, own in exhibit.activity.sounds.items()
            for span in own.tolist()
        ),
        *((*span, "used, but doubtful", "may be another voice") for span in stray),
        *((start, end, f"{label} not used", why) for start, end, label, why in left_out.to_numpy().tolist()),
    ]
    return sorted(rows)
