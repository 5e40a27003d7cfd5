"""Tables that always fit the page: text wraps, numbers never do, and spare columns continue below."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from reportlab.platypus import Flowable

from validation.report.blocks import Facts
from validation.report.fonts import (
    ACCENT,
    BOLD,
    INK,
    MUTED,
    REGULAR,
    RULE,
    TINT,
    printable,
    unbreakable_width,
    width,
    wrap,
    write_line,
)
from validation.report.formats import Value, decimals_for, is_number, native, shown

_SIZES = (8.0, 7.25, 6.5)
_PAD_X, _PAD_Y = 4.0, 2.5
#: A word wider than this many times the type size, such as a hash, may be broken.
_LONGEST_WORD = 11
_MOST_HEADER_LINES = 8
#: A row with more lines than this may be divided between pages.
_TALL_ROW = 12
#: A table of less than this height stays whole.
SHORT = 150.0

Row = Sequence[list[str]]


@dataclass(frozen=True)
class _Layout:
    widths: Sequence[float]
    to_right: Sequence[bool]
    size: float
    #: None for a list of facts, whose first column is set apart instead.
    header: Row | None

    def height(self, row: Row | None) -> float:
        return 0.0 if row is None else max(map(len, row)) * 1.25 * self.size + 2 * _PAD_Y


class Grid(Flowable):
    """Rows of wrapped text under a header that repeats on each page.

    It draws a page of cells as one text object, where reportlab's own table makes one for each cell.
    """

    def __init__(self, layout: _Layout, rows: Sequence[Row]) -> None:
        super().__init__()
        self.layout, self.rows = layout, rows
        self.bottoms = layout.height(layout.header) + np.cumsum([0.0, *map(layout.height, rows)])
        self.width, self.height = sum(layout.widths), float(self.bottoms[-1])
        self.spaceAfter = 7

    def split(self, aW: float, aH: float) -> list[Flowable]:
        count = int(np.searchsorted(self.bottoms, aH, side="right")) - 1
        if not 0 <= count < len(self.rows) or self.height < SHORT:
            return []
        row = self.rows[count]
        lines = int((aH - self.bottoms[count] - 2 * _PAD_Y) / (1.25 * self.layout.size))
        if max(map(len, row)) > _TALL_ROW and lines > 2:
            first = [*self.rows[:count], [cell[:lines] for cell in row]]
            rest = [[cell[lines:] for cell in row], *self.rows[count + 1 :]]
            return [Grid(self.layout, first), Grid(self.layout, rest)]
        count = min(count, len(self.rows) - 2) if count > 3 else count  # no last row alone on a page
        return [Grid(self.layout, self.rows[:count]), Grid(self.layout, self.rows[count:])] if count else []

    def draw(self) -> None:
        canvas, layout = self.canv, self.layout
        rules = (self.height - self.bottoms).tolist()
        text = canvas.beginText()
        if layout.header:
            canvas.setFillColor(TINT)
            canvas.rect(0, rules[0], self.width, self.height - rules[0], stroke=0, fill=1)
            text.setFillColor(ACCENT)
            self._write(text, [layout.header], [self.height], BOLD)
        self._write(text, self.rows, rules, REGULAR)
        canvas.drawText(text)
        canvas.setStrokeColor(RULE)
        canvas.setLineWidth(0.3)
        canvas.lines([(0, y, self.width, y) for y in rules])
        if layout.header:
            canvas.setStrokeColor(ACCENT)
            canvas.setLineWidth(0.6)
            canvas.lines([(0, y, self.width, y) for y in (self.height, 0)])

    def _write(self, text: Any, rows: Sequence[Row], tops: Sequence[float], font: str) -> None:
        layout, size = self.layout, self.layout.size
        edges = np.cumsum([0.0, *layout.widths]).tolist()
        text.setFont(font, size)
        for row, top in zip(rows, tops, strict=False):
            for column, cell in enumerate(row):
                if font == REGULAR and (column == 0 or layout.header is None):
                    text.setFillColor(MUTED if column == 0 and layout.header is None else INK)
                for count, line in enumerate(cell):
                    x = edges[column] + _PAD_X
                    if layout.to_right[column]:
                        x = edges[column + 1] - _PAD_X - width(line, size, font)
                    text.setTextOrigin(round(x), round(top - _PAD_Y - size * (0.95 + 1.25 * count), 1))
                    write_line(text, line, size, font)


@dataclass(frozen=True)
class _Column:
    header: str
    cells: list[str]
    numeric: bool
    #: The least and the most width that its text can use, per point of type size.
    least: float
    most: float


def _column(header: str, values: Sequence[Value]) -> _Column:
    header, decimals = printable(header), decimals_for(values)
    cells = [printable(shown(value, decimals)) for value in values]
    numbers = [cell for cell, value in zip(cells, values, strict=True) if is_number(value)]
    others = set(cells) - set(numbers)
    word = max([unbreakable_width(header, 1, BOLD), *(unbreakable_width(cell, 1) for cell in others)])
    least = max([1.0, min(word, _LONGEST_WORD), *(width(cell, 1) for cell in numbers)])
    longest = max((width(cell, 1) for cell in others), default=0)
    least = max(least, min(longest / 3, _LONGEST_WORD))  # prose needs more than its longest word
    numeric = len(numbers) > sum(isinstance(value, str) and value != "" for value in values)
    return _Column(header, cells, numeric, least, max(least, longest, width(header, 1, BOLD)))


class ColumnGroup(NamedTuple):
    """Columns of a table that stand side by side on the page."""

    places: list[int]
    widths: list[float]
    numeric: list[bool]
    size: float


def column_groups(columns: Sequence[tuple[str, Sequence[Value]]], room: float) -> list[ColumnGroup]:
    """One group, or several that each repeat the first column if the page is too narrow for all."""
    return _groups([_column(header, values) for header, values in columns], room)


def table_grids(columns: Sequence[tuple[str, Sequence[Value]]], room: float) -> list[Flowable]:
    """A grid for each of the `column_groups`."""
    every = [_column(header, values) for header, values in columns]
    return [_grid([every[place] for place in group.places], group) for group in _groups(every, room)]


def _groups(every: Sequence[_Column], room: float) -> list[ColumnGroup]:
    def fits(places: Sequence[int], size: float) -> bool:
        return sum(every[place].least * size + 2 * _PAD_X for place in places) <= room

    size = next((size for size in _SIZES if fits(range(len(every)), 1.1 * size)), _SIZES[-1])  # to spare
    groups = [[0]]
    for place in range(1, len(every)):
        if not fits([*groups[-1], place], size):
            groups.append([0])
        groups[-1].append(place)
    chosen = [(places, [every[place] for place in places]) for places in groups]
    return [
        ColumnGroup(places, _widths(own, size, room), [one.numeric for one in own], size)
        for places, own in chosen
    ]


def _widths(columns: Sequence[_Column], size: float, room: float) -> list[float]:
    least = size * np.array([column.least for column in columns])
    most = size * np.array([column.most for column in columns])
    free = room - 2 * _PAD_X * len(columns)
    # Raise a common ceiling until the page is full, so that short cells stay on one line.
    ceilings = np.arange(0, room)[:, None]
    options = np.clip(ceilings, least, most)
    widths = options[max(0, np.count_nonzero(options.sum(axis=1) <= free) - 1)]
    return list((widths + (free - widths.sum()) / len(columns) + 2 * _PAD_X).tolist())


def _grid(columns: Sequence[_Column], group: ColumnGroup) -> Grid:
    size, widths = group.size, [whole - 2 * _PAD_X for whole in group.widths]
    header = [wrap(column.header, w, size, BOLD) for column, w in zip(columns, widths, strict=True)]
    header = [
        [*cell[:_MOST_HEADER_LINES], "…"] if len(cell) > _MOST_HEADER_LINES else cell for cell in header
    ]
    cells = [
        [wrap(cell, w, size) for cell in column.cells] for column, w in zip(columns, widths, strict=True)
    ]
    return Grid(_Layout(group.widths, group.numeric, size, header), list(zip(*cells, strict=True)))


def facts_grid(facts: Facts, room: float) -> Grid:
    size = 8.5
    pairs = [(printable(str(name)), printable(shown(native(value)))) for name, value in facts.rows.items()]
    names = max([0.24 * room, *(width(name, size) + 4 * _PAD_X for name, _ in pairs)])
    values = max((width(value, size) + 2 * _PAD_X for _, value in pairs), default=0)
    names = min(names, max(0.36 * room, room - values))
    widths = [names, room - names]
    rows = [
        [wrap(text, w - 2 * _PAD_X, size) for text, w in zip(pair, widths, strict=True)] for pair in pairs
    ]
    return Grid(_Layout(widths, [False, False], size, None), rows)
