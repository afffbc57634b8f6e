"""Random programs from the generator of fuzz/, narrowed to what a model's step looks like."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from random import Random

import emit
import numpy as np
from catalogue import Problem, grid
from generate import Axes, Generator, Room, Value
from meshes.generate import LOCATIONS, MeshGenerator
from programs import AXES, MESH, REALS, Expression, Field, Number, Output, Program, Read, Stage, Table, Type, walk
from regions import Box, Connectivity, Frame, RefusedError, regions

LEVELS = 80
VERTICAL = 2
STAGES = range(4, 9)
WIDTH = 100
"""Of the domain on which halos are worked out."""


class Shape(Enum):
    """Of a seed's program, by the remainder of a division by 5."""

    THREE_AXES = 1
    MESH_FIRST = 2
    LEVELS_FIRST = 3
    HORIZONTAL = None


def shape_of(seed: int) -> Shape:
    return Shape(seed % 5 if 1 <= seed % 5 <= 3 else None)


class StepGenerator(Generator):
    """Owning fields of one real type, in one order. Scans are vertical."""

    has_constructs = False

    def __init__(self, seed: int, random: Random, order: tuple[int, ...] = (0, 1, VERTICAL)) -> None:
        super().__init__(seed, random)
        self.rank = len(order)
        self.order = order
        self.vertical = self.rank - 1
        self.reals = self.bodies.reals = REALS[:1] if seed % 4 == 0 else REALS[1:]
        self.anchors = [self.vertical] if seed % 3 == 0 else []
        self.owning_share = 1
        self.loose = False

    def shuffled(self, axes: tuple[int, ...], probability: float) -> tuple[int, ...]:
        return axes

    def add_input(self, element: str, axes: Axes, in_place: bool = False) -> Value:
        return super().add_input(self.reals[0], axes or frozenset([self.vertical]))

    def allowed(self, value: Value, axis: int, room: Room) -> tuple[int, int]:
        lo, hi = super().allowed(value, axis, room)
        is_wide = axis != self.vertical or shape_of(self.seed) == Shape.THREE_AXES
        most = 2 if is_wide else 1 if self.chance(0.1) else 0
        return max(lo, -most), min(hi, most)

    def read(self, inputs: list[Value], slot: int, room: Room, may_jump: bool = True) -> Expression:
        return super().read(inputs, slot, room, may_jump=False)

    def leaves(self, inputs: list[Value], room: Room, share: float) -> list[Expression]:
        more = (self.read(inputs, self.random.randrange(len(inputs)), room) for _ in range(self.random.randint(0, 4)))
        return [*super().leaves(inputs, room, share), *more]

    def limit(self, axis: int, is_count: bool = False) -> int:
        return self.random.randint(1, 3) if is_count else self.random.randrange(LEVELS)

    def output(self, value: Value, shared: Value | None) -> Output:
        """Never in place, since thousands of updates could drive the values anywhere."""
        field = self.field(self.reals[0], frozenset(self.order), value.location or self.home)
        return Output(value.wire, field, None, own_domain=False)


class MeshStepGenerator(StepGenerator, MeshGenerator):
    """Its second axis has the levels."""

    def __init__(self, seed: int, random: Random) -> None:
        super().__init__(seed, random, (MESH, 1) if shape_of(seed) == Shape.MESH_FIRST else (1, MESH))

    def with_slots(self, field: Field, slots: int) -> Field:
        return replace(field, axes=(*field.axes, self.rank), slots=slots)

    def stage_count(self) -> int:
        return self.random.choice(STAGES)

    def stencil(self, inputs: list[Value], kinds: list[str]) -> Stage:
        """Without pieces along the mesh."""
        return Generator.stencil(self, inputs, kinds)

    def leaves(self, inputs: list[Value], room: Room, share: float) -> list[Expression]:
        return MeshGenerator.leaves(self, inputs, room, share)


def is_like_a_step(program: Program, needed: dict[int, Box]) -> bool:
    """Every stage and field is used, and stages read reals that other stages give, at other points."""
    stages = {n: node for n, node in enumerate(program.nodes) if isinstance(node, Stage)}
    fields = {n for n, node in program.arguments().items() if isinstance(node, Field) and not isinstance(node, Table)}
    real = {Type(name) for name in REALS}
    reads = [
        (stage.inputs[each.slot].node, each)
        for stage in stages.values()
        for body in stage.bodies
        for each in walk(*body)
        if isinstance(each, Read)
    ]
    sideways = {node for node, each in reads if (each.at if program.location else any(each.offset[:VERTICAL]))}
    upward = {node for node, each in reads if each.offset[-1]}
    return (
        len(stages) in STAGES
        and {*stages, *fields} <= set(needed)
        and len(sideways & set(stages)) >= 2
        and (shape_of(program.seed) != Shape.THREE_AXES or len(upward & set(stages)) >= 2)
        and all(real.issuperset(stage.types) for stage in stages.values())
        and all(output.field.location == program.location for output in program.outputs)
        and any(stage.direction for stage in stages.values()) == (program.seed % 3 == 0)
    )


def frame_of(program: Program) -> Frame:
    points = range(WIDTH)
    if not program.location:
        return Frame((points, points, range(LEVELS)), {})
    own = {n: np.outer(points, np.ones(table.slots, "int64")) for n, table in program.tables().items()}
    tables = {n: Connectivity(points, entries) for n, entries in own.items()}
    return Frame((points, range(LEVELS)), {}, dict.fromkeys(LOCATIONS, points), tables, program.location)


def draw(seed: int) -> tuple[Program, dict[int, Box]]:
    """Every third seed has a scan, and every fourth is in float. Also gives the box on which each node is read."""
    random = Random(seed)
    generator = MeshStepGenerator if shape_of(seed) in (Shape.MESH_FIRST, Shape.LEVELS_FIRST) else StepGenerator
    while True:
        program = generator(seed, random).program()
        with suppress(RefusedError):
            frame = frame_of(program)
            needed = regions(program, frame, (frame.whole,) * len(program.outputs))
            if is_like_a_step(program, needed):
                return program, needed


def domain(program: Program, box: Box, field: Field) -> str:
    """The bounds of `field` round `box`, at the size of a run."""

    def along(axis: int) -> str:
        if axis == len(box):
            return f"slot.range(0, {field.slots})"
        if program.location and axis == MESH:
            return f"all_of({field.location}, size)"
        end = box[axis].stop if axis == len(box) - 1 else f"size.n{AXES[axis]} + {box[axis].stop - WIDTH}"
        return f"{AXES[axis]}.range({box[axis].start}, {end})"

    return f"iso::domain{{{emit.listed(map(along, field.axes))}}}"


def member(name: str, value: str) -> str:
    return f"    decltype({value}) {name} = {value};"


def problem_lines(program: Program, needed: dict[int, Box]) -> Iterator[str]:
    whole = frame_of(program).whole
    boxes = {f"v{n}": box for n, box in needed.items()}
    yield "template <class Backend>\nstruct problem {"
    yield "    Backend executor;\n    shape size;"
    for n, node in program.arguments().items():
        if isinstance(node, Number):
            yield f"    {emit.ELEMENTS[node.element]} v{n} = {3 if node.element == 'int32' else 0.75};"
    for n, table in program.tables().items():
        kind = f"{table.slots}, iso::{'complete' if table.complete else 'incomplete'}"
        yield member(f"connectivity{n}", f"random_table<{kind}>({table.location}, {table.target}, size)")
    for seed, (name, field) in enumerate(real_fields(program).items()):
        bounds = domain(program, boxes.get(name, whole), field)
        yield member(name, f"random_field<{emit.ELEMENTS[field.element]}>({seed}, {bounds})")
    outputs = emit.listed(map(program.target, range(len(program.outputs))))
    inputs = emit.listed(emit.leaf_source(n, node) for n, node in program.arguments().items())
    yield "    problem(Backend given, shape points) : executor(given), size(points) {}"
    points = domain(program, whole, program.outputs[0].field)
    yield f"    void step() {{ iso::run<program>(executor, {points}, iso::into({outputs}), {inputs}); }}"
    yield "};"


def real_fields(program: Program) -> dict[str, Field]:
    return {name: field for name, field in program.fields().items() if field.element in REALS}


def random_problem(seed: int) -> Problem:
    program, needed = draw(seed)
    body = [*emit.program_lines(program), *problem_lines(program, needed)]
    header = "\n".join(['#include "plans/random_fields.hpp"', "namespace perftests::plans {", *body, "}", ""])
    full = [field for field in real_fields(program).values() if set(field.axes) >= set(program.axes)]
    size = sum(np.dtype(field.element).itemsize * max(field.slots, 1) for field in full)
    return Problem(f"random{seed}", header, size, grid(aspect=1, levels=LEVELS))
