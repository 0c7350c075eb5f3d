"""Draws the times of a sweep as SVG."""

import html
import math
import numbers
from collections.abc import Sequence
from typing import Any

_WIDTH, _HEIGHT = 320, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 300, 15, 175
_MOST_TICKS = 6


def _write(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{html.escape(text)}</text>'


def draw_times(
    name: str, values: Sequence[Any], times: Sequence[float], labels: Sequence[str]
) -> str:
    """A dot for each time, on a logarithmic scale. The first is marked as the best.

    Values are evenly spaced, since most parameters double from one to the next.
    """
    are_numbers = all(isinstance(value, numbers.Real) for value in values)
    ticks = list(dict.fromkeys(map(str, sorted(values) if are_numbers else values)))
    across = {
        tick: _LEFT + (_RIGHT - _LEFT) * (n + 0.5) / len(ticks)
        for n, tick in enumerate(ticks)
    }
    low, high = min(times) / 1.1, max(times) * 1.1

    def place(time: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * math.log(time / low) / math.log(high / low)

    parts = [
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="gray"/>',
        _write((_LEFT + _RIGHT) / 2, _HEIGHT - 8, "middle", name),
    ]
    for tick in ticks[:: math.ceil(len(ticks) / _MOST_TICKS)]:
        parts.append(_write(across[tick], _BOTTOM + 15, "middle", tick))
    for time in sorted({min(times), max(times)}):
        parts.append(_write(_LEFT - 5, place(time) + 4, "end", f"{time:,.1f} us"))
    for number, (value, time, label) in reversed(
        [*enumerate(zip(values, times, labels, strict=True))]
    ):
        colour = "steelblue" if number else "orangered"
        parts.append(
            f'<circle cx="{across[str(value)]:.0f}" cy="{place(time):.0f}" r="4" fill="{colour}"><title>{html.escape(label)}</title></circle>'
        )
    return f'<svg width="{_WIDTH}" height="{_HEIGHT}" font-size="11" fill="currentColor" role="img">{"".join(parts)}</svg>'
