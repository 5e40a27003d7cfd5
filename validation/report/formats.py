"""How values are shown, alike in the PDF, the DOCX and the workbook."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

DASH = "–"
NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

Value = str | float | int | bool | None


def native(value: Any) -> Value:
    """A cell as a plain Python value, None where it is missing."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
        return None
    return value if isinstance(value, str | float | int) else str(value)


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def columns_of(frame: pd.DataFrame) -> list[tuple[str, list[Value]]]:
    """Each column's header and values. An index with names or labels comes first."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True, names=[name or "" for name in frame.index.names])
    return [
        (
            " ".join(map(str, name)) if isinstance(name, tuple) else str(name),
            list(map(native, column.tolist())),
        )
        for name, column in frame.items()
    ]


def decimals_for(values: Sequence[Value]) -> int:
    """The decimal places for a column: none for whole numbers, and fewer the larger its typical value is."""
    sizes = sorted(abs(value) for value in values if isinstance(value, float) and math.isfinite(value))
    if all(size.is_integer() for size in sizes):
        return 0
    typical = sizes[len(sizes) // 2]
    return 1 if typical >= 100 else 2 if typical >= 10 else 3


def needs_own_format(value: float, decimals: int) -> bool:
    """Whether fixed decimal places would leave under two digits, or a row of them."""
    return abs(value) >= 1e12 or (decimals > 0 and 0 < abs(value) < 10.0 ** (1 - decimals))


def shown(value: Value, decimals: int | None = None) -> str:
    """A value as printed, to the `decimals` of its column or, standing alone, to its own."""
    if value is None:
        return DASH
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    alone = decimals is None
    decimals = 0 if isinstance(value, int) else decimals_for([value]) if decimals is None else decimals
    if isinstance(value, float) and needs_own_format(value, decimals):
        text = f"{value:.2g}".replace("inf", "∞").replace("e-0", "e-").replace("e+", "e")
    else:
        text = f"{value:z{',' if abs(value) >= 10_000 else ''}.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if alone and decimals else text
    return text.replace("-", "−")


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def clean(text: str) -> str:
    """`text` with the characters that a workbook or a DOCX cannot hold as their code points."""
    return NOT_XML.sub(lambda match: code_point(match[0]), text.replace("\r\n", "\n"))
