"""A case folder: case.toml, the recordings that it names, and the results of its runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from validation.errors import InputError
from validation.files.disk import atomic
from validation.files.runs import AUDIT, read_audit
from validation.files.toml_files import read_toml
from voxlib.casework.case_file import Case, CaseDetails
from voxlib.commands.case_inputs import Asked
from voxlib.commands.comparing import against, run
from voxlib.population.reasons import Code, Reason
from voxlib.population.selection import select_systems
from voxlib.population.settings import PopulationSource, Settings, locate
from voxlib.recordings.model import Recording
from voxlib.report.comparison import Comparison
from voxlib.runner import Runner

CASE_FILE, RESULTS = "case.toml", "results"
TEMPLATE = Path(__file__).with_name("case_template.toml")


@dataclass(frozen=True)
class OpenCase:
    """A case.toml with its paths made usable, and with the settings that its next run will have."""

    file: Path
    as_written: dict[str, Any]
    details: CaseDetails
    asked: list[Asked]
    controls: list[Recording]
    source: PopulationSource | None
    settings: Settings
    #: The folder of its latest run.
    previous: Path | None
    #: The systems that are left out because that run lacked them.
    absent: dict[str, Reason]


def new_case(folder: Path | str) -> Path:
    """Start a case: write a case.toml with comments, for the examiner to fill in.

    Args:
        folder: the case's folder. It is made if it does not exist.

    Returns:
        The path of the new file.

    Raises:
        InputError: the folder already holds a case, which is never replaced.

    Examples:
        >>> voxlib.new_case("my-case").name
        'case.toml'
    """
    path = Path(folder) / CASE_FILE
    if path.exists():
        raise InputError(f"{path}: exists already, and is left as it is. Choose a new folder for a new case.")
    with atomic(path) as temporary:
        temporary.write_bytes(TEMPLATE.read_bytes())
    return path


def case_file(given: Path | str) -> Path:
    """The case.toml of a folder, or the file itself."""
    path = Path(given)
    path = path if path.is_file() else path / CASE_FILE
    if not path.is_file():
        raise InputError(f"{given}: holds no {CASE_FILE}. Check the path, or start with `voxlib case new`.")
    return path


def run_case(folder: Path | str, *, runner: Runner | None = None) -> Comparison:
    """Run the case that a case.toml describes, and write its results to the folder `results` beside it.

    Earlier runs are kept. Unless case.toml names its systems, a later run keeps to the systems and the
    speaker network of the one before.

    Args:
        folder: the case's folder, or its case.toml.
        runner: the number of processes, the cache, and how progress is shown.

    Returns:
        The same as `compare`. Its `changes` say what differs from the previous run, as the report does.

    Raises:
        InputError: listing what is wrong with case.toml, or naming a file that cannot be read.

    Examples:
        >>> comparison = voxlib.run_case("demo")
        >>> comparison.log10_lr > 0, comparison.changes
        (True, ())
    """
    case = open_case(folder)
    return run(
        case.asked,
        case.source,
        case.settings,
        runner or Runner(),
        command="case",
        controls=case.controls,
        out=case.file.with_name(RESULTS),
        inputs=[case.file],
        details=case.details,
        absent=case.absent,
        previous=case.previous,
        record={"case": case.as_written},
    )


def open_case(given: Path | str) -> OpenCase:
    """Read a case.toml, and check that its files are there."""
    path = case_file(given)
    case, folder = read_toml(path, Case), path.parent
    if problems := list(_missing(case, folder)):
        raise InputError("\n  ".join([f"{path}:", *problems]))
    questioned, known, controls = (
        [one.recording(folder) for one in side] for side in (case.questioned, case.known, case.control)
    )
    settings, previous = case.settings.located(folder), _previous(folder / RESULTS)
    settings, absent = _kept(settings, read_audit(previous)) if previous else (settings, {})
    return OpenCase(
        path,
        as_written=case.model_dump(mode="json", exclude_defaults=True),
        details=case.model_copy(update={"laboratory": case.laboratory.located(folder)}),
        asked=against(questioned, known),
        controls=controls,
        source=case.population.located(folder).source if case.population else None,
        settings=settings,
        previous=previous,
        absent=absent,
    )


def _missing(case: Case, folder: Path) -> Iterator[str]:
    named: dict[str, Path | None] = {
        "population.manifest": case.population.manifest if case.population else None,
        "settings.verbal_scale": case.settings.verbal_scale,
        **{f"laboratory.{key}": path for key, path in case.laboratory.files.items()},
    }
    for side, recordings in (
        ("questioned", case.questioned),
        ("known", case.known),
        ("control", case.control),
    ):
        if not recordings and side != "control":
            yield f"{side}: names no recording. Add a [[{side}]] table."
        for number, one in enumerate(recordings, 1):
            named |= {f"{side}[{number}].audio": Path(one.audio), f"{side}[{number}].textgrid": one.textgrid}
    models = (("settings.model", path) for path in case.settings.models)
    for key, path in (*named.items(), *models):
        if path and not locate(path, folder).is_file():
            yield f"{key}: {path} is not found. Give its path from the case folder, in the same letter case."


def _previous(out: Path) -> Path | None:
    """The folder of the case's latest run, also where the copy at the top was deleted."""
    places = (out, *sorted(out.glob("runs/[0-9]*[0-9]"), reverse=True))
    return next((place for place in places if (place / AUDIT).is_file()), None)


def _kept(settings: Settings, earlier: dict[str, Any]) -> tuple[Settings, dict[str, Reason]]:
    """The settings with the earlier run's systems and network where the case leaves these open.

    With them come the systems that are thereby left out, each with the reason.
    """
    used, named = earlier.get("settings", {}), earlier.get("case", {}).get("settings", {})
    if not settings.model and not named.get("model"):
        settings = settings.changed(model_sha256=settings.model_sha256 or used.get("model_sha256"))
    if settings.systems or named.get("systems") or bool(settings.model) != bool(named.get("model")):
        return settings, {}
    still = select_systems(settings).absent
    absent = {name: still.get(name, Reason(Code.NOT_IN_EARLIER_RUN)) for name in earlier.get("absent", ())}
    return settings.changed(systems=used.get("systems")), absent
