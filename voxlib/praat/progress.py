"""How a working process tells the process that shows its progress, and how it is cancelled.

The worker writes its latest `Step` to a pipe several times a second. Closing the pipe cancels the work, so a
window that is killed leaves no work running.
"""

import _thread
import json
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import IO, NamedTuple

_BEAT_SECONDS = 0.2


class Step(NamedTuple):
    task: str = ""
    done: int = 0
    total: int = 0


class Reporter:
    """The worker's end. It is the `progress` of a `Runner`, and reports nowhere until it is connected."""

    def __init__(self) -> None:
        self.step = Step()
        self.cancelled = False
        #: Cancelling interrupts the work only while this is set.
        self.interruptible = False

    def __call__(self, task: str, done: int, total: int) -> None:
        self.step = Step(task, done, total)

    def connect(self) -> None:
        """Take standard output for the reports. What libraries and workers print there goes nowhere."""
        pipe = os.dup(1)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        signal.signal(signal.SIGINT, self._interrupt)
        threading.Thread(target=self._report, args=(pipe,), daemon=True).start()

    def _report(self, pipe: int) -> None:
        with suppress(OSError):
            while True:
                os.write(pipe, f"{json.dumps(self.step)}\n".encode())
                time.sleep(_BEAT_SECONDS)
        self.cancelled = True
        while True:  # Again and again, since a library may swallow an interruption.
            _thread.interrupt_main()
            time.sleep(_BEAT_SECONDS)

    def _interrupt(self, *_: object) -> None:
        # While an exception is on its way, files are being put in order, and that must finish.
        if self.interruptible and sys.exception() is None:
            raise KeyboardInterrupt


class Listener:
    """The other end: it holds the worker's latest step."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.step = Step()
        self.cancelled = False
        threading.Thread(target=self._listen, args=(pipe,), daemon=True).start()

    def cancel(self) -> None:
        self.cancelled = True

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                if self.cancelled:
                    return
                self.step = Step(*json.loads(line))
