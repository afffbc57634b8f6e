"""What a fill must give, plane by plane."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from cases import Case
from evaluate import Evaluated, Evaluation, on_axes, slices
from programs import Field, Wire
from regions import Array, Box, along

from fills.syntax import LOWER, UPPER, Condition, Fill, Line

FARTHEST = 100  # From the interior: more than any halo and any offset from it.


def image(line: Line, plane: Callable[[int], Array], x: int, own: Condition) -> Array:
    """The values of the index `x`, in a halo whose condition `own` is a built-in one."""
    first = line.interior[0]
    if own.rule == "periodic":
        return plane(first + (x - first) % line.cells)
    negated = False
    while x not in line.interior:
        side = LOWER if x < first else UPPER
        condition = line.conditions[side]
        if not condition or condition.stencil:
            condition = own
        if condition.rule == "constant":
            values = np.full_like(plane(first), condition.constant)
            return -values if negated else values
        if condition.rule == "zero_gradient":
            x = line.end(side)
        else:
            x = 2 * (first + side * line.cells) - x - (not line.is_staggered())
            negated ^= condition.rule == "odd_mirror"
    # A face that an odd mirror makes zero has no sign to change.
    return -plane(x) if negated and x not in line.zeros() else plane(x)


def plane_of(values: Array, field: Field, bounds: Box, line: Line, x: int) -> Array:
    """A view of the points with the index `x` along the line."""
    return values[slices(on_axes(field, along(line.span, line.axis, range(x, x + 1))), bounds)]


def fill_line(line: Line, plane: Callable[[int], Array], node: int, evaluation: Evaluation) -> list[Array]:
    """Returns the planes that it wrote."""
    written = []

    def write(x: int, values: Array | int) -> None:
        written.append(plane(x))
        written[-1][...] = values

    for x in line.zeros():
        write(x, 0)
    for side, condition in enumerate(line.conditions):
        if not condition:
            continue
        if condition.rule == "periodic" and side == UPPER and line.is_staggered():
            write(line.end(UPPER), plane(line.end(LOWER)))
        for x in line.halo(side):
            if stencil := condition.stencil:
                stage = replace(stencil, inputs=(Wire(node), *stencil.inputs[1:]))
                write(x, evaluation.stage(stage, along(line.span, line.axis, range(x, x + 1)))[0])
            else:
                write(x, image(line, plane, x, condition))
    return written


def evaluate(call: Fill, case: Case, data: dict[str, Array]) -> Evaluated:
    after = {name: values.copy() for name, values in data.items()}
    fields = call.fields()
    # An input that lacks a dimension, or is no field, has a value wherever any stencil may read it.
    around = tuple(range(each.start - FARTHEST, each.stop + FARTHEST) for each in case.part)
    boxes = dict.fromkeys(range(len(call.nodes)), around)
    for n, node in enumerate(call.nodes):
        if isinstance(node, Field):
            bounds = case.layouts[f"v{n}"].bounds
            boxes[n] = tuple(bounds[axis] if axis in node.axes else each for axis, each in enumerate(around))
    evaluation = Evaluation(call, case, after, {Wire(n): box for n, box in boxes.items()})
    written = []
    for group in call.groups:
        for n in group.fields:
            name, bounds = f"v{n}", case.layouts[f"v{n}"].bounds
            for line in call.lines(group, fields[name], case.part, case.frame.whole, bounds):
                written += fill_line(line, partial(plane_of, after[name], fields[name], bounds, line), n, evaluation)
    return after, written
