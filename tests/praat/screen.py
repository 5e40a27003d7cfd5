"""Praat's real windows on a display of their own, worked by mouse and keyboard.

With VOXLIB_SCREENSHOTS set to a folder, the tests that use it also take the manual's pictures.
"""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from PIL import ImageGrab

OBJECTS, INFO, TRUST = "^Praat Objects$", "^Praat Info$", "^Praat Trust window"
#: Pixels in the Objects window: its first object, a line of its list, and its buttons for each selection.
FIRST, LINE, BUTTONS_X, VIEW_AND_EDIT = 67, 23, 400, 55
#: Pixels along the menu bars.
PRAAT_MENU, HELP_MENU, INTERVAL_MENU = 20, 215, 275
#: Where OK lies in every form.
OK_X = 465
#: A plug-in of the test's own, at the end of the Help menu, that saves what Praat holds.
PROBE = """if praatVersion >= 7000
    askForTrust ()
endif
writeFile: "info.txt", info$ ()
select all
names$ = ""
for i to numberOfSelected ()
    names$ = names$ + selected$ (i) + newline$
endfor
writeFile: "objects.txt", names$
selectObject: selected ("TextGrid", GRID)
Save as text file: "grid.TextGrid"
writeFile: "done", "done"
"""


class Screen:
    def __init__(self, praat, environment, start):
        self.praat, self.environment, self.until, self.start = praat, environment, praat.until, start
        self.probe_folder = praat.plugin.with_name("plugin_probe")
        self.probed = False

    def start_praat(self, *arguments):
        self.probe_folder.mkdir()
        setup = 'Add menu command: "Objects", "Help", "Probe", "", 0, "probe.praat"\n'
        (self.probe_folder / "setup.praat").write_text(setup, encoding="utf-8")
        return self.start(self.praat.program, "--hide-picture", *arguments)

    def run(self, script):
        """Start Praat with a user's script, as trusted as one that she runs with full trust."""
        trust = ["--FULL-TRUST"] if self.praat.version >= 7 else []
        return self.start_praat(*trust, "--new-send", self.praat.write(script))

    def do(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=180)
        # A search breaks off when a window closes during it, which must not pass for finding nothing.
        if arguments[0] == "search" and "BadWindow" in done.stderr:
            return self.do(*arguments)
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
        """Choose among a menu's available items, counted from 1 at the bottom, where the plug-in's are."""
        self.do("key", *["Up"] * item, "Return")
        self.until(lambda: menu not in self.windows())

    def from_bar(self, title, x, item):
        self.choose(self.menu(self.window(title), x, 14), item)

    def from_submenu(self, item):
        """Choose from Praat > voxlib, from the top, by keys: a submenu ignores an early click."""
        menu = self.menu(window := self.window(OBJECTS), PRAAT_MENU, 14)
        self.do("key", "Up", "Right")
        self.until(lambda: self.popups() - {menu})
        self.picture("case", window, height=340)
        self.do("key", *["Down"] * (item - 1), "Return")

    def button_menu(self, first, last):
        """Select objects, and open the menu of the button voxlib, which is the lowest of their buttons."""
        window = self.select(first, last)
        height = self.size(window)[1]
        picture = self.grab(window, BUTTONS_X + 1, height)
        column = [picture.getpixel((BUTTONS_X, 20 + y)) for y in range(height - 3)]
        lowest = max(y for y, colour in enumerate(column) if colour != column[-1])
        return self.menu(window, BUTTONS_X, lowest - 14)

    def from_button(self, first, last, item):
        self.choose(self.button_menu(first, last), item)

    def answer_trust(self, *, allow):
        """Praat 7's question. Praat 6 asks none."""
        if self.praat.version >= 7:
            self.click(window := self.window(TRUST), 350, 330 if allow else 260)
            self.until(lambda: window not in self.find(TRUST))

    def confirm(self, title, text="", *, at=None, picture=None, fails=False, asks=False):
        """Type in a form, click on OK, and wait for the command to end or for Praat's message."""
        form = self.window(f"^(Run script: voxlib|Pause): {title}")
        if picture:
            self.picture(picture, form)
        if text:
            if at:
                self.click(form, *at)
            self.do("key", "ctrl+a", "type", "--", text)
        self.click(form, OK_X, self.size(form)[1] - 33)
        if asks:
            self.answer_trust(allow=True)
        return self.until(lambda: self.messages() if fails else form not in self.windows())

    def last_option(self, title, *, at):
        """Choose the last option of a menu in a form."""
        menu = self.menu(self.window(f"^Pause: {title}"), *at)
        self.do("key", "End")
        self.choose(menu, 0)

    def messages(self):
        """Praat's message windows, which alone have no title."""
        return self.windows() & set(self.find("^$"))

    def probe(self, grid=1):
        """The Info window's text, the list of objects, and a file with the TextGrid of this rank."""
        folder = self.probe_folder
        (folder / "probe.praat").write_text(PROBE.replace("GRID", str(grid)), encoding="utf-8")
        (folder / "done").unlink(missing_ok=True)
        self.from_bar(OBJECTS, HELP_MENU, 1)
        if not self.probed:
            self.answer_trust(allow=True)
            self.probed = True
        self.until((folder / "done").exists)
        info, objects = ((folder / name).read_text(encoding="utf-8") for name in ("info.txt", "objects.txt"))
        return info, objects.splitlines(), folder / "grid.TextGrid"

    def press(self, title):
        """Click on the one button of voxlib's own window."""
        window = self.window(title)
        width, height = self.size(window)
        self.click(window, width - 55, height - 28)

    def picture(self, name, window, *, height=None, width=None, moving=False):
        if (folder := os.environ.get("VOXLIB_SCREENSHOTS")) and self.praat.version == 6:
            whole = self.size(window)
            shots = []

            def settled():
                shots.append(self.grab(window, width or whole[0], height or whole[1]))
                return moving or (len(shots) > 12 and shots[-1].tobytes() == shots[-4].tobytes())

            self.until(settled)
            shots[-1].quantize(128).save(Path(folder) / f"praat-{name}.png", optimize=True)


@contextmanager
def open_screen(praat, program):
    program("xdotool")
    kept = ("HOME", "XDG_CONFIG_HOME", "PATH", "OMP_NUM_THREADS", "VOXLIB_CACHE", "VOXLIB_MODELS")
    environment = {name: praat.environment[name] for name in kept} | {
        "LANG": "C.UTF-8",
        "NO_AT_BRIDGE": "1",
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
    }
    # Praat 7 reads Praat 6's preferences too.
    preferences = "TextEncoding.outputEncoding: UTF-8\nAudio.outputSoundSystem: ALSA via PortAudio\n"
    praat.plugin.with_name("prefs5").write_text(preferences, encoding="utf-8")
    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(
                subprocess.Popen(command, cwd=praat.folder, env=environment, **options)
            )
            stack.callback(process.terminate)
            return process

        size = ("-screen", "0", "2200x900x24")
        server = start(program("Xvfb"), "-displayfd", "1", "-noreset", *size, stdout=subprocess.PIPE)
        environment["DISPLAY"] = f":{int(server.stdout.readline())}"
        screen = Screen(praat, environment, start)
        start(program("openbox"))
        praat.until(lambda: screen.do("get_num_desktops"))
        yield screen
        # What a failed test saw last.
        ImageGrab.grab(xdisplay=environment["DISPLAY"]).save(praat.home.with_name("screen.png"))
