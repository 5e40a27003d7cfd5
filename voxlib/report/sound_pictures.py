"""After SIS's display: waveform, spectrogram with pitch and formants, and long-term spectra."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from validation.arrays import Floats
from validation.charts import Chart, Series
from validation.report.blocks import Block, Charts, Picture
from voxlib.acoustics.analysis import Analysis
from voxlib.acoustics.display import SHOWN, long_term_spectrum, shown_stretch
from voxlib.acoustics.excerpts import excerpt
from voxlib.report.spectrogram import FORMANT_COLOUR, TOP, draw_spectrogram, png_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_COLUMNS = 800
_PITCH_COLOUR = "#0072b2"
_CAPTION = (
    f"The {SHOWN:g} s of each recording with the most voicing: waveform, broad-band spectrogram with the "
    "long-term formants (red), and F0 (blue). What lies outside the speech chosen for analysis is blank."
)


def display_blocks(named: Mapping[str, Analysis]) -> list[Block]:
    """Pictures of whole recordings, drawn at once, and the chart of their long-term spectra."""
    spectra = {name: long_term_spectrum(one) for name, one in named.items() if len(one.speech.spoken)}
    return [*pictures(named), *spectra_blocks(spectra)]


def pictures(named: Mapping[str, Analysis], *, deferred: bool = False) -> list[Block]:
    """Two recordings side by side in each. `deferred` ones are drawn when a document is written."""
    items = list(named.items())
    drawings = [_Drawing(items[first : first + 2]) for first in range(0, len(items), 2)]
    return [
        Picture(draw if deferred else draw(), "" if number else _CAPTION)
        for number, draw in enumerate(drawings)
    ]


def spectra_blocks(spectra: Mapping[str, tuple[Floats, Floats]]) -> list[Block]:
    """One chart of each recording's frequencies and levels, if any has speech."""
    series = [Series(name, *spectrum) for name, spectrum in spectra.items()]
    caption = (
        "The mean spectrum of each recording's speech, in dB below its own peak. Microphone, room and "
        "channel shape it as much as the voice does."
    )
    return (
        [Charts([Chart("Long-term spectra", "Frequency (Hz)", "Level (dB)", series)], caption)]
        if series
        else []
    )


@dataclass
class _Drawing:
    """It can be sent to a worker, and is drawn once for all the documents that one process writes."""

    items: Sequence[tuple[str, Analysis]]
    png: bytes = b""

    def __call__(self) -> bytes:
        self.png = self.png or _draw(self.items)
        return self.png


def _draw(items: Sequence[tuple[str, Analysis]]) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.4), dpi=150)
    places = {"left": 0.075, "right": 0.985, "bottom": 0.1, "top": 0.94, "wspace": 0.06, "hspace": 0.12}
    layout = {**places, "height_ratios": [1, 3.5, 1.4]}
    grid = figure.subplots(3, len(items), sharex="col", sharey="row", squeeze=False, gridspec_kw=layout)
    for (name, analysis), column in zip(items, grid.T, strict=True):
        _column(column, analysis)
        column[0].set_title(name if len(name) <= 50 else f"…{name[-49:]}", size=9, parse_math=False)
        column[2].set_xlabel("Time (s)", size=8)
        for axes in column:
            axes.tick_params(labelsize=7, length=2, pad=2)
    grid[0, 0].set(ylim=(-1.05, 1.05), yticks=[])
    grid[1, 0].set_ylim(0, min(TOP, max(analysis.speech.rate for _, analysis in items) / 2))
    grid[1, 0].set_ylabel("Frequency (Hz)", size=8)
    grid[2, 0].set_ylabel("F0 (Hz)", size=8)
    return png_of(figure)


def _column(column: Sequence["Axes"], analysis: Analysis) -> None:
    waveform, spectrogram, contour = column
    speech, pitch, formants = analysis.speech, analysis.pitch, analysis.long_term_formants
    start, end = shown_stretch(analysis)
    times = start + (np.arange(_COLUMNS) + 0.5) / _COLUMNS * (end - start)

    samples = excerpt(speech, start, end)
    samples /= np.abs(samples).max() or 1
    firsts = np.arange(_COLUMNS) * len(samples) // _COLUMNS
    lows, highs = np.minimum.reduceat(samples, firsts), np.maximum.reduceat(samples, firsts)
    waveform.fill_between(times, lows, highs, color="black", linewidth=0.3)

    draw_spectrogram(spectrogram, speech, start, end, columns=_COLUMNS)
    near = formants[formants["time"].between(start, end)]
    spectrogram.plot(near["time"], near[["f1", "f2", "f3", "f4"]], ".", color=FORMANT_COLOUR, markersize=2)

    here = (pitch.time >= start) & (pitch.time <= end)
    contour.plot(pitch.time[here], pitch.f0[here], ".", color=_PITCH_COLOUR, markersize=2)
    contour.grid(axis="y", linewidth=0.3)
    contour.set_xlim(start, end)
