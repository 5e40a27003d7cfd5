"""PocketSphinx in folders whose names go beyond ASCII, and voxlib where PocketSphinx is absent."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from voxlib.annotation import sphinx_files
from voxlib.recordings.textgrids.textgrid import read_textgrid

WITHOUT_EXTRAS = """
import importlib, importlib.metadata, pkgutil, sys

absent = ("pocketsphinx", "onnxruntime")
sys.modules.update(dict.fromkeys(absent))
version = importlib.metadata.version
importlib.metadata.version = lambda name: version("no such library" if name in absent else name)

import voxlib.cache, voxlib.cli.main
assert voxlib.cache.versions()["onnxruntime"] == "not installed"
for layer in ("annotation", "casework", "commands", "population", "report", "systems"):
    package = importlib.import_module(f"voxlib.{layer}")
    for module in pkgutil.walk_packages(package.__path__, f"voxlib.{layer}."):
        importlib.import_module(module.name)
for command in sys.argv[1:]:
    try:
        voxlib.cli.main.main(command.split())
    except SystemExit as stop:
        print("status", stop.code)
"""


def test_a_transcript_is_aligned_in_the_folders_of_a_lithuanian_user(cli, make_clip, tmp_path, monkeypatch):
    clip = make_clip("Žilvinas Čiurlionis/įrašas ė.wav", seconds=4)
    user, working = clip.audio.parent, Path.cwd()
    shutil.copytree(sphinx_files.english("").parent, user / "modelis")
    monkeypatch.setattr(sphinx_files.library(), "get_model_path", lambda name: f"{user}/modelis/{name}")
    monkeypatch.setattr(tempfile, "tempdir", str(user))
    (user / "žodžiai.txt").write_text(clip.text, encoding="utf-8")
    assert cli("segment", clip.audio, "--transcript", user / "žodžiai.txt").status == 0
    words = read_textgrid(clip.grid).get_tier_by_name("words")
    assert [word.text for word in words] == clip.text.split()
    assert Path.cwd() == working


def test_without_pocketsphinx_and_onnxruntime_only_their_own_work_is_refused(clip):
    (clip.audio.parent / "said.txt").write_text(clip.text, encoding="utf-8")
    commands = ["segment clip.wav --transcript said.txt", "model fetch --from said.txt", "segment clip.wav"]
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_EXTRAS, *commands], cwd=clip.audio.parent, capture_output=True
    )
    statuses = [line for line in done.stdout.splitlines() if line.startswith(b"status")]
    assert statuses == [b"status 2", b"status 2", b"status 0"], done.stderr
    assert b"extra `align`" in done.stderr
    assert b"needs the library onnxruntime" in done.stderr
