"""Passing speech through the codecs of telephones and messaging apps, over a line that may lose packets."""

import io
from dataclasses import dataclass

import av
import numpy as np
import soundfile
import soxr

from voxlib.recordings.model import Samples

#: The seconds of speech in one packet.
_PACKET = 0.02
#: The probability that the packet after a lost one is lost too.
_BURST = 0.3
#: A receiver fills a lost packet with the one before it, at this gain.
_FADE = 0.6


@dataclass(frozen=True)
class Encoder:
    #: The codec's usual name.
    label: str
    #: FFmpeg's name, or libsndfile's in capitals.
    name: str
    rate: int
    #: The range of bit rates in bits per second, if there is a choice.
    bit_rates: tuple[int, int] = (0, 0)
    #: The samples by which the decoded sound comes late.
    delay: int = 0


_GSM = Encoder("GSM610", "GSM610", 8000)
#: The kinds of codec that can be simulated. Each recording, or each shared line, draws one encoder of a kind.
#: FFmpeg's wheels have no AMR encoder. G.723.1 works on the same principle, at a like bit rate.
CODECS = {
    "landline": (Encoder("ALAW", "ALAW", 8000),),
    "gsm": (_GSM,),
    "mobile": (
        Encoder("G.723.1", "g723_1", 8000, (6300, 6300), delay=60),
        Encoder("narrow-band Opus", "libopus", 8000, (6000, 12000)),
        _GSM,
    ),
    "app": (Encoder("Opus", "libopus", 16000, (12000, 24000)),),
    "recorder": (
        Encoder("AAC", "aac", 16000, (20000, 32000)),
        Encoder("MP3", "libmp3lame", 16000, (24000, 40000)),
    ),
}
#: The kind of each lossy codec, by FFmpeg's names and by the usual ones, in lower case and without signs.
_KINDS = {
    "landline": "g711 alaw ulaw mulaw pcmalaw pcmmulaw g726 adpcmg726 adpcmg726le",
    "gsm": "gsmms gsm610",
    "mobile": "amr amrnb g7231 g729 ilbc speex evrc qcelp truespeech dsssp",
    "app": "opus silk amrwb evs g722 adpcmg722",
    "recorder": "aac aaclatm mp2 mp3 vorbis wma wmav1 wmav2 wmapro wmavoice ac3 eac3",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in (kind, *names.split())}


def codec_kind(name: str) -> str | None:
    """The key of `CODECS` for a codec's name, such as `AMR-NB`. A lossless or unknown codec has none."""
    return _KIND_OF.get("".join(filter(str.isalnum, name.lower())))


def through_codec(samples: Samples, rate: int, encoder: Encoder, random: np.random.Generator) -> Samples:
    """The samples after coding and decoding, at their own rate and on their own timeline."""
    resampled = soxr.resample(samples, rate, encoder.rate)
    if encoder.name.isupper():
        coded = io.BytesIO()
        soundfile.write(coded, resampled, encoder.rate, format="WAV", subtype=encoder.name)
        coded.seek(0)
        decoded = soundfile.read(coded, dtype="float32")[0]
    else:
        bit_rate = int(random.integers(*encoder.bit_rates, endpoint=True))
        decoded = _through_ffmpeg(resampled, encoder, bit_rate)
    decoded = soxr.resample(decoded[encoder.delay :], encoder.rate, rate)[: len(samples)]
    return np.pad(decoded, (0, len(samples) - len(decoded)))


def lose_packets(samples: Samples, rate: int, share: float, random: np.random.Generator) -> Samples:
    """About this share of the packets is lost, in bursts, and filled in as a simple receiver would."""
    size = round(_PACKET * rate)
    filled = samples.copy()
    packets = filled[: len(filled) // size * size].reshape(-1, size)
    starts = 1 + np.flatnonzero(random.random(max(len(packets) - 1, 0)) < share * (1 - _BURST))
    for start, length in zip(starts, random.geometric(1 - _BURST, len(starts)), strict=True):
        for lost in range(start, min(start + length, len(packets))):
            packets[lost] = _FADE * packets[lost - 1]
    return filled


def _through_ffmpeg(samples: Samples, encoder: Encoder, bit_rate: int) -> Samples:
    coded = io.BytesIO()
    container = "g723_1" if encoder.name == "g723_1" else "matroska"
    with av.open(coded, "w", format=container) as file:
        stream = file.add_stream(encoder.name, rate=encoder.rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = encoder.rate, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    coded.seek(0)
    resampler = av.AudioResampler("flt", "mono", encoder.rate)
    with av.open(coded, "r", format=container) as file:
        frames = [part for one in (*file.decode(audio=0), None) for part in resampler.resample(one)]
    return np.concatenate([one.to_ndarray()[0] for one in frames], dtype=np.float32)
