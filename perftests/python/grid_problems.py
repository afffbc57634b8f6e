"""The arithmetic of perftests/dynamics/grid_programs.hpp, on a function that reads at an offset (i, j, k)."""

from collections.abc import Callable
from typing import Any

Read = Callable[[int, int, int], Any]
HALO = 4
STAR = (-205 / 24, 8 / 5, -1 / 5, 8 / 315, -1 / 560)


def ring(u: Read, n: int) -> Any:
    return u(-n, 0, 0) + u(n, 0, 0) + u(0, -n, 0) + u(0, n, 0) + u(0, 0, -n) + u(0, 0, n)


def seven_point(u: Read) -> Any:
    return 0.4 * u(0, 0, 0) + 0.1 * ring(u, 1)


def star(u: Read) -> Any:
    total = STAR[0] * u(0, 0, 0)
    for n in range(1, 5):
        total = total + STAR[n] * ring(u, n)
    return total


def two_steps(u: Read) -> Any:
    """With the first step computed afresh for each read."""
    return seven_point(lambda i, j, k: seven_point(lambda x, y, z: u(i + x, j + y, k + z)))


def slices(array: Any, margin: int) -> Read:
    """Of an array [k, j, i], without `margin` points on each side."""
    nz, ny, nx = (size - margin for size in array.shape)
    return lambda i, j, k: array[margin + k : nz + k, margin + j : ny + j, margin + i : nx + i]


FORMS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "star": {"inlined": lambda u: star(slices(u, HALO))},
    "two_steps": {
        "staged": lambda u: seven_point(slices(seven_point(slices(u, HALO - 1)), 1)),
        "inlined": lambda u: two_steps(slices(u, HALO)),
    },
}
