# RUN: rm -rf %t && env PYTHONPATH=%root/python TILE_CACHE_DIR=%t \
# RUN:   %python -m pytest -q -p no:cacheprovider %s
"""The cache, files, processes and memory that the package uses."""

import os
import pathlib
import resource
import subprocess
import sys
import time

import numpy as np
import pytest
import tile_tpu

X = np.arange(8 * 128, dtype=np.float32).reshape(8, 128)


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("TILE_CACHE_DIR", os.fspath(tmp_path))
    return tmp_path


@pytest.fixture
def compilations(monkeypatch):
    commands, run = [], subprocess.run

    def record(command, **options):
        if any(str(word).startswith("-mcpu=tpu") for word in command):
            commands.append(command)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", record)
    return commands


def check_triple(chip="v5e"):
    program = tile_tpu.compile(lambda x: x * 3, X, chip=chip)
    np.testing.assert_array_equal(program(X), X * 3)


def test_programs_are_cached_for_each_chip(cache, compilations):
    for chip, count in ("v4", 1), ("v4", 1), ("v5e", 2):
        check_triple(chip)
        assert len(compilations) == count


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
    ],
)
def test_damaged_entry_is_made_again(cache, compilations, damage):
    for count in 1, 2, 2:
        check_triple()
        assert len(compilations) == count
        if count == 1:
            (entry,) = cache.iterdir()
            entry.write_bytes(damage(entry.read_bytes()))


def test_read_only_cache_is_read(cache, compilations, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    for chip, count in ("v4", 1), ("v4", 1), ("v5e", 2):
        check_triple(chip)
        assert len(compilations) == count
        # Permissions do not stop root.
        monkeypatch.setattr(os, "utime", refuse)
        monkeypatch.setattr(pathlib.Path, "mkdir", refuse)


def test_reports_blame_only_the_user():
    report = tile_tpu.compile(lambda x: (x * 3 + X, x, 1.0), X).report()
    assert set(report.data["sources"]) == {__file__}
    assert os.path.dirname(tile_tpu.__file__) not in report.to_json()


def test_large_constants_take_little_room(tmp_path):
    weights = np.random.default_rng(0).standard_normal((8192, 128), np.float32)
    program = tile_tpu.compile(lambda x: x + weights, X[0])
    np.testing.assert_array_equal(program(X[0]), X[0] + weights)
    assert len(program.assembly) < 1.4 * weights.nbytes
    (tmp_path / "a.s").write_text(program.assembly)
    np.save(tmp_path / "x.npy", X[0])
    subprocess.run(
        ["tile-sim", "a.s", "-i", "x.npy", "-o", "y.npy"], cwd=tmp_path, check=True
    )
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), X[0] + weights)


def test_small_program_needs_little_address_space(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    program = tile_tpu.compile(lambda x: -x, X, chip="7x")
    (tmp_path / "a.s").write_text(program.assembly)
    np.save(tmp_path / "x.npy", X)
    command = ["tile-sim", "a.s", "-i", "x.npy", "-o", "y.npy"]
    subprocess.run(command, cwd=tmp_path, preexec_fn=limit, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), -X)


def test_nothing_outlives_python(tmp_path):
    spin = """
import jax, tile_tpu
loop = lambda x: jax.lax.fori_loop(0, 2**30, lambda _, x: x * 1.001, x)
program = tile_tpu.compile(loop, 1.0)
print(flush=True)
program(1.0)
"""
    with subprocess.Popen(
        [sys.executable, "-c", spin],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": tmp_path},
    ) as python:
        assert python.stdout.readline()
        children = pathlib.Path(f"/proc/{python.pid}/task/{python.pid}/children")
        while not children.read_text():
            assert python.poll() is None
            time.sleep(0.05)
        simulator = int(children.read_text())
        python.kill()
    deadline = time.monotonic() + 30
    # A process that has ended has no executable, even before it is reaped.
    while os.path.exists(f"/proc/{simulator}/exe"):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not list(tmp_path.iterdir())
