"""`validate` never moves or replaces what it reads."""

import pytest

from validation.files.differences import StoredRun


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["validation-set.toml", "trials.csv"])
def test_an_input_with_a_results_name_is_refused_before_the_work(cli, tmp_path, name):
    # The recordings are missing, so any other message would show that the work had begun.
    (tmp_path / "trials.csv").write_text("audio,speaker\nabsent.wav,A\n")
    (tmp_path / "validation-set.toml").write_text('# Mine.\n[population]\nmanifest = "absent.csv"\n')
    before = contents(tmp_path)
    done = cli("validate", tmp_path / name, "--out", tmp_path)
    assert (done.status, contents(tmp_path)) == (2, before)
    assert f"{name}: is an input of this run" in done.err


def test_a_run_can_be_repeated_in_place_but_not_over_its_baseline(cli, voices, tmp_path):
    assert cli("validate", voices.manifest, "--systems", "pitch", "--out", tmp_path).status == 0
    own = tmp_path / "validation-set.toml"
    written = own.stat().st_mtime_ns
    assert cli("validate", own, "--out", tmp_path).status == 0
    assert (own.stat().st_mtime_ns, StoredRun(tmp_path).changed_files()) == (written, [])

    before = contents(tmp_path)
    for options in (["--baseline", tmp_path], ["--systems", "phonemes"]):
        assert "is an input of this run" in cli("validate", own, "--out", tmp_path, *options).err
    assert contents(tmp_path) == before
