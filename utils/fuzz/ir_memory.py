"""Random accesses to memory.

Memory is a few regions, each behind a parameter: one for each type of float, one for
integers, one for results, and one in SMEM. The accesses to a region overlap.
"""

import dataclasses
import math

import numpy as np
from generator import Array, Choices
from ir_builder import State, Value, constant
from ir_operations import Operations, Theme
from ir_values import FLOATS, Type

ROW = 512
SCALAR_BYTES = 256
VECTOR_REGIONS = [*FLOATS, "integers", "results"]
PARAMETERS = "".join(f"ptr %{region}, " for region in VECTOR_REGIONS)
PARAMETERS += "ptr addrspace(2) %scalars, i32 %zero"


class Memory:
    def __init__(self) -> None:
        self.sizes = dict.fromkeys(VECTOR_REGIONS, 0) | {"scalars": SCALAR_BYTES}


@dataclasses.dataclass
class Address:
    region: str
    offset: Value
    alignment: int
    # The pointer's type and name.
    type: str
    name: str

    def bytes(self, state: State, size: int) -> Array:
        return state[self.region][self.offset.get(state)[0] :][:size]

    def __str__(self) -> str:
        return f"{self.type} align {self.alignment} {self.name}"


class Accesses(Operations):
    def __init__(self, choices: Choices, theme: Theme, memory: Memory) -> None:
        super().__init__(choices, theme)
        self.memory = memory
        # The counter of the innermost loop, and its number of trips.
        self.loop: tuple[Value, int] | None = None

    def point(self, region: str, offset: Value, alignment: int, end: int) -> Address:
        self.memory.sizes[region] = max(self.memory.sizes[region], end)
        type_ = "ptr addrspace(2)" if region == "scalars" else "ptr"
        name = self.name("%at")
        self.use(offset)
        self.write(f"{name} = getelementptr i8, {type_} %{region}, {offset}")
        return Address(region, offset, alignment, type_, name)

    def address(self, t: Type) -> Address:
        """In a loop it moves, so that trips depend on each other through memory."""
        choices = self.choices
        region = t.element if t.is_float else "integers"
        unit = t.bits // 8 if t.is_float else choices.pick([4, 1, 2, 8])
        unit = (
            ROW
            if t.length and not choices.chance(0.1 if self.theme.streams else 0.6)
            else unit
        )
        size = t.size + -t.size % unit
        start = choices.pick([0, size, 2 * size, unit, 3 * unit, ROW - unit])
        counter, trips = self.loop or (None, 0)
        stride = choices.pick([size, size, 0, -size, unit]) if counter else 0
        span = abs(stride) * max(trips - 1, 0)
        fits = start + span + size <= SCALAR_BYTES
        if fits and not t.is_float and not choices.chance(0.9 if t.length else 0.2):
            region = "scalars"

        first = start + span if stride < 0 else start
        offset = self.opaque(first)
        if counter and stride:
            offset = self.apply("add", self.apply("mul", counter, stride), offset)
        alignment = math.gcd(unit, 16 if region == "scalars" else ROW)
        return self.point(region, offset, alignment, start + span + size)

    def load(self, t: Type) -> Value:
        # The bits that pad a value to whole bytes are not defined.
        if t.bits * t.count % 8:
            return self.convert(self.load(t.of(f"i{t.bits + -t.bits % 8}")), t.element)
        at, result = self.address(t), self.declare(t)
        self.write(
            f"{result.name} = load {t}, {at.type} {at.name}, align {at.alignment}"
        )
        self.steps.append(
            lambda state: state.update({result.name: t.decode(at.bytes(state, t.size))})
        )
        return result

    def storable(self, x: Value) -> Value:
        t = x.type
        if t.bits * t.count % 8:
            return self.convert(x, f"i{t.bits + -t.bits % 8}")
        return self.without_nan(x)

    def store(self, x: Value, at: Address) -> None:
        self.use(x)
        self.write(f"store {x}, {at.type} {at.name}, align {at.alignment}")
        self.steps.append(
            lambda s: np.copyto(at.bytes(s, x.type.size), x.type.encode(x.get(s)))
        )

    def store_unused(self, first: int = 0) -> None:
        """Looks at the values from number `first` on."""
        for x in [value for value in self.values[first:] if value in self.unused]:
            x = self.storable(x)
            start = self.memory.sizes["results"]
            start += -start % ROW
            offset = constant(Type("i32"), start)
            self.store(x, self.point("results", offset, ROW, start + x.type.size))

    def add_store(self) -> None:
        x = self.storable(self.operand(self.any_type()))
        self.store(x, self.address(x.type))

    def add_local(self) -> None:
        """A value of any type survives a trip through the stack."""
        x, local = self.operand(self.any_type(), True), self.name("%local")
        self.lines.insert(1, f"  {local} = alloca {x.type}, align 4")
        self.write(f"store volatile {x}, ptr {local}, align 4")
        self.define(x.type, f"load volatile {x.type}, ptr {local}, align 4", np.copy, x)

    def add_masked_access(self) -> None:
        t = self.vector_type()
        t = t if t.bits in (8, 16, 32, 64) else t.of("i8")
        data, mask = self.without_nan(self.operand(t)), self.condition(t)
        at, stores = self.address(t), self.choices.chance(0.5)
        pointer, places = str(at), np.arange(t.count)
        name = "store" if stores else "load"
        if t.count <= 300 and self.choices.chance(0.4):
            name = "scatter" if stores else "gather"
            places = self.choices.numpy().integers(t.count, size=t.count)
            pointers, indices = self.name("%each"), constant(t.of("i32"), places)
            self.write(
                f"{pointers} = getelementptr {t.element}, {at.type} {at.name}, {indices}"
            )
            alignment = math.gcd(at.alignment, t.bits // 8)
            pointer = f"{t.of(at.type)} align {alignment} {pointers}"

        self.use(data, mask)
        result = None if stores else self.declare(t)
        if result:
            self.write(
                f"{result.name} = call {t} @llvm.masked.{name}({pointer}, {mask}, {data})"
            )
        else:
            self.write(f"call void @llvm.masked.{name}({data}, {pointer}, {mask})")

        def step(state: State) -> None:
            held, enabled = t.decode(at.bytes(state, t.size)), mask.get(state) != 0
            if result:
                state[result.name] = np.where(enabled, held[places], data.get(state))
            else:
                held[places[enabled]] = data.get(state)[enabled]
                at.bytes(state, t.size)[:] = t.encode(held)

        self.steps.append(step)

    def add_bulk_access(self) -> None:
        size = self.choices.pick([8, 0, 1, 3, 37, 512, 513, 4096, 4100, 9001])
        to, length = self.address(Type("i8", size + 1)), self.opaque(size)
        self.use(length)
        if self.choices.chance(0.3):
            byte = self.operand(Type("i8"))
            self.use(byte)
            self.write(f"call void @llvm.memset({to}, {byte}, {length}, i1 0)")
            self.steps.append(lambda s: to.bytes(s, size).fill(byte.get(s)[0]))
        else:
            source = self.address(Type("i8", size + 1))
            self.write(f"call void @llvm.memmove({to}, {source}, {length}, i1 0)")
            self.steps.append(
                lambda s: np.copyto(to.bytes(s, size), source.bytes(s, size))
            )
