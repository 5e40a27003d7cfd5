"""The choices that only the examiner can make: of channel, speaker, tier and alphabet."""

import unicodedata

from validation.errors import InputError


class ChoiceError(InputError):
    """A sound TextGrid holds several speakers, tiers or alphabets, and none was chosen."""


class ChannelChoiceError(InputError):
    """A file's channels hold different signals, and none was chosen."""


def fold(name: str) -> str:
    """A name without the differences of case and spacing that people do not mean."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
