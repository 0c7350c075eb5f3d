# RUN: %python %s
"""Rules see the machine's values, and take none of its time."""

import harness
import numpy as np
from assembly import assert_fault, program

BUFFERS = """
    .buffer x, vmem, address=4096, size=8192
    .buffer done, semaphores, address=4, size=4
"""
FIRST_ROWS = "(box 0 4096 0 32 8 (list 16 128) (list 0 0) (list 3 128))"
LATER_ROWS = "(box 0 4096 0 32 8 (list 16 128) (list 3 0) (list 2 128))"


def fault(pattern, code):
    assert_fault(pattern, BUFFERS + code + " // here")


def evaluate(*rules):
    lines = [".entry main(smem)"]
    for number, rule in enumerate(rules):
        lines += [f'watch.get s1, "{rule}"', f"sst s1, [s0 + {4 * number}]"]
    return list(
        program("\n".join(lines)).run(np.zeros(len(rules), np.int32)).outputs[0]
    )


def test_arithmetic():
    answers = {"add": -4, "sub": -10, "mul": -21, "div": -2, "rem": -1, "and": 1}
    answers |= {"or": -5, "xor": -6, "sar": -1, "min": -7, "max": 3}
    answers |= {"eq": 0, "ne": 1, "lt": 1, "le": 1}
    assert evaluate(*(f"({name} -7 3)" for name in answers)) == list(answers.values())
    edges = "(div 5 0)", "(div -2147483648 -1)", "(select 0 1 2)"
    assert evaluate(*edges) == [-1, -(2**31), 2]


def test_histories():
    visits = [f"(revisits 0 (list {block} 0))" for block in (1, 1, 2, 1)]
    assert evaluate(*visits, "(forget 0)", visits[2]) == [0, 0, 0, 1, 0, 0]
    steps = [(1, 1), (1, 1), (2, 2), (1, 2)]
    shares = [f"(shares 0 (list {block}) (list {step}))" for block, step in steps]
    assert evaluate(*shares) == [0, 0, 0, 1]


def test_a_watch_sees_its_own_bundle_and_costs_nothing():
    watches = 'watch.set 0, s1; watch "(error (ne $0 42) $0); it is {}"'
    bundle = "smov s0, 6\n{{ smul s1, s0, {}; {} }}"
    plain, watched = (program(bundle.format(7, w)).run().stats for w in ("", watches))
    assert plain["cycles"] == watched["cycles"]
    fault("it is 48", bundle.format(8, watches))


def test_findings_are_counted():
    code = '.rept 3\nwatch "(warning 1 5); saw {}"\n.endr\nwatch "(note 0); never"'
    (found,) = program(code).report()["findings"]
    assert (found["severity"], found["message"], found["count"]) == (
        "warning",
        "saw 5",
        3,
    )


def test_poison():
    for rule, kept in ("(poison 0 5120 3072)", 2), (f"(poison-around {FIRST_ROWS})", 3):
        code = f"""{BUFFERS}.entry main(vmem)
            vld v0, [s0]; vst v0, [&x]; watch "{rule}"; vld v0, [&x]; vst v0, [s0]"""
        (result,) = program(code).run(np.ones((8, 128), np.float32)).outputs
        assert (result[:kept] == 1).all() and np.isnan(result[kept:]).all()


def test_holds():
    hold = f'sem.signal &done, 1; watch "(hold 4 1 {FIRST_ROWS}); x"\n'
    touch = f'watch "(touch 0 {FIRST_ROWS}); the load"'
    fault("the load races with a DMA in flight that writes x", hold + touch)
    beside = f'watch "(touch 1 {LATER_ROWS})"; sem.wait &done, 1\n'
    program(BUFFERS + hold + beside + touch).run()


def test_semaphores():
    fault("scope ends with semaphore", 'sem.signal &done, 1; watch "(settle 4 4)"')
    program(BUFFERS + 'sem.signal &done, 1; watch "(abandon 4 4)"').run()
    fault("no later kernel waits", 'watch "(owe 0 0 2)"')
    assert evaluate("(owe 0 0 2)", "(owe 0 0 -2)") == [2, 0]
    changes = program('watch "(change 2 1 -3)"').run().stats["semaphore_changes"]
    assert changes == [{"argument": 2, "index": 1, "change": -3}]


def test_bad_rules():
    for rule, cause in (
        ("(plus 1 2)", "no function 'plus'"),
        ("(add 1)", "'add' has the wrong arguments"),
        ("(add 1 2", "expected a number"),
        ("(list 1)", "gives a number"),
        ("(add 1 " * 1000, "nested"),
        ("(poison 0 0 1099511627776)", "invalid arguments"),
        ("(poison-around (box 0 0 0 3 8 (list 1) (list 0) (list 1)))", "invalid arg"),
    ):
        harness.assert_error(cause, program(f'watch "{rule}"').run)


harness.run_tests(globals())
