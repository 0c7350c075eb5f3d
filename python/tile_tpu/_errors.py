"""Turns the tools' messages into exceptions that point at the user's line."""

import itertools
import re
import types
import warnings
from typing import Any, Self

# The names under which the tools see a program. The user never sees these files.
_HIDDEN_FILE = re.compile(r"<stdin>|/dev/fd/\d+")

# A place is a line and a column, or an address in an object.
_DIAGNOSTIC = re.compile(
    r"^(?P<file>.*?):(?:(?P<line>\d+):\d+|0x[0-9a-f]+): "
    r"(?P<kind>error|warning|note): (?P<text>.*)$",
    re.MULTILINE,
)

# The warnings that Python's default filter has shown.
_shown: dict[Any, Any] = {}


class KernelWarning(UserWarning):
    """A kernel ran, but not as it would on a chip, or not on every chip."""


def warn(message: str, filename: str, lineno: int) -> None:
    warnings.warn_explicit(message, KernelWarning, filename, lineno, registry=_shown)


def forward_warnings(messages: str) -> None:
    """Issues the compiler's warnings, each at the line that its note names."""
    for first, second in itertools.pairwise([*_DIAGNOSTIC.finditer(messages), None]):
        if first and first["kind"] == "warning":
            place = second if second and second["kind"] == "note" else first
            warn(first["text"], place["file"], int(place["line"]))


class TileError(Exception):
    """`filename` and `lineno` name the line of Python at fault, where it is known."""

    filename: str | None = None
    lineno: int | None = None

    @classmethod
    def from_messages(cls, messages: str, source: str = "") -> Self:
        """`source` is the text of the program, for messages that point into it."""
        # Warnings may come before the error.
        first = re.search(r"^.*: error: ", messages, re.MULTILINE)
        messages = messages[first.start() if first else 0 :]
        diagnostics = _DIAGNOSTIC.finditer(messages)
        found = [(d["file"], int(d["line"])) for d in diagnostics if d["line"]]
        places = [place for place in found if not _HIDDEN_FILE.fullmatch(place[0])]
        if source and found and not places:
            places = _find_python_lines(source, found[0][1])
        text = _DIAGNOSTIC.sub(_reword, messages)
        text = re.sub(r"\n+", "\n", text).strip()
        return cls.at(*places[0], text) if places else cls(text)

    @classmethod
    def at(cls, filename: str, lineno: int, text: str) -> Self:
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
    is_hidden = _HIDDEN_FILE.fullmatch(diagnostic["file"])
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
