"""`yearworm play` in a pseudo-terminal, seen and used as a person would."""

import re
import time
from typing import Any, Callable, Optional

import pyte
from PIL import Image, ImageDraw, ImageFont

from harness import qr
from harness.cli import Cli
from harness.programs import PREFIX, Variables, assert_no_sanitizer_report, environment, wait_until
from harness.pseudo_terminal import PseudoTerminal

ENTER, ESCAPE, UP, DOWN, CTRL_C = "\r", "\x1b", "\x1b[A", "\x1b[B", "\x03"

# The text and background colours.
DARK = ("#d8d8d8", "#1b1b22")
LIGHT = ("#202020", "#fdfdf8")

# The regular and the bold font, from the system's packages or from conda-forge.
_FONTS = [next(path for name in names for path in PREFIX.glob(name)) for names in (
    ("share/fonts/truetype/dejavu/DejaVuSansMono.ttf", "fonts/SourceCodePro-Regular.ttf"),
    ("share/fonts/truetype/dejavu/DejaVuSansMono-Bold.ttf", "fonts/SourceCodePro-Bold.ttf"))]
_CELL_WIDTH, _CELL_HEIGHT, _MARGIN = 10, 20, 12
# The halves of a cell that a block fills. Terminals draw these themselves, not from the font.
_BLOCKS = {"▀": (0, 1), "▄": (1, 2), "█": (0, 2)}


class Terminal:
    """`output` is all that the program has written."""

    def __init__(self, cli: Cli, *arguments: object, rows: int = 24, columns: int = 80,
                 env: Optional[Variables] = None, command: str = "play") -> None:
        self.screen = pyte.Screen(columns, rows)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        defaults = {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": None,
                    "COLORFGBG": None, "BROWSER": "/bin/false"}
        self.tty = PseudoTerminal([cli.program, command, *map(str, arguments)],
                                  environment(cli.env, defaults, env), rows, columns)
        self.process = self.tty.process

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.quit()
        self.tty.close()
        assert_no_sanitizer_report(self.output.decode(errors="replace"))

    @property
    def text(self) -> str:
        return "\n".join(
            "".join(self.screen.buffer[y][x].data for x in range(self.screen.columns))
            for y in range(self.screen.lines))

    def _read(self) -> bool:
        """Takes in output until there is a lull. False once the program has gone."""
        while data := self.tty.read(0.02):
            self.output += data
            self._stream.feed(data)
        return data is not None

    def see(self, pattern: str, timeout: float = 30) -> re.Match[str]:
        """Waits until the screen shows `pattern`, a regular expression."""
        deadline = time.monotonic() + timeout
        while True:
            running = self._read()
            if found := re.search(pattern, self.text):
                return found
            assert running and time.monotonic() < deadline, f"No {pattern!r} in:\n{self.text}"

    def wait_until(self, condition: Callable[[], object]) -> None:
        """Reads the output meanwhile, since a program stops when nobody reads its terminal."""
        wait_until(lambda: (self._read(), condition())[1])

    def press(self, keys: str, then: str = "") -> re.Match[str]:
        self.tty.send(keys)
        return self.see(then)

    def place(self, slot: int) -> None:
        self.press(f"{slot}{ENTER}", then=f"chose slot {slot}")

    def reveal(self, then: str = "Enter next") -> None:
        self.see("r reveal")
        self.press(f"r{ENTER}", then=then)

    def confirm(self, keys: str, then: str = "") -> None:
        """Opens a question with `keys`, and says yes."""
        self.press(keys, then="▶ 1  No")
        self.press(DOWN + ENTER, then=then)

    def go_on(self, then: str = "") -> None:
        """Presses Enter, late enough not to be taken for a double press."""
        time.sleep(0.6)
        self.press(ENTER, then=then)

    def resize(self, rows: int, columns: int) -> None:
        self.screen.resize(rows, columns)
        self.screen.erase_in_display(2)
        self.tty.resize(rows, columns)

    def quit(self, keys: str = CTRL_C) -> Any:
        """Returns the exit status."""
        self.tty.send(keys)
        deadline = time.monotonic() + 60
        while self._read():
            assert time.monotonic() < deadline, f"It did not end:\n{self.text}"
        return self.process.wait()

    def picture(self, theme: tuple[str, str] = DARK) -> Image.Image:
        fonts = [ImageFont.truetype(str(path), 16) for path in _FONTS]
        image = Image.new("RGB", (self.screen.columns * _CELL_WIDTH + 2 * _MARGIN,
                                  self.screen.lines * _CELL_HEIGHT + 2 * _MARGIN), theme[1])
        draw = ImageDraw.Draw(image)
        for y in range(self.screen.lines):
            # From the right, so that a wide character lies over the cell after it.
            for x in reversed(range(self.screen.columns)):
                cell = self.screen.buffer[y][x]
                ink, paper = (default if color == "default" else f"#{color}"
                              for color, default in zip((cell.fg, cell.bg), theme))
                if cell.reverse:
                    ink, paper = paper, ink
                left, top = _MARGIN + x * _CELL_WIDTH, _MARGIN + y * _CELL_HEIGHT
                right = left + _CELL_WIDTH - 1
                draw.rectangle((left, top, right, top + _CELL_HEIGHT - 1), paper)
                if cell.data in _BLOCKS:
                    start, end = (top + half * _CELL_HEIGHT // 2 for half in _BLOCKS[cell.data])
                    draw.rectangle((left, start, right, end - 1), ink)
                elif cell.data.strip():
                    draw.text((left, top), cell.data, ink, fonts[cell.bold])
        return image

    def scan(self, theme: tuple[str, str] = DARK) -> str:
        """What a QR reader finds in a picture of the screen."""
        deadline = time.monotonic() + 5
        while True:
            self._read()
            if found := qr.scan(self.picture(theme)):
                return found
            assert time.monotonic() < deadline, f"No QR code in:\n{self.text}"
