"""Reading TextGrids in every form that Praat saves, and writing them."""

import codecs
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import parselmouth
import tgt
from parselmouth.praat import call

from validation.errors import InputError
from validation.files.disk import atomic, reading
from voxlib.recordings.textgrids.labels import Mark
from voxlib.recordings.textgrids.textgrid_text import RawGrid, RawTier, parse

MAX_MEGABYTES = 200
#: Neighbours that overlap by more seconds than this are damage, not rounding.
MAX_OVERLAP = 0.05
#: Boundaries that are no more seconds apart than this are one.
_TOUCHING = 0.001
_PLAIN = re.compile(r'[^\n]*ooTextFile[^\n]*\n[^"]*"TextGrid\b')
_LEFT_TO_PRAAT = re.compile(r'ooBinaryFile|[^\n]*ooTextFile[^\n]*\n[^"]*"Collection"|"Praat chronological')


def read_textgrid(path: Path) -> tgt.TextGrid:
    """The grid's labelled intervals and points, with each label as `displayed` gives it."""
    return read_with_warnings(path)[0]


def read_with_warnings(path: Path) -> tuple[tgt.TextGrid, list[str]]:
    """The grid, and the faults in it that could be mended without guessing."""
    raw, warnings = _read(path), list[str]()
    grid = textgrid_of(_tier(path, raw, tier, warnings) for tier in raw.tiers)
    for name, count in Counter(grid.get_tier_names()).items():
        if count > 1:
            warnings.append(f"{count} tiers are called {name}.")
    return grid, warnings


def write_textgrid(grid: tgt.TextGrid, path: Path) -> None:
    """Save in Praat's long text format, as UTF-8."""
    filled = textgrid_of(_filled(tier) if isinstance(tier, tgt.IntervalTier) else tier for tier in grid.tiers)
    with atomic(path) as temporary:
        temporary.write_text(tgt.io.export_to_long_textgrid(filled) + "\n", encoding="utf-8", newline="\n")


def textgrid_of(tiers: Iterable[tgt.core.Tier]) -> tgt.TextGrid:
    grid = tgt.TextGrid()
    grid.add_tiers(list(tiers))
    return grid


def interval_tier(name: str, rows: Iterable[Mark], duration: float) -> tgt.IntervalTier:
    """A tier from 0 to `duration` seconds, from rows of (start, end, text) in any order.

    Boundaries within a millisecond of each other become one. Where rows overlap, the earlier keeps the time.
    """
    intervals, reached = [], 0.0
    for start, end, text in sorted(rows):
        start = start if start - reached > _TOUCHING else reached
        end = min(end, duration)
        if end - start > _TOUCHING:
            intervals.append(tgt.Interval(start, end, text))
            reached = end
    return tgt.IntervalTier(0.0, duration, name, intervals)


def write_tiers(tiers: Mapping[str, Iterable[Mark]], duration: float, path: Path) -> None:
    """Save interval tiers, given by name as rows of (start, end, text), as a grid of `duration` seconds."""
    write_textgrid(textgrid_of(interval_tier(name, rows, duration) for name, rows in tiers.items()), path)


def _filled(tier: tgt.IntervalTier) -> tgt.IntervalTier:
    """tgt would fill the gaps when writing, but in time that grows with the square of their number."""
    intervals: list[tgt.Interval] = []
    for interval in tier:
        if intervals and intervals[-1].end_time < interval.start_time:
            intervals.append(tgt.Interval(intervals[-1].end_time, interval.start_time, ""))
        intervals.append(interval)
    return tgt.IntervalTier(tier.start_time, tier.end_time, tier.name, intervals)


@lru_cache(maxsize=4096)
def displayed(label: str) -> str:
    """A label as Praat displays it: trigraphs converted, in NFC, without outer white space."""
    if "\\" in label:
        grid = parselmouth.TextGrid(0.0, 1.0, ["label"], [])
        call(grid, "Set interval text", 1, 1, label)
        call(grid, "Convert to Unicode")
        label = call(grid, "Get label of interval", 1, 1)
    return unicodedata.normalize("NFC", label).strip()


def _read(path: Path) -> RawGrid:
    with reading(path):
        if path.stat().st_size > MAX_MEGABYTES * 1e6:
            raise InputError(f"{path}: larger than the limit of {MAX_MEGABYTES} MB. Save the TextGrid alone.")
        data = path.read_bytes()
    text = _text(data).replace("\r\n", "\n").replace("\r", "\n").lstrip()
    if not text:
        raise InputError(f"{path}: the file is empty. Save the TextGrid again from Praat, or delete it.")
    if _PLAIN.match(text):
        return parse(path, text)
    if _LEFT_TO_PRAAT.match(text):
        return _read_with_praat(path)
    raise InputError(f"{path}: not a TextGrid. Save it from Praat with `Save as text file`.")


def _text(data: bytes) -> str:
    """The format's own rule: UTF-16 after a byte-order mark, else UTF-8 if it is valid, else Latin-1."""
    if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("latin-1")


def _read_with_praat(path: Path) -> RawGrid:
    try:
        objects = call("Read from file", str(path.resolve()))
    except parselmouth.PraatError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: damaged or truncated ({cause}) Save it again from Praat.") from error
    objects = objects if isinstance(objects, list) else [objects]
    grids = [item for item in objects if isinstance(item, parselmouth.TextGrid)]
    if len(grids) != 1:
        raise InputError(f"{path}: holds {len(grids)} TextGrids. Save the one you need by itself.")
    grid, tiers = grids[0], []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        points = not call(grid, "Is interval tier", tier)
        kind, first, last = ("point", "time", "time") if points else ("interval", "start time", "end time")
        items = [
            tuple(call(grid, f"Get {what} of {kind}", tier, item) for what in (first, last, "label"))
            for item in range(1, call(grid, f"Get number of {kind}s", tier) + 1)
        ]
        tiers.append(RawTier(call(grid, "Get tier name", tier), points, items))
    return RawGrid(grid.xmin, grid.xmax, tiers)


def _tier(path: Path, grid: RawGrid, raw: RawTier, warnings: list[str]) -> tgt.IntervalTier | tgt.PointTier:
    name = displayed(raw.name)
    for number, (start, end, _) in enumerate(raw.items, 1):
        if end < start:
            raise InputError(
                f"{path}: interval {number} of tier {name} ends before it starts ({start:g} to {end:g} s). "
                "Correct it in a text editor."
            )
    items = sorted((start, end, label) for start, end, text in raw.items if (label := displayed(text)))
    if raw.points:
        return tgt.PointTier(grid.start, grid.end, name, [tgt.Point(time, text) for time, _, text in items])
    if empty := [start for start, end, _ in raw.items if start == end]:
        warnings.append(
            f"A zero-length interval at {empty[0]:g} s on tier {name} is dropped ({len(empty)} in all). "
            "Praat hides the interval after it."
        )
    items = [item for item in items if item[1] > item[0]]
    tier, overlaps = tgt.IntervalTier(grid.start, grid.end, name), []
    for index, (start, end, label) in enumerate(items):
        following = items[index + 1][0] if index + 1 < len(items) else end
        if end - following > MAX_OVERLAP or following <= start:
            raise InputError(
                f"{path}: intervals overlap on tier {name}, from {following:g} to {end:g} s. "
                "Correct it in a text editor."
            )
        if end - following > 1e-5:
            overlaps.append(following)
        tier.add_interval(tgt.Interval(start, min(end, following), label))
    if overlaps:
        warnings.append(
            f"Intervals overlap on tier {name} at {overlaps[0]:g} s ({len(overlaps)} in all). "
            "Each is ended where the next starts."
        )
    return tier
