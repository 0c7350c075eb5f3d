# RUN: %python %s
"""Input past a limit gets a located error, and no crash."""

import harness
import numpy as np

DEEP = 100_000


def refuse(pattern, text, suffix):
    if suffix == ".s":
        harness.assert_error(pattern, harness.from_assembly(text).run)
    else:
        harness.assert_error(pattern, harness.compile_text, text, suffix)


def test_nesting():
    message = r"^program\.\w+:2:\d+: error: .*(nest|tokens)"
    refuse(message, "\nmodule attributes {a = " + "[" * DEEP, ".mlir")
    refuse(message, "\nfunc.func private @f(" + "tuple<(i1) -> " * DEEP, ".mlir")
    refuse(message, "\n" + "module {" * DEEP, ".mlir")
    refuse(message, "\n@g = global " + "[1 x " * DEEP, ".ll")
    refuse(message, "HloModule m\nENTRY e { ROOT r = " + "(" * DEEP, ".hlo")
    for start in ("(", "-", "1+", "~"):
        refuse(message, "smov s0, " + start * DEEP + "1", ".s")


def test_chains_of_aliases():
    def build(step, count):
        lines = [f"#loc{n + 1} = loc({step.format(f'#loc{n}')})" for n in range(count)]
        main = f"func.func @main() {{ return loc(#loc{count}) }}"
        return "\n".join(['#loc0 = loc("a.py":1:1)', *lines, main])

    assert "ret" in harness.compile_text(build('"f"({})', 500), ".mlir").assembly
    for step, count in ('"f"({})', DEEP), ("callsite({0} at {0})", 100):
        refuse(r"^program\.mlir:.*error: .*aliases", build(step, count), ".mlir")


def test_brackets_in_comments_and_strings_do_not_nest():
    text = f'; {"(" * DEEP}\ndefine void @f() "a"="{"[" * DEEP}" {{ ret void }}'
    assert "ret" in harness.compile_text(text, ".ll").assembly


def test_damaged_bytecode_and_bitcode():
    folder = harness.compile_text(
        "define i32 @f(i32 %x) { ret i32 %x }", ".ll"
    ).path.parent
    (folder / "program.mlir").write_text(
        'func.func @main() attributes {a = [[1], {b = "c"}], d = tuple<f32>} { return }'
    )
    harness.run_tool(["llvm-as", "program.ll", "-o", "p.bc"], folder)
    harness.run_tool(
        ["tile-opt", "program.mlir", "-emit-bytecode", "-o", "p.mlirbc"], folder
    )
    rng = np.random.default_rng(0)
    messages = []
    for name, last in [("p.bc", 600), ("p.mlirbc", 100)]:
        sound = (folder / name).read_bytes()
        for position in range(20, last, last // 25):
            damaged = bytearray(sound)
            damaged[position] = rng.integers(32) * 2 + 1
            (folder / name).write_bytes(damaged)
            try:
                harness.run_tool(["llc-tile", name, "-o", "out.s"], folder)
            except harness.ToolError as error:
                messages.append(str(error))
    assert all(": error: " in message for message in messages), messages
    assert len(messages) > 25


def test_repetition():
    message = "repetitions of a program may come to at most"
    refuse(message, ".rept 60000\n" + "nop\n" * 60000 + ".endr", ".s")
    refuse(message, ".rept 1000\n" * 3 + ".endr\n" * 3, ".s")
    refuse("expected absolute expression", ".set a, b + b", ".s")


def test_file_size():
    built = harness.from_assembly("")
    with open(built.path, "r+b") as file:
        file.truncate(1 << 40)
    for tool in ("llc-tile", "tile-mc", "tile-report", "tile-sim"):
        message = "program.s: error: a program may have at most 512 MiB"
        harness.assert_error(message, harness.run_tool, [tool, built.path])


def test_arrays():
    built = harness.from_assembly(".entry main(vmem)\nret")
    for shape, message in [
        ((1,) * 65, "more than 64 dimensions"),
        ((1 << 62, 4), "is too large"),
        ((1 << 40,), "takes 4398046511104 bytes, but the file holds 0"),
    ]:
        path = built.path.with_name("x.npy")
        with open(path, "wb") as file:
            header = {"descr": "<f4", "fortran_order": True, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
        command = ["tile-sim", built.path, "-i", path]
        harness.assert_error(f"x.npy: error: .*{message}", harness.run_tool, command)


harness.run_tests(globals())
