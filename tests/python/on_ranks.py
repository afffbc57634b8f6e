"""What each rank of test_communicator.py runs. Its argument is a file with the source and the options of the module."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from mpi4py import MPI
from python_cases import noise, skewed

import isotach

source, options = json.loads(Path(sys.argv[1]).read_text())
module = isotach.compile(source, **options)
GLOBAL = noise(11, 6)
EXPECTED = skewed(np.pad(GLOBAL, 1, "wrap"))


def check(comm, cuts, order="C", dtype="f8"):
    lo, hi = cuts[comm.rank : comm.rank + 2]
    out, u = np.zeros((hi - lo, 6), dtype, order), np.full((hi - lo + 2, 8), np.nan, order=order)
    u[1:-1, 1:-1] = GLOBAL[lo:hi]
    module.skew_on_ranks(out, u, comm, out_lower={"i": lo}, u_lower={"i": lo - 1} if comm.rank == 1 else None)
    np.testing.assert_array_equal(out, EXPECTED[lo:hi])


world = MPI.COMM_WORLD
for _ in range(2):  # The second turn finds each decomposition again. The first two agree on rank 0.
    check(world, [0, 4, 9, 11])
    check(world, [0, 4, 5, 11], "F")
    check(world, [0, 7, 7, 11], "CFC"[world.rank])
with pytest.raises((TypeError, ValueError), match=r"must hold float64.*on rank 1"):
    check(world, [0, 4, 9, 11], dtype="f4" if world.rank == 1 else "f8")
with pytest.raises(ValueError, match="must not overlap"):
    module.skew_on_ranks(np.zeros((2, 6)), np.zeros((4, 8)), comm=world)
with pytest.raises(ValueError, match="the ranks are in different calls"):
    module.idle_on_ranks(np.zeros(2), world) if world.rank == 1 else check(world, [0, 4, 9, 11])
with pytest.raises(TypeError, match="a communicator of mpi4py"):
    module.skew_on_ranks(np.zeros((2, 6)), np.zeros((4, 8)), 0)
for _ in range(2):
    pair = world.Split(world.rank // 2)
    check(pair, [0, 3, 11] if pair.size == 2 else [0, 11])
    pair.Free()
print("passed")
