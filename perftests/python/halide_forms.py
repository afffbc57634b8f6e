"""The problems of grid_problems.py in Halide on a CPU, under several schedules."""

import itertools
from importlib.metadata import version
from typing import Any

import halide as hl
import numpy as np
from contest import Name, Step
from grid_problems import HALO, Read, seven_point, star


def pipeline(problem: str, strip: int, rows: int, levels: int) -> Any:
    """A thread marches a `strip` of rows through the levels, in register tiles of `rows` by `levels`."""
    x, y, z, strips, row, level = (hl.Var() for _ in range(6))
    source = hl.ImageParam(hl.Float(64), 3)
    between, out = hl.Func(), hl.Func()
    target = hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts)
    width = target.natural_vector_size(hl.Float(64))

    def near(values: Any, shift: int) -> Read:
        return lambda i, j, k: Exact(values[x + i + shift, y + j + shift, z + k + shift])

    if problem == "star":
        out[x, y, z] = star(near(source, HALO)).value
    else:
        between[x, y, z] = seven_point(near(source, HALO)).value
        out[x, y, z] = seven_point(near(between, 0)).value
    out.split(y, strips, y, strip).split(y, y, row, rows).split(z, z, level, levels)
    out.reorder(row, level, x, y, z, strips).unroll(row).unroll(level).vectorize(x, width).parallel(strips)
    if problem != "star":
        between.store_at(out, strips).compute_at(out, z).vectorize(x, width)
    return out.compile_to_callable([source], target)


class Exact:
    """An expression that keeps a Python factor in double. Halide would round it to float."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __add__(self, other: "Exact") -> "Exact":
        return Exact(self.value + other.value)

    def __rmul__(self, factor: float) -> "Exact":
        return Exact(hl.f64(factor) * self.value)


def steps(problem: str, u: Any) -> dict[Name, Step]:
    out = np.empty([size - 2 * HALO for size in u.shape])
    buffers = hl.Buffer(u), hl.Buffer(out)

    def step(*schedule: int) -> Step:
        run = pipeline(problem, *schedule)
        return lambda: (run(*buffers), out)[1]

    return {
        ("halide", f"Halide {version('halide')}", f"strips of {strip}, tiles of {rows} x {levels}"): step(
            strip, rows, levels
        )
        for strip, (rows, levels) in itertools.product((8, 16, 32), ((1, 1), (2, 2), (4, 2)))
    }
