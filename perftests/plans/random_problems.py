"""Random programs from the generator of fuzz/, narrowed to what a model's step looks like."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random

import emit
import numpy as np
from catalogue import Problem, grid
from generate import Axes, Generator, Room, Value
from programs import AXES, REALS, Expression, Field, Number, Output, Program, Read, Stage, Type, walk
from regions import Box, Frame, RefusedError, regions

LEVELS = 80
VERTICAL = 2
STAGES = range(4, 9)
WIDTH = 100
"""Of the domain on which halos are worked out."""


class StepGenerator(Generator):
    """Owning fields of one real type in the order i, j, k. Stencils are mostly horizontal, and scans vertical."""

    has_constructs = False

    def __init__(self, seed: int, random: Random) -> None:
        super().__init__(seed, random)
        self.rank = 3
        self.order = (0, 1, VERTICAL)
        self.reals = self.bodies.reals = REALS[:1] if seed % 4 == 0 else REALS[1:]
        self.anchors = [VERTICAL] if seed % 3 == 0 else []
        self.owning_share = 1
        self.loose = False

    def shuffled(self, axes: tuple[int, ...], probability: float) -> tuple[int, ...]:
        return axes

    def add_input(self, element: str, axes: Axes, in_place: bool = False) -> Value:
        return super().add_input(self.reals[0], axes or frozenset([VERTICAL]))

    def allowed(self, value: Value, axis: int, room: Room) -> tuple[int, int]:
        lo, hi = super().allowed(value, axis, room)
        most = 2 if axis != VERTICAL else 1 if self.chance(0.1) else 0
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
        return Output(value.wire, self.field(self.reals[0], frozenset(self.order)), None, own_domain=False)


def is_like_a_step(program: Program, needed: dict[int, Box]) -> bool:
    """Every stage and field is used, and stages read reals that other stages give."""
    stages = {n: node for n, node in enumerate(program.nodes) if isinstance(node, Stage)}
    fields = {n for n, node in program.arguments().items() if isinstance(node, Field)}
    real = {Type(name) for name in REALS}
    shifted = {
        stage.inputs[each.slot].node
        for stage in stages.values()
        for body in stage.bodies
        for each in walk(*body)
        if isinstance(each, Read) and any(each.offset[:VERTICAL])
    }
    return (
        len(stages) in STAGES
        and {*stages, *fields} <= set(needed)
        and len(shifted & set(stages)) >= 2
        and all(real.issuperset(stage.types) for stage in stages.values())
        and any(stage.direction for stage in stages.values()) == (program.seed % 3 == 0)
    )


def draw(seed: int) -> tuple[Program, dict[int, Box]]:
    """Every third seed has a scan, and every fourth is in float. Also gives the box on which each node is read."""
    random = Random(seed)
    whole = (range(WIDTH), range(WIDTH), range(LEVELS))
    while True:
        program = StepGenerator(seed, random).program()
        with suppress(RefusedError):
            needed = regions(program, Frame(whole, {}), (whole,) * len(program.outputs))
            if is_like_a_step(program, needed):
                return program, needed


def domain(box: Box, axes: tuple[int, ...]) -> str:
    ends = [f"size.ni + {box[0].stop - WIDTH}", f"size.nj + {box[1].stop - WIDTH}", box[VERTICAL].stop]
    return f"iso::domain{{{emit.listed(f'{AXES[axis]}.range({box[axis].start}, {ends[axis]})' for axis in axes)}}}"


def problem_lines(program: Program, needed: dict[int, Box]) -> Iterator[str]:
    whole = (range(WIDTH), range(WIDTH), range(LEVELS))
    boxes = {f"v{n}": box for n, box in needed.items()}
    yield "template <class Backend>\nstruct problem {"
    yield "    Backend executor;\n    shape size;"
    for n, node in program.arguments().items():
        if isinstance(node, Number):
            yield f"    {emit.ELEMENTS[node.element]} v{n} = {3 if node.element == 'int32' else 0.75};"
    for seed, (name, field) in enumerate(program.fields().items()):
        element, bounds = emit.ELEMENTS[field.element], domain(boxes.get(name, whole), field.axes)
        dimensions = emit.listed(AXES[axis] for axis in field.axes)
        yield f"    field<{element}, {dimensions}> {name} = random_field<{element}>({seed}, {bounds});"
    outputs = emit.listed(map(program.target, range(len(program.outputs))))
    inputs = emit.listed(f"v{n}" for n in program.arguments())
    yield "    problem(Backend given, shape points) : executor(given), size(points) {}"
    cells = domain(whole, program.axes)
    yield f"    void step() {{ iso::run<program>(executor, {cells}, iso::into({outputs}), {inputs}); }}"
    yield "};"


def random_problem(seed: int) -> Problem:
    program, needed = draw(seed)
    body = [*emit.program_lines(program), *problem_lines(program, needed)]
    header = "\n".join(['#include "plans/random_fields.hpp"', "namespace perftests::plans {", *body, "}", ""])
    size = sum(np.dtype(field.element).itemsize for field in program.fields().values() if len(field.axes) == 3)
    return Problem(f"random{seed}", header, size, grid(aspect=1, levels=LEVELS))
