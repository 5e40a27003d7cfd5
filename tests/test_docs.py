"""The manual's commands and examples, run as written. api.md and evaluate.md have their own tests."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr
import tgt
import typer

from voxlib.cli.main import app
from voxlib.population.settings import Settings, read_settings
from voxlib.recordings.textgrids.inventory import choose_inventory
from voxlib.recordings.textgrids.textgrid import read_textgrid, write_textgrid
from voxlib.synthetic.recordings import make_voices
from voxlib.systems.registry import SYSTEMS

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
#: These download, or write to the home folder, or are the demo, and are run by the tests of their own area.
ELSEWHERE = ("model fetch", "transcribe", "praat install", "demo")


def text(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def example(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", text(page))[1]


def commands(content):
    """The indented commands, without the remarks beside them."""
    return [re.split(r"\s{2,}", line)[0] for line in re.findall(r"(?m)^    voxlib (.*)", content)]


def options_of(command):
    own = {name for parameter in command.params for name in parameter.opts}
    return own.union(*map(options_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_options_exist(page):
    content = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", content):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}
    mentioned = " ".join([*re.findall(r"`voxlib ([^`]*)`", content), *commands(content)])
    assert set(re.findall(r"--[a-z-]+", mentioned)) <= options_of(typer.main.get_command(app)) | {"--help"}


@pytest.fixture(scope="module")
def laboratory(tmp_path_factory):
    """A folder with the files that the manual names."""
    folder = tmp_path_factory.mktemp("laboratory")
    voices = make_voices(folder, speakers=21, seconds=6)
    for source, name in zip((voices.questioned, *voices.known), ("call", "a", "b"), strict=True):
        for suffix in (".wav", ".TextGrid"):
            shutil.copy(source.with_suffix(suffix), folder / f"{name}{suffix}")
    shutil.copy(folder / "a.wav", folder / "interview.wav")
    grid = read_textgrid(folder / "a.TextGrid")
    turn = tgt.Interval(0, grid.end_time, "suspect")
    grid.tiers[:] = [tier for tier in grid.tiers if tier.name != "turns"]
    grid.add_tier(tgt.IntervalTier(0, grid.end_time, "turns", [turn]))
    write_textgrid(grid, folder / "interview.TextGrid")
    words = " ".join(word.text for word in grid.get_tier_by_name("words"))
    (folder / "said.txt").write_text(words, encoding="utf-8")
    (folder / "pairs.csv").write_text("questioned,known\ncall.wav,a.wav\n", encoding="utf-8")
    (folder / "set.toml").write_text(example("qa.md", "toml"), encoding="utf-8")
    shutil.copy(voices.manifest, folder / "men.csv")
    return folder


def with_second_party(source, target):
    """Ringing, and then the speaker in turn with a much higher voice."""
    samples, rate = soundfile.read(source)
    other = soxr.resample(soundfile.read("b.wav")[0], rate * 1.5, rate)
    ringing = 0.2 * np.sin(2 * np.pi * 425 * np.arange(2 * rate) / rate)
    turns = zip(np.array_split(samples, 2), np.array_split(other, 2), strict=True)
    soundfile.write(target, np.concatenate([ringing, *(turn for both in turns for turn in both)]), rate)


def prepare(command):
    """What the reader has done, or has not yet done, when the page gives this command."""
    if command.startswith("manifest"):
        Path(command.split()[-1]).unlink(missing_ok=True)
    elif command == "segment population.csv":
        shutil.copy("men.csv", "population.csv")  # With the sessions filled in.
    elif command.startswith("process"):
        Path("call.wav").rename("call.amr")
    elif command.startswith(("segment call.wav", "segment interview.wav --transcript")):
        Path(command.split()[1]).with_suffix(".TextGrid").unlink()
    elif command == "inspect case-014/recordings":
        Path("case-014/recordings").mkdir(exist_ok=True)
        for name in ("call.wav", "interview.wav"):
            with_second_party(Path(name), Path("case-014/recordings", name))
    elif command == "case review case-014":
        for stem, name in (("call", "caller"), ("interview", "suspect")):
            grid = read_textgrid(path := Path(f"case-014/recordings/{stem}.TextGrid"))
            for turn in grid.get_tier_by_name("turns"):
                turn.text = name if turn.text == "A" else turn.text
            write_textgrid(grid, path)
        settings = '[settings]\nsystems = ["pitch", "stationary"]\n'  # For speed.
        Path("case-014/case.toml").write_text(example("examiner.md", "toml") + settings, encoding="utf-8")


@pytest.mark.parametrize(
    "page",
    [
        page.name
        for page in ROOT.glob("docs/*.md")
        if commands(text(page.name)) and page.name != "evaluate.md"
    ],
)
def test_the_pages_commands_run(page, laboratory, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(laboratory, tmp_path / "copy"))
    if page == "commands.md":
        monkeypatch.setenv("VOXLIB_CACHE", str(tmp_path / "cache"))
    for command in commands(text(page)):
        prepare(command)
        outcome = cli(*shlex.split(command), *(["--help"] if command.startswith(ELSEWHERE) else []))
        assert outcome.status == 0, (command, outcome)


def test_the_settings_page_shows_every_setting_and_its_default(tmp_path):
    shown = example("commands.md", "toml")
    (tmp_path / "settings.toml").write_text(shown, encoding="utf-8")
    assert read_settings(tmp_path / "settings.toml") == Settings()
    everything = tomllib.loads(re.sub(r"(?m)^# ", "", shown))
    assert set(everything) == set(Settings.model_fields)
    assert set(everything["acoustics"]) == set(Settings().acoustics.model_dump())


def test_the_example_inventory(tmp_path):
    (tmp_path / "ours.toml").write_text(example("recordings.md", "toml"), encoding="utf-8")
    inventory = choose_inventory({"BATH", "ə"}, str(tmp_path / "ours.toml"), place="")
    assert [inventory.read(label) for label in ("BATH", "ə")] == [("vowel", "ɑ"), ("vowel", "ʌ")]


def test_the_example_system_is_complete(laboratory, cli, tmp_path, monkeypatch):
    names = {}
    exec(example("architecture.md", "python"), names)
    monkeypatch.setitem(SYSTEMS, "voicing", names["Voicing"])
    outcome = cli(
        "validate", laboratory / "men.csv", "--systems", "voicing", "--jobs", "1", "--out", tmp_path
    )
    assert outcome.status == 0
    assert re.search(r"voicing +[01]\.\d+", outcome.out)
