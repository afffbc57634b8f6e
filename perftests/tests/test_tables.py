"""The formulas and targets of perftests/tables, on made-up times."""

import itertools
from pathlib import Path

import pytest

from isotach.perf._entries import quantity, rounds
from isotach.perf._layout import read_layout
from isotach.perf._pages import show
from isotach.perf._results import parse_run, read_run

PERFTESTS = Path(__file__).resolve().parents[1]
LAYOUT = read_layout([PERFTESTS / "tables"])
# Microseconds at the main size. The floor moves half as many bytes as the others.
TIMES = {"floor/plain": 50, "floor/streaming": 40, "isotach/levels": 100, "isotach/index": 200, "twin/bare": 90}
TIMES |= {"gridtools/fused": 150, "isotach_foreign/run": 125, "isotach_exact/run": 110, "isotach_stepwise/run": 300}
TIMES |= {"isotach_copy/call": 80, "isotach_stored/levels": 170, "isotach_renumbered/levels": 50}
KERNELS = ("copy", "diffusion", "weno", "four_steps", "advection", "dot", "nabla", "launch")
SLOWER = {"512x512x80": 1, "499x371x61": 1.25, "1620x1620x80": 2, "32x8x2": 1}
PHYSICS = {"floor/a": 2, "scan/a": 6, "scan/b": 5, "scan_per_block/a": 6, "column/a": 10}
PHYSICS |= {"plain_c/a": 12, "plain_fortran/a": 11}
DYNAMICS = {"floor/memory": 2, "floor/arithmetic": 3, "isotach/run": 5, "plain/loops": 9, "twin/a": 6, "twin/b": 4}
CORES = ("solver/mesh_first/327680", "les_weno/grid/256x256x256", "two_steps/grid/512x512x512", "star/grid/512x512x80")
PEERS = {"isotach/a": 4, "halide/a": 7, "halide/b": 5, "jax/a": 20}


def made_up(threads):
    entries = []
    for *case, name in itertools.product(("cpu", "gpu"), KERNELS, SLOWER, ("double", "float"), TIMES):
        factor, moved = (1, 5e5) if name.startswith("floor") else (SLOWER[case[2]], 1e6)
        counters = {"bytes": moved, "allocations": 0, "memory": 3e6 * factor}
        entries += rounds("/".join([*case, name]), [TIMES[name] * factor / 1e6], **counters)
    for compiler, stages in itertools.product(("g++", "nvcc"), (48, 96)):
        entries += rounds(f"compile/{compiler}/chain/{stages}", [stages / 2], mebibytes=stages**2, checked=False)
    for name, time in {"1x1x1/isotach_call/arrays": 2, "8x8x8/isotach/a": 10, "8x8x8/isotach_fields/b": 8}.items():
        entries += rounds(f"python/cpu/{name}", [time / 1e6], library="Isotach", form=name[-1])
    entries += rounds("overhead/by_sizes/n:4/iterations:5", [1], over_cpp_ns=450, in_all_ns=1900)
    entries += rounds("gpu/time_step/64x64x60/double/direct", [111e-6]) + rounds("run/on/repeats:11", [718e-9])
    entries += rounds("columns/cpu/fall/checked", [0.003]) + rounds("columns/cpu/fall/unchecked", [0.002])
    entries += rounds("maths/cuda/exp/float/default", [4e-12]) + rounds("maths/cuda/exp/float/reproducible", [5e-12])
    for device in ("cpu", "gpu"):
        for name, time in PHYSICS.items():
            entries += rounds(f"physics/{device}/blocked/double/{name}", [time / 1e3], columns=128)
        for case, (name, time) in itertools.product(CORES, DYNAMICS.items()):
            entries += rounds(f"dynamics/{device}/{case}/double/{name}", [time / 1e3])
    for name, time in {"forward": 2, "tangent": 3, "adjoint": 7}.items():
        entries += rounds(f"derivatives/cpu/diffusion/{name}", [time / 1e3])
    for name in ("restriction_64/isotach", "restriction_64/plain", "cycle_walls/cycle", "cycle_walls/copy"):
        entries += rounds(f"solvers/gpu/{name}", [len(name) / 1e6])
    entries += rounds("solvers/gpu/exchange_48/cube", [2e-5]) + rounds("solvers/gpu/exchange_48/periodic", [1e-5])
    for name, time in PEERS.items():
        entries += rounds(f"peers/cpu/star/512x512x80/{name}", [time / 1e3], library=name[:-2], form=name[-1])
        entries += rounds(f"adjoints/cpu/diffusion/512x512x80/{name}", [time / 1e3], library=name[:-2], form=name[-1])
    entries.append(quantity("accuracy/exp/float/default", 0.5, "ulp"))
    return parse_run(Path(), {"context": {"threads": str(threads)}, "benchmarks": entries})


@pytest.fixture(scope="module")
def runs():
    return [made_up(2), made_up(16)]


def test_the_figures(runs):
    text = show(runs[:1], LAYOUT)[0].replace("|  ", "")
    expected = [
        "| dot 512x512x80 double | 80.0 | 100.0 | 125.0 | 110.0 | 300.0 | 170.0 | 50.0 | 90.0 | 150.0 | 0.800 |",
        "| gpu advection, efficiency, double | 0.800 | at least 0.75 | 0.92 | met |",
        "| cpu advection, efficiency, double | 0.800 |\n",
        "| cpu diffusion at 499x371x61 over plain stores, float | 0.800 |\n",
        "| gpu diffusion over GridTools' best, double | 1.500 | at least 1.1 | 1.25 | goal met |",
        "| cpu weno, efficiency at 499x371x61 over the main size, double | 0.800 | at least 0.85 | 0.95 | MISSED |",
        "| gpu dot, time of `exact_sum` over `sum`, double | 1.100 | at most 1.3 | 1.02 | met |",
        "| gpu nabla, foreign arrays over owning fields, float | 0.800 |\n",
        "| nabla 512x512x80 double | levels | 0.800 | 1.600 | 2.00 |",
        "| copy float | 2.00 | 2.00 |",
        "| g++ | chain | 96 | 48.0 | 9216 | no | 1.00 | 2.00 |",
        "| seconds to compile 96 stages, chain, g++ | 48.000 | at most 35 | 10 | MISSED |",
        "| seconds to compile 96 stages, chain, nvcc | 48.000 | at most 75 | 20 | met |",
        "| cpu 8x8x8 | Isotach | b | 8.00 | 0.80 |",
        "| Fortran, by_sizes, 4 x 4 points, over the same run from C++ | 0.450 | at most 2 | met |",
        "| 64x64x60 | 111.0 |",
        "| run | on | 718.0 |",
        "| cpu | fall | 3.000 | 2.000 | 1.500 |",
        "| gpu cloud scheme, blocked, time over the floor, double | 2.500 | at most 3.5 | 1.8 | met |",
        "| cpu cloud scheme, blocked, speed over plain code, double | 2.200 | at least 1.5 | 2.5 | met |",
        "| solver mesh_first 327680 double | 3 | 5 | 9 | 4 | 0.60 | 1.80 | 0.80 |",
        "| cpu star, 512x512x80, speed over the best peer | 1.250 | at least 1.0 | 1.4 | met |",
        "| cpu diffusion, tangent over forward | 1.500 | at most 2 | 1.5 | goal met |",
        "| cpu diffusion, adjoint over forward | 3.500 | at most 3 | 2 | MISSED |",
        "| cuda | exp | 4.0 | 5.0 | 1.25 |",
        "| `exp` | 0.50 |",
    ]
    assert [row for row in expected if row not in text] == []


def test_every_target_judges_a_figure(runs):
    """One whose pattern fitted no name would never be missed."""
    stored = [read_run(path) for path in (PERFTESTS / "tests" / "samples").glob("*.json")]
    tables = [table for parts in LAYOUT.tables.values() for table in parts]
    names = {(name, n) for n, run in enumerate(runs + stored) for each in tables for name, *_ in each.values(run, {})}
    used = {id(LAYOUT.target(name, (runs + stored)[n])) for name, n in names}
    assert [pattern for pattern, target in LAYOUT.targets.items() if id(target) not in used] == []
