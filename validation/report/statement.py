"""A likelihood ratio in words for a court: how probable the findings are, never a proposition."""

import math
from dataclasses import asdict, dataclass
from gettext import gettext as _

from validation.errors import InputError
from validation.performance import Performance
from validation.report.verbal import NEUTRAL, Scale, read_scale

_MOST = 300  # Log10 LRs beyond this have no floating-point LR.


@dataclass(frozen=True)
class Statement:
    """A likelihood ratio in words. Make one with `court_statement`, and read all of it from `text`.

    A field of sentences is empty where it does not apply.

    Attributes:
        lr: the LR as it is written, such as "100" or "1/30".
        times: the LR or its inverse, whichever is at least 1, as it is written.
        rounded_log10_lr: the log10 of that rounded LR.
        interval: the ends of the 95% interval in log10 LR, within the bounds. A result at a bound has None.
        ends: the interval's ends as the text writes them, or empty if there is no interval.
        at_bound: whether a bound is reported in place of the calculated value.
        verbal: the words of the verbal scale.
        finding: the result itself.
        belief: how the result should change a belief, if the verbal scale asks for that sentence.
        precision: how far the LR varies between recordings.
        limits: both bounds, and whether the result is at one.
        caution: what a likelihood ratio is not.

    Examples:
        >>> statement = court_statement(-1.5, 1.0)
        >>> statement.lr, statement.times, statement.interval
        ('1/30', '30', (-2.5, -0.5))
    """

    lr: str
    times: str
    rounded_log10_lr: float
    interval: tuple[float, float] | None
    ends: tuple[str, ...]
    at_bound: bool
    verbal: str
    finding: str
    belief: str
    precision: str
    limits: str
    caution: str

    @property
    def qualifications(self) -> tuple[str, ...]:
        """The sentences that follow the finding."""
        return tuple(filter(None, (self.belief, self.precision, self.limits, self.caution)))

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
    propositions: tuple[str, str] | None = None,
) -> Statement:
    """State a likelihood ratio for a court, with its precision and its limits.

    Args:
        log10_lr: the bounded log10 likelihood ratio.
        half_width: the half-width of its 95% interval in log10 LR, or None.
        unbounded: the log10 LR before bounding. If it differs, the result is at a bound and has no interval.
        bounds: the lowest and the highest log10 LR that the validation supports. The interval is cut there.
        scale: the verbal scale. By default, the one that is shipped.
        reason: why there is no interval, if `half_width` is None.
        propositions: the examiner's own same-speaker and different-speaker propositions, each a whole
            sentence. The finding then quotes them.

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
    rounded = math.copysign(math.log10(times), log10_lr)
    lr, written_times, verbal = _written(times, log10_lr), _written(times, 1), scale.phrase(log10_lr)
    written_bounds = {
        bound: round_lr(bound, bounds=(lower, upper), scale=scale)
        for bound in (lower, upper)
        if math.isfinite(bound)
    }

    interval = None
    ends: tuple[str, ...] = ()
    if at_bound:
        precision = ""
    elif half_width is None or math.isnan(half_width):
        precision = _no_interval(reason)
    else:
        interval = (max(log10_lr - half_width, lower), min(log10_lr + half_width, upper))
        ends = tuple(
            _("{lr} (the bound)").format(lr=written_bounds[end]) if end in written_bounds else _end(end)
            for end in interval
        )
        precision = _precision(interval, ends)
    limits = [_bounds(written_bounds.get(lower), written_bounds.get(upper))]
    if at_bound:
        limits.append(_at_bound(log10_lr == upper).format(lr=lr))
    finding, quoted = _finding(rounded), {}
    if propositions:
        same, different = (one.strip().removesuffix(".") for one in propositions)
        finding, quoted = _quoting_finding(rounded), {"same": same, "different": different}
    return Statement(
        lr=lr,
        times=written_times,
        rounded_log10_lr=rounded,
        interval=interval,
        ends=ends,
        at_bound=at_bound,
        verbal=verbal,
        finding=finding.format(times=written_times, lr=lr, support=verbal, **quoted),
        belief=_belief(rounded).format(times=written_times) if scale.explain_belief else "",
        precision=precision,
        limits=" ".join(limits),
        caution=_(
            "A likelihood ratio is not the probability that either proposition is true. That also depends "
            "on the other evidence, which is for the court to weigh."
        ),
    )


def frequency_sentence(statement: Statement, performance: Performance) -> str:
    """How often the validation gave an LR as strong as the stated one. An LR of 1 gets no sentence."""
    if statement.rounded_log10_lr == 0:
        return ""
    if statement.rounded_log10_lr > 0:
        sentence = _(
            "In the validation, a likelihood ratio of {lr} or more was found in {same} of {same_total} "
            "same-speaker pairs, and in {different} of {different_total} different-speaker pairs."
        )
    else:
        sentence = _(
            "In the validation, a likelihood ratio of {lr} or less was found in {different} of "
            "{different_total} different-speaker pairs, and in {same} of {same_total} same-speaker pairs."
        )
    counts = asdict(performance.as_strong(statement.rounded_log10_lr))
    return sentence.format(lr=statement.lr, **{name: f"{count:,}" for name, count in counts.items()})


def _finding(log10_lr: float) -> str:
    if log10_lr > 0:
        return _(
            "The findings are about {times} times as probable if the questioned speaker is the known speaker "
            "as they are if the questioned speaker is another speaker from the relevant population "
            "(likelihood ratio {lr}). They give {support}."
        )
    if log10_lr < 0:
        return _(
            "The findings are about {times} times as probable if the questioned speaker is another speaker "
            "from the relevant population as they are if the questioned speaker is the known speaker "
            "(likelihood ratio {lr}). They give {support}."
        )
    return _(
        "The findings are about as probable if the questioned speaker is the known speaker as if the "
        "questioned speaker is another speaker from the relevant population (likelihood ratio {lr}). They "
        "give {support}."
    )


def _quoting_finding(log10_lr: float) -> str:
    if log10_lr > 0:
        return _(
            "The findings are about {times} times as probable if “{same}” is true as they are if "
            "“{different}” is true (likelihood ratio {lr}). They give {support}."
        )
    if log10_lr < 0:
        return _(
            "The findings are about {times} times as probable if “{different}” is true as they are if "
            "“{same}” is true (likelihood ratio {lr}). They give {support}."
        )
    return _(
        "The findings are about as probable if “{same}” is true as if “{different}” is true (likelihood "
        "ratio {lr}). They give {support}."
    )


def _belief(log10_lr: float) -> str:
    """After Morrison et al. (2010). It speaks of odds, because an LR multiplies no probability."""
    if log10_lr > 0:
        return _(
            "Whatever you believed before, your odds that this is the same speaker, and not a different one, "
            "should now be about {times} times as high as they were."
        )
    if log10_lr < 0:
        return _(
            "Whatever you believed before, your odds that this is a different speaker, and not the same one, "
            "should now be about {times} times as high as they were."
        )
    return _("Whatever you believed before about who is speaking, these findings should not change it.")


def _precision(interval: tuple[float, float], ends: tuple[str, ...]) -> str:
    """The interval is of the mean over recordings. One further recording would scatter more widely."""
    variation = _(
        "The likelihood ratio varies between recordings of the same speakers. The 95% interval for its "
        "typical value over many such recordings runs from about {low} to {high}."
    ).format(low=ends[0], high=ends[1])
    if not interval[0] < 0 < interval[1]:
        return variation
    both_ways = _(
        "It includes 1, so other recordings might point the other way. The reported ratio already allows "
        "for variation between recordings."
    )
    return f"{variation} {both_ways}"


def _no_interval(reason: str) -> str:
    if not reason:
        return _("No 95% interval can be given.")
    return _("No 95% interval can be given: {reason}.").format(reason=_(reason).rstrip("."))


def _bounds(lower: str | None, upper: str | None) -> str:
    if lower and upper:
        sentence = _(
            "The data cannot support a ratio above {upper} (in favour of the same speaker) or below {lower} "
            "(in favour of different speakers), so no result is reported beyond these bounds."
        )
    elif upper:
        sentence = _("The data cannot support a ratio above {upper} (in favour of the same speaker).")
    elif lower:
        sentence = _("The data cannot support a ratio below {lower} (in favour of different speakers).")
    else:
        return ""
    return sentence.format(lower=lower, upper=upper)


def _at_bound(upper: bool) -> str:
    if upper:
        return _(
            "This result is at the upper bound: {lr} is reported in place of a higher calculated value, and "
            "it has no interval."
        )
    return _(
        "This result is at the lower bound: {lr} is reported in place of a lower calculated value, and it "
        "has no interval."
    )
