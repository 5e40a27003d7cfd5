"""An examiner's way through the real windows, on a display of its own.

With VOXLIB_SCREENSHOTS set to a folder, this also takes the manual's pictures.
"""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import ImageGrab
from pypdf import PdfReader

from voxlib.recordings.marks import read_marks
from voxlib.recordings.model import Recording

OBJECTS, INFO, EDITOR = "^Praat Objects$", "^Praat Info$", r"^2\. TextGrid"
#: Pixels in the Objects window: its first object, a line of its list, and its buttons for each selection.
FIRST, LINE, BUTTONS_X = 67, 23, 400
VIEW_AND_EDIT, VOXLIB_FOR_A_SOUND, VOXLIB_FOR_A_PAIR = 55, 545, 271
#: Pixels along the menu bars, and the height of a menu's item.
PRAAT_MENU, HELP_MENU, INTERVAL_MENU, ITEM = 20, 215, 275, 25
#: Where OK lies in every form, and this field in that of Compare.
OK_X, RESULTS_FOLDER = 465, (250, 250)
#: A plug-in of the test's own, at the end of the Help menu, that saves what Praat holds.
PROBE = """writeFile: "info.txt", info$ ()
selectObject: 2
Save as text file: "grid.TextGrid"
select all
names$ = ""
for i to numberOfSelected ()
    names$ = names$ + selected$ (i) + newline$
endfor
writeFile: "objects.txt", names$
writeFile: "done", "done"
"""


class Screen:
    def __init__(self, praat, environment):
        self.praat, self.environment, self.until = praat, environment, praat.until

    def do(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=180)
        return done.stdout.split()

    def find(self, title):
        return self.do("search", "--onlyvisible", "--name", title)

    def window(self, title):
        """The window of this title, once it is there and in front."""
        window = self.until(lambda: self.find(title))[0]
        self.until(lambda: self.do("windowactivate", window, "getactivewindow") == [window])
        return window

    def place(self, title, x):
        """Windows are kept side by side, since Praat raises the Info window whenever it writes there."""
        window = self.window(title)
        self.do("windowmove", window, x, 0)
        self.until(lambda: abs(self.corner(window)[0] - x) < 5)

    def corner(self, window):
        pointer = self.do("getmouselocation", "mousemove", "--window", window, 0, 0, "getmouselocation")
        x, y, left, top = (int(pointer[index][2:]) for index in (0, 1, 4, 5))
        self.do("mousemove", x, y)
        return left, top

    def size(self, window):
        facts = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell", window))
        return int(facts["WIDTH"]), int(facts["HEIGHT"])

    def click(self, window, x, y):
        self.do("mousemove", "--window", window, x, y, "click", 1)

    def grab(self, window, width, height):
        """The top left of a window, below its title bar of 20 pixels."""
        left, top = self.corner(window)
        return ImageGrab.grab(
            (left, top - 20, left + width, top + height), xdisplay=self.environment["DISPLAY"]
        )

    def selected(self, window):
        """The lines of the list that are painted as selected. By then their buttons are in place too."""
        picture = self.grab(window, 260, 400)
        colours = {line: picture.getpixel((250, 20 + FIRST + LINE * (line - 1))) for line in range(1, 13)}
        return [line for line, (red, _, blue) in colours.items() if blue > red + 100]

    def select(self, first, last):
        """Select these lines of the list of objects. Returns its window."""
        window = self.window(OBJECTS)
        self.until(lambda: self.selected(window))
        self.click(window, 250, FIRST + LINE * (first - 1))
        self.until(lambda: self.selected(window) == [first])
        if last > first:
            self.do("mousemove", "--window", window, 250, FIRST + LINE * (last - 1))
            self.do("keydown", "shift", "click", 1, "keyup", "shift")
            self.until(lambda: self.selected(window) == list(range(first, last + 1)))
        return window

    def windows(self):
        return set(self.do("search", "--onlyvisible", "--class", "praat"))

    def popups(self):
        """The open menus, which alone are called after the program."""
        return self.windows() & set(self.find("^praat$"))

    def menu(self, window, x, y):
        """Click on a button or a menu's title, and return the menu that drops down."""
        self.until(lambda: not self.popups())
        self.click(window, x, y)
        return self.until(self.popups).pop()

    def choose(self, menu, item):
        """Click on a menu's item, counted from 1 at the bottom, where the plug-in's commands are."""
        width, height = self.size(menu)
        self.do("mousemove", "--window", menu, width // 2, height - ITEM * item + ITEM // 2)
        self.do("mousemove_relative", 2, 0, "click", 1)

    def from_bar(self, title, x, item):
        self.choose(self.menu(self.window(title), x, 14), item)

    def from_submenu(self, item):
        """Choose from Praat > voxlib, from the top, by keys: a submenu ignores an early click."""
        menu = self.menu(window := self.window(OBJECTS), PRAAT_MENU, 14)
        self.do("key", "Up", "Right")
        self.until(lambda: self.popups() - {menu})
        self.picture("case", window, height=340)
        self.do("key", *["Down"] * (item - 1), "Return")

    def confirm(self, title, text="", *, at=None, picture=None, fails=False):
        """Type in a form, click on OK, and wait for the command to end or for Praat's message."""
        form = self.window(f"voxlib: {title}")
        if picture:
            self.picture(picture, form)
        if text:
            if at:
                self.click(form, *at)
            self.do("key", "ctrl+a", "type", "--", text)
        before = self.windows()
        self.click(form, OK_X, self.size(form)[1] - 36)
        return self.until(lambda: self.windows() - before if fails else form not in self.windows())

    def probe(self):
        folder = self.praat.plugin.with_name("plugin_probe")
        (folder / "done").unlink(missing_ok=True)
        self.from_bar(OBJECTS, HELP_MENU, 1)
        self.until((folder / "done").exists)
        texts = [(folder / name).read_text(encoding="utf-8") for name in ("info.txt", "objects.txt")]
        return *texts, read_marks(Recording("", folder / "grid.TextGrid"))

    def picture(self, name, window, *, height=None, width=None):
        if folder := os.environ.get("VOXLIB_SCREENSHOTS"):
            whole = self.size(window)
            shots = []

            def settled():
                shots.append(self.grab(window, width or whole[0], height or whole[1]))
                return len(shots) > 12 and shots[-1].tobytes() == shots[-4].tobytes()

            self.until(settled)
            shots[-1].quantize(128).save(Path(folder) / f"praat-{name}.png", optimize=True)


@pytest.fixture
def screen(praat, program):
    program("xdotool")
    probe = praat.plugin.with_name("plugin_probe")
    probe.mkdir()
    setup = (
        'Text writing settings: "UTF-8"\nAdd menu command: "Objects", "Help", "Probe", "", 0, "probe.praat"\n'
    )
    (probe / "setup.praat").write_text(setup, encoding="utf-8")
    (probe / "probe.praat").write_text(PROBE, encoding="utf-8")
    kept = ("HOME", "PATH", "OMP_NUM_THREADS", "VOXLIB_CACHE", "VOXLIB_MODELS")
    environment = {name: praat.environment[name] for name in kept} | {
        "LANG": "C.UTF-8",
        "NO_AT_BRIDGE": "1",
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    }
    with ExitStack() as stack:

        def start(name, *arguments, **options):
            command = [program(name), *arguments]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=praat.folder, env=environment, **options)
            )
            stack.callback(process.terminate)
            return process

        server = start(
            "Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "2200x900x24", stdout=subprocess.PIPE
        )
        environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        screen = Screen(praat, environment)
        start("openbox")
        praat.until(lambda: screen.do("get_num_desktops"))
        files = [f"{name}.{kind}" for name in ("questioned", "known-1") for kind in ("wav", "TextGrid")]
        yield screen, lambda: start("praat", "--hide-picture", "--new-open", *files)


def test_a_case_by_mouse_and_keyboard(praat, screen):
    screen, start_praat = screen
    grid = praat.folder / "questioned.TextGrid"
    # Some fricatives are marked as vowels, so that there are tokens to flag.
    grid.write_text(grid.read_text(encoding="utf-8").replace('"s"', '"ɪ"', 3), encoding="utf-8")
    start_praat()
    screen.place(OBJECTS, 640)
    screen.until(lambda: screen.selected(screen.window(OBJECTS)) == [4])

    screen.choose(screen.menu(screen.select(1, 1), BUTTONS_X, VOXLIB_FOR_A_SOUND), 2)
    screen.confirm("New TextGrid")

    menu = screen.menu(window := screen.select(1, 2), BUTTONS_X, VOXLIB_FOR_A_PAIR)
    screen.picture("menu", window, height=430)
    screen.choose(menu, 4)
    screen.confirm("Tally")
    screen.place(INFO, 0)
    screen.picture("tally", screen.window(INFO), height=195, width=420)
    assert "Vowels with 0.5 s or more" in screen.probe()[0]

    screen.choose(screen.menu(screen.select(1, 2), BUTTONS_X, VOXLIB_FOR_A_PAIR), 3)
    screen.confirm("Measure")
    _, objects, _ = screen.probe()
    assert objects.splitlines()[4:] == [
        "TextGrid questioned",
        *(f"Table questioned_{name}" for name in ("tokens", "frames", "pitch", "notes", "flagged_2")),
    ]

    screen.click(screen.select(1, 2), BUTTONS_X, VIEW_AND_EDIT)
    screen.place(EDITOR, 1200)
    screen.from_bar(EDITOR, INTERVAL_MENU, 4)
    first = screen.probe()[0]
    screen.picture("flag", screen.window(INFO), height=125)
    screen.from_bar(EDITOR, INTERVAL_MENU, 2)
    screen.confirm("Exclude vowel", 'it\'s "creak"; 5% of $x')
    screen.picture("editor", screen.window(EDITOR), width=640)
    screen.from_bar(EDITOR, INTERVAL_MENU, 3)
    screen.probe()
    screen.from_bar(EDITOR, INTERVAL_MENU, 1)
    screen.confirm("Set vowel's ceiling", "4600")
    second, _, marks = screen.probe()
    (excluded,), (overridden,) = (
        [v for v in marks.vowels if getattr(v, key)] for key in ("excluded", "ceiling")
    )
    assert excluded.excluded == 'excluded by the examiner: it\'s "creak", 5% of $x'
    assert f"{excluded.label}, from {excluded.start:.3f} to {excluded.end:.3f} s" in first
    assert f"{overridden.label}, from {overridden.start:.3f}" in second
    assert (overridden.ceiling, overridden.start == excluded.start) == (4600, False)

    screen.choose(screen.menu(screen.select(1, 4), BUTTONS_X, VOXLIB_FOR_A_PAIR), 1)
    screen.confirm("Compare", '~/it\'s 100% "out"', at=RESULTS_FOLDER, picture="compare")
    report = praat.opened()
    assert report == praat.home / 'it\'s 100% "out"' / "report.pdf"
    # The exclusion was never saved to the examiner's own file, and the report lists it all the same.
    assert "5% of $x" in " ".join(" ".join(page.extract_text() for page in PdfReader(report).pages).split())

    screen.from_submenu(3)
    screen.confirm("Open report")
    assert praat.opened() == report

    screen.from_submenu(1)
    (message,) = screen.confirm("New case", fails=True)  # No folder was chosen.
    screen.picture("message", message)
    assert not praat.leftovers()
