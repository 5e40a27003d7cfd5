"""A likelihood ratio in words for a court: how probable the findings are, never a proposition."""

import math
from dataclasses import dataclass

from validation.errors import InputError
from validation.report.verbal import NEUTRAL, Scale, read_scale

_SAME = "the questioned speaker is the known speaker"
_DIFFERENT = "the questioned speaker is another speaker from the relevant population"
_MOST = 300  # Log10 LRs beyond this have no floating-point LR.


@dataclass(frozen=True)
class Statement:
    """A likelihood ratio in words. Make one with `court_statement`, and read all of it from `text`.

    Attributes:
        lr: the LR as it is written, such as "100" or "1/30".
        rounded_log10_lr: the log10 of that rounded LR.
        interval: the ends of the 95% interval in log10 LR, within the bounds, or None.
        at_bound: whether a bound is reported in place of the calculated value.
        verbal: the words of the verbal scale.
        finding: the result itself.
        qualifications: the sentences on its limit, its precision and how to use it.
        ends: the interval's ends as the text writes them, or empty if it has none within the bounds.

    Examples:
        >>> statement = court_statement(-1.5, 1.0)
        >>> statement.lr, statement.interval
        ('1/30', (-2.5, -0.5))
    """

    lr: str
    rounded_log10_lr: float
    interval: tuple[float, float] | None
    at_bound: bool
    verbal: str
    finding: str
    qualifications: tuple[str, ...]
    ends: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join([self.finding, *self.qualifications])


def _figures(value: float, figures: int, *, down: bool = False) -> float:
    unit = 10.0 ** (math.floor(math.log10(value) + 1e-12) - figures + 1)
    return float(f"{(math.floor(value / unit + 1e-9) if down else round(value / unit)) * unit:.{figures}g}")


def _written(times: float, log10_lr: float) -> str:
    number = f"{times:,.12g}"
    return f"1/{number}" if log10_lr < 0 and times != 1 else number


def _times(log10_lr: float, half_width: float | None, limit: float, scale: Scale) -> float:
    """The LR or its inverse, whichever is above 1, rounded without leaving its band or passing `limit`."""
    if not abs(log10_lr) <= _MOST:
        raise InputError(f"A log10 LR of {log10_lr} cannot be stated. Bound it first.")
    if abs(log10_lr) < NEUTRAL:
        return 1.0
    exact = 10 ** abs(log10_lr)
    precise = exact < 2 or (half_width is not None and half_width < math.log10(2))
    rounded = _figures(exact, 2 if precise else 1)
    strength = math.log10(rounded)
    if abs(log10_lr) >= limit or strength > limit or scale.band(strength) != scale.band(log10_lr):
        return _figures(exact, 2 if exact >= 1.1 else 3, down=True)
    return rounded


def round_lr(
    log10_lr: float,
    half_width: float | None = None,
    *,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    scale: Scale | None = None,
) -> str:
    """The LR to one significant figure, or two if it is under 2 or known to within a factor of 2.

    Rounding never takes it past a bound or into another verbal band.

    Args:
        log10_lr: the bounded log10 likelihood ratio.
        half_width: the half-width of its 95% interval in log10 LR, or None.
        bounds: the lowest and the highest log10 LR that the validation supports.
        scale: the verbal scale. By default, the one that is shipped.

    Returns:
        The LR as text. One below 1 is written as a fraction.

    Examples:
        >>> round_lr(2.63, 1.2), round_lr(-1.5, 0.1), round_lr(1.99, 1.2)
        ('400', '1/32', '97')
    """
    limit = abs(bounds[log10_lr > 0])
    return _written(_times(log10_lr, half_width, limit, scale or read_scale()), log10_lr)


def _end(log10_lr: float) -> str:
    """An end of an interval: a whole number, or to one decimal if under 2."""
    exact = 10 ** min(abs(log10_lr), _MOST)
    return _written(_figures(exact, 2) if exact < 2 or exact >= 1e4 else round(exact), log10_lr)


def court_statement(
    log10_lr: float,
    half_width: float | None,
    *,
    unbounded: float | None = None,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    scale: Scale | None = None,
    reason: str = "",
) -> Statement:
    """State a likelihood ratio for a court, with its precision and its limits.

    Args:
        log10_lr: the bounded log10 likelihood ratio.
        half_width: the half-width of its 95% interval in log10 LR, or None.
        unbounded: the log10 LR before bounding. The interval lies around it, and is cut at the bounds.
        bounds: the lowest and the highest log10 LR that the validation supports.
        scale: the verbal scale. By default, the one that is shipped.
        reason: why there is no interval, if `half_width` is None.

    Returns:
        The `Statement`.

    References:
        Morrison, G. S., Epps, J., Rose, P., Thiruvaran, T. and Zhang, C. (2010). Measuring reliability in
        forensic voice comparison. Slides of talk 3aSC6, 2nd Pan-American/Iberian Meeting on Acoustics,
        Cancún.

    Examples:
        >>> statement = court_statement(2, 1.17)
        >>> statement.lr, statement.ends
        ('100', ('7', '1,479'))
    """
    scale = scale or read_scale()
    centre = log10_lr if unbounded is None else unbounded
    lower = log10_lr if centre < log10_lr else bounds[0]
    upper = log10_lr if centre > log10_lr else bounds[1]
    if lower > log10_lr or upper < log10_lr:
        raise InputError(f"The log10 LR {log10_lr} lies outside its bounds, {lower} to {upper}.")
    at_bound = log10_lr in (lower, upper)
    times = _times(log10_lr, half_width, abs(upper if log10_lr > 0 else lower), scale)
    lr, verbal = _written(times, log10_lr), scale.phrase(log10_lr)
    likelier, other = (_SAME, _DIFFERENT) if log10_lr >= 0 else (_DIFFERENT, _SAME)
    if times == 1:
        comparison = f"about as probable if {_SAME} as if {_DIFFERENT}"
    else:
        comparison = f"about {_written(times, 1)} times as probable if {likelier} as they are if {other}"
    finding = f"The findings are {comparison} (likelihood ratio {lr}). They give {verbal}."

    notes, interval, ends = [], None, []
    if at_bound:
        notes.append(
            "This result is at the bound: the validation data cannot support a stronger one in this "
            "direction, so the bound is reported in place of the calculated value."
        )
    if lower == upper:
        reason, half_width = "the validation data support no likelihood ratio other than 1", None
    if half_width is None or math.isnan(half_width):
        notes.append(f"No 95% interval can be given{': ' + reason.rstrip('.') if reason else ''}.")
    else:
        low, high = (min(max(centre + side * half_width, lower), upper) for side in (-1, 1))
        interval = (low, high)
        ends = [
            f"{round_lr(end, bounds=(lower, upper), scale=scale)} (the bound)"
            if end in (lower, upper)
            else _end(end)
            for end in interval
        ]
        notes.append(_precision(low, high, ends, half_width))
    notes.append(
        "A likelihood ratio is not the probability that either proposition is true. That also depends on "
        "the other evidence, which is for the court to weigh."
    )
    rounded = math.copysign(math.log10(times), log10_lr)
    written_ends = tuple(ends) if interval and interval[0] < interval[1] else ()
    return Statement(lr, rounded, interval, at_bound, verbal, finding, tuple(notes), written_ends)


def _precision(low: float, high: float, ends: list[str], half_width: float) -> str:
    opening = "Other recordings of the same speakers would give a somewhat different value."
    if low == high:
        return (
            f"{opening} Before bounding, the 95% interval reaches a factor of about {_end(half_width)} "
            "either way, and all of it lies beyond the bounds."
        )
    text = f"{opening} The 95% interval for the likelihood ratio runs from about {ends[0]} to {ends[1]}."
    if low <= 0 <= high:
        text += " It includes 1, so the findings do not reliably favour either proposition."
    return text
