"""The demo: a validation and a case on synthetic voices, in files to copy as patterns."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from validation.errors import InputError
from validation.files.disk import atomic, reading, sha256
from validation.files.runs import check_folder
from validation.report.qa import criteria_lines
from voxlib.commands.case import CASE_FILE, RESULTS, TEMPLATE, run_case
from voxlib.commands.validating import SET_FILE, Validated, validate
from voxlib.report.comparison import Comparison
from voxlib.report.validation import SYNTHETIC
from voxlib.runner import Runner
from voxlib.synthetic.recordings import make_voices

VALIDATION = "validation"
_MARK = "# Made by voxlib demo, as a pattern to copy. The voices are synthetic.\n"
_SET = """\
# A validation set: what to validate, and the criteria that it has to meet, stated in advance.
# To check it against its approved run: voxlib validate validation-set.toml --out rerun --baseline validation
format_version = 1
# durations = [5, 10]   # seconds of questioned speech; by default, the whole recordings

[population]
manifest = "population.csv"

[settings]
questioned_condition = "studio"
known_condition = "studio"

# The highest acceptable values for the fused system.
[criteria]
cllr = 0.6
eer = 0.15
"""
_SYNTHETIC = "synthetic = true   # says so on every page; delete this for a real recording"
#: Each replaces the first place in the template that still holds its text.
_FILLED = (
    ('reference = ""', 'reference = "DEMO-1"'),
    ('examiner = ""', 'examiner = "(your name)"'),
    ('# name = "Printed at the top of every page"', 'name = "(your laboratory)"'),
    ('audio = ""', f'audio = "recordings/questioned.wav"\nsession = "call"\n{_SYNTHETIC}'),
    (
        'audio = ""',
        f'audio = "recordings/known-1.wav"\nsession = "first interview"\n{_SYNTHETIC}\n\n'
        f'[[known]]\naudio = "recordings/known-2.wav"\nsession = "second interview"\n{_SYNTHETIC}',
    ),
    ('manifest = ""', 'manifest = "population.csv"'),
    (
        'relevance = ""',
        'relevance = "Men\'s voices from the same synthesiser, reading sentences of one kind."',
    ),
    (
        '[worksheet.accent]\nquestioned = ""\nknown = ""',
        '[worksheet.accent]\nquestioned = "The synthesiser\'s English."\nknown = "The same."\n'
        'comment = "An example entry. The whole population shares this accent."',
    ),
)


@dataclass(frozen=True)
class Demo:
    folder: Path
    validated: Validated
    comparison: Comparison

    @property
    def lines(self) -> list[str]:
        """The results, and where to look."""
        places = {
            "The case's report": Path(RESULTS, "report.pdf"),
            "Its numbers": Path(RESULTS, "workbook.xlsx"),
            "The validation's report": Path(VALIDATION, "report.pdf"),
            "Recordings to open in Praat": Path("recordings"),
            "A case to copy": Path(CASE_FILE),
            "A manifest to copy": Path("population.csv"),
            "A validation set to copy": Path(SET_FILE),
        }
        return [
            SYNTHETIC,
            *criteria_lines(self.validated.acceptance),
            *(said.finding for said in self.comparison.statements if said),
            *self.comparison.unsuitable,
            "",
            *(f"{what + ':':30}{self.folder / path}" for what, path in places.items()),
        ]


def demo(folder: Path | str, *, runner: Runner | None = None) -> Demo:
    """Fill `folder` with synthetic voices, validate on them, and run a case whose two sides are one voice.

    It can be run again into the same folder. No file that was edited there is replaced, and a folder that
    cannot be used is refused before anything is written to it.

    Args:
        folder: the folder to fill.
        runner: the number of processes, the cache, and how progress is shown.

    Returns:
        The `validated` of `validate`, and the `comparison` of `run_case`.

    Raises:
        InputError: the folder holds other files under the demo's names.

    Examples:
        >>> shown = voxlib.demo("demo")
        >>> shown.validated.passed, shown.comparison.log10_lr > 0
        (True, True)
    """
    folder, runner = Path(folder), runner or Runner()
    _check_unused(folder)
    for name in (RESULTS, VALIDATION):
        check_folder(folder / name)
    with TemporaryDirectory() as scratch:
        make_voices(Path(scratch), runner=runner)
        made = {folder / p.relative_to(scratch): p for p in sorted(Path(scratch).rglob("*")) if p.is_file()}
        for path in filter(Path.exists, made):
            if sha256(path) != sha256(made[path]):
                raise _in_the_way(path)
        # The patterns come first, since their mark lets a demo that was stopped be run again.
        for path, content in (_patterns(folder) | {path: made[path].read_bytes() for path in made}).items():
            if not path.exists():
                with atomic(path, durable=False) as temporary:
                    temporary.write_bytes(content)
    validated = validate(folder / SET_FILE, out=folder / VALIDATION, runner=runner)
    return Demo(folder, validated, run_case(folder, runner=runner))


def _patterns(folder: Path) -> dict[Path, bytes]:
    case = TEMPLATE.read_text(encoding="utf-8").partition("\n")[2]
    for blank, filled in _FILLED:
        case = case.replace(blank, filled, 1)
    return {folder / CASE_FILE: (_MARK + case).encode(), folder / SET_FILE: (_MARK + _SET).encode()}


def _check_unused(folder: Path) -> None:
    """Refuse a folder in which something other than the demo has taken one of the demo's names."""
    patterns = [path for path in (folder / CASE_FILE, folder / SET_FILE) if path.exists()]
    for path in patterns:
        with reading(path):
            if _MARK.strip().encode() not in path.read_bytes():
                raise _in_the_way(path)
    if not patterns:
        for name in ("population.csv", "population", "recordings", RESULTS, VALIDATION):
            if (folder / name).exists():
                raise _in_the_way(folder / name)


def _in_the_way(path: Path) -> InputError:
    return InputError(f"{path}: is not as the demo makes it, and is left as it is. Choose a new folder.")
