"""The review sheet: each flagged token's spectrogram, with the chosen tracks and their rivals."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from validation.arrays import Floats
from validation.report.blocks import Block, Bullets, Heading, Picture, Table, Text
from voxlib.acoustics.ceilings import rival_ceilings
from voxlib.acoustics.flags import FORMANT_FLAGS
from voxlib.acoustics.formants import FormantPlan, analyse, plan_for
from voxlib.acoustics.vowels import TRACK_POSITIONS, VowelMeasures
from voxlib.recordings.model import Speech
from voxlib.report.spectrogram import FORMANT_COLOUR, TOP, draw_spectrogram, png_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Every flag, and what it tells the examiner.
MEANINGS = {
    "outlier": "F1, F2 or F3 is far from this speaker's other tokens of the vowel, or from any human vowel.",
    "tracks cross": "In the middle of the vowel, F1, F2 or F3 jumps to where its neighbour was.",
    "missing formant": "Praat found no F3 inside the band at the midpoint.",
    "creak": "The pitch is far below the speaker's usual pitch, or irregular.",
    "octave jump": "The pitch jumps by about an octave, or lies an octave above the speaker's usual pitch.",
    "unvoiced": "No pitch was found in the middle of the vowel: whisper, strong creak or a misplaced mark.",
}

_COLUMNS, _ROWS = 3, 2
#: Seconds shown on either side of the token.
_CONTEXT = 0.03
_RIVALS = (("#0072b2", "v"), ("#e69f00", "^"), ("#009e73", "s"))
_CAPTION = (
    "Red lines are the reported tracks. Other marks are the tracks under rival ceilings. Each ceiling stands "
    "at the top in its colour, in Hz. Dashed lines are the vowel's edges. The axes show seconds and kHz."
)


def review_blocks(speech: Speech, measures: VowelMeasures, *, name: str, limit: int) -> list[Block]:
    """A table of the flagged tokens of the recording `name`, and spectrograms of at most `limit`."""
    tokens = measures.tokens
    flagged = tokens[tokens["flags"] != ""]
    measured = int((tokens["excluded"] == "").sum())
    summary = f"Vowels measured: {measured}. Flagged: {len(flagged)}."
    blocks: list[Block] = [Heading(f"Vowels to review in {name}", level=2)]
    if flagged.empty:
        return [*blocks, Text(summary)]

    # Doubts about the formants come before doubts about the pitch.
    urgent = flagged["flags"].str.contains("|".join(FORMANT_FLAGS))
    shown = pd.concat([flagged[urgent], flagged[~urgent]]).head(max(limit, 0)).sort_index()
    summary += " A flagged vowel is still used, unless the examiner excludes it in the TextGrid."
    if len(shown) < len(flagged):
        summary += f" Spectrograms are shown for {len(shown)} only; the table holds all {len(flagged)}."
    raised = {flag for flags in flagged["flags"] for flag in flags.split(", ")}
    columns = ["label", "start", "end", "f0", "f1", "f2", "f3", "ceiling", "flags"]
    blocks += [
        Text(summary),
        Bullets([f"{flag.capitalize()}: {meaning}" for flag, meaning in MEANINGS.items() if flag in raised]),
        Table(
            f"Flagged vowels in {name}",
            flagged[columns].round({"start": 3, "end": 3, "f0": 0, "f1": 0, "f2": 0, "f3": 0}),
            caption="Times are in seconds. F0 and the formants are in Hz at the midpoint.",
        ),
    ]
    per_picture = _COLUMNS * _ROWS
    for first in range(0, len(shown), per_picture):
        png = _draw(speech, shown.iloc[first : first + per_picture], measures.tracks)
        blocks.append(Picture(png, "" if first else _CAPTION))
    return blocks


def _draw(speech: Speech, tokens: pd.DataFrame, tracks: Floats) -> bytes:
    from matplotlib.figure import Figure

    plan = plan_for(speech)
    rows = math.ceil(len(tokens) / _COLUMNS)
    height = 2.5 * rows
    figure = Figure(figsize=(8, height), dpi=130)
    figure.subplots_adjust(left=0.03, right=0.98, bottom=0.25 / height, top=1 - 0.4 / height)
    grid = figure.add_gridspec(rows, _COLUMNS, wspace=0.14, hspace=0.36)
    for place, index in enumerate(tokens.index):
        _panel(figure.add_subplot(grid[place]), speech, plan, tokens.iloc[place], tracks[index])
    return png_of(figure)


def _panel(axes: "Axes", speech: Speech, plan: FormantPlan, token: pd.Series, track: Floats) -> None:
    start, end = token["start"], token["end"]
    left, right = start - _CONTEXT, end + _CONTEXT
    top = min(TOP, speech.rate / 2)
    draw_spectrogram(axes, speech, left, right, columns=120)
    times = start + TRACK_POSITIONS * (end - start)
    ceilings = rival_ceilings(token["speaker_ceiling"], speech.band)
    ceilings = ceilings[ceilings != token["ceiling"]]
    rivals = analyse(speech, times, ceilings[:, None], plan).within(plan).frequency
    for rival, (colour, marker) in zip(rivals, _RIVALS, strict=False):
        axes.plot(times, rival, marker, color=colour, markersize=3.5)
    axes.plot(times, track, ".-", color=FORMANT_COLOUR, linewidth=1, markersize=3)
    colours = [FORMANT_COLOUR, *(colour for colour, _ in _RIVALS)]
    for place, (ceiling, colour) in enumerate(zip([token["ceiling"], *ceilings], colours, strict=False)):
        text = f"{ceiling:.0f}"
        axes.text(1 - 0.16 * place, 1.02, text, color=colour, size=8, ha="right", transform=axes.transAxes)
    axes.vlines([start, end], 0, top, colors="black", linestyles="dashed", linewidths=0.7)
    axes.set_xticks([start, end], [f"{start:.3f}", f"{end:.3f}"])
    axes.set_yticks(np.arange(0, top + 1, 1000), [str(khz) for khz in range(int(top / 1000) + 1)])
    axes.set(xlim=(left, right), ylim=(0, top))
    axes.tick_params(labelsize=8, length=2, pad=1)
    title = f"{token['flags']}\n{token['label'][:10]}"
    axes.set_title(title, size=8, loc="left", y=1, pad=3, parse_math=False)
