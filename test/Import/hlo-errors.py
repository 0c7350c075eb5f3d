# RUN: %python %s
"""Each fault in HLO text gets an error at its line and column."""

import harness

FAULTS = [
    (
        "y = f32[4] negate(z)",
        r"4:21: error: no instruction before this one is named 'z'",
    ),
    ("x = f32[4] negate(x)", r"4:3: error: the instruction 'x' is defined twice"),
    ("y = f32[5] negate(x)", r"4:3: error: .*not compatible with .*5xf32"),
    ("y = q32[4] negate(x)", r"4:7: error: .*'q32' is not a supported element type"),
    ("y = f32[-4] negate(x)", r"4:11: error: a size cannot be negative"),
    ("y = f32[99999999999999999999] negate(x)", r"4:11: error: .*fits in 64 bits"),
    ("y = f32[4] frobnicate(x)", r"4:14: error: 'frobnicate' is not supported"),
    ("y = f32[4] all-reduce(x)", r"4:14: error: .*read only from StableHLO"),
    ("y = f32[4] reverse(x)", r"4:14: error: 'reverse' needs the attribute 'dim"),
    ("y = f32[4] negate(x), axis=1", r"4:25: error: 'negate' has no attribute 'axis'"),
    ("y = f32[4] call(x), to_apply=g", r"4:32: error: there is no computation 'g'"),
    ("y = f32[4] parameter(0)", r"4:23: error: parameters must be numbered from 0"),
    ("y = f32[3] constant({1, 2})", r"4:23: error: expected 3 elements"),
    ("y = f32[30] constant({...})", r"4:24: error: .*left out of the dump"),
    ("y = s8[] constant(300)", r"4:21: error: '300' is not a value of this type"),
    ("y = f32[4] negate(x) /* open", r"4:24: error: this comment does not end"),
    (f"y = f32[{','.join('1' * 17)}] reshape(x)", r"4:7: error: .*rank exceeds 16"),
    (f"y = {'(' * 100000} tuple()", r"4:\d+: error: .*nested more than 256 deep"),
    ("y = f32[4294967296,4294967296] iota(), iota_dimension=0", r"4:3: .*too large"),
]


def test_faults():
    for line, message in FAULTS:
        text = f"HloModule m\nENTRY e {{\n  x = f32[4] parameter(0)\n  {line}\n}}\n"
        harness.assert_error(
            rf"program\.hlo:{message}", harness.compile_text, text, ".hlo"
        )


def test_nothing_to_compile():
    for text in ["", "// Only a comment.\n", "HloModule m\n"]:
        harness.assert_error(
            "expected a computation", harness.compile_text, text, ".hlo"
        )


harness.run_tests(globals())
