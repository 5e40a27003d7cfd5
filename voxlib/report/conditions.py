"""The words for the conditions under which a population stands for a case."""

from voxlib.population.matching import MatchedConditions, MatchedSide
from voxlib.population.members import Group


def conditions_words(conditions: MatchedConditions) -> dict[str, str]:
    return {"questioned": _side_words(conditions.questioned), "known": _side_words(conditions.known)}


def group_words(group: Group) -> str:
    kind = f"{group.band.name}-band recordings"
    return f"{kind} of the condition '{group.condition}'" if group.condition else kind


def _side_words(side: MatchedSide) -> str:
    steps = [f"the population's {group_words(side.group)}"]
    if side.simulated:
        steps.append(f"passed through a simulation ({side.simulated})")
    elif side.band != side.group.band:
        steps.append("narrowed to the telephone band")
    if side.seconds:
        steps.append(f"cut to {side.seconds:g} s of speech")
    if side.vowels:
        steps.append(f"keeping {', '.join(f'{most:g} s of {ipa}' for ipa, most in side.vowels)}")
    return ", ".join(steps)
