"""What each tier of a TextGrid is for, and which tiers and times belong to the chosen speaker."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import tgt

from validation.errors import InputError
from voxlib.recordings.choices import ChoiceError, fold
from voxlib.recordings.inventory import candidates, is_pause
from voxlib.recordings.spans import Spans, merge, subtract

_SPELLINGS = {
    "turns": ("turns", "turn", "speakers", "speaker"),
    "words": ("words", "word", "ort", "ort-mau"),
    "phones": ("phones", "phone", "phonemes", "phoneme", "segments", "segment", "vowels", "vowel", "mau"),
    "exclude": ("exclude", "excluded", "excludes", "exclusions", "exclusion"),
    "notes": ("notes", "note", "comments", "comment"),
    "draft": ("draft",),
}
_ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings}
_ROLE = "|".join(spelling for spelling in _ROLES if not spelling.startswith(("speaker", "draft")))
#: A tier named like `Speaker 1` holds that person's turns, whatever their labels say.
_PERSON = re.compile(r"(speaker|spk)[\s_-]*\w+")
_OWNED = (
    re.compile(rf"(?P<owner>.+?)[\s_:/-]+(?P<role>{_ROLE})", re.IGNORECASE),
    re.compile(rf"(?P<role>{_ROLE})(\s*@\s*|[\s_:/-]+)(?P<owner>.+)", re.IGNORECASE),
)
#: Without a tier of turns, a speaker's labels at most this many seconds apart form one turn.
_WITHIN_TURN = 0.5


@dataclass(frozen=True)
class Label:
    """A labelled interval, or a point with start = end. Times are in seconds."""

    text: str
    start: float
    end: float

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True)
class Tier:
    #: Counted from 1, as in Praat.
    number: int
    name: str
    #: One of turns, words, phones, exclude, notes and draft, or empty.
    role: str
    #: The speaker in a name such as `A - phones` or `phones@A`, folded; or empty.
    owner: str
    points: bool
    labels: tuple[Label, ...]

    def __str__(self) -> str:
        return f"{self.name} (tier {self.number})"


@dataclass(frozen=True)
class Selection:
    """One speaker's share of a grid."""

    speaker: str
    phones: Tier | None
    #: The tiers that speak of this speaker: those that name no owner, and the speaker's own.
    tiers: tuple[Tier, ...]
    #: The speaker's turns less the others', or None where the grid marks no turns.
    turns: Spans | None
    others: Spans

    def labels(self, role: str) -> list[Label]:
        found = (label for tier in self.tiers if tier.role == role for label in tier.labels)
        return sorted(found, key=lambda label: label.start)


def spans_of(labels: Iterable[Label], *, gap: float = 0.0) -> Spans:
    return merge([(label.start, label.end) for label in labels], gap=gap)


def tiers_of(grid: tgt.TextGrid, path: Path) -> list[Tier]:
    """The grid's tiers with their roles. A tier that would guard the result but cannot is an error."""
    tiers = []
    for number, source in enumerate(grid.tiers, 1):
        role, owner = _role(source.name)
        labels = tuple(Label(item.text, float(item.start_time), float(item.end_time)) for item in source)
        tier = Tier(number, source.name, role, owner, isinstance(source, tgt.PointTier), labels)
        if labels and tier.points and role in ("turns", "exclude"):
            raise InputError(f"{path}: {tier} is a point tier. Mark stretches on an interval tier.")
        if labels and not role:
            for word in re.findall(r"\w+", fold(tier.name)):
                if meant := get_close_matches(word, ["turns", "exclude", "notes"], 1, 0.8):
                    raise InputError(
                        f"{path}: {tier} would be ignored. Rename it `{meant[0]}` if that is meant, or else "
                        "to something less like it."
                    )
        tiers.append(replace(tier, role="") if tier.points and role in ("words", "phones") else tier)
    # Alone, `speaker turns` or `speaker id` names no person: the labels do.
    turns = [tier for tier in tiers if tier.role == "turns"]
    if len(turns) == 1 and sum(tier.owner == turns[0].owner for tier in tiers) == 1:
        tiers[turns[0].number - 1] = replace(turns[0], owner="")
    return tiers


def _role(name: str) -> tuple[str, str]:
    if role := _ROLES.get(fold(name)):
        return role, ""
    for pattern in _OWNED:
        if match := pattern.fullmatch(name):
            return _ROLES[fold(match["role"])], fold(match["owner"])
    if _PERSON.fullmatch(fold(name)):
        return "turns", fold(name)
    return "", ""


def select(
    tiers: list[Tier], path: Path, *, tier: str | None, turn: str | None, inventory: str | None
) -> Selection:
    """Apply the examiner's choices of tier and turn, and refuse where one is needed and missing."""
    named = _named(tiers, tier, path) if tier and any(item.labels for item in tiers) else None
    tiers = _with_namesakes_as_speakers([item for item in tiers if item.labels or item == named])
    named = next((item for item in tiers if named and item.number == named.number), None)
    turns, owners = _speakers(tiers)
    speakers = turns or owners
    namesakes = [item for item in tiers if item.role == "phones" and item.owner != _role(item.name)[1]]
    if namesakes and not named:
        raise ChoiceError(_several(path, namesakes, f"{len(namesakes)} tiers are called {namesakes[0].name}"))
    speaker = _speaker(speakers, named, turn, path)
    everyone = {*turns, *owners}
    if named and named.owner in speakers and named.owner != speaker:
        raise InputError(f"{path}: {named} is not {speaker}'s. Correct --tier or --turn.")
    mine = {speaker, named.owner if named else speaker}
    # A tier's owner may go by another name on the turns tier, so only known others are left out.
    others_names = (everyone if mine & set(owners) else set(speakers)) - mine
    own = [item for item in tiers if item.owner not in others_names]
    phones = named or _phones(own, path, inventory)
    others = [speakers[name] for name in speakers if name != speaker]
    others += [owners[name] for name in owners if turns and name in others_names]
    others_spans = merge([row for spans in others for row in spans])
    restricted = bool(turns) or len(speakers) > 1
    spans = subtract(speakers[speaker], others_spans) if restricted else None
    return Selection(speaker, phones, tuple(own), spans, others_spans)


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
    """Two tiers both called `phones` are two speakers, who are known by their place among the namesakes."""
    groups = defaultdict(list)
    for tier in tiers:
        if tier.role in ("words", "phones") and not tier.owner:
            groups[fold(tier.name)].append(tier.number)
    if not any(len(groups[fold(tier.name)]) > 1 for tier in tiers if tier.role == "phones"):
        return tiers
    places = {n: place for group in groups.values() if len(group) > 1 for place, n in enumerate(group, 1)}
    return [replace(t, owner=f"speaker {places[t.number]}") if t.number in places else t for t in tiers]


def _speakers(tiers: list[Tier]) -> tuple[dict[str, Spans], dict[str, Spans]]:
    """When each speaker talks: by the tiers of turns, and by the words and phones on tiers of their own."""
    turns, owners = defaultdict[str, list[Label]](list), defaultdict[str, list[Label]](list)
    for tier in tiers:
        spoken = [label for label in tier.labels if label.text.lower() != "sil"]
        if tier.role == "turns":
            for label in spoken:
                turns[tier.owner or fold(label.text)].append(label)
        elif tier.role in ("words", "phones") and tier.owner:
            owners[tier.owner] += [label for label in spoken if not is_pause(label.text)]
    by_turns = {name: spans_of(labels) for name, labels in turns.items()}
    return by_turns, {name: spans_of(labels, gap=_WITHIN_TURN) for name, labels in owners.items()}


def _speaker(speakers: dict[str, Spans], named: Tier | None, turn: str | None, path: Path) -> str:
    listed = ", ".join(list(speakers)[:12])
    if turn:
        if fold(turn) not in speakers:
            raise InputError(
                f"{path}: no turn is labelled {turn}; it has {listed or 'no turns'}. Correct --turn; where "
                "it differs by recording, give it in a manifest's column `turn`."
            )
        return fold(turn)
    if named and named.owner in speakers:
        return named.owner
    if len(speakers) > 1:
        raise ChoiceError(
            f"{path}: holds several speakers ({listed}). Choose one with --turn, or a speaker's tier with "
            "--tier; in a manifest, with the column `turn` or `tier`."
        )
    return next(iter(speakers), "")


def _phones(tiers: list[Tier], path: Path, inventory: str | None) -> Tier | None:
    """The tier named for phones, or else the one whose labels are nearly all phones."""
    found = [tier for tier in tiers if tier.role == "phones"]
    found = found or [tier for tier in tiers if not tier.role and _holds_phones(tier, inventory)]
    if len(found) > 1:
        raise ChoiceError(_several(path, found, "several tiers could hold the vowels"))
    return found[0] if found else None


def _holds_phones(tier: Tier, inventory: str | None) -> bool:
    labels = {label.text for label in tier.labels}
    for alphabet in [] if tier.points else candidates(inventory):
        kinds = [alphabet.read(label)[0] for label in labels]
        if "vowel" in kinds and kinds.count("unknown") <= len(kinds) / 5:
            return True
    return False
