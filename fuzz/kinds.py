"""The kinds of call: what each brings of its own, and which one a seed stands for. All else serves every kind."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any, Generic

import columns.cases
import columns.emit
import columns.evaluate
import columns.features
import columns.generate
import derivatives.cases
import derivatives.emit
import derivatives.features
import derivatives.generate
import derivatives.judge
import emit
import fills.cases
import fills.emit
import fills.evaluate
import fills.features
import fills.generate
import numpy as np
import reductions.cases
import reductions.emit
import reductions.evaluate
import reductions.features
import reductions.generate
from cases import STREAMED_BYTES, VOLUMES, AnyCall, Case, Placement, draw_case, initial_data, place_run
from evaluate import Evaluated, evaluate_run
from features import run_features
from generate import Generator
from meshes.generate import MeshGenerator
from programs import Call
from regions import Array, Box, RefusedError

Fields = dict[str, Array]


@dataclass(frozen=True)
class Kind(Generic[AnyCall]):
    """`generate` and `place` raise a `RefusedError` to be called again.

    `evaluate` gives the fields after the call. If NumPy cannot give their bits, it takes those from naive's, its last
    argument, and `judge` says what is wrong with them.
    """

    name: str
    header: str
    generate: Callable[[int, Random], AnyCall]
    place: Callable[[Random, AnyCall, Box], Placement]
    definitions: Callable[[AnyCall], Iterable[str]]  # At namespace scope.
    statements: Callable[[AnyCall], Iterable[str]]  # That make the call.
    evaluate: Callable[[AnyCall, Case, Fields, Fields], Evaluated]
    features: Callable[[AnyCall, list[Case]], Iterable[str]]
    adjust: Callable[[AnyCall, Case, Fields], Fields] = lambda call, case, data: data
    judge: Callable[[AnyCall, Case, Fields, Fields], Iterable[str]] = lambda call, case, data, found: ()


def exactly(
    evaluate: Callable[[AnyCall, Case, Fields], Evaluated],
) -> Callable[[AnyCall, Case, Fields, Fields], Evaluated]:
    return lambda call, case, data, found: evaluate(call, case, data)


GRID = Kind(
    "grid",
    "dispatch/run.hpp",
    lambda seed, random: Generator(seed, random).program(),
    place_run,
    emit.program_lines,
    emit.run_lines,
    exactly(evaluate_run),
    run_features,
)
MESH = replace(GRID, name="mesh", generate=lambda seed, random: MeshGenerator(seed, random).program())
REDUCTION = Kind(
    "reduction",
    "dispatch/reduce.hpp",
    reductions.generate.generate,
    reductions.cases.place,
    reductions.emit.definitions,
    reductions.emit.statements,
    exactly(reductions.evaluate.evaluate),
    reductions.features.features,
)
COLUMN = Kind(
    "column",
    "dispatch/column.hpp",
    lambda seed, random: columns.generate.ColumnGenerator(seed, random).column(),
    columns.cases.place,
    columns.emit.definitions,
    columns.emit.statements,
    exactly(columns.evaluate.evaluate),
    columns.features.features,
)
FILL = Kind(
    "fill",
    "boundary/fill_halo.hpp",
    lambda seed, random: fills.generate.FillGenerator(seed, random).fill(),
    fills.cases.place,
    fills.emit.definitions,
    fills.emit.statements,
    exactly(fills.evaluate.evaluate),
    fills.features.features,
)
DERIVATIVE = Kind(
    "derivative",
    "derivative/adjoint.hpp",
    derivatives.generate.generate,
    derivatives.cases.place,
    emit.program_lines,
    derivatives.emit.statements,
    derivatives.judge.expected,
    derivatives.features.features,
    derivatives.cases.adjust,
    derivatives.judge.judge,
)
CYCLE: tuple[Kind[Any], ...] = (GRID, MESH, REDUCTION, COLUMN, FILL, GRID, MESH, REDUCTION, GRID)
FIRST_DERIVATIVE = 1_000_001  # They cost several times as much to compile, so they have seeds of their own.
NAMES = list(dict.fromkeys(kind.name for kind in (*CYCLE, DERIVATIVE)))


def kind_of(seed: int) -> Kind[Any]:
    return DERIVATIVE if seed >= FIRST_DERIVATIVE else CYCLE[(seed - 1) % len(CYCLE)]


def draw_cases(random: Random, kind: Kind[AnyCall], call: AnyCall) -> list[Case]:
    volumes = list(VOLUMES)
    if kind.name == "grid" and random.random() < 0.05:
        full = [field for field in call.fields().values() if len(field.axes) == len(call.axes)]
        volumes.append(STREAMED_BYTES * 5 // 4 // sum(np.dtype(field.element).itemsize for field in full))
    cases = []
    for points in volumes:
        for _ in range(100):
            with suppress(RefusedError):
                cases.append(draw_case(random, call, kind.place, points))
                break
    if len(cases) < len(VOLUMES) - 1:
        raise RefusedError
    return cases


def draw(seed: int) -> tuple[Call, list[Case]]:
    """The call with this seed, and its cases. Those that the rules refuse are drawn again."""
    random, kind = Random(seed), kind_of(seed)
    while True:
        with suppress(RefusedError):
            call = kind.generate(seed, random)
            return call, draw_cases(random, kind, call)


def data_of(call: Call, case: Case) -> Fields:
    with np.errstate(all="ignore"):
        return kind_of(call.seed).adjust(call, case, initial_data(call, case))


def evaluate(call: Call, case: Case, data: Fields, naive: Fields) -> tuple[Evaluated, list[str]]:
    """The fields that the call must give, and any other faults of those that naive gave."""
    kind = kind_of(call.seed)
    with np.errstate(all="ignore"):
        return kind.evaluate(call, case, data, naive), list(kind.judge(call, case, data, naive))
