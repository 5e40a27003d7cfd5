"""The case's recordings in a report: what they are, how they look, and what was left out of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from validation.charts import Chart, Series
from validation.files.disk import sha256
from validation.report.blocks import Block, Bullets, Charts, Facts, Heading, Table, Text
from voxlib.casework.case_file import Worksheet
from voxlib.casework.exhibits import Exhibit
from voxlib.casework.tempo import LEAST_PAUSE, tempo
from voxlib.population.summary import RecordingSummary
from voxlib.recordings.detection.sound_kinds import Kind
from voxlib.recordings.textgrids.marks import SECONDS_NEEDED
from voxlib.report.custody import custody_blocks
from voxlib.report.inspection import VOICES_METHODS
from voxlib.report.review import MEANINGS
from voxlib.report.sound_pictures import display_blocks

#: The most rows of exclusions or flags in the PDF. The workbook holds all.
_MOST_PRINTED = 500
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
    yield from display_blocks({one.title: one.shown for one in paired}, deferred=True)
    if spectra := [Series(one.label, *one.spectrum) for one in exhibits if one.spectrum]:
        caption = "Each in dB below its own peak. The channel and the room shape them as much as the voice."
        yield Charts([Chart("Long-term spectra", "Frequency (Hz)", "Level (dB)", spectra)], caption)


def observations(worksheet: Worksheet, exhibits: Sequence[Exhibit], *, weighed: bool) -> Iterator[Block]:
    """The examiner's worksheet, beside the speaking rate and pauses."""
    if weighed:
        yield Text("Nothing in this section enters the likelihood ratio.")
    rows = [
        (name.replace("_", " ").capitalize(), one.questioned, one.known, one.comment)
        for name, one in worksheet
        if one.questioned or one.known or one.comment
    ]
    if rows:
        table = pd.DataFrame(rows, columns=["Feature", "Questioned speech", "Known speech", "Comment"])
        caption = "The examiner's own auditory and phonetic-linguistic observations."
        yield Table("Worksheet", table.loc[:, (table != "").any()], caption)
    else:
        yield Text("The examiner has recorded no auditory or phonetic-linguistic observations here.")
    rates = pd.DataFrame(
        [{"Recording": one.label} | tempo(one.marks, one.summary.quality.net_speech) for one in exhibits]
    )
    caption = (
        f"From the TextGrids. Each vowel counts as a syllable, and a gap of {LEAST_PAUSE:g} s or more "
        "within a turn as a pause. A figure is missing where words or phones are not marked throughout."
    )
    yield Table("Speaking rate and pauses", rates, caption, pdf_rows=len(rates))


def decisions(exhibits: Sequence[Exhibit]) -> Iterator[Block]:
    """Every exclusion, override and flagged vowel."""
    rows = [(one.label, *row) for one in exhibits for row in _decisions(one)]
    table = pd.DataFrame(rows, columns=["Recording", "Start (s)", "End (s)", "What", "Reason or note"])
    yield Table("Exclusions, overrides and notes", table, pdf_rows=_MOST_PRINTED)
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
        caption = "In Hz at the midpoint. `voxlib measure --review` draws their spectrograms."
        yield Table("Flagged vowels", flagged.rename(columns=_FLAGGED), caption, pdf_rows=_MOST_PRINTED)
    caption = "Each marked vowel in the band of the comparison, with the Praat settings that give it."
    yield Table("Tokens", tokens, caption, pdf_rows=0)


def _decisions(exhibit: Exhibit) -> list[tuple[Any, ...]]:
    marks, tokens, sounds = exhibit.marks, exhibit.tokens, exhibit.activity.sounds
    stray = [] if exhibit.summary.needs_turns else exhibit.summary.voices.stray.tolist()
    left_out = tokens.loc[tokens["excluded"] != "", ["start", "end", "label", "excluded"]]
    rows = [
        *((one.start, one.end, "stretch excluded by the examiner", one.text) for one in marks.exclusions),
        *((one.start, one.end, "stretch included by the examiner", one.text) for one in marks.inclusions),
        *(
            (*span, "left out" if kind == Kind.SHARED else "left out as no speech", str(kind))
            for kind, own in sounds.items()
            for span in own.tolist()
        ),
        *((*span, "used, but doubtful", "may be another voice") for span in stray),
        *(
            (one.vowel.start, one.vowel.end, f"examiner's override of {one.vowel.label}", one.note)
            for one in marks.overrides
        ),
        *((start, end, f"{label} not used", why) for start, end, label, why in left_out.to_numpy().tolist()),
        *((one.start, one.end, "note in the TextGrid", one.text) for one in marks.notes),
    ]
    return sorted(rows)
