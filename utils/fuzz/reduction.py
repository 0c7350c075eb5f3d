"""Shrinks a failing program by shrinking the decisions that generated it."""

from collections.abc import Callable

from generator import Choices


def reduce(best: Choices, fails: Callable[[Choices], bool], attempts: int) -> Choices:
    """`fails` generates a program from its argument, and says if that still fails."""

    def improve(numbers: list[int]) -> bool:
        nonlocal best, attempts
        if attempts <= 0:
            return False
        attempts -= 1
        tried = Choices(best.seed, numbers)
        if fails(tried) and (len(tried.made), tried.made) < (len(best.made), best.made):
            best = tried
            return True
        return False

    while True:
        before = best
        # From the end, since later items depend on earlier ones.
        for item in reversed(range(len(best.items))):
            if item < len(best.items):
                start, end = best.items[item]
                improve(best.made[:start] + best.made[end:])
        for at in reversed(range(len(best.made))):
            if at < len(best.made) and best.made[at]:
                improve([*best.made[:at], 0, *best.made[at + 1 :]])
        if best is before:
            return best
