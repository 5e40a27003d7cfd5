"""Every file in ../shared/awkward gives the right reading or the named refusal."""

import json
import re
from pathlib import Path

import numpy as np
import parselmouth
import pytest
import tgt

from validation.errors import InputError
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.recordings.textgrids.textgrid import read_textgrid, read_with_warnings, write_textgrid


def cases(folder):
    path = Path(__file__).resolve().parents[3] / "shared/awkward" / folder / "expected.json"
    expected = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {"absent": {}}
    return pytest.mark.parametrize(("name", "expected"), expected.items(), ids=list(expected))


CAUSES = {
    "truncated.wav": "truncated: the header promises 3 s but the file holds 1.5 s",
    "zero_bytes.wav": "the file is empty",
    "text_renamed.wav": "not an audio file",
    "unfinalised_size0.wav": "header gives no length",
    "stereo_call.wav": "channels differ, so one must be chosen",
    "stereo_inverted.wav": "cancel when mixed",
    "all_silence.wav": "All samples are zero",
    "clipped.wav": "Clipping",
    "amr_nb_dtx.amr": "1.70 s of pauses",
    "count_too_low.TextGrid": "tier phones declares 2 intervals but has 5",
    "end_before_start.TextGrid": "interval 4 of tier phones ends before it starts",
    "unescaped_quote.TextGrid": "unescaped double quote in the label of interval 3 of tier phones",
    "truncated.TextGrid": "truncated: the file ends inside tier phones, after 2 of 5 intervals",
    "empty.TextGrid": "the file is empty",
    "duplicate_tier_names.TextGrid": "2 tiers are called phones",
    "rounding_overlap.TextGrid": "overlap on tier phones",
    "zero_length_interval.TextGrid": "zero-length interval at 1 s on tier phones",
}


@cases("audio")
def test_audio(shared, cli, name, expected):
    path = shared / "awkward/audio" / name
    outcome = cli("inspect", path, "--json")
    if "refuse" in expected:
        assert outcome.status == 2
        assert name in outcome.err and CAUSES[name] in outcome.err
        return
    (entry,) = json.loads(outcome.out)
    assert entry["duration"] == pytest.approx(expected["duration"], abs=0.05)
    assert (entry["channels"], entry["sample_rate"]) == (expected["channels"], expected["sample_rate"])
    faults = [text for text in entry["warnings"] if not re.match("Only|No speech", text)]
    assert len(faults) == (name in CAUSES) >= ("warn" in expected)
    assert all(CAUSES[name] in text for text in faults)
    if expected["onset"] is None:
        assert (entry["net_speech"], entry["snr"]) == (0, None)
        return
    assert entry["net_speech"] == pytest.approx(1, abs=0.1)
    assert entry["band"] == ("wide" if expected["sample_rate"] > 8000 else "telephone")
    speech = load(Recording(name, path, channel=1)).speech
    onset = np.argmax(np.abs(speech.samples) > 0.2 * np.abs(speech.samples).max()) / speech.rate
    praat = expected["praat_onset"]
    assert onset == pytest.approx(praat or expected["onset"], abs=0.001 if praat else 0.007)
    pitch = parselmouth.Sound(speech.between(1.25, 1.75), speech.rate).to_pitch()
    assert np.median(pitch.selected_array["frequency"]) == pytest.approx(120, abs=1)
    if "clipped_fraction_of_vowel" in expected:
        assert 3 * entry["clipping"] == pytest.approx(expected["clipped_fraction_of_vowel"], abs=0.02)


def test_each_party_of_a_stereo_call_is_read_alone(shared):
    path = shared / "awkward/audio/stereo_call.wav"
    with pytest.raises(InputError, match="--channel"):
        load(Recording("call", path))
    speech = load(Recording("call", path, channel=2)).speech
    pitch = parselmouth.Sound(speech.between(1.6, 1.9), speech.rate).to_pitch()
    assert np.median(pitch.selected_array["frequency"]) == pytest.approx(210, abs=1)


def contents(grid):
    return [
        (
            tier.name,
            isinstance(tier, tgt.PointTier),
            [(float(i.start_time), float(i.end_time), i.text) for i in tier],
        )
        for tier in grid.tiers
    ]


@cases("textgrids")
def test_textgrid(shared, tmp_path, name, expected):
    path = shared / "awkward/textgrids" / name
    if "refuse" in expected:
        with pytest.raises(InputError, match=f"{name}.*{CAUSES[name]}"):
            read_textgrid(path)
        return
    grid, warnings = read_with_warnings(path)
    assert [CAUSES[name] in text for text in warnings] == [True] * ("warn" in expected)
    assert (grid.start_time, grid.end_time) == (expected["xmin"], expected["xmax"])
    for (title, points, items), tier in zip(contents(grid), expected["tiers"], strict=True):
        assert (title, points) == (tier["name"].strip(), tier["kind"] == "point")
        right = [(a, b, tier.get("normalised", {}).get(text, text)) for a, b, text in tier["items"]]
        right = [item for item in right if item[2] and (points or item[1] > item[0])]
        assert [item[::2] for item in items] == [item[::2] for item in right]
        slack = 0.0101 if name == "rounding_overlap.TextGrid" else 0
        assert [item[1] for item in items] == pytest.approx([item[1] for item in right], abs=slack)
    write_textgrid(grid, tmp_path / "again.TextGrid")
    parselmouth.read(str(tmp_path / "again.TextGrid")).save_as_binary_file(str(tmp_path / "praat.TextGrid"))
    assert contents(read_textgrid(tmp_path / "praat.TextGrid")) == contents(grid)


@pytest.mark.parametrize(
    ("name", "choices", "vowels"),
    [
        ("long_ascii", {}, "ʌ"),
        ("exponent_times", {}, "ʌ"),
        ("zero_length_interval", {}, "ʌ"),
        ("tier_name_case", {}, "ʌ"),
        ("point_tiers", {}, "ʌ"),
        ("elan_export", {}, "ə"),
        ("arpabet_stress", {}, "ə aʊ"),
        ("ipa_trigraphs", {}, "ã ẽː ä ɔ̃"),
        ("trailing_spaces", {}, "a a a a a"),
        ("label_starts_with_equals", {"tier": "words"}, "əː"),
        ("duplicate_tier_names", {"tier": "2"}, "i"),
    ],
)
def test_vowels(shared, name, choices, vowels):
    folder = shared / "awkward"
    recording = Recording(name, folder / "audio/pcm16.wav", folder / f"textgrids/{name}.TextGrid", **choices)
    assert [vowel.ipa for vowel in load(recording).speech.vowels] == vowels.split()


@pytest.mark.parametrize(
    ("name", "choices", "cause"),
    [
        ("negative_xmin", {}, "does not fit"),
        ("nonzero_xmin", {}, "does not fit"),
        ("duplicate_tier_names", {}, "tiers are called phones.*--tier"),
        ("duplicate_tier_names", {"tier": "phones"}, "2 tiers are called phones"),
    ],
)
def test_grids_that_cannot_be_used_as_they_are(shared, name, choices, cause):
    folder = shared / "awkward"
    with pytest.raises(InputError, match=cause):
        load(Recording(name, folder / "audio/pcm16.wav", folder / f"textgrids/{name}.TextGrid", **choices))
