"""A case folder: case.toml, the recordings that it names, and the results of its runs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from validation.errors import InputError
from validation.files.disk import atomic
from validation.files.runs import AUDIT, read_audit
from validation.files.toml_files import read_toml
from voxlib.casework.evidence.comparison import Comparison
from voxlib.casework.particulars import OPTIONAL, Particulars, filled
from voxlib.casework.running import against, run
from voxlib.casework.settings import Choices, PopulationSource, Settings, locate
from voxlib.casework.trials.lineup import Lineup
from voxlib.recordings.model import Recording
from voxlib.runner import Runner

FORMAT_VERSION = 1
CASE_FILE, RESULTS = "case.toml", "results"
TEMPLATE = Path(__file__).with_name("case_template.toml")
_KEPT = "the case keeps to the systems of its earlier run: to add it, name it under `systems` in case.toml"

Seconds = Annotated[float | None, Field(ge=0, allow_inf_nan=False)]


class Exhibit(Choices):
    """One recording of the case."""

    audio: Annotated[str, filled("the recording's path from the case folder")]
    #: The exhibit's mark, and where it came from.
    description: str = ""
    textgrid: Annotated[Path | None, OPTIONAL] = None
    speaker: str = ""
    session: str = ""
    #: The examiner's declaration that she has listened, and that only one person speaks.
    one_speaker: bool = False
    start: Seconds = None
    end: Seconds = None
    synthetic: bool = False

    @model_validator(mode="after")
    def _starts_first(self) -> Self:
        if self.end is not None and (self.start or 0) >= self.end:
            raise ValueError("start must be before end, both in seconds from the file's start")
        return self

    def recording(self, folder: Path) -> Recording:
        here = self.located(folder)
        own = {"textgrid", "start", "end", "speaker", "session", "one_speaker"}
        fields = here.model_dump(include=own) | here.choices
        extra = {"description": self.description} if self.description else {}
        extra |= {"synthetic": "yes"} if self.synthetic else {}
        chosen = {name: value for name, value in fields.items() if value != ""}
        return Recording(self.audio, locate(Path(self.audio), folder), extra=extra, **chosen)


class CasePopulation(PopulationSource):
    manifest: Annotated[Path, filled("the manifest's path or, for a report with no LR, delete [population]")]
    relevance: Annotated[str, filled("why these speakers are the relevant population")]


class Case(Particulars):
    """The keys of case.toml."""

    format_version: int = FORMAT_VERSION
    reference: Annotated[str, filled("the case's reference")]
    examiner: Annotated[str, filled("the examiner's name")]
    questioned: tuple[Exhibit, ...]
    known: tuple[Exhibit, ...]
    population: CasePopulation | None = None
    settings: Settings = Settings()

    @property
    def relevance(self) -> str:
        return self.population.relevance if self.population else ""


def new_case(folder: Path | str) -> Path:
    """Write a commented case.toml into `folder`, and return its path. An existing case is never replaced."""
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
    """Run the case in `folder`, and write its results to `folder`/results. Earlier runs are kept.

    Unless case.toml names its systems, a later run keeps to the systems and the network of the one before.
    Whatever else differs from that run is in the result's `changes`, and in the report.

    Raises:
        InputError: listing what is wrong with case.toml, or naming a file that cannot be read.
    """
    path = case_file(folder)
    case, folder = read_toml(path, Case), path.parent
    questioned, known = ([one.recording(folder) for one in side] for side in (case.questioned, case.known))
    population = case.population and case.population.located(folder)
    case = case.model_copy(update={"laboratory": case.laboratory.located(folder)})
    settings, out = case.settings.located(folder), folder / RESULTS
    if problems := list(_missing(case, folder)):
        raise InputError("\n  ".join([f"{path}:", *problems]))
    previous = _previous(out)
    settings, absent = _kept(settings, read_audit(previous)) if previous else (settings, {})
    return run(
        against(questioned, known),
        population and PopulationSource(**population.model_dump(exclude={"relevance"})),
        settings,
        runner or Runner(),
        command="case",
        out=out,
        inputs=[path],
        particulars=case,
        absent=absent,
        previous=previous,
        record={
            "case": case.model_dump(mode="json", exclude={"laboratory": {"logo"}}, exclude_defaults=True)
        },
    )


def _missing(case: Case, folder: Path) -> Iterator[str]:
    named: dict[str, Path | None] = {
        "population.manifest": case.population.manifest if case.population else None,
        "settings.model": case.settings.model,
        "settings.verbal_scale": case.settings.verbal_scale,
    }
    for side, exhibits in (("questioned", case.questioned), ("known", case.known)):
        if not exhibits:
            yield f"{side}: names no recording. Add a [[{side}]] table."
        for number, one in enumerate(exhibits, 1):
            named |= {f"{side}[{number}].audio": Path(one.audio), f"{side}[{number}].textgrid": one.textgrid}
    for key, path in named.items():
        if path and not locate(path, folder).is_file():
            yield f"{key}: {path} is not found. Give its path from the case folder, in the same letter case."


def _previous(out: Path) -> Path | None:
    """The folder of the case's latest run, also where the copy at the top was deleted."""
    places = (out, *sorted(out.glob("runs/[0-9]*[0-9]"), reverse=True))
    return next((place for place in places if (place / AUDIT).is_file()), None)


def _kept(settings: Settings, earlier: dict[str, Any]) -> tuple[Settings, dict[str, str]]:
    """The settings with the earlier run's systems and network where the case leaves these open.

    With them come the systems that are thereby left out, each with the reason.
    """
    used, named = earlier.get("settings", {}), earlier.get("case", {}).get("settings", {})
    if not settings.model and not named.get("model"):
        settings = settings.changed(model_sha256=settings.model_sha256 or used.get("model_sha256"))
    if settings.systems or named.get("systems") or bool(settings.model) != bool(named.get("model")):
        return settings, {}
    still = Lineup.of(settings).absent
    absent = {name: still.get(name, _KEPT) for name in earlier.get("absent", ())}
    return settings.changed(systems=used.get("systems")), absent
