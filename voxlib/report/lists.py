"""Lists within a sentence."""

from collections.abc import Iterable

_MOST_NAMED = 5


def listed(names: Iterable[str]) -> str:
    """Such as "a, b and c". A long list is cut short."""
    *first, last = every = list(dict.fromkeys(names))
    if len(every) > _MOST_NAMED + 1:
        first, last = every[:_MOST_NAMED], f"{len(every) - _MOST_NAMED} more"
    return f"{', '.join(first)} and {last}" if first else last
