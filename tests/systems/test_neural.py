import hashlib
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest

from validation.errors import InputError
from validation.metrics import eer
from voxlib.acoustics.embedding import embed
from voxlib.acoustics.speaker_network import open_network
from voxlib.population.selection import select_systems
from voxlib.population.settings import Settings
from voxlib.recordings.model import Recording
from voxlib.recordings.reading import load
from voxlib.report.reasons import words_for
from voxlib.systems import network_file
from voxlib.systems.protocol import Sample, Training
from voxlib.systems.vectors import fit_back_end, score_vectors, unit


def test_embeddings_tell_speakers_apart_and_hear_only_the_spans(shared):
    model = shared / "models" / "campplus.onnx"
    files = ("26-495", "26-496", "1088-134315")
    first, second, other = (
        load(Recording("", shared / f"speech/studio/{n}.opus", end=8)).speech for n in files
    )
    half = np.array([[0.0, 4.0]])
    spliced = replace(first, samples=np.r_[first.between(0, 4), other.between(4, 8)], spans=half)
    vectors = [
        embed(one, np.array([[0.0, 8.0]]), model, model_sha256="")
        for one in (first, second, other, replace(first, spans=half), spliced)
    ]
    assert vectors[0] @ vectors[1] > 0.6 > 0.3 > vectors[0] @ vectors[2]
    assert vectors[3] == pytest.approx(vectors[4])


def test_the_back_end_removes_a_channel_and_damps_session_directions():
    random = np.random.default_rng(0)
    voices, channel, nuisance = (
        random.normal(size=(80, 30)),
        random.normal(0, 3, 30),
        random.normal(size=(2, 30)),
    )
    questioned, known = (
        voices + offset + random.normal(size=(80, 2)) @ nuisance + random.normal(0, 0.5, (80, 30))
        for offset in (channel, 0)
    )
    samples = [Sample("", {}, str(n)) for n in range(50)]
    fit = fit_back_end(Training(samples, samples), questioned[:50], known[:50])
    same = np.eye(30, dtype=bool).ravel()
    assert eer(score_vectors(fit, questioned[50:], known[50:]).ravel(), same) < 0.05
    assert eer((unit(questioned[50:]) @ unit(known[50:]).T).ravel(), same) > 0.15


def test_strangers_in_one_new_room_do_not_look_alike_once_the_back_end_has_learnt_rooms():
    random = np.random.default_rng(0)
    voices, directions = random.normal(size=(100, 40)), random.normal(size=(2, 40))
    questioned, known = voices + random.normal(0, 0.5, (2, 100, 40))
    in_rooms = list(known[:60, None] + random.normal(size=(60, 4, 2)) @ directions)
    samples = [Sample("", {}, str(n)) for n in range(60)]

    def scores(room, in_rooms):
        fit = fit_back_end(Training(samples, samples), questioned[:60], known[:60], in_rooms)
        return score_vectors(fit, questioned[60:] + room @ directions, known[60:] + room @ directions)

    room, strangers = np.array([3, -2]), ~np.eye(40, dtype=bool)
    assert scores(room, [])[strangers].mean() > 2
    learnt = scores(room, in_rooms)
    assert learnt == pytest.approx(scores(0 * room, in_rooms), abs=1e-6)
    assert learnt[strangers].mean() == pytest.approx(0, abs=0.2)
    assert eer(learnt.ravel(), ~strangers.ravel()) < 0.01


def test_a_file_that_is_no_network_is_named(tmp_path):
    (path := tmp_path / "notes.onnx").write_text("not a model")
    with pytest.raises(InputError, match=r"notes\.onnx: is not an ONNX model"):
        open_network(path, "")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the hub. It serves `hub.content`, and b"network" is the pinned file."""

    def download(repository, name, *, revision, local_dir):
        assert (repository, revision) == (network_file.REPOSITORY, network_file.REVISION)
        if download.content is None:
            raise ConnectionError
        (path := tmp_path / name).write_bytes(download.content)
        return str(path)

    monkeypatch.setenv("VOXLIB_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(network_file, "SHA256", hashlib.sha256(b"network").hexdigest())
    return download


def test_a_fetched_network_joins_the_default_systems(hub, cli):
    assert "voxlib model fetch" in words_for(select_systems(Settings()).absent["neural"])
    with pytest.raises(InputError, match="neural cannot run"):
        select_systems(Settings(systems="pitch,neural"))
    hub.content = b"network"
    assert cli("model", "fetch").status == 0
    pinned = select_systems(Settings()).settings
    assert "neural" in pinned.systems
    assert pinned.model_sha256 == network_file.SHA256

    network_file.fetched_path().write_bytes(b"another")
    with pytest.raises(InputError, match="should have"):
        select_systems(Settings())
    network_file.fetched_path().unlink()
    with pytest.raises(InputError, match="neural cannot run"):
        select_systems(pinned)


@pytest.mark.parametrize(("content", "message"), [(b"damaged", "SHA-256"), (None, "--model")])
def test_a_failed_download_leaves_no_network(hub, cli, content, message):
    hub.content = content
    outcome = cli("model", "fetch")
    assert outcome.status == 2
    assert message in outcome.err
    assert not network_file.fetched_path().exists()
