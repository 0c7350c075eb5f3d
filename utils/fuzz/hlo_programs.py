"""Random StableHLO programs, with loops and branches, checked against NumPy."""

import hlo_arithmetic
import hlo_movement
import numpy as np
from generator import Array, Case, Choices, Discard
from hlo_builder import Builder, Environment, Unsuitable, Value, names, types

BATCH = 1
OPERATIONS = hlo_arithmetic.OPERATIONS + hlo_movement.OPERATIONS


def add_operations(b: Builder, most: int, may_nest: bool) -> None:
    for _ in b.choices.repeat(most):
        try:
            if may_nest and b.choices.chance(0.15):
                b.visible += b.choices.pick([loop, branch, barrier])(b)
            else:
                b.visible.append(b.choices.pick(OPERATIONS)(b))
        except Unsuitable:
            continue


def build_body(b: Builder, results: list[Value]) -> list[Value]:
    add_operations(b, 3, may_nest=b.choices.chance(0.2))
    return [b.fit(b.any(), like) for like in results]


def loop(b: Builder) -> list[Value]:
    def step(count: Value, *state: Value) -> list[Value]:
        b.visible += [count, *state]
        one = b.constant(1, (), "i32")
        return [b.op("add", [count, one], np.add), *build_body(b, list(state))]

    def evaluate(known: Environment) -> list[Array]:
        state = [known[x] for x in inits]
        while condition.run(known, *state)[0]:
            state = body.run(known, *state)
        return state

    trips = b.choices.pick([2, 0, 1, 7])
    limit = b.index(trips, trips)
    inits = [b.constant(0, (), "i32"), *(b.any() for _ in b.choices.repeat(3))]
    condition = b.region(
        inits, lambda count, *_: [hlo_arithmetic.compare(b, "LT", count, limit)]
    )
    body = b.region(inits, step)
    results = [b.value(x.shape, x.element) for x in inits]
    b.emit("while", inits, results, evaluate, regions=[condition, body])
    return results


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


def generate(choices: Choices) -> Case:
    b = Builder(choices)
    add_operations(b, 12, may_nest=True)
    if not b.visible:
        raise Discard("no operation suited its operands")
    main = b.main
    main.results = [x for x in b.visible[:-1] if choices.chance(0.4)] + b.visible[-1:]
    arguments = ", ".join(f"{x.name}: {x.type}" for x in main.arguments)
    text = "\n".join(
        [
            f"func.func @main({arguments}) -> ({types(main.results)}) {{",
            *main.lines,
            f"return {names(main.results)} : {types(main.results)}",
            "}\n",
        ]
    )
    # The tolerance only lets a zero have either sign.
    return Case(lambda _: text, ".mlir", b.inputs, main.run({}, *b.inputs), 1e-12)
