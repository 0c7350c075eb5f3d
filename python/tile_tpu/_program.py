"""Whole JAX functions, compiled into one program for the core."""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np

from tile_tpu import _chips, _errors
from tile_tpu._chips import Chip
from tile_tpu._executable import Executable, warn_of_findings
from tile_tpu._report import Comparison, Report


def _is_key(value: Any) -> bool:
    return jnp.issubdtype(value.dtype, jax.dtypes.prng_key)


def _describe(value: Any) -> jax.ShapeDtypeStruct:
    """The shape and type that `jax.jit` would give an argument."""
    described: jax.ShapeDtypeStruct = jax.eval_shape(lambda leaf: leaf, value)
    return jax.ShapeDtypeStruct(
        described.shape, described.dtype, weak_type=described.weak_type
    )


def _to_host(value: Any, like: jax.ShapeDtypeStruct) -> Any:
    if isinstance(value, jax.ShapeDtypeStruct):
        raise TypeError("a program needs arrays to run, not only their shapes")
    return (
        jax.random.key_data(value) if _is_key(like) else np.asarray(value, like.dtype)
    )


@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True)
class _Static:
    """It is part of the structure of the arguments, and no array."""

    value: Any


@dataclasses.dataclass(frozen=True)
class _Choice:
    """Some parameters, however they are passed."""

    numbers: Collection[int] = ()
    names: Collection[str] = ()

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        numbers: int | Sequence[int],
        names: str | Sequence[str],
    ) -> Self:
        numbers = [numbers] if isinstance(numbers, int) else list(numbers)
        names = [names] if isinstance(names, str) else list(names)
        if numbers or names:
            for number, each in enumerate(
                inspect.signature(function).parameters.values()
            ):
                is_either = each.kind == each.POSITIONAL_OR_KEYWORD
                if is_either and (number in numbers or each.name in names):
                    numbers.append(number)
                    names.append(each.name)
        return cls(numbers, names)

    def map(self, change: Callable[[Any], Any], args: Any, kwargs: Any) -> Any:
        """Gives `(args, kwargs)` with the chosen ones changed."""
        numbers = {n + len(args) * (n < 0) for n in self.numbers}
        return (
            tuple(change(x) if n in numbers else x for n, x in enumerate(args)),
            {
                name: change(x) if name in self.names else x
                for name, x in kwargs.items()
            },
        )


_NOTHING = _Choice()


class Program:
    """A compiled function. Calling it runs it on the simulator."""

    def __init__(
        self,
        function: Callable[..., Any],
        examples: Any,
        chip: Chip,
        static: _Choice = _NOTHING,
        donated: _Choice = _NOTHING,
    ) -> None:
        self.chip = chip
        self._static = static
        self._examples = examples = static.map(_Static, *examples)
        self._argument_tree: Any
        self._result_tree: Any
        leaves, self._argument_tree = jax.tree.flatten(examples)
        self._arguments = [_describe(leaf) for leaf in leaves]
        self._report: Report | None = None

        def flat_function(*arrays: jax.Array) -> list[jax.Array]:
            given = jax.tree.unflatten(self._argument_tree, arrays)
            args, kwargs = static.map(lambda held: held.value, *given)
            results, self._result_tree = jax.tree.flatten(function(*args, **kwargs))
            results = [jnp.asarray(result) for result in results]
            self._key_kinds = [_is_key(r) and jax.random.key_impl(r) for r in results]
            return [jax.random.key_data(r) if _is_key(r) else r for r in results]

        flags = self._argument_tree.unflatten([False] * len(leaves))
        flags = donated.map(lambda x: jax.tree.map(lambda _: True, x), *flags)
        self._donated = [n for n, flag in enumerate(jax.tree.leaves(flags)) if flag]
        name = getattr(function, "__name__", "program")
        self._executable = Executable.of_function(
            flat_function, self._arguments, chip, name, self._donated
        )

    @property
    def assembly(self) -> str:
        return self._executable.assembly

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        given = self._static.map(_Static, args, kwargs)
        arrays, _ = self._run(self._flatten(given))
        leaves = jax.tree.leaves(given)
        for position in self._donated:
            if isinstance(leaves[position], jax.Array):
                leaves[position].delete()
        return self._result_tree.unflatten(
            jax.random.wrap_key_data(array, impl=kind) if kind else array
            for array, kind in zip(
                map(jnp.asarray, arrays), self._key_kinds, strict=True
            )
        )

    def report(self) -> Report:
        """The report of the last call, or else of timing the example arguments."""
        if not self._report:
            self._report = self._executable.time(self._flatten_examples())
            warn_of_findings(self._report)
        return self._report

    def _run(self, arguments: Sequence[Any]) -> tuple[list[Any], Report]:
        arrays, self._report = self._executable.run(arguments)
        warn_of_findings(self._report)
        return arrays, self._report

    def _flatten_examples(self) -> list[Any]:
        def convert(leaf: Any, like: jax.ShapeDtypeStruct) -> Any:
            if not isinstance(leaf, jax.ShapeDtypeStruct):
                return _to_host(leaf, like)
            return jax.eval_shape(jax.random.key_data, like) if _is_key(like) else like

        return list(map(convert, jax.tree.leaves(self._examples), self._arguments))

    def _flatten(self, arguments: Any) -> list[Any]:
        named, tree = jax.tree.flatten_with_path(arguments)
        if tree != self._argument_tree:
            raise TypeError(
                f"the program was compiled for the (args, kwargs) {self._argument_tree},"
                f" but was called with {tree}"
            )
        for (path, leaf), wanted in zip(named, self._arguments, strict=True):
            given = _describe(leaf)
            if (given.shape, given.dtype) != (wanted.shape, wanted.dtype):
                name = ("args", "kwargs")[path[0].idx] + jax.tree_util.keystr(path[1:])
                raise TypeError(
                    f"{name} is {given.dtype}{list(given.shape)}, but the program was "
                    f"compiled for {wanted.dtype}{list(wanted.shape)}"
                )
        return [
            _to_host(leaf, like)
            for (_, leaf), like in zip(named, self._arguments, strict=True)
        ]


def compile(
    function: Callable[..., Any],
    /,
    *args: Any,
    chip: str | Chip = "v5e",
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    donate_argnums: int | Sequence[int] = (),
    donate_argnames: str | Sequence[str] = (),
    **kwargs: Any,
) -> Program:
    """Compiles all of `function` for arguments like these.

    They are pytrees of arrays, Python scalars or `jax.ShapeDtypeStruct`s. Static and
    donated ones are chosen as for `jax.jit`.
    """
    static = _Choice.of(function, static_argnums, static_argnames)
    donated = _Choice.of(function, donate_argnums, donate_argnames)
    program = Program(function, (args, kwargs), _chips.get_chip(chip), static, donated)
    _errors.forward_warnings(program._executable.messages)
    return program


def compare(
    function: Callable[..., Any],
    /,
    *args: Any,
    chips: Iterable[str | Chip] | None = None,
    **kwargs: Any,
) -> Comparison:
    """Runs `function` on each of `chips`, by default every generation."""
    chosen: Sequence[str | Chip] = _chips.chips() if chips is None else list(chips)
    return Comparison(
        [compile(function, *args, chip=chip, **kwargs).report() for chip in chosen]
    )
