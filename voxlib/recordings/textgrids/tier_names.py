"""What the name of a tier says: what the tier is for, and whose it is."""

import re

from voxlib.recordings.choices import fold

_SPELLINGS = {
    "turns": ("turns", "turn"),
    "words": ("words", "word", "ort", "ort-mau"),
    "phones": ("phones", "phone", "phonemes", "phoneme", "segments", "segment", "vowels", "vowel", "mau"),
    "exclude": ("exclude", "excluded", "excludes", "exclusions", "exclusion"),
    "include": ("include", "included", "includes", "inclusions", "inclusion"),
    "notes": ("notes", "note", "comments", "comment"),
}
_ROLES = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings}
_ROLE = "|".join(_ROLES)
#: Names that have a role only when they stand alone.
_ALONE = {"draft": "draft"} | dict.fromkeys(("speakers", "speaker", "talkers", "talker", "who"), "turns")
_ALONE |= dict.fromkeys(("diarization", "diarisation", "spk", "spd", "spk-mau"), "turns")
#: WebMAUS's other tiers, such as the dictionary forms in `KAN-MAU`, belong to no speaker called KAN.
_MAUS = re.compile(r"(kan|kas|trn|tr2|tro)-mau")
_DASH, _BETWEEN = r"\s+[-–—]\s+", r"[\s_:/.,–—-]+"
_OWNED = (
    re.compile(rf"(?P<role>{_ROLE})\s*[(\[](?P<owner>.+)[)\]]"),
    re.compile(rf"(?P<owner>.+?)\s*[(\[](?P<role>{_ROLE})[)\]]"),
    re.compile(rf"(?P<role>{_ROLE})\s*@\s*(?P<owner>.+)"),
    re.compile(rf"(?P<owner>.+?)(['’]s)?{_BETWEEN}(?P<role>{_ROLE})"),
    re.compile(rf"(?P<role>{_ROLE})({_BETWEEN}|(?=\d))(?P<owner>.+)"),
)
#: The forms in which the Montreal Forced Aligner, FAVE and ELAN put a speaker into a tier's name.
_SPEAKERS_OWN = (
    re.compile(rf"(?P<owner>.+){_DASH}(?P<kind>.+)"),
    re.compile(r"(?P<kind>.+?) ?@ ?(?P<owner>.+)"),
)
#: A tier of whole utterances. When it is one speaker's, it shows that speaker's turns.
_UTTERANCES = re.compile(
    r"utterances?|utt|sentences?|phrases?|transcript(ion)?s?|text|tx|ref|orthography|ortho|ipus?|speech"
)
_SPEAKER_TIER = re.compile(r"(speaker|spk)[\s_-]*\w+")
_NUMBERED = re.compile(r"(speaker|spk)([\s_-]*\w?\d+|[\s_-]+\w)")
#: What transcribers call people by their part in a conversation.
_PARTY = re.compile(
    r"(speaker|spk|spkr|talker|voice|person|caller|callee|call[ -]?(taker|handler)|operator|dispatcher|agent"
    r"|customer|client|interviewer|interviewee|interlocutor|respondent|participant|informant|subject|officer"
    r"|police|detective|constable|sergeant|inspector|suspect|accused|defendant|witness|victim|solicitor"
    r"|lawyer|counsel|attorney|judge|interpreter|man|woman|male|female|child|unknown|unidentified)"
    r"([\s_#-]*(\d+|one|two|three|four)|[\s_#-]+[a-z])?"
)
#: Words in the names of tiers that describe speech or sound, and not who is speaking.
_NO_PERSON = re.compile(
    r"noises?|sounds?|events?|music|laugh(s|ter)?|breaths?|pauses?|silences?|background|tones?|syllables?"
    r"|stress(ed)?|unstressed|(mono|di)phthongs?|consonants?|translations?|gloss(es)?|gestures?|gaze|topics?"
)


def role_and_owner(name: str) -> tuple[str, str]:
    """The role of a tier with this name and its folded owner. Either may be empty."""
    name = fold(re.sub(r"(?<=[a-z]{4})(?=[A-Z]$)", " ", name))  # phonesA
    if role := _ROLES.get(name) or _ALONE.get(name):
        return role, ""
    if _MAUS.fullmatch(name):
        return "", ""
    for pattern in _OWNED:
        if match := pattern.fullmatch(name):
            return _ROLES[match["role"]], match["owner"].strip()
    for pattern in _SPEAKERS_OWN:
        if (match := pattern.fullmatch(name)) and _UTTERANCES.fullmatch(match["kind"]):
            return "turns", match["owner"]
    # A tier named like `Speaker 1` holds that person's turns, whatever their labels say.
    return ("turns", name) if _SPEAKER_TIER.fullmatch(name) else ("", "")


def names_a_speaker(name: str, owner: str) -> bool:
    """Whether a tier's owner is surely a person, as in `A - phones`, and not as in `stressed vowels`."""
    forms = (pattern.fullmatch(fold(name)) for pattern in _SPEAKERS_OWN)
    return is_party(owner) or any(match and match["owner"] == owner for match in forms)


def is_party(name: str) -> bool:
    """Whether a name is one such as `Interviewer`, `caller 2`, `unknown male` or `Speaker B`."""
    name = fold(name)
    first, _, rest = name.partition(" ")
    both = _PARTY.fullmatch(first) and _PARTY.fullmatch(rest)
    return bool(_PARTY.fullmatch(name) or _NUMBERED.fullmatch(name) or both)


def could_be_a_person(name: str) -> bool:
    """Whether a tier without a role could be called after someone, unlike `noise` or `syllables`."""
    return not any(_NO_PERSON.fullmatch(word) for word in re.findall(r"[^\W_]+", fold(name)))
