"""What a generator of programs provides, and what it draws its decisions from.

A generator is a module in this folder, listed in GENERATORS in fuzz.py, with

    BATCH = 1
    def generate(choices: Choices) -> Case: ...

If BATCH is larger, `generate` takes up to that many Choices and puts a program for
each in one case, which saves starting the tools for each.
"""

import dataclasses
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
T = TypeVar("T")


class Discard(Exception):
    """Raised for a program that has no usable answer. Its messages are counted."""


@dataclasses.dataclass
class Case:
    # Gives the text of the program for an -mcpu name.
    source: Callable[[str], str]
    suffix: str
    inputs: Sequence[Array] = ()
    # Without an answer, the program is only compiled.
    expected: Sequence[Array] | None = None
    # A float may be off by this times the sum of its own and its array's median size.
    tolerance: float = 0


class Choices:
    """Random decisions, which are recorded so that a failure can be reduced.

    Reduction replays them with items of `repeat` left out and with smaller numbers,
    so a generator should list the simplest option first.
    """

    def __init__(self, seed: int, replay: Sequence[int] | None = None) -> None:
        self.seed = seed
        self.made: list[int] = []
        # For each item of a `repeat`, the range of `made` that it covers.
        self.items: list[tuple[int, int]] = []
        self._random = random.Random(seed)
        self._replay = None if replay is None else iter(replay)

    def _record(self, drawn: int, count: int) -> int:
        number = drawn if self._replay is None else next(self._replay, 0) % count
        self.made.append(number)
        return number

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""
        count = high - low + 1
        return low + self._record(self._random.randrange(count), count)

    def chance(self, probability: float) -> bool:
        return bool(self._record(int(self._random.random() < probability), 2))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def repeat(self, most: int) -> Iterator[int]:
        """Counts from 0 through at most `most` items, each of which may be dropped."""
        count = self._random.randint(1, most)
        for number in range(most):
            start = len(self.made)
            if not self._record(int(number < count), 2):
                return
            yield number
            self.items.append((start, len(self.made)))

    def numpy(self) -> np.random.Generator:
        """For bulk data, which is not reduced."""
        return np.random.default_rng([self.seed, self.integer(0, 255)])
