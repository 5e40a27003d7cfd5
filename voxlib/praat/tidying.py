"""Removing what a job no longer needs, above all its copies of the evidence."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from validation.files.runs import AUDIT
from voxlib.praat.exchange import Request

#: The subfolder of the results that holds copies of the objects from which they were made.
KEPT = "from-praat"
#: Files older than this are from a job that was killed. A younger one may be another Praat's.
_ABANDONED_SECONDS = 24 * 3600


def new_folder_for_copies(request: Request, out: Path) -> Path:
    return out / KEPT / f"{datetime.now():%Y%m%d-%H%M%S}-{_ending(request)}"


def remove_unused_copies(request: Request, out: Path) -> None:
    """Remove the job's copies among the results, unless a run's audit lists them as its inputs."""
    for folder in list((out / KEPT).glob(f"*-{_ending(request)}")):
        if not any(folder.name.encode() in audit.read_bytes() for audit in out.glob(f"runs/*/{AUDIT}")):
            remove([folder])
            with suppress(OSError):
                folder.parent.rmdir()


def remove_voice_data(request: Request) -> None:
    """Remove what Praat sent, and the copies of it that no results need."""
    remove([request.file("scratch"), *request.job.parent.glob(f"{request.job.name}-sent*")])
    if out := request.path("out"):
        with suppress(OSError):
            remove_unused_copies(request, out)


def remove_job(job: Path) -> None:
    remove(job.parent.glob(f"{job.name}-*"))


def remove_abandoned(work: Path) -> None:
    for path in list(work.glob("[0-9]*-*")):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                remove([path])


def remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def _ending(request: Request) -> str:
    return request.job.name[-6:]
