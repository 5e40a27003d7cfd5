"""PocketSphinx, set up for one transcript: to hear which of its words are where, and to time their phones."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from voxlib.annotation.pronunciation import PHONES
from voxlib.annotation.sphinx_files import ascii_name, english, library
from voxlib.recordings.textgrids.labels import Mark

RATE = 16000
_FRAME = 0.01
#: The weight of loose phones in the language model, relative to that of the transcript's words.
_LOOSE = 0.2
#: The chance of leaving the transcript's order at a word. If lower, any transcript is heard in noisy speech.
_DEPARTURE = 0.1


class Recogniser:
    """Knows a transcript's words and their order, and may hear loose phones where the speech is neither.

    Args:
        tokens: the transcript, each word as a token in lower-case ASCII.
        variants: each token's pronunciations.
    """

    def __init__(self, tokens: Sequence[str], variants: Mapping[str, Sequence[str]]) -> None:
        sphinx = library()
        with ascii_name(english("en-us")) as sounds:
            # The lattice pass moves word boundaries to where their phones no longer fit.
            self._decoder = sphinx.Decoder(
                hmm=sounds, lm=None, dict=None, bestpath=False, fwdflat=False, loglevel="FATAL"
            )
        self._known = {phone: [phone] for phone in PHONES} | dict(variants)
        for token, ways in self._known.items():
            for number, phones in enumerate(ways, start=1):
                self._decoder.add_word(token if number == 1 else f"{token}({number})", phones, False)
        model = sphinx.lm.ArpaBoLM(text=" ".join(tokens), add_start=True, discount_mass=_DEPARTURE)
        model.grams_1.update(dict.fromkeys(PHONES, _LOOSE * len(tokens) / len(PHONES)))
        model.compute()
        with TemporaryDirectory() as folder:
            path = Path(folder) / "transcript.arpa"
            with path.open("w", encoding="ascii") as stream:
                model.write(stream)
            with ascii_name(path) as name:
                self._decoder.add_lm_file("transcript", name)
        # Searches made from here on are alignments, which in noise lose their one path under the usual beams.
        for beam in ("beam", "pbeam", "wbeam"):
            self._decoder.config[beam] = 1e-120

    def recognise(self, samples: NDArray[np.float32]) -> list[str]:
        """The tokens and loose phones that are said in a few seconds of speech at RATE."""
        self._decoder.activate_search("transcript")
        self._decode(samples)
        heard = (word.word.partition("(")[0] for word in self._decoder.seg() or ())
        return [token for token in heard if token in self._known]

    def align(self, samples: NDArray[np.float32], tokens: Sequence[str]) -> list[list[Mark]]:
        """The ARPAbet phones of each token, timed from the first sample. Empty if the tokens do not fit."""
        try:
            self._decoder.set_align_text(" ".join(tokens))
            self._decode(samples)
            self._decoder.set_alignment()
            self._decode(samples)
        except RuntimeError:
            return []
        found, phones = [], []
        for word in self._decoder.get_alignment():
            if (token := word.name.partition("(")[0]) in self._known:
                found.append(token)
                phones.append([(p.start * _FRAME, (p.start + p.duration) * _FRAME, p.name) for p in word])
        return phones if found == list(tokens) else []

    def _decode(self, samples: NDArray[np.float32]) -> None:
        scale = 20000 / max(float(np.abs(samples).max()), 1e-6)
        self._decoder.start_utt()
        self._decoder.process_raw((samples * scale).astype(np.int16).tobytes(), full_utt=True)
        self._decoder.end_utt()
