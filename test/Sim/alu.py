# RUN: %python %s
"""The scalar and vector ALUs against NumPy, on edge cases and random values."""

import itertools
import operator

import harness
import numpy as np
from assembly import (
    BF16,
    check_registers,
    flush,
    random_words,
    rng,
    rows,
    run_on_every_host,
    words,
)

np.seterr(all="ignore")
INTEGERS = [0, 1, 2, 31, 32, 33, 2**24 + 1, 2**31 - 1, 2**31, 2**32 - 1]
FLOATS = [0.0, -0.0, 1.0, -0.5, 1.5, 2.5, 1e-40, -1e-40, 1.2e-38, -1.3e-38, 2.0**31]
FLOATS += [-3e9, 3e38, np.inf, -np.inf, np.nan]


def operands(edges, others):
    """Two arrays like `others`, which start with every pair of `edges`."""
    pairs = np.array(list(itertools.product(edges, edges)), others.dtype)
    a, b = others.copy(), rng.permutation(others, axis=1)
    a.flat[: len(pairs)], b.flat[: len(pairs)] = pairs.T
    return a, b


def random_floats(count, dtype):
    return (rng.standard_normal((count, 128)) * 20).astype(dtype)


def integer_results(a, b):
    """Python's unbounded integers give the answers."""
    ua, ub = a.astype(object), b.astype(object)
    sa, sb = a.view(np.int32).astype(object), b.view(np.int32).astype(object)
    shift = np.minimum(ub, 32)
    return {
        "mov": ua,
        "clz": 32 - np.frompyfunc(int.bit_length, 1, 1)(ua),
        "popcnt": np.bitwise_count(a).astype(object),
        "cvt.f32.s32": sa.astype(np.float32).view(np.uint32).astype(object),
    }, {
        "add": ua + ub,
        "sub": ua - ub,
        "and": ua & ub,
        "or": ua | ub,
        "xor": ua ^ ub,
        "shl": ua << shift,
        "shr": ua >> shift,
        "sar": sa >> shift,
        "min": np.minimum(sa, sb),
        "max": np.maximum(sa, sb),
        "minu": np.minimum(ua, ub),
        "maxu": np.maximum(ua, ub),
        "mul": ua * ub,
        "mulh": sa * sb >> 32,
        "mulhu": ua * ub >> 32,
    }


def wrap(integers):
    return (integers % 2**32).astype(np.uint32)


def integer_comparisons(a, b):
    signed = a.view(np.int32), b.view(np.int32)
    orders = ["lt", "le", "gt", "ge"]
    return {
        name: getattr(operator, name)(*signed) for name in ["eq", "ne", *orders]
    } | {name + "u": getattr(operator, name)(a, b) for name in orders}


def float_unary(a):
    integer = np.clip(np.nan_to_num(a.astype(float), nan=np.inf), -(2**31), 2**31 - 1)
    return {
        f"{name}.f32": flush(getattr(np, name)(flush(a)))
        for name in ["floor", "ceil", "trunc", "rint"]
    } | {"cvt.s32.f32": integer.astype(np.int32)}


def float_binary(a, b):
    a, b = flush(a), flush(b)
    a_is_less = np.where(a == b, np.signbit(a), a < b)
    unordered = np.isnan(a) | np.isnan(b)
    nan = a.dtype.type(np.nan)
    return {
        "add": flush(a + b),
        "sub": flush(a - b),
        "mul": flush(a * b),
        "min": np.where(unordered, nan, np.where(a_is_less, a, b)),
        "max": np.where(unordered, nan, np.where(a_is_less, b, a)),
    }


def float_comparisons(a, b):
    a, b = flush(a), flush(b)
    unordered = np.isnan(a) | np.isnan(b)
    results = {"ord": ~unordered, "uno": unordered}
    for name in ["eq", "ne", "lt", "le", "gt", "ge"]:
        holds = getattr(operator, name)(a, b)
        results |= {"o" + name: holds & ~unordered, "u" + name: holds | unordered}
    return results


def all_ones(conditions, dtype=np.int32):
    return -conditions.astype(dtype)


def check_scalars(cases, a, b):
    """Runs each piece of code, from s4 and s5 to s9, on every pair of elements."""
    lines = [".entry main(smem, smem, smem)", "smov s3, 1024", ".Lloop:"]
    lines += ["sld s4, [s0]", "sld s5, [s1]"]
    for number, code in enumerate(cases):
        lines += [code, f"sst s9, [s2 + {4096 * number}]"]
    lines += [f"sadd s{i}, s{i}, 4" for i in range(3)]
    lines += ["ssub s3, s3, 1; scmp.ne p0, s3, 0; (p0) br .Lloop; nop; nop; nop; nop"]
    results = np.zeros((len(cases), 8, 128), np.uint32)
    results = run_on_every_host("\n".join(lines), a, b, results)[2]
    for result, (code, expected) in zip(results, cases.items(), strict=True):
        harness.assert_close(result, words(expected), name=code)


def check_both_alus(a, b, unary, binary, comparisons):
    scalar, vector = {}, {}
    for name, result in unary.items():
        scalar[f"s{name} s9, s4"] = vector[f"v{name} v9, v0"] = result
    for name, result in binary.items():
        scalar[f"s{name} s9, s4, s5"] = vector[f"v{name} v9, v0, v1"] = result
    for name, result in comparisons.items():
        scalar[f"scmp.{name} p1, s4, s5; ssel s9, p1, -1, 0"] = all_ones(result)
        vector[f"vcmp.{name} m0, v0, v1; vsel v9, m0, -1, 0"] = all_ones(result)
    check_scalars(scalar, a, b)
    check_registers(vector, a, b)


def suffixed(results, suffix):
    return {name + suffix: result for name, result in results.items()}


def test_integers():
    a, b = operands(INTEGERS, random_words())
    b[7] %= 32
    unary, binary = (
        {name: wrap(result) for name, result in results.items()}
        for results in integer_results(a, b)
    )
    check_both_alus(a, b, unary, binary, integer_comparisons(a, b))


def test_floats():
    a, b = operands(FLOATS, random_floats(8, np.float32))
    binary = suffixed(float_binary(a, b), ".f32")
    comparisons = suffixed(float_comparisons(a, b), ".f32")
    check_both_alus(a, b, float_unary(a), binary, comparisons)


def test_division_and_predicates():
    a, b = operands(INTEGERS, random_words())
    b[4:] >>= 20
    sa, sb = a.view(np.int32).astype(np.int64), b.view(np.int32).astype(np.int64)
    remainder = np.where(b == 0, sa, np.fmod(sa, sb))
    cases = {
        "sdiv s9, s4, s5": wrap(np.where(b == 0, -1, (sa - remainder) // sb)),
        "srem s9, s4, s5": wrap(remainder),
        "sdivu s9, s4, s5": np.where(b == 0, np.uint32(2**32 - 1), a // b),
        "sremu s9, s4, s5": np.where(b == 0, a, a % b),
    }
    p, q = sa < 0, a < b
    for code, result in {
        "pand p3, p1, p2": p & q,
        "por p3, p1, p2": p | q,
        "pxor p3, p1, p2": p ^ q,
        "pnot p3, p1": ~p,
    }.items():
        setup = "scmp.lt p1, s4, 0; scmp.ltu p2, s4, s5"
        guarded = "{ (p3) smov s9, -1; (!p3) smov s9, 0 }"
        cases[f"{setup}; {code}; {guarded}"] = all_ones(result)
    check_scalars(cases, a, b)


def test_halves():
    a, b = operands(FLOATS, random_floats(16, BF16))
    cases = {
        f"v{name}.bf16 v9, v0, v1": result
        for name, result in float_binary(a, b).items()
    }
    for name, result in float_comparisons(a, b).items():
        code = f"vcmp.{name}.bf16 m0, v0, v1; vsel v9, m0, -1, 0"
        cases[code] = all_ones(result, np.int16)
    cases["vadd.i16 v9, v0, v1"] = a.view(np.int16) + b.view(np.int16)
    cases["vsub.i16 v9, v0, v1"] = a.view(np.int16) - b.view(np.int16)
    check_registers(cases, a, b)


def test_masks_and_scalar_operands():
    a, b = random_words() & random_words() & np.uint32(0x01030107), random_words()
    index = np.arange(1024, dtype=np.int32).reshape(8, 128)
    p, q = a < 2**24, b < 2**31
    rectangle = np.zeros((8, 128), bool)
    rectangle[:5, 3:100] = True
    cases = {
        "viota v9": index,
        "vandn v9, v0, v1": a & ~b,
        "smov s5, 7; vsub v9, s5, v1": 7 - b,
        "vextract s5, v1; vadd v9, s5, 1": np.full_like(b, b[0, 0] + 1),
        "mrect m0, -2, 5, 3, 100; vsel v9, m0, v0, v1": np.where(rectangle, a, b),
    }
    for name, dtype in {"b16": np.int16, "b8": np.int8}.items():
        code = f"vmask.{name} m0, v0; vsel v9, m0, v1, 0"
        cases[code] = rows(b, dtype) * (rows(a, dtype) != 0)
    for code, result in {
        "mand m3, m1, m2": p & q,
        "mor m3, m1, m2": p | q,
        "mxor m3, m1, m2": p ^ q,
        "mandn m3, m1, m2": p & ~q,
        "mnot m3, m1": ~p,
    }.items():
        setup = "vcmp.ltu m1, v0, 0x1000000; vcmp.ge m2, v1, 0"
        cases[f"{setup}; {code}; vsel v9, m3, -1, 0"] = all_ones(result)
    check_registers(cases, a, b)


def test_a_bundle_reads_before_it_writes():
    a, b = random_words(), random_words()
    cases = {
        "{ vmov v0, v1; vmov v1, v0 }; vsub v9, v0, v1": b - a,
        "{ vst v0, [s0]; vld v9, [s0] }": a,
        "vld v9, [s0]": b,
    }
    check_registers(cases, a, b)


def test_stochastic_rounding():
    a, random = operands(FLOATS, random_floats(8, np.float32))[0], random_words()
    bits = a.view(np.uint32)
    rounded = (bits + random % 2**16) // 2**16 * 2**16
    expected = np.where(np.isfinite(a), rounded, bits)
    check_registers({"vround.stochastic v9, v0, v1, 16": expected}, a, random)


def test_random_bits():
    draws = []
    codes = [f"vprng.seed {seed}; vprng v9" for seed in ("1", "2", "0x1")]
    check_registers(dict.fromkeys([*codes, "vprng v9"], draws.append), random_words())
    assert (draws.pop(2) == draws[0]).all()
    assert len(np.unique(draws)) == 3 * 1024
    ones = np.unpackbits(np.array(draws).view(np.uint8)).reshape(-1, 32).mean(0)
    assert np.abs(ones - 0.5).max() < 0.04


harness.run_tests(globals())
