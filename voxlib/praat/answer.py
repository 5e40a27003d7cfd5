"""Answering one request from a script: whatever happens, Praat gets a reply and no voice data stay behind."""

import os
import pkgutil
import re
import traceback
from pathlib import Path

from validation.errors import InputError, UnsuitableError
from voxlib.praat.exchange import read_request, write_reply
from voxlib.praat.install import check_release
from voxlib.praat.progress import Reporter
from voxlib.praat.session import CommandError, Main, Session
from voxlib.praat.tidying import KEPT, remove_abandoned, remove_voice_data

#: Each is imported only when it is asked for, since Praat waits.
_COMMANDS = {
    "new textgrid": "marking:new",
    "draft": "marking:draft",
    "turns": "marking:draft_turns",
    "tally": "marking:count",
    "measure": "measuring:measure",
    "review": "measuring:review",
    "compare": "cases:compare",
    "new case": "cases:new_case",
    "review case": "measuring:review_case",
    "run case": "cases:run_case",
    "verify": "cases:verify",
    "open report": "cases:open_report",
}
_CANCELLED = "Cancelled. No file is left half-written, and a later run uses what is already in the cache."
#: Praat's message window holds 2000 characters.
_LONGEST_ERROR = 1500
_FIELDS = "channel|turn|tier|inventory|template|transcript|population|condition"
_OPTION = re.compile(rf"(?<![\w/\\-])--(?:questioned-|known-)?({_FIELDS})\b(?: N\b)?")


def answer(job: Path, main: Main, reporter: Reporter) -> None:
    """Carry out the request of a job, with `main` as the `voxlib` command."""
    session = Session(read_request(job), main, reporter)
    request, reply = session.request, session.reply
    try:
        reporter.interruptible = True
        try:
            check_release(job.parent.parent)
            remove_abandoned(job.parent)
            pkgutil.resolve_name(f"voxlib.praat.{_COMMANDS[request.fields['command']]}")(session)
        finally:
            reporter.interruptible = False
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - Praat has no console for a traceback
        _explain(error, session)
    finally:
        remove_voice_data(request)
    write_reply(request, reply)


def _explain(error: BaseException, session: Session) -> None:
    reply = session.reply
    # A library that is interrupted may raise an error of its own.
    if session.reporter.cancelled or isinstance(error, KeyboardInterrupt):
        reply.objects.clear()
        reply.error = _CANCELLED
    elif isinstance(error, UnsuitableError):
        reply.error = f"Unsuitable for comparison: {_in_praats_words(str(error), session)}"
    elif isinstance(error, InputError | CommandError):
        reply.error = _in_praats_words(str(error), session)
    else:
        reply.error = f"voxlib met a fault of its own: {error!r}. Please report it, with the details shown."
        session.say(traceback.format_exc())
    if len(reply.error) > _LONGEST_ERROR:
        session.say(reply.error)
        reply.error = f"{reply.error[:_LONGEST_ERROR]}...\nThe whole message is shown with the other details."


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
