"""Forensic voice comparison: from recordings and TextGrids to a validated likelihood ratio.

Each name is imported when it is first used, so that importing the package is instant.
"""

import os
from importlib import import_module
from typing import Any

from validation.errors import InputError, UnsuitableError
from voxlib.version import __version__

# These libraries report on their use unless they are told not to before they are imported. Every command,
# worker process and cluster worker imports this package first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

_LAZY = {
    "compare": "commands.comparing",
    "compare_pairs": "commands.comparing",
    "validate": "commands.validating",
    "ValidationSet": "commands.validating",
    "new_case": "commands.case",
    "review_case": "commands.reviewing",
    "run_case": "commands.case",
    "verify": "commands.verifying",
    "demo": "commands.demonstration",
    "Settings": "population.settings",
    "PopulationSource": "population.settings",
    "inspect": "commands.inspecting",
    "measure": "commands.measuring",
    "Recording": "recordings.model",
    "make_manifest": "recordings.manifests.listing",
    "process": "recordings.processing",
    "segment": "annotation.segmentation",
    "transcribe": "annotation.transcription",
    "fetch_model": "systems.network_file",
    "Runner": "runner",
}
__all__ = ["InputError", "UnsuitableError", "__version__"]
__all__ += _LAZY


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(f"voxlib.{_LAZY[name]}"), name)
    raise AttributeError(f"voxlib has no {name!r}. It offers {', '.join(__all__)}.")


def __dir__() -> list[str]:
    return __all__
