"""Who speaks when, from all the ways in which a TextGrid can say so."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from voxlib.recordings.choices import fold
from voxlib.recordings.spans import Spans, contains, intersect, merge, total
from voxlib.recordings.textgrids.inventory import is_pause
from voxlib.recordings.textgrids.labels import Label, Tier, spans_of, words_on
from voxlib.recordings.textgrids.tier_names import could_be_a_person, is_party, names_a_speaker

#: Whoever is marked on the plain tiers `words` and `phones`, where only other people have tiers by name.
UNNAMED = "unnamed"
#: Without a tier of turns, a speaker's labels at most this many seconds apart form one turn.
_WITHIN_TURN = 0.5
#: A tier of utterances with this share of its time outside the known speakers' turns can be someone else's.
#: A tier of shorter labels, which may well be everyone's vowels, needs the second share.
_APART, _FAR_APART = 0.25, 0.75
#: An owner who has this share of his time within one speaker's turns is that speaker by another name.
_SAME = 0.8
_SILENCE = re.compile(r"sil|sp|pau|pause|silent|silence|<p:?>|<sil>|<eps>|#|_+|-+|\.+", re.IGNORECASE)
_REMARK = re.compile(r"\[[^\[\]]*\]|\(\([^()]*\)\)")
#: An utterance with its speaker before it, as in `A: hello`.
_PREFIXED = re.compile(r"(\w[\w .'-]{0,30}?) ?:\s+\S")


@dataclass(frozen=True)
class Speaker:
    #: Where the grid shows this person speaking.
    turns: Spans
    #: The turns, and any other sound marked for this person, such as `[unclear]`. It is no one else's time.
    heard: Spans
    #: The owners in the names of this person's tiers.
    owners: frozenset[str] = frozenset()
    #: Whether the turns are on a tier of turns.
    declared: bool = False
    #: Whether only the name or the times of a tier without a role suggest this person.
    inferred: bool = False

    def also_heard(self, spans: Spans) -> "Speaker":
        return replace(self, heard=merge([*self.heard, *spans]))


def speakers_of(tiers: Sequence[Tier], chosen: str = "") -> dict[str, Speaker]:
    """Everyone whom the tiers tell apart, by folded name. A tier that is called `chosen` is a person's."""
    speakers = _by_turns(tiers)
    speakers |= _by_own_tiers(tiers, speakers)
    speakers |= _by_named_tiers(tiers, speakers, chosen)
    return speakers | _unnamed(tiers, speakers)


def _spoken(labels: Iterable[Label], gap: float = 0.0) -> tuple[Spans, Spans]:
    """When one person's labels hold speech, and when they hold anything but silence."""
    heard = [label for label in labels if not _SILENCE.fullmatch(label.text)]
    said = [label for label in heard if not is_pause(label.text) and not _REMARK.fullmatch(label.text)]
    return spans_of(said, gap=gap), spans_of(heard, gap=gap)


def _share(spans: Spans, within: Spans) -> float:
    return total(intersect(spans, within)) / total(spans) if len(spans) else 0.0


def anyone(speakers: Iterable[Speaker]) -> Spans:
    """The times at which any of these speakers is heard."""
    return merge(np.vstack([merge([]), *(speaker.heard for speaker in speakers)]))


def _by_turns(tiers: Sequence[Tier]) -> dict[str, Speaker]:
    """The speakers on tiers of turns, and on a shared tier whose utterances all begin with a name."""
    named, owned = defaultdict[str, list[Label]](list), defaultdict[str, list[Label]](list)
    has_turns = any(tier.role == "turns" and tier.labels for tier in tiers)
    for tier in tiers:
        if tier.role == "turns" and tier.owner:
            owned[tier.owner] += tier.labels
        elif tier.role == "turns" or not (tier.role or tier.points or has_turns):
            labels = [label for label in tier.labels if label.text.lower() not in ("sil", "<p:>")]
            prefixes = [fold(match[1]) for label in labels if (match := _PREFIXED.match(label.text))]
            if len(prefixes) == len(labels) and len(set(prefixes)) > 1:
                names = prefixes
            else:
                names = [fold(label.text) for label in labels] if tier.role else []
            for name, label in zip(names, labels, strict=False):
                named[name].append(label)
    owners = {tier.owner for tier in tiers}
    speakers = {}
    for name in named | owned:
        turns, heard = (merge([*spans, *spans_of(named[name])]) for spans in _spoken(owned[name]))
        speakers[name] = Speaker(turns, heard, frozenset({name} & owners), declared=True)
    return speakers


def _by_own_tiers(tiers: Sequence[Tier], declared: dict[str, Speaker]) -> dict[str, Speaker]:
    """The owners of words and phones. An owner may be a speaker on the tier of turns, or no person."""
    own = defaultdict[str, list[Tier]](list)
    for tier in tiers:
        if tier.role in ("words", "phones") and tier.owner:
            own[tier.owner].append(tier)
    found: dict[str, Speaker] = {}
    for owner, theirs in own.items():
        labels = (x for tier in theirs for x in (words_on(tier) if tier.role == "words" else tier.labels))
        turns, heard = _spoken(labels, _WITHIN_TURN)
        if owner in declared:
            found[owner] = found.get(owner, declared[owner]).also_heard(heard)
            continue
        if declared and len(own) == 1 and not names_a_speaker(theirs[0].name, owner):
            continue
        shares = {name: _share(turns, speaker.turns) for name, speaker in declared.items()}
        likeliest = max(shares, key=lambda name: shares[name], default="")
        covers_no_one = all(_share(one.turns, turns) < 0.5 for one in declared.values())
        elsewhere = sum(shares.values()) < 0.5 and covers_no_one
        # The tiers `A - turns` and `B - phones` are of two people, however their times lie.
        taken = not is_party(likeliest) and any(
            tier.owner == likeliest and names_a_speaker(tier.name, likeliest) for tier in tiers
        )
        if elsewhere or taken:
            found[owner] = Speaker(turns, heard, frozenset({owner}))
        elif shares[likeliest] >= _SAME * max(sum(shares.values()), 0.5):
            same = found.get(likeliest, declared[likeliest])
            found[likeliest] = replace(same.also_heard(heard), owners=same.owners | {owner})
    return found


def _by_named_tiers(tiers: Sequence[Tier], known: dict[str, Speaker], chosen: str) -> dict[str, Speaker]:
    """The people who have one tier each, called `Interviewer` or `Mary`.

    Such a tier is known by its name, or else by holding talk at times when the others' tiers hold none.
    """
    labels = defaultdict[str, list[Label]](list)
    for tier in tiers:
        if not tier.role and not tier.points:
            labels[fold(tier.name)] += tier.labels
    times = {name: _spoken(held, 0.0 if is_talk(held) else _WITHIN_TURN) for name, held in labels.items()}
    rest = {name: Speaker(*spans, inferred=True) for name, spans in times.items() if len(spans[0])}

    found: dict[str, Speaker] = {}
    # Alone, `voice` and `unknown` may be phonetic.
    parties = {name for name in rest if is_party(name)} - {"voice", "unknown"}
    for name in [name for name in rest if name in known or name == chosen or name in parties]:
        speaker = rest.pop(name)
        if name not in known:
            if not _is_one_of(speaker, known):
                found[name] = speaker
        elif known[name].declared:
            found[name] = known[name].also_heard(speaker.heard)
        else:
            turns = merge([*known[name].turns, *speaker.turns])
            found[name] = replace(known[name].also_heard(speaker.heard), turns=turns)
    sure = known | found
    rest = {
        name: speaker
        for name, speaker in rest.items()
        if could_be_a_person(name)
        and not any(re.search(rf"(?<![^\W_]){re.escape(one)}(?![^\W_])", name) for one in sure)
        and (is_talk(labels[name]) or (chosen and not any(one.declared for one in known.values())))
    }
    for name, speaker in rest.items():
        inside = 1 - (_APART if is_talk(labels[name]) else _FAR_APART)
        rivals = [anyone(sure.values())] if sure else [one.heard for one in rest.values()]
        if any(_share(speaker.turns, one) <= inside and _share(one, speaker.turns) < 0.5 for one in rivals):
            found[name] = speaker
    return found


def _is_one_of(speaker: Speaker, known: dict[str, Speaker]) -> bool:
    """Whether a tier only repeats the turns of one of several speakers, as `Interviewer` may those of `B`."""
    turns = [one.turns for one in known.values() if one.declared]
    return len(turns) > 1 and any(
        _share(speaker.turns, one) >= _SAME and _share(one, speaker.turns) >= 0.5 for one in turns
    )


def is_talk(labels: Sequence[Label]) -> bool:
    """Whether labels are as long as utterances, which those of phones, syllables and words are not."""
    lengths = [label.end - label.start for label in labels if not _SILENCE.fullmatch(label.text)]
    return sum(length for length in lengths if length >= 1.0) > sum(lengths) / 2


def _unnamed(tiers: Sequence[Tier], known: dict[str, Speaker]) -> dict[str, Speaker]:
    """The speaker of the plain words and phones, if many of them lie where no one else is shown to talk."""
    talkers = {
        tier.owner
        for tier in tiers
        if tier.role in ("turns", "words") and tier.owner and names_a_speaker(tier.name, tier.owner)
    }
    shared_turns = any(speaker.declared and name not in talkers for name, speaker in known.items())
    if shared_turns or not (talkers or any(speaker.inferred for speaker in known.values())):
        return {}
    plain = [x for tier in tiers if tier.role in ("words", "phones") and not tier.owner for x in tier.labels]
    taken = contains(anyone(known.values()), [label.middle for label in plain])
    turns, heard = _spoken((x for x, theirs in zip(plain, taken, strict=True) if not theirs), _WITHIN_TURN)
    apart = total(turns) > _APART * total(_spoken(plain, _WITHIN_TURN)[0])
    return {UNNAMED: Speaker(turns, heard)} if apart else {}
