"""The generations, as the compiler lists them."""

import dataclasses
import difflib
import functools
import re
from typing import Self

from tile_tpu import _tools


@dataclasses.dataclass(frozen=True)
class Chip:
    name: str
    """Such as "v5e"."""
    aliases: tuple[str, ...] = dataclasses.field(repr=False)

    @property
    def mcpu(self) -> str:
        return f"tpu-{self.name}"

    @property
    def generation(self) -> int:
        return int(re.findall(r"\d+", self.name)[0])

    @property
    def device_kind(self) -> str:
        """What JAX calls it."""
        return next(alias for alias in self.aliases if alias.startswith("TPU"))


@functools.cache
def chips() -> tuple[Chip, ...]:
    """Every generation, oldest first."""
    listing = _tools.run("llc-tile", "-mcpu=help").stdout.decode()
    return tuple(
        Chip(name, tuple(aliases.split(", ")))
        for name, aliases in re.findall(r"^ +tpu-(\S+) +also (.*)$", listing, re.M)
    )


def get_chip(chip: str | Chip) -> Chip:
    """Takes "v5e", "tpu-v5e", a code name, or a `device_kind` of JAX's."""
    if isinstance(chip, Chip):
        return chip
    known = {
        spelling.lower(): each
        for each in chips()
        for spelling in (
            each.name,
            "v" + each.name.lstrip("v"),
            each.mcpu,
            *each.aliases,
        )
    }
    wanted = str(chip).strip().lower()
    if wanted in known:
        return known[wanted]
    nearest = difflib.get_close_matches(wanted, known, n=1)
    raise ValueError(
        f"unknown chip {chip!r}; "
        + (f"did you mean {nearest[0]!r}? " if nearest else "")
        + f"The chips are {', '.join(each.name for each in chips())}."
    )


@dataclasses.dataclass(frozen=True)
class Slice:
    chip: Chip
    topology: str = ""
    """Such as "2x4". Without one, there is a lone core."""

    @classmethod
    def parse(cls, name: str | Chip) -> Self:
        """Takes a chip, or one with a topology such as "v6e:2x4"."""
        if isinstance(name, Chip):
            return cls(name)
        chip, _, topology = name.partition(":")
        return cls(get_chip(chip), topology.strip().lower())


@dataclasses.dataclass(frozen=True)
class Placement:
    """Where a program runs."""

    topology: str = ""
    devices: tuple[int, ...] = (0,)
    cores: int = 1
