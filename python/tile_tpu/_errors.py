"""Turns the tools' messages into exceptions that point at the user's line."""

import re
import types
from typing import Self

# The names under which the tools see a program. The user never sees these files.
SOURCE_NAME = "program.mlir"
ASSEMBLY_NAME = "program.s"
_HIDDEN_FILES = SOURCE_NAME, ASSEMBLY_NAME

_DIAGNOSTIC = re.compile(
    r"^(?P<file>.*?):(?P<line>\d+):\d+: (?P<kind>error|note): (?P<text>.*)$",
    re.MULTILINE,
)


class TileError(Exception):
    """`filename` and `lineno` name the line of Python at fault, where it is known."""

    filename: str | None = None
    lineno: int | None = None

    @classmethod
    def from_messages(cls, messages: str, source: str = "") -> Self:
        """`source` is the text of the program, for messages that point into it."""
        found = [(d["file"], int(d["line"])) for d in _DIAGNOSTIC.finditer(messages)]
        places = [place for place in found if place[0] not in _HIDDEN_FILES]
        if source and found and not places:
            places = _find_python_lines(source, found[0][1])
        text = _DIAGNOSTIC.sub(_reword, messages)
        text = re.sub(r"\n+", "\n", text).strip()
        if not places:
            return cls(text)
        filename, lineno = places[0]
        error = cls(f"{filename}:{lineno}: {text}")
        error.filename, error.lineno = filename, lineno
        return error.with_traceback(_traceback_at(filename, lineno))


class CompileError(TileError):
    """The program is outside the model, or does not fit the chip."""


class SimulationError(TileError):
    """The program went out of bounds, raced with a DMA, deadlocked or failed a check."""


def _find_python_lines(source: str, line: int) -> list[tuple[str, int]]:
    """What the parser refuses has no location yet, but the text ends with one."""
    aliases = dict(re.findall(r"^(#loc\d*) = (.*)$", source, re.MULTILINE))
    text = "".join(source.split("\n")[line - 1 : line]).rpartition(" loc(")[2]
    # The first part of a location is its innermost frame.
    while alias := re.search(r"#loc\d*", text):
        text = aliases.get(alias[0], "")
    return [(file, int(at)) for file, at in re.findall(r'"([^"]*)":(\d+):', text)]


def _reword(diagnostic: re.Match[str]) -> str:
    if diagnostic["kind"] == "error":
        return diagnostic["text"]
    is_hidden = diagnostic["file"] in _HIDDEN_FILES
    return "" if is_hidden or diagnostic["text"] == "from this line" else diagnostic[0]


def _traceback_at(filename: str, lineno: int) -> types.TracebackType | None:
    """A frame on the kernel's line, so that tracebacks and debuggers show it."""
    code = compile("raise LookupError", filename, "exec")
    try:
        exec(code.replace(co_firstlineno=lineno, co_name="<kernel>"), {})
    except LookupError as raised:
        frame = raised.__traceback__ and raised.__traceback__.tb_next
    # No instruction is named, or Python would underline some of the line.
    return frame and types.TracebackType(None, frame.tb_frame, -1, lineno)
