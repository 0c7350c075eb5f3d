"""Where the cycles and the memory of a run went."""

import html
import json
import os
from collections.abc import Sequence
from typing import Any

from tile_tpu import _tools

_NOTEBOOK_HEIGHT = 720


class _Document:
    def _get_reports(self) -> Sequence["Report"]:
        raise NotImplementedError

    def _run_tool(self, *options: str) -> str:
        with _tools.Files() as files:
            paths = [
                _tools.path_of(files.create(json.dumps(report.data).encode()))
                for report in self._get_reports()
            ]
            done = _tools.run("tile-report", *paths, *options, files=files)
        return done.stdout.decode()

    def _render(self, form: str) -> str:
        return self._run_tool(f"--format={form}")

    def to_html(self) -> str:
        """One page that needs no other file."""
        return self._render("html")

    def to_json(self) -> str:
        return self._render("json")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes HTML, JSON or text, as the name's extension says."""
        self._run_tool("-o", os.path.abspath(path))

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles apart from the notebook's.
        return (
            f'<iframe srcdoc="{html.escape(self.to_html())}" sandbox="allow-scripts" '
            f'style="width: 100%; height: {_NOTEBOOK_HEIGHT}px; border: 0"></iframe>'
        )


class Report(_Document):
    """One run on the simulator. All its figures are a model's estimates."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        """Every figure, as in the JSON form."""
        self.name: str = data["title"]
        self.chip: str = data["cpu"].removeprefix("tpu-")
        self.cycles: int = data["cycles"]
        self.bundles: int = data["bundles"]
        self.seconds: float = data["seconds"]
        self.floor_cycles: float = data["floor_cycles"]
        """The least that the necessary work allows."""
        self.bound: str = data["bound"]
        """One sentence on what holds the run back."""
        self.advice: list[str] = data.get("advice", [])
        """Sentences on what would make it faster."""

    def save_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes a timeline that Perfetto opens."""
        self._run_tool("--format=trace", "-o", os.path.abspath(path))

    def diff(self, later: "Report") -> str:
        """A table of what each source line takes in this run and in `later`."""
        return Comparison([self, later])._render("difference").rstrip()

    def _get_reports(self) -> Sequence["Report"]:
        return [self]

    def __str__(self) -> str:
        return self._render("text").rstrip()

    def __repr__(self) -> str:
        return f"<Report of {self.name} on {self.chip}: {self.cycles} cycles>"


class Comparison(_Document):
    """Reports side by side. It prints as one table."""

    def __init__(self, reports: Sequence[Report]) -> None:
        if not reports:
            raise ValueError("a comparison needs at least one report")
        self.reports = list(reports)

    def _get_reports(self) -> Sequence[Report]:
        return self.reports

    def __str__(self) -> str:
        return self._render("comparison").rstrip()

    def __repr__(self) -> str:
        return f"Comparison({self.reports})"
