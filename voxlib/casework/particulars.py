"""What the examiner and the laboratory say in a report. None of it enters a likelihood ratio."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from voxlib.casework.settings import Section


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
    """Its name, its logo, and its own wording."""

    name: str = ""
    logo: Annotated[Path | None, OPTIONAL] = None
    title: Annotated[str, filled("the report's title")] = "Forensic voice comparison report"
    #: Printed on page one in place of the usual explanation of a likelihood ratio.
    explanation: str = ""
    #: Printed above the signatures.
    declaration: str = ""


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


class Particulars(Section):
    reference: str = ""
    examiner: str = ""
    second_examiner: str = ""
    question: Annotated[str, filled("the question that was put to the laboratory")] = (
        "Is the speaker in the questioned recording the speaker in the known recordings?"
    )
    laboratory: Laboratory = Laboratory()
    propositions: Propositions = Propositions()
    worksheet: Worksheet = Worksheet()

    @property
    def relevance(self) -> str:
        """Why the population is the relevant one."""
        return ""
