"""The keys of case.toml: the recordings, the population, and what the examiner and the laboratory say."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from voxlib.population.settings import Choices, PopulationSource, Section, Settings, locate
from voxlib.recordings.model import Recording

#: Version 2 added optional keys and changed the meaning of none, so a file of version 1 is read as it is.
FORMAT_VERSION = 2


def _blank(value: Any) -> bool:
    return isinstance(value, str) and not value.strip()


def filled(what: str) -> BeforeValidator:
    """Refuses a key that still has the template's empty text."""

    def check(value: Any) -> Any:
        if _blank(value):
            raise ValueError(f"fill in {what}")
        return value

    return BeforeValidator(check)


#: Empty text stands for no choice.
OPTIONAL = BeforeValidator(lambda value: None if _blank(value) else value)


class Laboratory(Section):
    """Its name, the look of its reports, and its own wording."""

    name: str = ""
    logo: Annotated[Path | None, OPTIONAL] = None
    #: A Word document whose styles, margins, header and footer report.docx takes.
    template: Annotated[Path | None, OPTIONAL] = None
    #: A TrueType font for the PDF, for the writing systems that the usual font lacks.
    font: Annotated[Path | None, OPTIONAL] = None
    title: Annotated[str, filled("the report's title")] = "Forensic voice comparison report"
    #: Printed on page one in place of the usual explanation of a likelihood ratio.
    explanation: str = ""
    #: Printed above the signatures.
    declaration: str = ""

    @property
    def files(self) -> dict[str, Path]:
        """The files that are named, by their keys."""
        return self._paths()


class Propositions(Section):
    same: Annotated[str, filled("the same-speaker proposition")] = (
        "The questioned speaker is the known speaker."
    )
    different: Annotated[str, filled("the different-speaker proposition")] = (
        "The questioned speaker is another speaker from the relevant population."
    )


class Observation(Section):
    questioned: str = ""
    known: str = ""
    comment: str = ""


class Worksheet(Section):
    """The auditory and phonetic-linguistic analysis of Salna's combined method."""

    voice_quality: Observation = Observation()
    pronunciation: Observation = Observation()
    accent: Observation = Observation()
    lexicon: Observation = Observation()
    fluency: Observation = Observation()
    other: Observation = Observation()


class PopulationFit(Section):
    """The examiner's reasons why the population stands for this case."""

    #: Why these speakers are the relevant population.
    relevance: str = ""
    #: Why their way of speaking reflects the case's, such as a conversation against an interview.
    speaking_style: str = ""
    #: Why the time between their sessions reflects the time between the case's recordings.
    time_between_sessions: str = ""


class CaseDetails(Section):
    """What a report says in the words of the examiner. None of it enters a likelihood ratio."""

    reference: str = ""
    examiner: str = ""
    qualifications: str = ""
    second_examiner: str = ""
    second_qualifications: str = ""
    #: Who instructed the laboratory, when, and what it was told.
    instructions: str = ""
    #: The examiner's overall opinion, which a report keeps apart from the likelihood ratio.
    opinion: str = ""
    question: Annotated[str, filled("the question that was put to the laboratory")] = (
        "Is the speaker in the questioned recording the speaker in the known recordings?"
    )
    laboratory: Laboratory = Laboratory()
    propositions: Propositions = Propositions()
    worksheet: Worksheet = Worksheet()

    @property
    def population_fit(self) -> PopulationFit:
        return PopulationFit()

    @property
    def relevance(self) -> str:
        """Why the population is the relevant one."""
        return self.population_fit.relevance


Seconds = Annotated[float | None, Field(ge=0, allow_inf_nan=False)]


class CaseRecording(Choices):
    """A table [[questioned]], [[known]] or [[control]]."""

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
    #: In Hz, in place of those in the settings. `Case` holds them to the same rules.
    pitch_floor: float | None = Field(default=None, gt=0)
    pitch_ceiling: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _starts_first(self) -> Self:
        if self.end is not None and (self.start or 0) >= self.end:
            raise ValueError("start must be before end, both in seconds from the file's start")
        return self

    def recording(self, folder: Path) -> Recording:
        here = self.located(folder)
        own = {
            "textgrid",
            "start",
            "end",
            "speaker",
            "session",
            "one_speaker",
            "pitch_floor",
            "pitch_ceiling",
        }
        fields = here.model_dump(include=own) | here.choices
        extra = {"description": self.description} if self.description else {}
        extra |= {"synthetic": "yes"} if self.synthetic else {}
        chosen = {name: value for name, value in fields.items() if value != ""}
        return Recording(self.audio, locate(Path(self.audio), folder), extra=extra, **chosen)


class CasePopulation(PopulationFit, PopulationSource):
    manifest: Annotated[Path, filled("the manifest's path or, for a report with no LR, delete [population]")]
    relevance: Annotated[str, filled("why these speakers are the relevant population")]

    @property
    def source(self) -> PopulationSource:
        return PopulationSource(**self.model_dump(exclude=set(PopulationFit.model_fields)))


class Case(CaseDetails):
    """The keys of case.toml."""

    format_version: int = FORMAT_VERSION
    reference: Annotated[str, filled("the case's reference")]
    examiner: Annotated[str, filled("the examiner's name")]
    questioned: tuple[CaseRecording, ...]
    known: tuple[CaseRecording, ...]
    control: tuple[CaseRecording, ...] = ()
    population: CasePopulation | None = None
    settings: Settings = Settings()

    @model_validator(mode="after")
    def _usable_pitch_limits(self) -> Self:
        for side in ("questioned", "known", "control"):
            for number, one in enumerate(getattr(self, side), 1):
                try:
                    self.settings.acoustics.with_pitch_limits(one.pitch_floor, one.pitch_ceiling)
                except ValidationError as error:
                    fault = error.errors()[0]
                    place = ".".join([f"{side}[{number}]", *map(str, fault["loc"])])
                    problem = fault.get("ctx", {}).get("error", fault["msg"].removeprefix("Input "))
                    raise ValueError(f"{place}: {problem}") from error
        return self

    @property
    def population_fit(self) -> PopulationFit:
        return self.population or PopulationFit()
