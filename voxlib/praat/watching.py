"""Long commands in a Praat that has windows: a second process works, while this one shows its progress."""

import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxlib.praat.exchange import Reply, Request, read_reply, read_request, write_reply
from voxlib.praat.progress import Listener
from voxlib.praat.tidying import remove_job, remove_voice_data

if TYPE_CHECKING:
    from voxlib.praat.window import Window

#: The commands that can take long, with their names in Praat's menus.
_TITLES = {
    "draft": "Draft segmentation",
    "turns": "Draft turns",
    "measure": "Measure",
    "review": "Review sheet",
    "compare": "Compare",
    "run case": "Run case",
    "verify": "Verify results",
}
#: A command for which Praat waits gets a window only if it takes more seconds than this.
_QUICK = 2.0
#: The letters that are shown of what a failed process printed last.
_LAST_WORDS = 3000


def answer_watched(job: Path) -> bool:
    """Answer a request with a window for its progress. Returns False if it needs none or can have none."""
    request = read_request(job)
    background = request.fields.get("background") == "1"
    if request.fields.get("windows") != "1" or request.fields["command"] not in _TITLES:
        return False
    if background and not request.fields.keys() & {"out", "folder"}:
        return False  # It is refused at once, while its form is still open.
    try:
        window = _window(request)
    except (ImportError, OSError):  # Some Pythons come without Tk, as `voxlib praat install` points out.
        return False
    if background:
        _start_in_background(request)
    elif failure := _watch(request, window, after=_QUICK, note="Praat waits until this is done."):
        write_reply(request, failure)
    window.close()
    return True


def watch_in_background(job: Path) -> None:
    """Carry out a request for which Praat does not wait, and show its reply."""
    request = read_request(job)
    try:
        window = _window(request)
        reply = _watch(request, window, after=0, note="You can go on working in Praat.") or read_reply(job)
    finally:
        remove_job(job)
    window.conclude(reply)


def _window(request: Request) -> "Window":
    from voxlib.praat.window import Window

    return Window(_TITLES[request.fields["command"]])


def _start_in_background(request: Request) -> None:
    """The files get another job's name, because the script deletes its own as soon as it has a reply."""
    job = request.job.with_name(f"{request.job.name}0")
    for path in list(request.job.parent.glob(f"{request.job.name}-*")):
        path.rename(path.with_name(path.name.replace(request.job.name, job.name)))
    # Praat 7 waits for as long as anything holds the output of a program that it ran.
    _start("watch", job, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    started = f"{_TITLES[request.fields['command']]} has started in a window of its own."
    write_reply(request, Reply([started, "Its progress and its result appear there."]))


def _watch(request: Request, window: "Window", *, after: float, note: str) -> Reply | None:
    """Let a worker answer the request. Returns a reply only if the worker ended without writing one."""
    log = request.file("log")
    with log.open("wb") as errors:
        worker = _start("work", request.job, stdout=subprocess.PIPE, stderr=errors)
    assert worker.stdout
    listener = Listener(worker.stdout)
    try:
        window.follow(listener, lambda: worker.poll() is not None, after=after, note=note)
    finally:
        listener.cancel()
        worker.wait()
        remove_voice_data(request)
    if request.file("reply").exists():
        return None
    return Reply(
        [log.read_text(encoding="utf-8", errors="replace")[-_LAST_WORDS:]],
        error=f"voxlib ended before it had finished, with the status {worker.returncode}. The computer may "
        "have run out of memory. Close other programs, and try again.",
    )


def _start(command: str, job: Path, **streams: Any) -> "subprocess.Popen[bytes]":
    """Start `voxlib praat COMMAND JOB`. On Windows, it and its own workers share one hidden console."""
    arguments = [sys.executable, "-E", "-P", "-X", "utf8", "-m", "voxlib", "praat", command, str(job)]
    hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    return subprocess.Popen(arguments, stdin=subprocess.DEVNULL, creationflags=hidden, **streams)
