"""Answering one request from a script: whatever happens, Praat gets a reply and no voice data stay behind."""

import os
import pkgutil
import re
import shutil
import time
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from validation.errors import InputError
from voxlib.praat.exchange import read_request, write_reply
from voxlib.praat.install import check_release
from voxlib.praat.session import KEPT, CommandError, Main, Session

#: Each is imported only when it is asked for, since Praat waits.
_COMMANDS = {
    "new textgrid": "marking:new",
    "draft": "marking:draft",
    "tally": "marking:count",
    "measure": "measuring:measure",
    "review": "measuring:review",
    "compare": "cases:compare",
    "new case": "cases:new_case",
    "run case": "cases:run_case",
    "verify": "cases:verify",
    "open report": "cases:open_report",
}
#: Files older than this are from a job that was killed. A younger one may be another Praat's.
_ABANDONED_SECONDS = 24 * 3600
#: Praat's message window holds 2000 characters.
_LONGEST_ERROR = 1500
_FIELDS = "channel|turn|tier|inventory|template|transcript|population|condition"
_OPTION = re.compile(rf"(?<![\w/\\-])--(?:questioned-|known-)?({_FIELDS})\b(?: N\b)?")


def answer(job: Path, main: Main) -> None:
    """Carry out the request of a job, with `main` as the `voxlib` command."""
    session = Session(read_request(job), main)
    reply = session.reply
    try:
        check_release(job.parent.parent)
        _remove(job.parent.glob("[0-9]*-*"), older=_ABANDONED_SECONDS)
        pkgutil.resolve_name(f"voxlib.praat.{_COMMANDS[session.request.fields['command']]}")(session)
    except (InputError, CommandError) as error:
        reply.error = _in_praats_words(str(error), session)
    except Exception as error:  # noqa: BLE001 - Praat has no console on which a traceback could appear
        reply.error = f"voxlib met a fault of its own: {error!r}. The Info window has the details to report."
        session.say(traceback.format_exc())
    finally:
        _remove([session.scratch, *job.parent.glob(f"{job.name}-*sound")])
    if len(reply.error) > _LONGEST_ERROR:
        session.say(reply.error)
        reply.error = f"{reply.error[:_LONGEST_ERROR]}...\nThe whole message is in the Info window."
    write_reply(session.request, reply)


def _in_praats_words(message: str, session: Session) -> str:
    """Name objects rather than their passing copies, and the form's fields rather than options."""
    request = session.request
    folders = [re.escape(str(session.scratch))]
    if out := request.path("out"):
        folders.append(re.escape(f"{out / KEPT}{os.sep}") + r"[\d-]+")
    kinds = {"wav": "Sound", "TextGrid": "TextGrid"}
    copies = rf"(?:{'|'.join(folders)})[/\\](?:questioned\.|known\.)?(\w+)\.(wav|TextGrid)"
    message = re.sub(copies, lambda match: f"{kinds[match[2]]} {match[1]}", message)
    if "case" not in request.fields["command"]:
        message = _OPTION.sub(lambda match: f"the field {match[1].capitalize()}", message)
    for received in session.received:
        if received.offset and re.search(r"\d s\b", message):
            message += f"\nTimes count from the start of {received.name}, {received.offset:g} s in Praat."
    return message


def _remove(paths: Iterable[Path], *, older: float | None = None) -> None:
    for path in list(paths):
        with suppress(OSError):
            if older is None or time.time() - path.stat().st_mtime > older:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
