"""`voxlib.measure`, which takes recordings in every form that a caller may have them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from voxlib.commands.inputs import RecordingInput
    from voxlib.commands.measuring import Measurements
    from voxlib.population.settings import Settings
    from voxlib.runner import Runner


def measure(
    inputs: "RecordingInput | Sequence[RecordingInput]",
    *,
    out: str | Path | None = None,
    settings: "Settings | None" = None,
    runner: "Runner | None" = None,
    choices: Mapping[str, Any] | None = None,
    review: bool = False,
) -> "Measurements":
    """Measure the pitch of each recording, and the formants of its marked vowels.

    Args:
        inputs: an audio file, a folder, a manifest or a `Recording`, or a list of these.
        out: the folder for pitch.csv, tokens.csv, frames.csv and workbook.xlsx. By default nothing is
            written.
        settings: only its `acoustics` are used, such as the pitch floor and the formant ceiling in Hz.
        runner: the number of processes, the cache, and how progress is shown.
        choices: the `channel` (counted from 1), `tier`, `turn` and `inventory` of the recordings that do
            not have their own.
        review: whether to write review.pdf too, with a spectrogram of each flagged vowel. It needs `out`.

    Returns:
        DataFrames, with times in seconds and frequencies in Hz. `pitch` has a row for every 10 ms,
        `tokens` for every marked vowel, `frames` for every 25 ms of a vowel, `recordings` for every
        recording, and `notes` for every warning or remark.

    Raises:
        InputError: a recording cannot be read. The message names all such recordings.

    References:
        Boersma, P. (1993). Accurate short-term analysis of the fundamental frequency and the
        harmonics-to-noise ratio of a sampled sound. Proceedings of the Institute of Phonetic Sciences,
        University of Amsterdam, 17, 97-110.

        Salna, B. (2001). Criminalistic person identification by voice system. Problems of Forensic
        Sciences, 47, 268-272.

    Examples:
        >>> measured = voxlib.measure("demo/recordings/questioned.wav")
        >>> bool(80 < measured.pitch["f0"].median() < 160)
        True
        >>> usable = measured.tokens[measured.tokens["excluded"] == ""]
        >>> means = usable.groupby("ipa")[["f1", "f2"]].mean()
        >>> print(means["f2"].idxmax())
        i...
    """
    from voxlib.commands import measuring
    from voxlib.commands.inputs import recordings_of, tables_among

    return measuring.measure(
        recordings_of(inputs, choices),
        out=None if out is None else Path(out),
        settings=settings.acoustics if settings else None,
        runner=runner,
        review=review,
        inputs=tables_among(inputs),
    )
