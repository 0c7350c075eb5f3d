"""Helps tests of the simulator to run hand-written assembly."""

import harness
import ml_dtypes
import numpy as np

BF16 = ml_dtypes.bfloat16
RETURN = "\nret\n.rept 4\nnop\n.endr\n"
# With these, v6e and 7x have every instruction between them.
MORE_FEATURES = "+convert-fp8,+mxu-e4m3fn,+mxu-e4m3b11,+mxu-int8,+mxu-int4"

rng = np.random.default_rng(0)


def program(body, mcpu=harness.MCPU):
    """A program that returns after `body`."""
    return harness.from_assembly(body + RETURN, mcpu)


def run_on_every_host(body, *inputs, mcpu="tpu-v6e"):
    """Returns the array arguments, which must not depend on the host."""
    built = harness.from_assembly(body + RETURN, mcpu, MORE_FEATURES)
    first, *others = (
        built.run(*inputs, flags=[f"--host-isa={isa}"]).outputs
        for isa in ("portable", "avx2", "avx512")
    )
    for other in others:
        assert [a.tobytes() for a in other] == [a.tobytes() for a in first]
    return first


def check_registers(cases, *registers):
    """Loads `registers` into v0, v1 and so on, and runs each piece of code.

    `cases` maps the code to the words that it must leave in v9, or to a function
    that checks them.
    """
    lines = [".entry main(vmem, vmem)"]
    lines += [f"vld v{i}, [s0 + {4096 * i}]" for i in range(len(registers))]
    for number, code in enumerate(cases):
        lines += [code, f"vst v9, [s1 + {4096 * number}]"]
    results = np.zeros((len(cases), 8, 128), np.uint32)
    inputs = np.stack([words(register) for register in registers])
    results = run_on_every_host("\n".join(lines), inputs, results)[1]
    for result, (code, expected) in zip(results, cases.items(), strict=True):
        if callable(expected):
            expected(result)
        else:
            harness.assert_close(result, words(expected), name=code)


def assert_fault(pattern, body, *inputs, mcpu="tpu-v5e", flags=()):
    """The run must fail at the line that is marked `// here`."""
    line = 2 + body[: body.index("// here")].count("\n")
    located = rf"^program\.s:{line}:\d+: error: [^\n]*{pattern}"
    harness.assert_error(located, program(body, mcpu).run, *inputs, flags=flags)


def random_words():
    return rng.integers(0, 2**32, (8, 128), np.uint32)


def bits_of(dtype):
    return 4 if "int4" in np.dtype(dtype).name else np.dtype(dtype).itemsize * 8


def words(rows):
    """Packs rows of 128 elements into words, the first row of each lowest."""
    bits = bits_of(rows.dtype)
    raw = rows.view(f"u{rows.itemsize}").astype(np.uint32) & np.uint32(2**bits - 1)
    shifts = np.arange(0, 32, bits, dtype=np.uint32)[:, None]
    return np.bitwise_or.reduce(raw.reshape(-1, 32 // bits, 128) << shifts, axis=1)


def rows(register, dtype):
    """The inverse of `words`."""
    bits = bits_of(dtype)
    shifts = np.arange(0, 32, bits, dtype=np.uint32)[:, None]
    raw = (register[:, None] >> shifts) & np.uint32(2**bits - 1)
    return raw.reshape(-1, 128).astype(f"u{np.dtype(dtype).itemsize}").view(dtype)


def flush(values):
    """Makes subnormals zero, and every NaN the one that the machine produces."""
    wide = values.astype(np.float32)
    tiny = np.abs(wide) < np.finfo(np.float32).tiny
    wide = np.where(tiny, np.copysign(np.float32(0), wide), wide)
    return np.where(np.isnan(wide), np.float32(np.nan), wide).astype(values.dtype)
