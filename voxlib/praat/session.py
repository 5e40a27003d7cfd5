"""What every command of the plug-in works with."""

import io
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path

from validation.errors import InputError, UnsuitableError
from validation.files.runs import AUDIT, check_folder
from voxlib.praat.exchange import Reply, Request
from voxlib.praat.objects import Received, receive
from voxlib.praat.progress import Reporter
from voxlib.praat.tidying import new_folder_for_copies, remove_unused_copies

#: The `voxlib` command. It raises its refusals, and otherwise exits with its status.
Main = Callable[[list[str]], object]


class CommandError(Exception):
    """A `voxlib` command failed. The text is what it said."""


@dataclass
class Session:
    request: Request
    main: Main
    reporter: Reporter
    reply: Reply = field(default_factory=Reply)
    #: The recordings that came as objects, for messages about their files.
    received: list[Received] = field(default_factory=list)

    @property
    def scratch(self) -> Path:
        """A folder that is removed when the command ends."""
        return self.request.file("scratch")

    def say(self, *lines: str) -> None:
        self.reply.lines += lines

    def receive(self, folder: Path | None = None, role: str = "") -> Received:
        """The request's recording, with any copies in `folder` or else in the scratch folder."""
        received = receive(self.request, folder or self.scratch, role)
        self.received.append(received)
        if folder and received.offset:
            self.say(
                f"Times in the saved results count from the start of {received.name}, "
                f"which is {received.offset:g} s in Praat."
            )
        return received

    def run(self, *arguments: object) -> list[str]:
        """The lines that `voxlib ARGUMENTS` prints. Its failure is raised with its own message."""
        out, err = io.StringIO(), io.StringIO()
        try:
            with redirect_stdout(out), redirect_stderr(err):
                self.main(list(map(str, arguments)))
            status: object = 0
        except SystemExit as stop:
            status = stop.code
        except UnsuitableError:
            self.say(*out.getvalue().splitlines())
            raise
        lines, remarks = out.getvalue().splitlines(), err.getvalue().splitlines()
        if status:
            self.say(*(lines if remarks else []))
            raise CommandError("\n".join(remarks or lines))
        return [*lines, *remarks]

    @contextmanager
    def keeping(self, out: Path) -> Iterator[Path]:
        """A new folder in `out` for the copies that a run reads. It stays only if the run wrote results."""
        check_folder(out)
        folder = new_folder_for_copies(self.request, out)
        made = [path for path in folder.parents if not path.exists()]
        try:
            yield folder
        finally:
            remove_unused_copies(self.request, out)
            if folder.exists():
                self.say(f"What was taken from Praat is kept in {folder}.")
            for path in made:
                with suppress(OSError):
                    path.rmdir()

    def offer(self, path: Path) -> None:
        """Open a file that was just made, if the form asks for that. A failure here fails nothing."""
        if self.request.fields.get("open") == "1":
            try:
                open_file(path)
            except InputError as error:
                self.say(str(error))


def latest_audit(out: Path) -> bytes:
    """What changes whenever a run writes its results to `out`."""
    return (out / AUDIT).read_bytes() if (out / AUDIT).is_file() else b""


def open_file(path: Path) -> None:
    """Show a PDF in the system's viewer, or other text in its editor, without waiting."""
    pdf, nothing = path.suffix == ".pdf", subprocess.DEVNULL
    openers = {"win32": ["notepad"], "darwin": ["open"] if pdf else ["open", "-t"]}
    try:
        if sys.platform == "win32" and pdf:
            os.startfile(path)
        else:
            # Newer Praats wait for as long as anything holds the output of a program that they ran.
            command = [*openers.get(sys.platform, ["xdg-open"]), str(path)]
            subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
    except OSError as error:
        raise InputError(f"{path}: no program could be started to show it. Open it yourself.") from error
