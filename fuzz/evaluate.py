"""What a run must give, by NumPy. Every conversion is explicit, so NumPy's own promotion plays no part."""

from collections.abc import Callable, Sequence

import numpy as np
from cases import Array, Case
from programs import (
    COMPARISONS,
    INTEGERS,
    REALS,
    Apply,
    Expression,
    Field,
    Level,
    Literal,
    Number,
    Position,
    Previous,
    Program,
    Read,
    Stage,
    Wire,
    promote,
)
from regions import Box, along, moved, regions


def convert(x: Array, to: str) -> Array:
    """A real saturates on its way to an integer, and NaN becomes 0."""
    if to not in INTEGERS or x.dtype.kind != "f":
        return x.astype(to, copy=False)
    limits = np.iinfo(to)
    edge = -float(limits.min)
    inside = np.where(np.abs(x) < edge, x, 0).astype(to)
    return np.where(x >= edge, limits.max, np.where(x <= -edge, limits.min, inside)).astype(to)


def divide(a: Array, b: Array) -> Array:
    """Integers round toward zero."""
    return np.asarray(a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b)


def round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def least(a: Array, b: Array) -> Array:
    return np.where((b < a) | np.isnan(b), b, a)


def greatest(a: Array, b: Array) -> Array:
    return np.where((a < b) | np.isnan(b), b, a)


OPERATIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": divide,
    "%": np.fmod,
    "negate": np.negative,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "&&": np.logical_and,
    "||": np.logical_or,
    "!": np.logical_not,
    "isnan": np.isnan,
    "isfinite": np.isfinite,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "round": round_half_away,
    "fmod": np.fmod,
    "min": least,
    "max": greatest,
    "clamp": lambda x, lo, hi: least(greatest(x, lo), hi),
}


def operate(expression: Apply, operands: list[Array]) -> Array:
    operation, name = expression.operation, expression.type.name
    if operation == "where":
        return np.where(operands[0], convert(operands[1], name), convert(operands[2], name))
    if operation in ("bool", *INTEGERS, *REALS):
        return convert(convert(operands[0], operation), name)
    if operation in (*COMPARISONS, "isnan", "isfinite"):
        name = promote(*(each.type for each in expression.operands))
    return np.asarray(OPERATIONS[operation](*(convert(each, name) for each in operands)))


def shape_of(box: Box) -> tuple[int, ...]:
    return tuple(map(len, box))


def slices(part: Box, bounds: Box) -> tuple[slice, ...]:
    assert all(a[0] in b and a[-1] in b for a, b in zip(part, bounds, strict=True))
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(part, bounds, strict=True))


def on_axes(field: Field, box: Box) -> Box:
    return tuple(each if axis in field.axes else range(1) for axis, each in enumerate(box))


class Evaluation:
    """Holds every node on the whole box on which it is needed."""

    def __init__(self, program: Program, case: Case, data: dict[str, Array]) -> None:
        self.frame = case.frame
        self.boxes = regions(program, case.frame, case.written)
        self.arrays: dict[Wire, Array] = {}
        for n, box in sorted(self.boxes.items()):
            match node := program.nodes[n]:
                case Field():
                    results = [data[f"v{n}"][slices(on_axes(node, box), case.layouts[f"v{n}"].bounds)]]
                case Number():
                    results = [np.array(self.frame.numbers[n], "float64" if node.element in REALS else node.element)]
                case Literal():
                    results = [np.array(node.value, node.type.name)]
                case Position():
                    results = [np.ix_(*box)[node.axis].astype("int32")]
                case Level():
                    level = self.frame.level(node)
                    results = [self.on(node.source, along(box, node.axis, range(level, level + 1)))]
                case Stage():
                    results = self.stage(node, box)
            for component, result in enumerate(results):
                self.arrays[Wire(n, component)] = np.broadcast_to(result, shape_of(box))

    def on(self, wire: Wire, box: Box) -> Array:
        return self.arrays[wire][slices(box, self.boxes[wire.node])]

    def stage(self, stage: Stage, box: Box) -> list[Array]:
        results = [np.empty(shape_of(box), each.name) for each in stage.types]
        runs = list(self.frame.runs(stage, box))
        if stage.direction and (axis := stage.axis) is not None:
            runs = [(body, along(part, axis, range(n, n + 1))) for body, part in runs for n in part[axis]]
        state: list[Array] = []
        for body, part in runs[:: stage.direction or 1]:
            values = [self.value(expression, stage, part, state) for expression in body]
            state = [convert(value, each.name) for value, each in zip(values, stage.types, strict=True)]
            for result, value in zip(results, state, strict=True):
                result[slices(part, box)] = value
        return results

    def value(self, expression: Expression, stage: Stage, box: Box, state: Sequence[Array]) -> Array:
        match expression:
            case Literal():
                result = np.array(expression.value, expression.type.name)
            case Previous():
                result = state[expression.component]
            case Apply():
                result = operate(expression, [self.value(each, stage, box, state) for each in expression.operands])
            case Read():
                result = self.on(stage.inputs[expression.slot], moved(box, expression))
                if jump := expression.jump:
                    # Where an amount passes its bounds, the program drops what it reads.
                    steps = np.clip(self.value(jump.amount, stage, box, state), jump.lo, jump.hi) - jump.lo
                    places = steps + np.indices(shape_of(box), sparse=True)[jump.axis]
                    result = np.take_along_axis(result, places, jump.axis)
        assert result.dtype == expression.type.name
        return result


def evaluate(program: Program, case: Case, data: dict[str, Array]) -> tuple[dict[str, Array], list[Array]]:
    """Every field as it is after the run, and the values that were written."""
    after = dict(data)
    written = []
    with np.errstate(all="ignore"):
        evaluation = Evaluation(program, case, data)
        for n, (output, box) in enumerate(zip(program.outputs, case.written, strict=True)):
            if not all(box):
                continue
            name = program.target(n)
            kept = tuple(each if axis in output.field.axes else each[:1] for axis, each in enumerate(box))
            written.append(convert(evaluation.on(output.result, kept), output.field.element))
            after[name] = data[name].copy()
            after[name][slices(on_axes(output.field, box), case.layouts[name].bounds)] = written[-1]
    return after, written
