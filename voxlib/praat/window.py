"""The window that shows a command's progress and lets the examiner cancel it.

Praat cannot show it. A script keeps Praat's windows alive only by handling their events in the middle of its
own run, and Praat does not survive a second script that is started from a menu at that moment.
"""

import time
import tkinter
from collections.abc import Callable
from tkinter import ttk
from tkinter.scrolledtext import ScrolledText

from voxlib.praat.exchange import Reply
from voxlib.praat.progress import Listener

_REFRESH_MILLISECONDS = 100
_MARGIN = 14


class Window:
    """It is hidden until it is asked to show something."""

    def __init__(self, title: str) -> None:
        try:
            self.root = tkinter.Tk(className="voxlib")
        except tkinter.TclError as error:
            raise OSError(str(error)) from error
        self.root.withdraw()
        self.title = f"voxlib: {title}"

    def close(self) -> None:
        self.root.destroy()

    def follow(self, listener: Listener, ended: Callable[[], bool], *, after: float, note: str) -> None:
        """Show the progress from `after` seconds on, and return when the work has ended."""
        frame = self._frame()
        task = ttk.Label(frame)
        bar = ttk.Progressbar(frame, length=460)
        clock = ttk.Label(frame)
        for widget in (task, bar, clock):
            widget.pack(fill="x", pady=3)
        button = self._button(frame, "Cancel", listener.cancel)
        start = time.monotonic()

        def refresh() -> None:
            if ended():
                self.root.quit()
                return
            step, seconds = listener.step, time.monotonic() - start
            counting = step.done < step.total and step.total > 1
            state = f"{step.task}, {step.done} of {step.total}" if counting else "Working"
            if listener.cancelled:
                state = "Stopping"
                button.configure(state="disabled")
            task.configure(text=state)
            self.root.title(f"{self.title} - {state}")
            if counting:
                bar.configure(mode="determinate", value=100 * step.done / step.total)
            else:
                bar.configure(mode="indeterminate", value=40 * seconds)
            clock.configure(text=f"Time so far: {int(seconds // 60)}:{int(seconds % 60):02d}. {note}")
            self.root.after(_REFRESH_MILLISECONDS, refresh)

        self.root.after(0, refresh)
        appearing = self.root.after(round(1000 * after), self._raise)
        self.root.mainloop()
        self.root.after_cancel(appearing)
        frame.destroy()

    def conclude(self, reply: Reply) -> None:
        """Show what the command said, its refusal first, until the examiner closes the window."""
        frame = self._frame()
        text = ScrolledText(frame, width=90, height=18, wrap="word", font="TkTextFont", padx=6, pady=6)
        text.tag_configure("error", foreground="#c02020")
        text.insert("end", f"{reply.error}\n\n" if reply.error else "", "error")
        text.insert("end", "\n".join(reply.lines))
        text.configure(state="disabled")
        self._button(frame, "Close", self.root.quit)
        text.pack(fill="both", expand=True)
        self.root.title(f"{self.title} - {'Stopped' if reply.error else 'Done'}")
        self._raise()
        self.root.mainloop()

    def _frame(self) -> ttk.Frame:
        frame = ttk.Frame(self.root, padding=_MARGIN)
        frame.pack(fill="both", expand=True)
        return frame

    def _button(self, frame: ttk.Frame, text: str, action: Callable[[], None]) -> ttk.Button:
        """The window's one button. Closing the window does the same."""
        button = ttk.Button(frame, text=text, command=action)
        button.pack(side="bottom", anchor="e", pady=(_MARGIN, 0))
        self.root.protocol("WM_DELETE_WINDOW", action)
        return button

    def _raise(self) -> None:
        self.root.eval("tk::PlaceWindow . center")
        self.root.lift()
