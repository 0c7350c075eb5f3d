"""What tuning has found."""

import dataclasses
import html
import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any

from tile_tpu import _plots
from tile_tpu._errors import TileError
from tile_tpu._report import Report

Config = Mapping[str, Any]

# The model's median error against chips, from docs/performance.md.
MODEL_ERROR = 0.12


@dataclasses.dataclass(frozen=True)
class Trial:
    """It has a report or an error."""

    config: Config
    report: Report | None = None
    error: Exception | None = None


def _get_mib(report: Report) -> float:
    return float(report.data["vmem"]["used_bytes"] / 2**20)


class Sweep:
    """It prints as a table. Its times are a model's estimates."""

    def __init__(self, trials: Sequence[Trial], chip: str) -> None:
        self.trials = list(trials)
        """In the order of the space."""
        self.chip = chip
        timed = [(trial, trial.report) for trial in trials if trial.report]
        self._timed = sorted(timed, key=lambda pair: pair[1].cycles)
        self._names = list(
            dict.fromkeys(name for trial in trials for name in trial.config)
        )

    @property
    def best(self) -> Trial:
        if not self._timed:
            first = self.trials[0]
            raise TileError(
                f"no configuration runs; {first.config} gives: {first.error}"
            ) from first.error
        return self._timed[0][0]

    @property
    def close(self) -> list[Trial]:
        """The others that are too near the best for the model to tell them apart."""
        return [
            trial
            for trial, report in self._timed[1:]
            if report.seconds <= (1 + MODEL_ERROR) * self._timed[0][1].seconds
        ]

    def _tabulate(self) -> list[list[str]]:
        def show(trial: Trial) -> list[str]:
            return [str(trial.config.get(name, "")) for name in self._names]

        rows = [[*self._names, "Time (us)", "Of best", "VMEM (MiB)", "Bound by", ""]]
        close = list(map(id, self.close))
        for trial, report in self._timed:
            ratio = report.seconds / self._timed[0][1].seconds
            note = "best" if trial is self.best else "close" * (id(trial) in close)
            figures = (
                f"{report.seconds * 1e6:,.1f}",
                f"{ratio:.2f}x",
                f"{_get_mib(report):.1f}",
            )
            rows.append([*show(trial), *figures, report.data["bound_by"], note])
        for trial in self.trials:
            if trial.error:
                reason = str(trial.error).partition("\n")[0] or repr(trial.error)
                rows.append([*show(trial), "", "", "", "", reason])
        return rows

    def _get_caption(self) -> str:
        return (
            f"{len(self._timed)} of {len(self.trials)} configurations run on {self.chip}. Times are a model's estimates,"
            f" typically {MODEL_ERROR:.0%} off, so on a chip any that is marked close may be the best."
        )

    def __str__(self) -> str:
        rows = self._tabulate()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip()
            for row in rows
        ]
        return "\n".join([*lines, "", self._get_caption()])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def format_row(row: list[str], tag: str) -> str:
            return (
                "<tr>"
                + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
                + "</tr>"
            )

        heading, *rows = self._tabulate()
        table = format_row(heading, "th") + "".join(
            format_row(row, "td") for row in rows
        )
        times = [report.seconds * 1e6 for _, report in self._timed]
        labels = [str(trial.config) for trial, _ in self._timed]
        axes = [
            (name, [trial.config.get(name) for trial, _ in self._timed])
            for name in self._names
        ]
        axes.append(
            ("VMEM (MiB)", [round(_get_mib(report), 1) for _, report in self._timed])
        )
        plots = "".join(
            _plots.draw_times(name, values, times, labels)
            for name, values in axes
            if times
        )
        return f'<table cellpadding="4" style="text-align: right">{table}</table><p>{html.escape(self._get_caption())}</p>{plots}'

    def to_html(self) -> str:
        """One page that needs no other file."""
        return f'<!DOCTYPE html><meta charset="utf-8"><title>Tuning</title><body style="font-family: sans-serif">{self._repr_html_()}</body>'

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes HTML or text, as the name's extension says."""
        target = pathlib.Path(path)
        is_page = target.suffix.lower() in (".html", ".htm")
        target.write_text((self.to_html() if is_page else str(self)) + "\n", "utf-8")
