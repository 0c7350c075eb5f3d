"""Runs many small pieces of LLVM IR as one program, and checks each result.

    batch = Batch()
    batch.add("%r = add <8 x i16> %a, %b", Value("<8 x i16>", sums), x, y)
    batch.check()

A piece finds its inputs in %a, %b and %c, and leaves its result in %r.
"""

import dataclasses
import re

import harness
import ml_dtypes
import numpy as np

FLOATS = {
    "half": np.dtype(np.float16),
    "bfloat": np.dtype(ml_dtypes.bfloat16),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
}
ROW = 512
SPARE = 0xA5

rng = np.random.default_rng(0)
np.seterr(all="ignore")


def vector(element, count):
    """The type of `count` elements; None stands for a scalar."""
    return element if count is None else f"<{count} x {element}>"


def signed(number, bits):
    return (number + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


@dataclasses.dataclass
class Value:
    """A scalar or vector. Integers are Python's, and count modulo their width."""

    type: str
    elements: object

    def __post_init__(self):
        self.element = re.search(r"(\w+)>?$", self.type)[1]
        if self.element in FLOATS:
            self.elements = np.atleast_1d(self.elements).astype(FLOATS[self.element])
            self.bits = 8 * self.elements.itemsize
        else:
            self.bits = int(self.element[1:])
            self.elements = [int(n) % (1 << self.bits) for n in self.elements]
        self.size = (self.bits * len(self.elements) + 7) // 8

    def encode(self):
        if self.element in FLOATS:
            return self.elements.tobytes()
        digits = "".join(f"{n:0{self.bits}b}" for n in reversed(self.elements))
        return int(digits, 2).to_bytes(self.size, "little")

    def decode(self, data):
        """Reads a value of this type."""
        if self.element in FLOATS:
            return Value(self.type, np.frombuffer(data, FLOATS[self.element]))
        digits = f"{int.from_bytes(data, 'little'):0{8 * len(data)}b}"
        ends = [len(digits) - self.bits * i for i in range(len(self.elements))]
        return Value(self.type, [int(digits[end - self.bits : end], 2) for end in ends])


def integers(bits, count):
    """Random integers of every size, and those at the ends of the ranges."""
    edges = [0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1]

    def draw():
        if rng.random() < 0.2:
            return edges[rng.integers(len(edges))]
        number = signed(int.from_bytes(rng.bytes(bits // 8 + 1), "little"), bits)
        return number >> int(rng.integers(bits) * rng.integers(2))

    return Value(vector(f"i{bits}", count), [draw() for _ in range(count or 1)])


def floats(element, count, ordinary=False):
    """Random floats near 1 and, unless `ordinary`, of any size and kind."""
    dtype, size = FLOATS[element], count or 1
    numbers = (rng.normal(size=size) * 2.0 ** rng.integers(-4, 5, size)).astype(dtype)
    if not ordinary:
        anything = np.frombuffer(rng.bytes(size * dtype.itemsize), dtype)
        edges = np.array([0, -0.0, 1, -1, 0.5, -2.5, 3, np.inf, -np.inf, np.nan], dtype)
        kind = rng.random(size)
        numbers = np.where(kind < 0.4, anything, numbers)
        numbers = np.where(kind < 0.15, rng.choice(edges, size), numbers)
    return Value(vector(element, count), flush(numbers))


def flush(numbers):
    """Makes zeros of the subnormals of the types that the machine does so for."""
    if numbers.dtype not in (FLOATS["float"], FLOATS["bfloat"]):
        return numbers
    wide = numbers.astype(np.float32)
    tiny = np.abs(wide) < np.finfo(np.float32).tiny
    return np.where(tiny, np.copysign(0, wide), wide).astype(numbers.dtype)


def assert_same(actual, expected, tolerance, name, inputs):
    """`tolerance` is relative to each element."""
    got, want = actual.elements, expected.elements
    if expected.element in FLOATS:
        got, want = flush(got).astype(np.float64), flush(want).astype(np.float64)
        right = (got == want) & (np.signbit(got) == np.signbit(want))
        right |= np.isnan(got) & np.isnan(want)
        right |= np.isfinite(want) & (np.abs(got - want) < tolerance * np.abs(want))
    else:
        right = np.array([a == b for a, b in zip(got, want, strict=True)])
    if not right.all():
        at = int(np.argmin(right))
        given = [x.elements[at] for x in inputs if len(x.elements) == len(want)]
        raise AssertionError(
            f"{name}\n{np.sum(~right)} of {right.size} elements are wrong; "
            f"element {at} of {given} is {got[at]!r}, not {want[at]!r}"
        )


def compile_ir(text, flags=()):
    """Declares the llvm.tile.* operations that `text` calls, and compiles it."""
    calls = re.findall(r"call (\S+|<.*?>) (@llvm\.tile\.[\w.]+)\((.*)\)", text)
    for result, name, arguments in {call[1]: call for call in calls}.values():
        types = [argument.rpartition(" ")[0] for argument in arguments.split(",")]
        text += f"\ndeclare {result} {name}({','.join(types)})"
    return harness.compile_text(text, ".ll", flags=["-verify-machineinstrs", *flags])


class Batch:
    def __init__(self, definitions=""):
        self.text = definitions
        self.calls = ""
        self.memory = bytearray()
        self.checks = []

    def place(self, data):
        """Puts bytes at the start of a row, and returns their offset."""
        offset = len(self.memory)
        self.memory += data + bytes([SPARE]) * (-len(data) % ROW)
        self.calls += f"%at{offset} = getelementptr i8, ptr %memory, i32 {offset}\n"
        return offset

    def add(self, body, expected, *inputs, tolerance=0):
        """In `body`, $T is the first input's type and $R the result's."""
        body = body.replace("$R", expected.type)
        body = body.replace("$T", inputs[0].type) if inputs else body
        named = list(zip("abc", inputs, strict=False))
        loads = "".join(
            f"%{name} = load {x.type}, ptr %{name}.at, align {ROW}\n"
            for name, x in named
        )
        parameters = "".join(f", ptr %{name}.at" for name, _ in named)
        function = f"@case{len(self.checks)}"
        self.text += f"""
            define internal void {function}(ptr %r.at{parameters}) noinline {{
            start:
              {loads}{body}
              store {expected.type} %r, ptr %r.at, align {ROW}
              ret void
            }}"""
        offsets = [self.place(bytes([SPARE]) * (expected.size + 1))]
        offsets += [self.place(x.encode()) for x in inputs]
        arguments = ", ".join(f"ptr %at{offset}" for offset in offsets)
        self.calls += f"call void {function}({arguments})\n"
        self.checks.append((offsets[0], expected, tolerance, body, inputs))

    def run(self, flags=()):
        """Returns the result of each piece."""
        text = f"{self.text}\ndefine void @main(ptr %memory) {{\n{self.calls}ret void}}"
        program = compile_ir(text, flags)
        memory = program.run(np.frombuffer(self.memory, np.uint8)).outputs[0].tobytes()
        results = []
        for offset, expected, _, body, _ in self.checks:
            end = offset + expected.size
            assert memory[end] == SPARE, f"{body}\nwrote past its result"
            results.append(expected.decode(memory[offset:end]))
        return results

    def check(self, flags=()):
        failures = []
        for actual, (_, expected, *rest) in zip(
            self.run(flags), self.checks, strict=False
        ):
            try:
                assert_same(actual, expected, *rest)
            except AssertionError as failure:
                failures.append(str(failure)[-600:])
        assert not failures, "\n\n".join(failures)
