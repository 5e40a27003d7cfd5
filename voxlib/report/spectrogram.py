"""The broad-band spectrogram that the display and the review sheet draw on."""

import io
from typing import TYPE_CHECKING

import numpy as np

from voxlib.acoustics.excerpts import frames_at
from voxlib.recordings.model import Speech
from voxlib.recordings.spectra import decibels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: The highest frequency shown, in Hz, and the colour of the formants.
TOP, FORMANT_COLOUR = 5000.0, "#d7191c"
#: The length of the Hann window in seconds, and the dB between black and white.
_WINDOW, _DYNAMIC_RANGE = 0.007, 55.0


def draw_spectrogram(axes: "Axes", speech: Speech, start: float, end: float, *, columns: int) -> None:
    """Draw the pre-emphasised speech from `start` to `end`, on axes in seconds and Hz."""
    times = start + (np.arange(columns) + 0.5) / columns * (end - start)
    frames = np.diff(frames_at(speech, times, round(_WINDOW * speech.rate)))
    size = frames.shape[1]
    power = np.abs(np.fft.rfft(frames * np.hanning(size), 4 * size)) ** 2
    extent = (start, end, 0, speech.rate / 2)
    axes.imshow(
        decibels(power).T, "Greys", vmin=-_DYNAMIC_RANGE, vmax=0,
        extent=extent, origin="lower", aspect="auto", interpolation="nearest",
    )  # fmt: skip


def png_of(figure: "Figure") -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
    return png.getvalue()
