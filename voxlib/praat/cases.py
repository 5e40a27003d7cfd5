"""The commands that end in a report. Each runs the `voxlib` command of its name, and passes on its words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from validation.errors import InputError, UnsuitableError
from validation.files.disk import read_json, write_json
from validation.files.runs import read_audit
from voxlib.praat.marking import write_manifest
from voxlib.praat.session import Session, latest_audit, open_file
from voxlib.systems.network_file import fetched_path

_REPORTS = ("report.pdf", "results/report.pdf", "review.pdf")
_GET_NETWORK = (
    "The speaker network is not installed, and it more than halves the error. To get it, run\n"
    'the installer again or type "voxlib model fetch", before you run the case.'
)
_TURNS_IN_PRAAT = (
    "1. Select the sound with its TextGrid, and choose voxlib > Draft turns.\n"
    "2. Open the sound with the new TextGrid. Hear and correct the turns with the menu Interval.\n"
    "3. Compare again with the new TextGrid, and type the speaker's name in the field Turn.\n"
    'If you have listened and only one person speaks, declare that in the field "I hear one speaker in".'
)


def compare(session: Session) -> None:
    request, out = session.request, session.request.folder("out")
    options: list[object] = ["--out", out]
    for name in ("population", "settings"):
        if path := request.path(name):
            options += [f"--{name}", path]
    with _reporting(session, out), session.keeping(out) as kept:
        for side in ("questioned", "known"):
            recording = session.receive(kept, f"{side}.").recording
            options += [f"--{side}", write_manifest(recording, kept / f"{side}.csv")]
            if condition := request.fields.get(f"{side}.condition"):
                options.append(f"--{side}-condition={condition}")
            session.say(f"{side.capitalize()}: {recording.name}")
        before = latest_audit(out)
        try:
            session.say(*session.run("compare", *options))
        except UnsuitableError:
            if latest_audit(out) != before:
                _ask_for_turns(session, out)
            raise


def _ask_for_turns(session: Session, out: Path) -> None:
    """If the run was refused for several voices, give the next steps in Praat, not those for a terminal."""
    from voxlib.report.listening import draft_name

    outputs, drafts = read_audit(out)["outputs"], {"questioned": draft_name("Q"), "known": draft_name("K")}
    if found := [
        f"The {side} sound, {received.name}, seems to hold several voices. Draft turns: {out / draft}"
        for (side, draft), received in zip(drafts.items(), session.received, strict=True)
        if draft in outputs
    ]:
        rule = "Only one person's speech may be compared, so choose that person's turns:"
        raise UnsuitableError("\n".join([*found, rule, _TURNS_IN_PRAAT]))


def new_case(session: Session) -> None:
    folder = session.request.folder("folder")
    session.run("case", "new", folder)
    session.say(
        f"Wrote {folder / 'case.toml'}.",
        "Fill it in and save it. Then choose Praat > voxlib > Review case, and after that Run case.",
    )
    if not fetched_path().is_file():
        session.say(_GET_NETWORK)
    session.offer(folder / "case.toml")


def run_case(session: Session) -> None:
    folder = session.request.folder("folder")
    with _reporting(session, (folder.parent if folder.is_file() else folder) / "results"):
        session.say(*session.run("case", "run", folder))


def verify(session: Session) -> None:
    session.say(*session.run("verify", session.request.folder("folder")))


def open_report(session: Session) -> None:
    folder = session.request.path("folder")
    if folder is None and not _latest(session).is_file():
        raise InputError("No report has been made from Praat yet. Choose the folder of a case or of results.")
    folder = folder or Path(read_json(_latest(session))["folder"])
    report = next((folder / name for name in _REPORTS if (folder / name).is_file()), None)
    if report is None:
        raise InputError(f"{folder}: holds no report. Run the case first, or choose another folder.")
    open_file(report)
    session.say(f"Opening {report}.")


@contextmanager
def _reporting(session: Session, out: Path) -> Iterator[None]:
    """Remember and offer the report that the block writes, even one that finds the material unsuitable."""
    before = latest_audit(out)
    try:
        yield
    finally:
        if latest_audit(out) != before:
            write_json({"folder": out}, _latest(session))
            session.offer(out / "report.pdf")


def _latest(session: Session) -> Path:
    return session.request.job.with_name("latest.json")
