"""Random functions of LLVM IR, whose answers the host computes with NumPy.

A program keeps to a few element types and one vector length, so that its values
meet. It has no undefined behaviour, and stores every value that nothing uses.
"""

import numpy as np
from generator import Array, Case, Choices
from ir_builder import State, run
from ir_control import Function
from ir_memory import PARAMETERS, ROW, SCALAR_BYTES, Memory
from ir_operations import Theme
from ir_values import FLOATS, Type

BATCH = 50

SHORT = [4, 1, 2, 3, 5, 7, 8, 9, 16, 17]
LONG = [33, 127, 128, 129, 256, 300, 1000, 1023, 1024, 1025, 2048, 2049, 4096]
USUAL = ["i32", "float", "i16", "i8", "i1", "i64", "bfloat", "half"]
AWKWARD = ["i2", "i3", "i4", "i7", "i13", "i24", "i31", "i33", "i48", "i65", "i128"]

HELPERS = f"""
@scalars = internal addrspace(2) global [{SCALAR_BYTES} x i8] poison, align 16

define internal void @run(ptr %program, ptr %saved, {PARAMETERS}) noinline optnone {{
  call void @llvm.memcpy(ptr addrspace(2) align 4 @scalars, ptr align 4 %saved, i32 {SCALAR_BYTES}, i1 0)
  call void %program({PARAMETERS})
  call void @llvm.memcpy(ptr align 4 %saved, ptr addrspace(2) align 4 @scalars, i32 {SCALAR_BYTES}, i1 0)
  ret void
}}
"""


def choose_theme(choices: Choices, short: bool) -> Theme:
    kind = choices.pick(["scalar"] * 2 + ["registers"] * 4 + ["short", "long"])
    if kind == "registers" and not short:
        # Loops over whole registers are what the pipeliner works on.
        return Theme(1024, choices.pick([["i32"], ["float"], ["float", "i32"]]), True)
    is_long = kind == "long" and not short
    length = None if kind == "scalar" else choices.pick(LONG if is_long else SHORT)
    # Long vectors of some types make a lot of code, or run an element at a time.
    options = USUAL * 2
    if (length or 1) < 200:
        options += [*AWKWARD, "double", "double"]
    elif (length or 1) < 1100:
        options += ["i2", "i4", "i13", "i24", "i48"]
    if short:
        # Hosts differ in their support for these.
        options = [name for name in options if name not in ("bfloat", "i128", "i65")]
    return Theme(length, [choices.pick(options) for _ in range(2)], False)


def fill(region: str, size: int, rng: np.random.Generator) -> Array:
    if region in FLOATS and size:
        t = Type(region, size // FLOATS[region].itemsize)
        return t.encode(t.draw(rng)).copy()
    data = rng.integers(0, 256, size, np.uint8)
    # Runs of zeros and ones make small numbers and long carries.
    runs = rng.choice([-1, -1, -1, 0, 255], size // 2).repeat(2)
    return np.where(runs < 0, data, runs).astype(np.uint8)


def build(programs: tuple[Choices, ...], short: bool) -> tuple[str, Array, Array]:
    """Returns a module, and the bytes of its argument before and after it runs."""
    text, calls = HELPERS, ""
    before, after = bytearray(), bytearray()
    for choices in programs:
        name, memory = f"@program{choices.seed}", Memory()
        function = Function(choices, choose_theme(choices, short), memory, name)
        function.add_statements(5)
        function.store_unused()
        text += function.finish("void", [], "void")

        state: State = {"%zero": np.array([0])}
        pointers, rng = {}, choices.numpy()
        for region, size in memory.sizes.items():
            data = state[region] = fill(region, size + -size % ROW, rng)
            pointers[region] = f"%{region}{choices.seed}"
            calls += f"  {pointers[region]} = getelementptr i8, ptr %all, i32 {len(before)}\n"
            before += data.tobytes()
        run(function.steps, state)
        after += b"".join(state[region].tobytes() for region in memory.sizes)

        saved = pointers.pop("scalars")
        regions = "".join(f"ptr {pointer}, " for pointer in pointers.values())
        calls += f"  call void @run(ptr {name}, ptr {saved}, {regions}ptr addrspace(2) @scalars, i32 0)\n"
    text += f"\ndefine void @main(ptr %all) {{\n{calls}  ret void\n}}\n"
    return text, np.frombuffer(before, np.uint8), np.frombuffer(after, np.uint8)


def generate(*programs: Choices) -> Case:
    with np.errstate(all="ignore"):
        text, before, after = build(programs, short=False)
    return Case(lambda mcpu: text, ".ll", [before], [after])
