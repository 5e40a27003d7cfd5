"""Which files count as audio, what an ending says of a file without a header, and what cannot be read."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from validation.errors import InputError

RATES = range(6000, 384001)
#: The encodings of a file without a header, by their names in `voxlib process --raw-encoding`.
ENCODINGS = tuple("s16le s16be s24le s32le f32le s8 u8 ulaw alaw vox gsm g722 g729".split())  # noqa: SIM905
#: The codecs that compress without loss, by FFmpeg's names.
LOSSLESS_CODECS = ("flac", "alac", "wavpack", "ape", "tta")
_FIXED_RATES = {"gsm": 8000, "g722": 16000, "g729": 8000}


@dataclass(frozen=True)
class RawFormat:
    """How to read a file of one channel without a header. None is what is not known."""

    encoding: str | None = None
    rate: int | None = None


#: The endings that telephone systems and SoX use.
_ENDINGS = {
    **dict.fromkeys((".ulaw", ".ul", ".ulw", ".mu", ".mulaw", ".pcmu", ".g711u"), RawFormat("ulaw", 8000)),
    **dict.fromkeys((".alaw", ".al", ".alw", ".pcma", ".g711a"), RawFormat("alaw", 8000)),
    **dict.fromkeys((".sln", ".slin", ".sln8"), RawFormat("s16le", 8000)),
    **{f".sln{khz}": RawFormat("s16le", 1000 * khz) for khz in (12, 16, 24, 32, 48, 96, 192)},
    ".sln44": RawFormat("s16le", 44100),
    **{f".{encoding}": RawFormat(encoding, rate) for encoding, rate in _FIXED_RATES.items()},
    ".vox": RawFormat("vox"),
    ".g711": RawFormat(rate=8000),
    **dict.fromkeys((".s16", ".sw"), RawFormat("s16le")),
    **dict.fromkeys((".s8", ".sb"), RawFormat("s8")),
    **dict.fromkeys((".u8", ".ub"), RawFormat("u8")),
    **dict.fromkeys((".raw", ".pcm"), RawFormat()),
}
_WITH_HEADERS = frozenset(
    (  # noqa: SIM905 - as a list it would take sixty lines
        ".wav .wave .w64 .rf64 .bwf .aif .aiff .aifc .flac .mp2 .mp3 .ogg .oga .ogv .opus .spx .m4a .m4b "
        ".m4v .mp4 .mov .3gp .3ga .3g2 .aac .amr .awb .sph .nist .au .snd .caf .wma .wmv .asf .mka .mkv "
        ".webm .weba .avi .ts .mts .m2ts .mpg .mpeg .vob .flv .f4v .dss .ac3 .eac3 .wv .ape .tta .voc .qcp "
        ".ra .rm .mxf .dav .nsp .wav49"
    ).split()
)
#: The first bytes of the common containers.
_HEADER = re.compile(
    rb"RIF[FX]|RF64|riff\.|FORM.{4}AIF|fLaC|OggS|\.snd\0|caff\0|NIST_1A|#!AMR|ID3[\x02-\x04]\0|FLV\x01|.{4}ftyp"
    rb"|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75",
    re.DOTALL,
)
#: What cannot be read: its name, its first bytes if it has any, and its endings.
_UNREADABLE = (
    ("a dictation file in DSS Pro (DS2)", rb".(ds2|enc)", ".ds2"),
    ("a dictation file in Sony's MSV or DVF", rb"MS_VOICE", ".msv .dvf"),
    ("a voice message in SILK", rb".?#!SILK", ".silk .slk"),
    ("a call in EVS", rb"#!EVS", ".evs"),
    ("a call in EVRC", rb"#!EVRC", ".evc"),
    ("a call recording in NICE's NMF", None, ".nmf"),
    ("a call in G.723.1 without a header", None, ".g723"),
    ("a call in G.726 without a header", None, ".g726 .g726-16 .g726-24 .g726-32 .g726-40"),
    ("a call in Siren or G.719", None, ".siren7 .siren14 .g719"),
    ("a capture of network packets", rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\n\r\r\n", ""),
    ("an Audacity project", None, ".aup .aup3"),
    ("a MIDI score", rb"MThd", ""),
    ("a compressed archive", rb"PK\x03\x04|Rar!|7z\xbc\xaf", ""),
)


def first_bytes(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(32)


def counts_as_audio(path: Path) -> bool:
    """Whether a file in a folder is a recording. One that had to be converted is left for its WAV."""
    ending = path.suffix.lower()
    if raw := _ENDINGS.get(ending):
        return bool(raw.encoding and raw.rate) or not path.with_suffix(".wav").exists()
    return ending in _WITH_HEADERS


def headerless(path: Path, stated: RawFormat) -> tuple[str, int] | None:
    """The encoding and rate of a file without a header, or None for any other file.

    Such a file is never probed, because its samples can look like the frames of another format.
    """
    by_ending = _ENDINGS.get(path.suffix.lower())
    if _HEADER.match(first_bytes(path)):
        if stated != RawFormat():
            raise InputError(
                f"{path}: has a header that gives its rate and encoding. Leave out --raw-rate and "
                "--raw-encoding. To resample it, use --rate."
            )
        return None
    if by_ending is None and stated == RawFormat():
        return None
    by_ending = by_ending or RawFormat()
    encoding = stated.encoding or by_ending.encoding
    fixed = _FIXED_RATES.get(encoding or "")
    rate = stated.rate or fixed or by_ending.rate
    if encoding is None or rate is None:
        raise InputError(_ask_for_format(path, encoding, rate))
    if fixed not in (None, rate):
        raise InputError(f"{path}: {encoding} always has a rate of {fixed} Hz. Leave out --raw-rate.")
    return encoding, rate


def _ask_for_format(path: Path, encoding: str | None, rate: int | None) -> str:
    facts = {"sampling rate": rate, "encoding": encoding}
    unknown = " and ".join(name for name, known in facts.items() if not known)
    example = encoding or ("ulaw" if path.suffix.lower() == ".g711" else "s16le")
    command = ["voxlib", "process", str(path), "--raw-rate", str(rate or 8000), "--raw-encoding", example]
    command += ["--out", str(path.with_suffix(".wav"))]
    typed = subprocess.list2cmdline(command) if os.name == "nt" else shlex.join(command)
    return (
        f"{path}: has no header, and its ending does not give its {unknown}. A wrong value would change "
        "every measurement, so ask whoever made the recording. Put the answer into this command, and then "
        f"use the WAV file that it writes:\n  {typed}"
        + ("" if encoding else f"\nThe encodings are {', '.join(ENCODINGS)}.")
    )


def why_unreadable(path: Path) -> str:
    """What to say of a file that could not be opened as audio."""
    head = first_bytes(path)
    if _HEADER.match(head):
        return f"{path}: is damaged or truncated. Copy it again from its source, or export it as WAV."
    for name, start, endings in _UNREADABLE:
        if (start and re.match(start, head, re.DOTALL)) or path.suffix.lower() in endings.split():
            return (
                f"{path}: is {name}, a format that voxlib cannot read. Open it with the program that made "
                "it, and export the sound as WAV."
            )
    return (
        f"{path}: is not an audio file in any format that voxlib can read, or its start is lost. Export it "
        "as WAV with the program that made it. If it holds samples without a header, convert it with "
        "`voxlib process` and the options --raw-rate and --raw-encoding."
    )
