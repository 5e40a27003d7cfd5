"""Several speaker networks in one fusion, with tiny ONNX files that are written here."""

import shutil

import numpy as np
import pandas as pd
import pytest

import voxlib
from validation.files.disk import sha256
from validation.files.runs import read_audit
from voxlib.commands.validating import read_set
from voxlib.population.selection import select_systems

ONE = {"runner": voxlib.Runner(jobs=1)}


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """A protocol buffer of (number, value) pairs. The numbers are those of onnx.proto."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def tensor(name, *shape):
    dimensions = message(*((1, message((1 if isinstance(size, int) else 2, size))) for size in shape))
    return message((1, name), (2, message((1, message((1, 1), (2, dimensions))))))


def write_network(path, seed):
    """Its embedding is a random projection of the peak of each filter bank."""
    weights = np.random.default_rng(seed).normal(size=(80, 24)).astype("<f4")
    axes, keep = message((1, "axes"), (8, 1), (20, 7)), message((1, "keepdims"), (3, 0), (20, 2))
    graph = message(
        (1, message((1, "x"), (2, "peaks"), (4, "ReduceMax"), (5, axes), (5, keep))),
        (1, message((1, "peaks"), (1, "weights"), (2, "embedding"), (4, "MatMul"))),
        (2, "tiny"),
        (5, message((1, 80), (1, 24), (2, 1), (8, "weights"), (9, weights.tobytes()))),
        (11, tensor("x", "batch", "frames", 80)),
        (12, tensor("embedding", "batch", 24)),
    )
    metadata = message((1, "framework"), (2, "3d-speaker"))
    path.write_bytes(message((1, 8), (7, graph), (8, message((2, 13))), (14, metadata)))
    return path


@pytest.fixture
def networks(tmp_path):
    return [write_network(tmp_path / f"{name}.onnx", seed) for seed, name in enumerate("ab")]


def test_each_network_is_a_system_and_the_first_counts_the_voices(networks):
    selection = select_systems(voxlib.Settings(systems=["pitch", "neural"], model=networks))
    assert list(selection.systems) == ["pitch", "neural", "neural-2"]
    assert [selection.systems[name].settings.model for name in ("neural", "neural-2")] == networks
    assert selection.network == (networks[0], sha256(networks[0]))
    assert select_systems(selection.settings).settings == selection.settings
    assert voxlib.Settings(model=networks[:1]) == voxlib.Settings(model=str(networks[0]))


def test_a_network_named_twice_and_hashes_that_do_not_fit_are_refused(networks, tmp_path):
    hashes = [sha256(one) for one in networks]
    for settings, words in (
        ({"model": [networks[0], shutil.copy(networks[0], tmp_path / "c.onnx")]}, "the same speaker network"),
        ({"model": networks, "model_sha256": hashes[0]}, "one hash for each"),
        ({"model": networks, "model_sha256": hashes[::-1]}, "should have"),
    ):
        with pytest.raises(voxlib.InputError, match=words):
            select_systems(voxlib.Settings(**settings))


def test_two_networks_are_fused_and_audited(cli, networks, rows, saved, tmp_path, monkeypatch):
    manifest, out = saved(rows.assign(end=3, one_speaker="yes")), tmp_path / "out"
    (tmp_path / "settings.toml").write_text('systems = ["neural"]\nfolds = 4', encoding="utf-8")
    options = ["--settings", tmp_path / "settings.toml", "--model", networks[0], "--model", networks[1]]
    monkeypatch.setattr("voxlib.commands.validating.documents", lambda *_, **__: {})  # For speed.
    assert cli("validate", manifest, *options, "--jobs", 1, "--out", out).status == 0
    trials = pd.read_csv(out / "trials.csv").pivot(index=["questioned", "known"], columns="system")
    assert list(trials["score"]) == ["fused", "neural", "neural-2"]
    assert not np.allclose(trials["score", "neural"], trials["score", "neural-2"], atol=0.1)
    hashes = [sha256(one) for one in networks]
    assert set(hashes) <= {entry["sha256"] for entry in read_audit(out)["inputs"].values()}
    stored = read_set(out / "validation-set.toml")
    assert (stored.format_version, stored.settings.model_hashes) == (2, tuple(hashes))


def test_verify_checks_each_network_of_a_case_wherever_it_lies(networks, voices, tmp_path, monkeypatch):
    monkeypatch.setattr("voxlib.commands.comparing.documents", lambda *_, **__: {})  # For speed.
    case = f"""reference = "1"
        examiner = "E"
        questioned = [{{ audio = '{voices.questioned}', end = 1 }}]
        known = [{{ audio = '{voices.known[0]}', end = 1 }}]
        settings = {{ systems = ["pitch", "neural"], model = ["a.onnx", "b.onnx"] }}
        """
    (tmp_path / "case.toml").write_text(case, encoding="utf-8")
    voxlib.run_case(tmp_path, **ONE)
    assert read_audit(tmp_path / "results")["settings"]["model"] == ["../a.onnx", "../b.onnx"]
    moved = networks[1].rename(tmp_path / "moved.onnx")
    assert voxlib.verify(tmp_path, model=moved, **ONE).differences == []
    write_network(networks[1], seed=9)
    (difference,) = voxlib.verify(tmp_path, **ONE).differences
    assert "b.onnx: has the SHA-256" in difference
