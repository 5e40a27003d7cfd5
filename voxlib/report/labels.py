"""How a case's report names its recordings."""

from voxlib.casework.exhibits import Exhibit, labelled
from voxlib.population.model import PopulationModel
from voxlib.report.comparison import Comparison, Finding


def named(comparison: Comparison) -> dict[str, Finding]:
    """Each finding by the label of its questioned recording, such as Q2."""
    return dict(zip(labelled(comparison.questions), comparison.findings, strict=False))


def by_validation(comparison: Comparison, *, weighed: bool) -> dict[PopulationModel, dict[str, Finding]]:
    """The findings that share each validation. `weighed` keeps only those with a likelihood ratio."""
    groups: dict[PopulationModel, dict[str, Finding]] = {}
    for label, finding in named(comparison).items():
        if finding.validation and not (weighed and finding.log10_lr is None):
            groups.setdefault(finding.validation, {})[label] = finding
    return groups


def described(exhibit: Exhibit) -> str:
    """The examiner's description of the exhibit, with the name of its file."""
    description, name = exhibit.summary.recording.extra.get("description"), exhibit.summary.name
    return f"{description} ({name})" if description else name
