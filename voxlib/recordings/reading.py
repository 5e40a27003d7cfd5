"""From a `Recording` to its speech and marks, and what identifies it in a cache."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from validation.files.disk import sha256
from voxlib.recordings.audio.filters import band_pass, resample
from voxlib.recordings.audio.samples import FileFacts, read_audio
from voxlib.recordings.detection.activity import Activity, find_activity
from voxlib.recordings.model import WIDE, Band, Exclusion, Recording, Speech
from voxlib.recordings.spans import Spans, covered, merge, subtract
from voxlib.recordings.textgrids.agreement import check_agreement
from voxlib.recordings.textgrids.inventory import inventory_file
from voxlib.recordings.textgrids.labels import spans_of
from voxlib.recordings.textgrids.marks import Marks, find_textgrid, read_marks, stretch_of
from voxlib.recordings.textgrids.templates import data_file, shipped_names

#: Every recording is scaled to this peak within its spans, so that its gain can change no measurement.
PEAK = 0.5


@dataclass(frozen=True)
class LoadedRecording:
    #: In the wide band.
    speech: Speech
    marks: Marks
    source: FileFacts
    activity: Activity


def load(recording: Recording, *, marks: bool = True) -> LoadedRecording:
    """Decode a recording, read its TextGrid, and decide what is speech.

    With `marks=False`, it is read as if it had no TextGrid.

    Raises:
        InputError: a file is damaged, the two do not fit, or a channel, speaker or tier must be chosen.
    """
    audio = read_audio(
        recording.audio, rate=WIDE.rate, channel=recording.channel, start=recording.start, end=recording.end
    )
    duration = audio.source.duration
    found = read_marks(recording, duration) if marks else Marks(stretch_of(recording, duration))
    recorded = subtract(found.spans, merge(audio.source.gaps))
    limits = (recording.pitch_floor, recording.pitch_ceiling)
    speech = Speech(audio.samples, WIDE, recorded, audio.offset, found.vowels, pitch_limits=limits)
    check_agreement(speech, found, recording.audio)
    _remove_offset(speech)
    activity = find_activity(speech, found.speech)
    if recording.shared:
        shared = subtract(merge(recording.shared), spans_of(found.inclusions))
        activity, found = activity.without(shared), _without_vowels_under(shared, found)
        speech = replace(speech, vowels=found.vowels)
    # Where nobody speaks at all there is no voice to protect, and a test signal can still be measured.
    spans = activity.used if len(activity.spoken) else speech.spans
    speech = replace(speech, spans=spans, pauses=subtract(spans, activity.spoken))
    parts = [speech.between(start, end) for start, end in speech.spans]
    peaks = [max(part.max(initial=0), -part.min(initial=0)) for part in parts]
    if peak := max(peaks, default=0):
        np.divide(speech.samples, peak / np.float32(PEAK), out=speech.samples)
    return LoadedRecording(speech, found, audio.source, activity)


def _without_vowels_under(shared: Spans, marks: Marks) -> Marks:
    vowels = (
        replace(vowel, excluded=vowel.excluded or Exclusion.SHARED_SOUND)
        if covered(shared, vowel.start, vowel.end) > 0
        else vowel
        for vowel in marks.vowels
    )
    return replace(marks, vowels=tuple(vowels))


def _remove_offset(speech: Speech) -> None:
    """Subtract a DC offset in place. The median of the means of half seconds is not moved by a bang."""
    size = speech.rate // 2
    parts = (speech.between(start, end) for start, end in speech.spans)
    means = [part[at : at + size].mean() for part in parts for at in range(0, len(part), size)]
    if means:
        np.subtract(speech.samples, np.median(means), out=speech.samples)


def in_band(speech: Speech, band: Band) -> Speech:
    """The same speech at the band's rate and within its edges, with no shift in time."""
    if speech.band == band:
        return speech
    samples = resample(speech.samples, speech.rate, band.rate)
    if band.low > 0 or band.high < band.rate / 2:
        samples = band_pass(samples, band.rate, band.low, band.high, overwrite=samples is not speech.samples)
    return replace(speech, samples=samples, band=band)


def input_files(recording: Recording) -> list[Path]:
    """The user's files that `load` reads: the audio, then any TextGrid, then any inventory file."""
    paths = (recording.audio, find_textgrid(recording), inventory_file(recording.inventory))
    return [path for path in paths if path is not None]


def identity(recording: Recording) -> dict[str, object]:
    """Everything that `load` depends on, and nothing else: no path, name or speaker."""
    textgrid, inventory = find_textgrid(recording), inventory_file(recording.inventory)
    return {
        "audio": sha256(recording.audio),
        "textgrid": sha256(textgrid) if textgrid else None,
        "inventory": sha256(inventory) if inventory else recording.inventory,
        "shipped_inventories": _shipped_inventories(),
        "tier": recording.tier,
        "turn": recording.turn,
        "channel": recording.channel,
        "start": None if recording.start is None else float(recording.start),
        "end": None if recording.end is None else float(recording.end),
        "shared": recording.shared,
        "pitch_limits": (recording.pitch_floor, recording.pitch_ceiling),
    }


@cache
def _shipped_inventories() -> str:
    return "".join(sha256(data_file("inventories", name))[:8] for name in shipped_names("inventories"))
