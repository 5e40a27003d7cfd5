import numpy as np
import parselmouth
import pytest
import soundfile
import tgt

from voxlib.annotation.segmentation import segment
from voxlib.recordings.model import Recording
from voxlib.recordings.textgrids.marks import read_marks
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_textgrid


def marks_of(clip, grid=None, **choices):
    return read_marks(Recording("clip", clip.audio, textgrid=grid, **choices), clip.seconds)


def mark_by_hand(clip, tiers):
    grid = tgt.TextGrid()
    for name, rows in tiers.items():
        grid.add_tier(tgt.IntervalTier(0, clip.seconds, name, [tgt.Interval(*row) for row in rows]))
    write_textgrid(grid, clip.grid)


def rows_of(path, tier):
    return [(x.start_time, x.end_time, x.text) for x in read_textgrid(path).get_tier_by_name(tier)]


def in_place(words, reference):
    return sum(any(r.text == w.text.lower() and r.start < w.middle < r.end for r in reference) for w in words)


def write_transcript(clip, text):
    clip.audio.with_suffix(".txt").write_text(text, encoding="utf-8")


def test_without_a_transcript(cli, clip):
    outcome = cli("segment", clip.audio)
    marks = marks_of(clip)
    assert outcome.status == 0 and f"{len(marks.vowels)} vowel nuclei" in outcome.out
    assert marks.machine_made and not marks.warnings
    assert {vowel.label for vowel in marks.vowels} == {"vowel"}
    assert {row[2] for row in rows_of(clip.grid, "words")} == {"speech"} and not marks.words
    assert 0.7 < len(marks.vowels) / len(clip.vowels) < 1.1
    assert parselmouth.read(str(clip.grid)).xmax == pytest.approx(clip.seconds)


def test_a_transcript_is_aligned_across_pieces(cli, make_clip, tmp_path):
    clip = make_clip(seconds=23)
    typed = tmp_path / "typed.txt"
    typed.write_text(f"“{clip.text.upper().replace(' ', ', ')}!”", encoding="utf-16")
    assert cli("segment", clip.audio, "--transcript", typed).status == 0
    marks = marks_of(clip)
    assert "PocketSphinx" in marks.made_by and marks.inventory == "arpabet"
    assert in_place(marks.words, clip.words) >= len(clip.words) - 1
    near = [any(v.ipa == r.ipa and abs(v.start - r.start) < 0.021 for v in marks.vowels) for r in clip.vowels]
    assert np.mean(near) > 0.85


def test_unknown_missing_and_extra_words_are_reported_and_spare_the_rest(cli, make_clip):
    clip = make_clip(seconds=15)
    words = [word.text for word in clip.words]
    longest = max(range(10), key=lambda place: len(words[place]))
    words[longest] = misspelt = words[longest] + words[longest][-1] * 2
    extra = "purple zebras juggle enormous pineapples beside Жук"
    write_transcript(clip, " ".join([*words[:14], *words[20:], extra]))
    outcome = cli("segment", clip.audio)
    marks = marks_of(clip)
    assert extra in outcome.out
    assert misspelt in [word.text for word in marks.words]
    assert len(marks.words) == len(words) - 6
    assert in_place(marks.words, clip.words) >= len(marks.words) - 2
    # A neighbour may reach into the first or last of the missing words, but no further.
    assert not [w for w in marks.words if w.end > clip.words[14].end and w.start < clip.words[19].start]
    assert {"pronunciation guessed", "no words in the transcript"} <= {note.text for note in marks.notes}


def test_the_transcript_of_another_recording_is_refused(cli, clip, make_clip):
    write_transcript(clip, make_clip("other.wav", source="121-121726").text)
    outcome = cli("segment", clip.audio)
    assert outcome.status == 2 and "belong together" in outcome.err
    assert not clip.grid.exists()


@pytest.mark.parametrize("name", ["clip.TextGrid", "clip.textgrid"])
def test_a_draft_never_replaces_a_file(cli, clip, name):
    hers = clip.audio.with_name(name)
    hers.write_bytes(b"hours of work")
    audio = clip.audio.read_bytes()
    for out in ([], ["--out", hers], ["--out", clip.audio]):
        outcome = cli("segment", clip.audio, *out)
        assert outcome.status == 2 and "never replaces" in outcome.err
    assert (hers.read_bytes(), clip.audio.read_bytes()) == (b"hours of work", audio)
    assert len(list(clip.audio.parent.iterdir())) == 2


@pytest.mark.parametrize("transcribed", [False, True])
def test_turns_and_exclusions_are_kept_and_honoured(clip, tmp_path, transcribed):
    turns, exclude = [(0, 3, "Q"), (4, clip.seconds, "Suspect")], [(5, 5.5, "cough")]
    hers = {"turns": turns, "exclude": exclude, "notes": [(1, 2, 'a "remark"')]}
    mark_by_hand(clip, hers | {"phones": [(3.2, 3.3, "ə")]})
    if transcribed:
        write_transcript(clip, clip.text)
    before = clip.grid.read_bytes()
    (draft,) = segment(clip.audio, out=tmp_path / "draft.TextGrid")
    assert clip.grid.read_bytes() == before
    assert {name: rows_of(draft.textgrid, name) for name in hers} == hers
    phones = rows_of(draft.textgrid, "phones")
    assert not [row for row in phones for a, b in [(3, 4), (5, 5.5)] if row[0] < b and row[1] > a]
    assert min(len(marks_of(clip, draft.textgrid, turn=name).vowels) for name in ("Q", "Suspect")) >= 3
    assert bool(draft.unaligned) == transcribed


def test_one_speaker_can_be_chosen(clip, tmp_path):
    mark_by_hand(clip, {"turns": [(0, 4, "A"), (4, clip.seconds, "B")]})
    (draft,) = segment(clip.audio, out=tmp_path / "drafts", turn="B")
    assert 4 <= rows_of(draft.textgrid, "phones")[0][0] < 5.5


@pytest.mark.parametrize("template", ["default", "two-speakers"])
def test_speakers_on_tiers_of_their_own_stay_apart(clip, tmp_path, template):
    mark_by_hand(clip, {"A - words": [(0, 4, "question")], "B - words": [(4, clip.seconds, "answer")]})
    (draft,) = segment(clip.audio, out=tmp_path / "drafts", template=template)
    first, second = (marks_of(clip, draft.textgrid, turn=name).vowels for name in "AB")
    assert first[-1].end <= 4 <= second[0].start


def test_templates(cli, clip):
    assert "no tier for these phones" in cli("segment", clip.audio, "--template", "two-speakers").err
    assert "vowels" in cli("segment", clip.audio, "--template", "nonesuch").err
    assert cli("segment", clip.audio, "--template", "vowels").status == 0
    assert read_textgrid(clip.grid).get_tier_names() == ["phones", "exclude", "notes", "draft"]


def test_a_population_goes_on_past_marked_and_bad_files(cli, make_clip, tmp_path):
    marked, plain, transcribed = (make_clip(f"people/{name}/1.wav", seconds=4) for name in "abc")
    mark_by_hand(marked, {"phones": [(1, 1.1, "a")]})
    before = marked.grid.read_bytes()
    write_transcript(transcribed, transcribed.text)
    soundfile.write(tmp_path / "people/b/silent.wav", np.zeros(16000), 16000)
    outcome = cli("segment", tmp_path / "people", "--jobs", 1)
    assert outcome.status == 2 and "silent.wav" in outcome.err
    assert "2 written, 1 skipped, 1 failed" in outcome.out and f"Skipped {marked.audio}" in outcome.out
    assert marked.grid.read_bytes() == before
    assert "nuclei" in marks_of(plain).made_by and "PocketSphinx" in marks_of(transcribed).made_by


def test_a_manifest_is_mirrored_in_another_folder(cli, make_clip, tmp_path):
    for name in "ab":
        make_clip(f"{name}/1.wav", seconds=4)
    manifest = tmp_path / "people.csv"
    manifest.write_text(
        "audio,speaker,start,end\na/1.wav,a,0,2\na/1.wav,a,2,3\nb/1.wav,b,2,3\n", encoding="utf-8"
    )
    assert cli("segment", manifest, "--out", tmp_path / "drafts", "--jobs", 1).status == 0
    whole, part = (rows_of(tmp_path / "drafts" / name / "1.TextGrid", "phones") for name in "ab")
    assert whole[0][0] < 2 <= part[0][0] and part[-1][1] <= 3
    assert "one recording" in cli("segment", manifest, "--transcript", manifest).err
    assert "Give a folder" in cli("segment", manifest, "--out", tmp_path / "all.TextGrid").err
