"""Random StableHLO programs, with loops and branches, checked against NumPy."""

from collections.abc import Callable

import hlo_arithmetic
import hlo_layers
import hlo_movement
import numpy as np
from generator import Array, Case, Choices, Discard
from hlo_builder import Builder, Environment, Unsuitable, Value, array, names, types

BATCH = 1
OPERATIONS = hlo_arithmetic.OPERATIONS + hlo_movement.OPERATIONS + hlo_layers.OPERATIONS


def add_operations(b: Builder, most: int, may_nest: bool) -> None:
    nested = [loop, branch, barrier, scan, attention_in_chunks]
    for _ in b.choices.repeat(most):
        try:
            if may_nest and b.choices.chance(0.15):
                b.visible += b.choices.pick(nested)(b)
            else:
                b.visible.append(b.choices.pick(OPERATIONS)(b))
        except Unsuitable:
            continue


def build_body(b: Builder, results: list[Value]) -> list[Value]:
    add_operations(b, 3, may_nest=b.choices.chance(0.2))
    return [b.fit(b.any(), like) for like in results]


def repeat_while(
    b: Builder, limit: Value, carried: list[Value], step: Callable[..., list[Value]]
) -> list[Value]:
    """`step` takes and gives a counter and the carried values."""

    def evaluate(known: Environment) -> list[Array]:
        state = [known[x] for x in inits]
        while condition.run(known, *state)[0]:
            state = body.run(known, *state)
        return state

    inits = [b.constant(0, (), "i32"), *carried]
    condition = b.region(
        inits, lambda count, *_: [hlo_arithmetic.compare(b, "LT", count, limit)]
    )
    body = b.region(inits, step)
    results = [b.value(x.shape, x.element) for x in inits]
    b.emit("while", inits, results, evaluate, regions=[condition, body])
    return results


def loop(b: Builder) -> list[Value]:
    def step(count: Value, *state: Value) -> list[Value]:
        b.visible += [count, *state]
        one = b.constant(1, (), "i32")
        return [b.op("add", [count, one], np.add), *build_body(b, list(state))]

    trips = b.choices.pick([2, 0, 1, 7])
    limit = b.index(trips, trips)
    return repeat_while(b, limit, [b.any() for _ in b.choices.repeat(3)], step)


def scan(b: Builder) -> list[Value]:
    """Each trip reads one matrix of a stack, and writes one of another."""

    def step(count: Value, carried: Value, stack: Value) -> list[Value]:
        def update(whole: Array, part: Array, at: Array, *_: Array) -> Array:
            whole = whole.copy()
            whole[at] = part[0]
            return whole

        starts = [count, *[b.constant(0, (), "i32")] * x.rank]
        shape = (1, *x.shape)
        function = lambda whole, at, *_: whole[at][None]
        sizes = f"slice_sizes = {array(shape)}"
        part = b.op("dynamic_slice", [source, *starts], function, sizes, shape)
        b.visible += [carried, b.reshape(part, x.shape)]
        carried, part = build_body(b, [x, x])
        operands = [stack, b.reshape(part, shape), *starts]
        count = b.op("add", [count, b.constant(1, (), "i32")], np.add)
        return [count, carried, b.op("dynamic_update_slice", operands, update)]

    x, trips = b.any(1), b.choices.integer(1, 3)
    source = b.like((trips, *x.shape), x.element)
    stack = b.constant(0, source.shape, x.element)
    return repeat_while(b, b.constant(trips, (), "i32"), [x, stack], step)


def attention_in_chunks(b: Builder) -> list[Value]:
    def step(count: Value, total: Value) -> list[Value]:
        scores = hlo_layers.project(b, queries, b.choices.pick([128, 100]))
        weights = hlo_layers.subtract_greatest(b, scores, 2)
        weights = b.op(
            "maximum", [weights, b.constant(-99, weights.shape, "f32")], np.maximum
        )
        values = b.argument([2, weights.shape[2], 32], "f32")
        terms = hlo_layers.matmul(b, weights, values)
        total = b.op("add", [hlo_layers.subtract_greatest(b, total, 2), terms], np.add)
        return [b.op("add", [count, b.constant(1, (), "i32")], np.add), total]

    rows = b.choices.pick([128, 100, 256])
    queries, start = b.like((2, rows, 2), "bf16"), b.argument([2, rows, 32], "f32")
    return repeat_while(b, b.index(2, 2), [start], step)


def crowd(b: Builder) -> list[Value]:
    """Results that are computed first and stored last, which fill a small VMEM."""
    shape = (b.choices.pick([100, 500, 1000]), 1024)
    kept = [b.argument(shape, "f32")]
    for _ in range(b.choices.integer(2, 6)):
        doubled = b.op("add", [kept[-1], kept[0]], np.add)
        kept.append(b.op("optimization_barrier", [doubled], lambda x: x))
    return kept


def branch(b: Builder) -> list[Value]:
    def evaluate(known: Environment) -> list[Array]:
        chosen = int(known[index])
        return arms[chosen if 0 <= chosen < len(arms) else -1].run(known)

    index = b.index(-1, 3)
    results = [b.value(x.shape, x.element) for x in (b.any(), b.any())]
    count = b.choices.integer(1, 3)
    arms = [b.region([], lambda: build_body(b, results)) for _ in range(count)]
    b.emit("case", [index], results, evaluate, regions=arms)
    return results


def barrier(b: Builder) -> list[Value]:
    return [b.op("optimization_barrier", [b.any()], lambda x: x)]


def convert_to_hlo(text: str) -> str:
    from jaxlib import _jax  # Takes a second, and most cases do without it.

    computation = _jax.mlir.mlir_module_to_xla_computation(text)
    return str(computation.as_hlo_text(print_large_constants=True))


def generate(choices: Choices) -> Case:
    b = Builder(choices, scalars=choices.chance(0.08))
    waiting = crowd(b) if choices.chance(0.15) else []
    add_operations(b, 12, may_nest=True)
    if not b.visible:
        raise Discard("no operation suited its operands")
    main = b.main
    main.results = [x for x in b.visible[:-1] if choices.chance(0.4)] + b.visible[-1:]
    main.results += [b.op("negate", [x], np.negative) for x in waiting]
    donates = choices.chance(0.3)
    arguments = ", ".join(
        f"{x.name}: {x.type}" + " {jax.buffer_donor = true}" * donates
        for x in main.arguments
    )
    text = "\n".join(
        [
            f"func.func @main({arguments}) -> ({types(main.results)}) {{",
            *main.lines,
            f"return {names(main.results)} : {types(main.results)}",
            "}\n",
        ]
    )
    suffix = ".mlir"
    if choices.chance(0.15) and "chlo." not in text:
        text, suffix = convert_to_hlo(text), ".hlo"
    # The tolerance only lets a zero have either sign.
    return Case(lambda _: text, suffix, b.inputs, main.run({}, *b.inputs), 1e-12)
