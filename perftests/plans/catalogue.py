"""The problems of a sweep: steps of the examples' models, and random programs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Shape = tuple[int, int, int]


@dataclass(frozen=True)
class Problem:
    name: str
    header: str
    """C++ that defines `program` and `problem`, as library.hpp describes."""
    bytes_a_point: int
    """Of the fields that a step uses."""
    shape_for: Callable[[float], Shape]
    """From a number of points."""
    sources: tuple[Path, ...] = ()

    def shape(self, mebibytes: int) -> Shape:
        return self.shape_for(mebibytes * 2**20 / self.bytes_a_point)


def grid(aspect: int, levels: int = 1) -> Callable[[float], Shape]:
    def shape_for(points: float) -> Shape:
        rows = max(round(math.sqrt(points / levels / aspect)), 8)
        return aspect * rows, rows, levels

    return shape_for


def model(name: str, fields: int, aspect: int, *sources: Path) -> Problem:
    return Problem(name, f'#include "plans/{name}.hpp"\n', 8 * fields, grid(aspect), sources)


MODELS = [
    model("shallow_water", fields=9, aspect=1),
    # Its first run uses only 8 of the 12.
    model("density_current", fields=8, aspect=4),
    model("transport", 5, 2, ROOT / "examples" / "transport" / "grid.cpp"),
]
