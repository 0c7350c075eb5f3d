"""Random loops, branches and calls."""

from collections.abc import Callable

import numpy as np
from generator import Choices
from ir_builder import I32, State, Step, Value, constant, run
from ir_memory import PARAMETERS, Accesses, Memory
from ir_operations import ZERO, Theme
from ir_values import Type


def assign(targets: list[Value], sources: list[Value], state: State) -> None:
    """All at once, as phis do."""
    numbers = [source.get(state) for source in sources]
    state.update(zip([target.name for target in targets], numbers, strict=True))


class Function(Accesses):
    def __init__(
        self, choices: Choices, theme: Theme, memory: Memory, label: str
    ) -> None:
        super().__init__(choices, theme, memory)
        self.label = label
        self.callees = ""
        self.depth = 0

    def finish(self, result_type: str, parameters: list[Value], result: str) -> str:
        self.write(f"ret {result}")
        regions = PARAMETERS
        if self.depth == 0 and self.choices.chance(0.5):
            regions = regions.replace("ptr %", "ptr noalias %")
        signature = ", ".join([regions, *map(str, parameters)])
        head = f"\ndefine internal {result_type} {self.label}({signature}) {{"
        return self.callees + "\n".join([head, *self.lines, "}\n"])

    def add_statements(self, most: int) -> None:
        kinds: list[Callable[[], None]] = [self.add_arithmetic] * 8
        kinds += [self.add_store, self.add_select, self.add_conversion] * 2
        kinds += [self.add_shuffle, self.add_element_access]
        if self.theme.streams:
            kinds += [self.add_store] * 2
        else:
            kinds += [self.add_bitcast, self.add_reduction, self.add_overflow_check]
            kinds += [self.add_local, self.add_masked_access, self.add_bulk_access]
        if self.depth < 2:
            kinds += [self.add_branch, self.add_call, self.add_loop]
        if self.depth == 0:
            kinds += [self.add_loop] * (20 if self.theme.streams else 2)
        for _ in self.choices.repeat(
            most // 2 if self.theme.streams and self.depth == 0 else most
        ):
            self.choices.pick(kinds)()
        if self.choices.chance(0.01) and self.depth < 2:
            self.add_pressure()

    def carried_types(self, most: int) -> list[Type]:
        types = []
        for _ in self.choices.repeat(most):
            t = self.any_type()
            types.append(t.of("i1") if self.choices.chance(0.15) else t)
        return types

    def fill_body(self, most: int, types: list[Type]) -> list[Value]:
        """Adds nested statements, and returns values of `types` from them."""
        first = len(self.values)
        self.depth += 1
        self.add_statements(most)
        self.depth -= 1
        results = [self.operand(t) for t in types]
        self.use(*results)
        self.store_unused(first)
        return results

    def add_pressure(self) -> None:
        """Keeps more values alive than there are registers."""
        t = Type("i32", 1024 if self.theme.streams else None)
        seed, are_conditions = self.operand(t, True), self.choices.chance(0.5)
        live = []
        for number in range(18 if are_conditions else 36):
            seed = self.apply("add", self.apply("lshr", seed, 1), seed)
            bound = constant(t, number << 26)
            live.append(self.compare("ult", seed, bound) if are_conditions else seed)
        for value in reversed(live):
            mixed = self.apply("sub", seed, 5 if are_conditions else value)
            seed = self.select(value, mixed, seed) if are_conditions else mixed

    def add_loop(self) -> None:
        many = [3, 4, 5, 6, 7, 9, 13, 21] if self.depth == 0 else [3]
        trips = self.choices.pick([2, 1, 0, *many])
        bound, types = self.opaque(trips), self.carried_types(3)
        starts = [self.operand(t) for t in types]
        self.use(bound, *starts)
        before, head, done = self.block, self.name("loop"), self.name("done")
        self.write(f"%{head}.skip = icmp eq {bound}, 0")
        self.write(f"br i1 %{head}.skip, label %{done}, label %{head}")

        self.begin(head)
        top, outer = self.name("; phis"), self.loop
        self.lines.append(top)
        with self.scope() as body:
            counter = self.declare(I32, "%i")
            self.loop = counter, trips
            carried = [self.declare(t) for t in types]
            nexts = self.fill_body(6 if self.theme.streams else 3, types)
            following = self.apply("add", counter, 1)
            again = self.compare(
                self.choices.pick(["ne", "ult", "slt"]), following, bound
            )
        self.loop = outer
        self.write(f"br {again}, label %{head}, label %{done}")

        def join(
            phis: list[Value], firsts: list[Value], lasts: list[Value]
        ) -> list[str]:
            return [
                f"  {phi.name} = phi {phi.type} [{a.name}, %{before}], [{b.name}, %{self.block}]"
                for phi, a, b in zip(phis, firsts, lasts, strict=True)
            ]

        at, zero = self.lines.index(top), constant(I32, 0)
        self.lines[at : at + 1] = join(
            [counter, *carried], [zero, *starts], [following, *nexts]
        )
        # What leaves is either the last trip's result, or what that trip began with.
        lasts = [self.choices.pick(pair) for pair in zip(nexts, carried, strict=True)]
        finals = [self.declare(t) for t in types]
        exits = join(finals, starts, lasts)
        self.begin(done)
        self.lines += exits

        def step(state: State) -> None:
            assign(finals + carried, starts + starts, state)
            for trip in range(trips):
                state[counter.name] = np.array([trip])
                run(body, state)
                assign(finals + carried, lasts + nexts, state)

        self.steps.append(step)

    def add_branch(self) -> None:
        count, types = self.choices.pick([2, 2, 3, 5]), self.carried_types(2)
        labels, done = [self.name("case") for _ in range(count)], self.name("done")
        key = self.loop[0] if self.loop else self.opaque(self.choices.integer(0, 4))
        if count == 2:
            key = self.condition(Type(self.choices.pick(self.theme.elements)))
            self.write(f"br {key}, label %{labels[1]}, label %{labels[0]}")
        else:
            cases = " ".join(
                f"i32 {n}, label %{to}" for n, to in enumerate(labels[:-1])
            )
            self.write(f"switch {key}, label %{labels[-1]} [{cases}]")
        self.use(key)

        arms: list[tuple[list[Step], list[Value], str]] = []
        for label in labels:
            self.begin(label)
            with self.scope() as steps:
                results = self.fill_body(2 if count == 2 else 1, types)
            self.write(f"br label %{done}")
            arms.append((steps, results, self.block))
        self.begin(done)
        phis = [self.declare(t) for t in types]
        for n, phi in enumerate(phis):
            edges = ", ".join(f"[{values[n].name}, %{at}]" for _, values, at in arms)
            self.write(f"{phi.name} = phi {phi.type} {edges}")

        def step(state: State) -> None:
            steps, results, _ = arms[min(key.get(state)[0], count - 1)]
            run(steps, state)
            assign(phis, results, state)

        self.steps.append(step)

    def add_call(self) -> None:
        arguments = [self.operand(t) for t in self.carried_types(3)]
        if self.choices.chance(0.2):
            # Scalars that take the registers push the other arguments to the stack.
            arguments = [ZERO] * 9 + arguments
        self.use(*arguments)
        callee = Function(
            self.choices, self.theme, self.memory, self.name(f"{self.label}.")
        )
        callee.depth = self.depth + 1
        parameters = [callee.declare(x.type, "%argument") for x in arguments]
        types = self.carried_types(2)
        results = callee.fill_body(3, types)
        record, packed = f"{{{', '.join(map(str, types))}}}", "zeroinitializer"
        for n, result in enumerate(results):
            callee.write(f"%packed{n} = insertvalue {record} {packed}, {result}, {n}")
            packed = f"%packed{n}"
        self.callees += callee.finish(record, parameters, f"{record} {packed}")

        target, call = callee.label, self.name("%call")
        if self.choices.chance(0.3):
            target = f"{call}.target"
            self.write(f"{target} = getelementptr i8, ptr {callee.label}, {ZERO}")
        passed = ", ".join([PARAMETERS, *map(str, arguments)])
        self.write(f"{call} = call {record} {target}({passed})")
        received = [self.declare(t) for t in types]
        for n, value in enumerate(received):
            self.write(f"{value.name} = extractvalue {record} {call}, {n}")

        def step(state: State) -> None:
            inner = dict(state)
            assign(parameters, arguments, inner)
            run(callee.steps, inner)
            state.update(
                (a.name, b.get(inner)) for a, b in zip(received, results, strict=True)
            )

        self.steps.append(step)
