"""The names that stand before each speaker's words in a transcript, such as `CALLER:`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from voxlib.recordings.choices import fold
from voxlib.recordings.textgrids.tier_names import is_party

#: Words by which a remark in round brackets, or one that looks like a name, is known.
REMARK = re.compile(
    r"\b(laugh\w*|chuckl\w*|giggl\w*|cough\w*|sneez\w*|sniff\w*|sigh(s|ing)?|sob(s|bing)?|cr(ies|ying)|gasp\w*"
    r"|groan\w*|yawn\w*|breath\w*|(in|ex)hal\w*|throat|whisper\w*|shout\w*|scream\w*|mumbl\w*|mutter\w*|nods"
    r"|inaudible|unintelligible|indistinct\w*|indiscernible|indecipherable|unclear|garbled|muffled|redacted"
    r"|paus(e|es)|silence|crosstalk|overlap\w*|interrupt\w*|noises?|static|music|applause|background|traffic"
    r"|ring(s|ing)|beep\w*|tones?|click\w*|knock\w*|slam\w*|bang(s|ing)?|bark\w*|rustl\w*|sirens?|blank_audio"
    r"|buzz\w*|tuts|smil\w*|shrug\w*|hesitat\w*|stutter\w*|sings|singing|talks?|door|phone|dog|voices|sounds?"
    r"|hangs up|enters|leaves|opens|closes|ends|speaks|speaking|talking|phonetic|ph|sic|sp|x{2,})\b",
    re.IGNORECASE,
)
CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,:]\d+)?"
_STAMP = rf"[\[(]?{CLOCK}(?:\s*(?:-+>?|–|to)\s*{CLOCK})?(?:\s?[AaPp][Mm])?[\])]?"
#: What may stand before a name: a line's number, times, and the marks of lists and subtitles.
_LEAD = rf"(?:[\s>*_|•–—-]|{_STAMP}:?|\d{{1,5}}[.)]?(?=\s))*+"
_NAME = r"(?P<name>[^\W\d_][\w.'’#/&+?-]*+(?: (?!-)[\w.'’#/&+?-]++){0,4}?)"
#: What may follow a name: a time, or a remark such as `(continuing)`.
_TAIL = rf"(?:[ \t,]*(?:{_STAMP}|\([^()]*\)|\[[^\[\]]*\])){{0,2}}\**"
_COLON = r"[ \t]*(?:(?<!\d):|:(?!\d))[-*]*"

Style = Literal["colon", "brackets", "alone", "tab", "dash", "stop"]
_STYLES: tuple[tuple[Style, re.Pattern[str]], ...] = (
    ("colon", re.compile(rf"{_LEAD}[\[(<]?{_NAME}[\])>]?{_TAIL}{_COLON}")),
    ("brackets", re.compile(rf"{_LEAD}[\[(<]{_NAME}{_TAIL}:?[\])>]{_TAIL}")),
    ("stop", re.compile(rf"{_LEAD}(?P<name>[QA]\d*)[.)]\s")),
    ("alone", re.compile(rf"{_LEAD}{_NAME}(?<![.?]){_TAIL}\s*$")),
    ("tab", re.compile(rf"{_LEAD}{_NAME}(?<![.?]){_TAIL}( ?\t|  )")),
    ("dash", re.compile(rf"{_LEAD}{_NAME}(?<![.?]){_TAIL} ?[–—-] ")),
    ("stop", re.compile(rf"{_LEAD}(?P<name>[A-Z]{{4,}})[.;]\s+(?=\S)")),
    ("dash", re.compile(r"\s*(?P<name>\d):\s")),
)
#: A name in the middle of a line. Remarks in brackets are passed over.
_WITHIN = re.compile(rf"\[[^\[\]]*\]|\([^()]*\)|(?<=\w){_COLON}")
_SENTENCE_END = re.compile(r"[.?!…\])\"”]\s+$")
_NUMBERED_LINE = re.compile(rf"^\s*(?:{_STAMP}|\d{{1,5}}[.)]?)(?=\s|$)")
_VERB = re.compile(
    r"\b(said|says?|saying|asked|asks|told|tells|replied|goes|went|thought|wrote|is|was|are|were)\b"
)
#: Words of the headings above a transcript. After a title they are surnames, as in `Mr Page`.
_HEADING = re.compile(
    r"\b(date|time|duration|location|place|address|exhibit|case|ref|reference|file|title|subject|present|page"
    r"|speakers|key|participants|transcript(ion)?|recording|notes?|nb|warning|start|end|summary)\b"
)
_TITLE = re.compile(r"(mrs?|ms|miss|dr|prof|[pd]c|[pd]s|d?ci|di|sgt|det|insp|officer|detective|judge)\.? \S")
#: Words that begin sentences. They can be part of a name only if all its words have capitals, as in `He Wei`.
_ORDINARY = re.compile(
    r"\b(a|i|you|s?he|it|we|they|me|him|her|us|them|my|your|his|its|our|their|this|that|these|those|t?here|what"
    r"|who|why|how|when|where|which|be|am|has|have|had|do|does|did|yes|no|yeah|ok|okay|oh|ah|um|uh|erm?|well|right"
    r"|look|listen|see|now|so|then|but|or|because|if|like|please|sorry|thanks|hello|hi|hey|anyway|actually|not|at"
    r"|basically|remember|again|first|second|third|next|finally|quote|example|about|around|by|from|to|in|on|for"
    r"|with|until|after|before|(?<= )the)\b"
)
_PARTICLES = frozenset(("van", "von", "de", "der", "den", "da", "di", "la", "le", "al", "bin", "and"))


@dataclass(frozen=True)
class _Prefix:
    """What may be a name at the start of a line."""

    line: int
    style: Style
    name: str
    rest: str

    @property
    def key(self) -> str:
        return _key(self.name)


def by_speaker(text: str) -> Iterator[tuple[str, str]]:
    """Yield the parts of a transcript in order, as (speaker, text without the name).

    A name is spelt as it was first typed. The speaker is empty where the transcript names no one.
    """
    lines = [line for line in re.sub(r"<v(?:\.\S+)? ([^<>\n]+)>", r"\1: ", text).splitlines() if line.strip()]
    numbered = len(lines) > 2 and sum(bool(_NUMBERED_LINE.match(line)) for line in lines) >= 0.8 * len(lines)
    stamps = {number for number, line in enumerate(lines) if re.fullmatch(_STAMP, line.strip())}
    found = {prefix.line: prefix for number, line in enumerate(lines) if (prefix := _prefix(number, line))}
    names = _names(list(found.values()), len(lines))
    speaker = ""
    for number, line in enumerate(lines):
        prefix = found.get(number)
        if prefix and prefix.key in names and (prefix.style != "alone" or not prefix.name.islower()):
            speaker, line = names[prefix.key], prefix.rest
        elif prefix and prefix.style == "colon":
            speaker = ""  # It may be someone else, so the words that follow are not the last speaker's.
        elif names and (numbered or (len(stamps) > 1 and number in stamps)):
            line = _NUMBERED_LINE.sub("", line)
        done = 0
        for start, end, name in _within(line, names) if names else ():
            yield speaker, line[done:start]
            speaker, done = names.setdefault(_key(name), name), end
        yield speaker, line[done:]


def _key(name: str) -> str:
    return re.sub(r"[\s._#-]", "", fold(name))


def _prefix(number: int, line: str) -> _Prefix | None:
    for style, pattern in _STYLES:
        if (match := pattern.match(line)) and not _is_ordinary(name := match["name"].strip("_")):
            return _Prefix(number, style, name, line[match.end() :])
    return None


def _is_ordinary(name: str) -> bool:
    """Whether the words cannot be a name. `A`, `Speaker A` and `THE COURT` can; `He said` cannot."""
    words = re.sub(r" \w$", "", fold(name))
    if _VERB.search(words):
        return True
    if len(name) == 1 or name == "UM" or _TITLE.match(words):  # UM is an unknown male.
        return False
    if _HEADING.search(words) or REMARK.search(words):
        return True
    return bool(_ORDINARY.search(words)) and not is_party(name) and not (" " in name and name.istitle())


def _is_capitalised(name: str) -> bool:
    return all(not word[0].islower() or word in _PARTICLES for word in name.split())


def _names(prefixes: Sequence[_Prefix], lines: int) -> dict[str, str]:
    """The prefixes that are names, each under its key. The less clear the style, the more is asked of it."""
    times, styles = Counter(p.key for p in prefixes), Counter(p.style for p in prefixes)
    accepted: list[_Prefix] = []
    for style in sorted(styles, key=lambda style: style == "colon"):
        same = [prefix for prefix in prefixes if prefix.style == style]
        if style == "colon":
            careless = all(prefix.name.islower() for prefix in same)
            same = [
                prefix
                for prefix in same
                if times[prefix.key] > 1
                or _is_capitalised(prefix.name)
                or any(map(is_party, [prefix.name, *re.findall(r"\w+", prefix.name)]))
                or (careless and len(same) > 1 and " " not in prefix.name)
            ]
            is_only_name = not accepted and len(same) == 1
            accepted += [p for p in same if not is_only_name or p.line == 0 or is_party(p.name)]
            continue
        if style in ("brackets", "tab"):
            accepted += [prefix for prefix in same if is_party(prefix.name)]
            same = [prefix for prefix in same if _is_capitalised(prefix.name) or is_party(prefix.name)]
        else:
            same = [
                prefix
                for prefix in same
                if not prefix.name[0].islower()
                and (is_party(prefix.name) or re.fullmatch(r"\w\d*", prefix.name) or times[prefix.key] > 1)
                and (is_party(prefix.name) or _is_capitalised(prefix.name))
            ]
        usual = styles[style] > styles["colon"] and (style != "alone" or styles[style] <= 0.6 * lines)
        if usual and len({prefix.key for prefix in same}) > 1 and same[0].line <= lines // 2:
            accepted += same
    if accepted:
        accepted += [prefix for prefix in prefixes if prefix.name.isupper() and is_party(prefix.name)]
    names = {prefix.key: prefix.name for prefix in sorted(accepted, key=lambda prefix: -prefix.line)}
    # In Q1, A1, Q2, A2, the figures count the questions and not the people.
    if {"q1", "q2"} <= set(names) and times["q1"] == times["q2"] == 1:
        names |= {key: name[0] for key, name in names.items() if re.fullmatch(r"[qa]\d+", key)}
    return names


def _within(line: str, names: dict[str, str]) -> Iterator[tuple[int, int, str]]:
    """(start, end, name) of each prefix later in a line. It follows a full stop, or it is in capitals."""
    for mark in _WITHIN.finditer(line):
        before = line[max(0, mark.start() - 60) : mark.start()]
        if mark[0][0] in "[(":
            if _key(name := mark[0][1:-1]) in names and _SENTENCE_END.search(before):
                yield mark.start(), mark.end(), name
            continue
        for word in list(re.finditer(r"(?<!\S)[^\W\d_]", before))[-4:]:
            name = before[word.start() :]
            opens = bool(_SENTENCE_END.search(before[: word.start()]))
            capitals = name.isupper() and not line.isupper()
            known = _key(name) in names or is_party(name)
            new = opens and capitals and re.fullmatch(_NAME, name) and not _is_ordinary(name)
            if new or (known and (opens or (name.isupper() and "the" not in fold(before).split()[-2:-1]))):
                yield mark.start() - len(name), mark.end(), name
                break
