"""What each tier of a TextGrid is for, and which tiers and times belong to the chosen speaker."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import tgt

from validation.errors import InputError
from voxlib.recordings.choices import ChoiceError, fold
from voxlib.recordings.spans import Spans, intersect, subtract, total
from voxlib.recordings.textgrids.inventory import candidates, is_pause
from voxlib.recordings.textgrids.labels import SPEECH, Label, Tier, spans_of, words_on
from voxlib.recordings.textgrids.speakers import UNNAMED, Speaker, anyone, is_talk, speakers_of
from voxlib.recordings.textgrids.tier_names import could_be_a_person, names_a_speaker, role_and_owner

#: Labels that a detector of speech gives to everyone's turns.
_ANYONE = (SPEECH, "sounding")


@dataclass(frozen=True)
class Selection:
    """One speaker's share of a grid."""

    speaker: str
    phones: Tier | None
    #: The tiers that speak of this speaker: those that name no owner, and the speaker's own.
    tiers: tuple[Tier, ...]
    #: The speaker's turns less the others', or None where the grid does not show one person's turns.
    turns: Spans | None
    others: Spans

    def labels(self, role: str) -> list[Label]:
        """The labels on the tiers of a role, in order of time. A draft's label `speech` is no word."""
        tiers = (tier for tier in self.tiers if tier.role == role)
        found = (label for tier in tiers for label in (words_on(tier) if role == "words" else tier.labels))
        return sorted(found, key=lambda label: label.start)


def tiers_of(grid: tgt.TextGrid, path: Path) -> list[Tier]:
    """The grid's tiers with their roles. A tier that would guard the result but cannot is an error."""
    tiers = []
    for number, source in enumerate(grid.tiers, 1):
        role, owner = role_and_owner(source.name)
        labels = tuple(Label(item.text, float(item.start_time), float(item.end_time)) for item in source)
        tier = Tier(number, source.name, role, owner, isinstance(source, tgt.PointTier), labels)
        if labels and tier.points and role in ("turns", "exclude", "include"):
            raise InputError(f"{path}: {tier} is a point tier. Mark stretches on an interval tier.")
        if labels and not role:
            for word in re.findall(r"\w+", fold(tier.name)):
                if meant := get_close_matches(word, ["turns", "exclude", "include", "notes"], 1, 0.8):
                    raise InputError(
                        f"{path}: {tier} would be ignored. Rename it `{meant[0]}` if that is meant, or else "
                        "to something less like it."
                    )
        tiers.append(replace(tier, role="") if tier.points and role in ("words", "phones") else tier)
    # Alone, `speaker turns` or `speaker id` names no person: the labels do.
    turns = [tier for tier in tiers if tier.role == "turns"]
    alone = len(turns) == 1 and sum(tier.owner == turns[0].owner for tier in tiers) == 1
    if alone and (turns[0].owner == "speaker" or not names_a_speaker(turns[0].name, turns[0].owner)):
        tiers[turns[0].number - 1] = replace(turns[0], owner="")
    return tiers


def everyone_in(tiers: list[Tier]) -> list[str]:
    """The folded names among which `select` needs a choice, or the one that it takes without any."""
    speakers = speakers_of(_with_namesakes_as_speakers([tier for tier in tiers if tier.labels]))
    return _candidates(speakers, tiers)


def select(
    tiers: list[Tier], path: Path, *, tier: str | None, turn: str | None, inventory: str | None
) -> Selection:
    """Apply the examiner's choices of tier and turn, and refuse where one is needed and missing."""
    named = _named(tiers, tier, path) if tier and any(item.labels for item in tiers) else None
    marked = _with_namesakes_as_speakers([item for item in tiers if item.labels or item == named])
    named = next((item for item in marked if named and item.number == named.number), None)
    namesakes = [one for one in marked if one.role == "phones" and one.owner != role_and_owner(one.name)[1]]
    if namesakes and not named:
        raise ChoiceError(_several(path, namesakes, f"{len(namesakes)} tiers are called {namesakes[0].name}"))
    by_name = fold(named.name) if named and not named.role and could_be_a_person(named.name) else ""
    speakers = speakers_of(marked, fold(turn) if turn else by_name)
    has_turns = any(one.declared for one in speakers.values())
    if not turn and by_name in speakers and (has_turns or len(speakers) == 1):
        speakers = speakers_of(marked)  # The tier was chosen for its vowels, and names no person.
    owner = _owner(named, speakers) if named else ""
    speaker = _speaker(speakers, turn or owner, _candidates(speakers, tiers), path)
    if owner and owner != speaker:
        raise InputError(f"{path}: {named} is not {speaker}'s. Correct --tier or --turn.")
    aligned = any(item.role in ("words", "phones") for item in marked)
    if speaker and speakers[speaker].inferred and not (turn or owner or aligned):
        raise ChoiceError(
            f"{path}: marks only the turns of {speaker}. Choose them with --turn, or mark the turns of the "
            "person whom you mean on a tier `turns`."
        )
    return _share_of(speaker, speakers, marked, named, path, inventory)


def _share_of(
    speaker: str,
    speakers: dict[str, Speaker],
    marked: list[Tier],
    named: Tier | None,
    path: Path,
    inventory: str | None,
) -> Selection:
    """The tiers and the times of one speaker, or of the whole grid if `speaker` is empty."""
    others = {name: one for name, one in speakers.items() if speaker and name != speaker}
    theirs = {*others, *(name for one in others.values() for name in one.owners)}
    own = [item for item in marked if (item.owner if item.role else fold(item.name)) not in theirs]
    phones = named or _phones(own, path, inventory)
    # The tiers that are called after the speaker have been read, for his turns.
    own = [
        replace(t, role="turns") if t is not phones and not t.role and fold(t.name) == speaker else t
        for t in own
    ]
    heard = anyone(others.values())
    turns = subtract(speakers[speaker].turns, heard) if speaker else None
    inferred = [name for name, one in others.items() if one.inferred]
    if inferred and turns is not None and not len(turns) and len(speakers[speaker].turns):
        raise InputError(
            f"{path}: all the turns of {speaker} are also marked for someone else ({_listed(inferred)}). "
            "If that is the same person, use one name on all of that person's tiers."
        )
    return Selection(speaker, phones, tuple(own), turns, heard)


def _owner(named: Tier, speakers: dict[str, Speaker]) -> str:
    """The speaker whom the examiner has chosen by choosing this tier, if any."""
    if not named.role:
        return fold(named.name) if fold(named.name) in speakers else ""
    if len(speakers) == 1 and not names_a_speaker(named.name, named.owner):
        return ""
    return next((name for name, speaker in speakers.items() if named.owner in speaker.owners), "")


def _candidates(speakers: dict[str, Speaker], tiers: list[Tier]) -> list[str]:
    """Those who could be meant when no one is chosen. It is empty if the grid does not tell people apart."""
    if any(speaker.declared for speaker in speakers.values()):
        return [name for name, speaker in speakers.items() if not speaker.inferred]
    if len(speakers) != 1:
        return list(speakers)
    if any(speaker.inferred for speaker in speakers.values()):
        return [name for name in speakers if any(fold(t.name) == name and is_talk(t.labels) for t in tiers)]
    # One owner's vowels may be a few marks in a recording of that person alone. His words show all his talk,
    # and someone else's empty tiers show that he is not alone.
    people = [tier for tier in tiers if tier.owner and names_a_speaker(tier.name, tier.owner)]
    shown = any(tier.owner not in speakers or (tier.role == "words" and tier.labels) for tier in people)
    return [name for name in speakers if shown and any(tier.owner == name for tier in people)]


def _named(tiers: list[Tier], name: str, path: Path) -> Tier:
    found = (
        [tier for tier in tiers if tier.name == name]
        or [tier for tier in tiers if fold(tier.name) == fold(name)]
        or [tier for tier in tiers if str(tier.number) == name.strip()]
        or [tier for tier in tiers if tier.role == fold(name)]
    )
    if len(found) > 1:
        raise InputError(_several(path, found, f"{len(found)} tiers are called {name}"))
    if not found:
        raise InputError(_several(path, tiers, f"no tier is called {name}"))
    if found[0].points:
        raise InputError(f"{path}: {found[0]} is a point tier. Vowels are intervals: give another --tier.")
    return found[0]


def _several(path: Path, tiers: list[Tier], fault: str) -> str:
    return (
        f"{path}: {fault}. Choose among {', '.join(map(str, tiers))} by name or number, with --tier or a "
        "manifest's column `tier`."
    )


def _with_namesakes_as_speakers(tiers: list[Tier]) -> list[Tier]:
    """Two tiers both called `phones` are two speakers, who are known by their place among the namesakes.

    So are two tiers called `words`, unless they cover the same time.
    """
    by_name = defaultdict(list)
    for tier in tiers:
        if tier.role in ("words", "phones") and not tier.owner:
            by_name[fold(tier.name)].append(tier)
    groups = [group for group in by_name.values() if len(group) > 1]
    if not any(first.role == "phones" or _apart(first, second) for first, second, *_ in groups):
        return tiers
    places = {tier.number: place for group in groups for place, tier in enumerate(group, 1)}
    return [replace(t, owner=f"speaker {places[t.number]}") if t.number in places else t for t in tiers]


def _apart(one: Tier, other: Tier) -> bool:
    first, second = (spans_of(x for x in tier.labels if not is_pause(x.text)) for tier in (one, other))
    return total(intersect(first, second)) < min(total(first), total(second)) / 2


def _speaker(speakers: dict[str, Speaker], chosen: str, possible: list[str], path: Path) -> str:
    if chosen:
        if fold(chosen) not in speakers:
            raise InputError(
                f"{path}: no turn is labelled {chosen}; it has {_listed(list(speakers)) or 'no turns'}. "
                "Correct --turn; where it differs by recording, give it in a manifest's column `turn`."
            )
        return fold(chosen)
    if len(possible) > 1:
        raise ChoiceError(
            f"{path}: holds several speakers ({_listed(possible)}). Choose one with --turn, or a speaker's "
            "tier with --tier; in a manifest, with the column `turn` or `tier`."
        )
    if possible and possible[0] in _ANYONE:
        raise ChoiceError(
            f"{path}: every turn is labelled `{possible[0]}`, which does not say who is speaking. Label each "
            "turn with its speaker's name."
        )
    return possible[0] if possible else ""


def _listed(names: list[str]) -> str:
    plain = f"{UNNAMED}, who is marked on the tiers that bear no name"
    return ", ".join(plain if name == UNNAMED else name for name in names[:12])


def _phones(tiers: list[Tier], path: Path, inventory: str | None) -> Tier | None:
    """The tier named for phones, or else the one whose labels are nearly all phones."""
    found = [tier for tier in tiers if tier.role == "phones"]
    found = found or [tier for tier in tiers if not tier.role and holds_phones(tier, inventory)]
    if len(found) > 1:
        raise ChoiceError(_several(path, found, "several tiers could hold the vowels"))
    return found[0] if found else None


def holds_phones(tier: Tier, inventory: str | None) -> bool:
    """Whether nearly all of a tier's labels are phones of one alphabet, with vowels among them."""
    labels = {label.text for label in tier.labels}
    for alphabet in [] if tier.points else candidates(inventory):
        kinds = [alphabet.read(label)[0] for label in labels]
        if "vowel" in kinds and kinds.count("unknown") <= len(kinds) / 5:
            return True
    return False
