# RUN: env PYTHONPATH=%root/python:%root/examples TILE_CACHE_DIR=%t %python %s
"""The reports say what docs/tutorial.md tells the reader to find in them."""

import tutorial

first, bf16, resident = map(tutorial.measure, tutorial.VERSIONS)

assert first.bound.startswith("Bound by the vector ALUs"), first
assert bf16.bound.startswith("Bound by the HBM bandwidth"), bf16
assert resident.bound.startswith("Bound by the matrix units"), resident
assert first.cycles > 2.7 * bf16.cycles
assert bf16.cycles > 2 * resident.cycles
assert "it is read 16 times" in bf16.advice[0] and not resident.advice
