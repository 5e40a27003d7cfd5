"""The options that several commands share."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from voxlib.runner import Runner

#: Where commands report their progress. True is a bar in the terminal. The Praat plug-in sets a function.
PROGRESS: ContextVar[bool | Callable[[str, int, int], None]] = ContextVar("progress", default=True)

Out = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
QuestionedCondition = Annotated[
    str | None, Option(metavar="NAME", help="The population's condition that stands for questioned speech.")
]
KnownCondition = Annotated[
    str | None, Option(metavar="NAME", help="The population's condition that stands for known speech.")
]
Systems = Annotated[str | None, Option(metavar="A,B", help="The systems to run. By default, all.")]
Model = Annotated[Path | None, Option(metavar="FILE", help="The speaker network, an ONNX file.")]
Models = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A speaker network, an ONNX file. Repeat the option to fuse several."),
]
Channel = Annotated[int | None, Option(metavar="N", min=1, help="The channel to use, counted from 1.")]
Tier = Annotated[str | None, Option(metavar="NAME", help="The tier that holds the vowels.")]
Turn = Annotated[str | None, Option(metavar="NAME", help="The speaker's label on the turns tier.")]
OneSpeaker = Annotated[
    bool,
    Option("--one-speaker", help="Declare that you have listened, and that each recording has one speaker."),
]
Inventory = Annotated[
    str | None, Option(metavar="NAME", help="The vowel inventory: a shipped one's name, or a file.")
]
Where = Annotated[
    list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep only the manifest's rows that match.")
]
ExcludeSpeaker = Annotated[list[str] | None, Option(metavar="ID", help="Leave this speaker out.")]
SettingsFile = Annotated[Path | None, Option("--settings", metavar="FILE", help="Other settings, in TOML.")]
Jobs = Annotated[int | None, Option(metavar="N", min=1, help="Processes to use. By default, one per core.")]
CacheFolder = Annotated[Path | None, Option("--cache", metavar="DIR", help="The cache's folder.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send the per-recording jobs to this Dask scheduler.")
]


def runner(jobs: int | None, cache: Path | None = None, scheduler: str | None = None) -> "Runner":
    from voxlib.cache import default_folder
    from voxlib.runner import Runner

    return Runner(jobs=jobs, cache=cache or default_folder(), scheduler=scheduler, progress=PROGRESS.get())
