"""What a run must give, by NumPy. Every conversion is explicit, so NumPy's own promotion plays no part."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from cases import Case
from programs import (
    COMPARISONS,
    INTEGERS,
    MESH,
    REALS,
    Apply,
    Assign,
    Call,
    Expression,
    Field,
    Gather,
    Index,
    Iterate,
    Level,
    Literal,
    Neighbour,
    Number,
    Outcome,
    Position,
    Program,
    Read,
    Stage,
    Statement,
    Variable,
    When,
    Wire,
    Zero,
    promote,
)
from regions import NO_NEIGHBOUR, Array, Box, Frame, along, by_node, moved, result_regions, start_of

Scope = dict[str, Array]  # The values of variables, and the indices of named neighbours.
Evaluated = tuple[dict[str, Array], list[Array]]  # Every field as it is after a call, and the values that were written.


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
    if operation == "implicit":
        return convert(operands[0], name)
    if operation in ("where", "?:"):
        return np.where(operands[0], convert(operands[1], name), convert(operands[2], name))
    if operation in ("bool", *INTEGERS, *REALS):
        return convert(convert(operands[0], operation), name)
    if operation in (*COMPARISONS, "isnan", "isfinite"):
        name = promote(*(each.type for each in expression.operands))
    return np.asarray(OPERATIONS[operation](*(convert(each, name) for each in operands)))


def shape_of(box: Box) -> tuple[int, ...]:
    return tuple(map(len, box))


def slices(part: Box, bounds: Box) -> tuple[slice, ...]:
    pairs = list(zip(part, bounds, strict=True))
    assert all(a[0] in b and a[-1] in b for a, b in pairs if a)
    return tuple(slice(a.start - b.start, a.stop - b.start) if a else slice(0) for a, b in pairs)


def on_axes(field: Field, box: Box) -> Box:
    return tuple(each if axis in field.axes else range(1) for axis, each in enumerate(box))


def store(after: dict[str, Array], case: Case, name: str, field: Field, box: Box, values: Array) -> Array:
    """Replaces a field by a copy that has `values` on `box`, and returns those as they are stored."""
    stored = convert(values, field.element)
    after[name] = after[name].copy()
    after[name][slices(on_axes(field, box), case.layouts[name].bounds)] = stored
    return stored


class Evaluation:
    """Holds each node on its box. Fields are not copied, and have a component for each slot.

    The entries of a look-up table along a dimension of its own lie on one more axis.
    """

    def __init__(self, program: Call, case: Case, data: dict[str, Array], needed: dict[Wire, Box]) -> None:
        self.frame: Frame = case.frame
        self.boxes = by_node(needed)
        self.arrays: dict[Wire, Array] = {}
        for n, box in sorted(self.boxes.items()):
            match node := program.nodes[n]:
                case Field():
                    values = data[f"v{n}"][slices(on_axes(node, box), case.layouts[f"v{n}"].bounds[: len(box)])]
                    results = list(np.moveaxis(values, -1, 0)) if node.slots else [values]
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
                    results = self.stage(node, box) if node.direction else self.results(n, node, needed)
            for component, result in enumerate(results):
                self.arrays[Wire(n, component)] = np.broadcast_to(result, shape_of(box) + result.shape[len(box) :])

    def on(self, wire: Wire, box: Box) -> Array:
        return self.arrays[wire][slices(box, self.boxes[wire.node])]

    def results(self, n: int, stage: Stage, needed: dict[Wire, Box]) -> list[Array]:
        """Each is computed on its own region alone."""
        results = [np.zeros(shape_of(self.boxes[n]), each.name) for each in stage.types]
        for component, result in enumerate(results):
            if box := needed.get(Wire(n, component)):
                bodies = tuple((body[component],) for body in stage.bodies)
                alone = replace(stage, bodies=bodies, types=(stage.types[component],))
                result[slices(box, self.boxes[n])] = self.stage(alone, box)[0]
        return results

    def stage(self, stage: Stage, box: Box) -> list[Array]:
        results = [np.empty(shape_of(box), each.name) for each in stage.types]
        runs = list(self.frame.runs(stage, box))
        if stage.direction and (axis := stage.axis) is not None:
            runs = [(body, along(part, axis, range(n, n + 1))) for body, part in runs for n in part[axis]]
        for body, part in runs[:: stage.direction or 1]:
            state = self.state(stage, part, box, results)
            for result, each in zip(results, body, strict=True):
                result[slices(part, box)] = convert(self.value(each, stage, part, state), result.dtype.name)
        return results

    def state(self, stage: Stage, level: Box, box: Box, results: list[Array]) -> Scope:
        """That of a scan on `box`, before a level."""
        if not stage.direction or (axis := stage.axis) is None:
            return {}
        if level[axis] == start_of(stage, box)[axis]:
            starts = enumerate(stage.initial, stage.result_count())
            return {f"s{n}": convert(self.value(x, stage, level, {}), stage.types[n].name) for n, x in starts}
        before = level[axis].start - stage.direction
        return {f"s{n}": x[slices(along(level, axis, range(before, before + 1)), box)] for n, x in enumerate(results)}

    def execute(self, statements: tuple[Statement, ...], stage: Stage, box: Box, scope: Scope) -> Scope:
        """The variables after the statements. Every point computes all, and keeps what applies to it."""

        def merged(condition: Array, then: Scope, otherwise: Scope, listed: tuple[Variable, ...]) -> Scope:
            names = (each.name for each in listed if each.name in scope)
            return scope | {name: np.where(condition, then[name], otherwise[name]) for name in names}

        for each in statements:
            match each:
                case Assign(variable, value):
                    scope = scope | {variable.name: convert(self.value(value, stage, box, scope), variable.type.name)}
                case When(condition, listed, then, otherwise):
                    holds = self.value(condition, stage, box, scope)
                    sides = [self.execute(side, stage, box, scope) for side in (then, otherwise)]
                    scope = merged(holds, sides[0], sides[1], listed)
                case Iterate(most, listed, body, done, converged):
                    has_ended = np.array(False)
                    for _ in range(most):
                        scope = merged(has_ended, scope, self.execute(body, stage, box, scope), listed)
                        has_ended = has_ended | self.value(done, stage, box, scope)
                    scope |= {converged.name: has_ended} if converged else {}
        return scope

    def value(self, expression: Expression, stage: Stage, box: Box, scope: Scope) -> Array:
        match expression:
            case Literal():
                result = np.array(expression.value, expression.type.name)
            case Variable():
                result = scope[expression.name]
            case Zero():
                result = np.zeros((), expression.type.name)
            case Outcome():
                result = self.execute(expression.statements, stage, box, scope)[expression.variable.name]
            case Read(index=Index() as index):
                result = self.look_up(expression, index, stage, box, scope)
            case Gather():
                result = self.gather(expression, stage, box, scope)
            case Apply():
                result = operate(expression, [self.value(each, stage, box, scope) for each in expression.operands])
            case Read():
                result = self.read(expression, stage, box, scope)
                if jump := expression.jump:
                    # Where an amount passes its bounds, the program drops what it reads.
                    steps = np.clip(self.value(jump.amount, stage, box, scope), jump.lo, jump.hi) - jump.lo
                    places = steps + np.indices(shape_of(box), sparse=True)[jump.axis]
                    result = np.take_along_axis(result, places, jump.axis)
        assert result.dtype == expression.type.name
        return result

    def read(self, read: Read, stage: Stage, box: Box, scope: Scope) -> Array:
        wire, points = stage.inputs[read.slot], moved(box, read)
        if read.pick is not None:
            wire = Wire(wire.node, read.pick if isinstance(read.pick, int) else int(scope[f"{read.pick.name}.slot"]))
        if read.at is None:
            return self.on(wire, points)
        # A term at a missing neighbour is dropped, so any value serves there.
        rows = self.boxes[wire.node][MESH]
        if not rows:
            return np.zeros(shape_of(points), read.type.name)
        places = self.places(read.at, stage, box, scope).ravel() - rows.start
        return self.on(wire, along(points, MESH, rows)).take(places, MESH, mode="clip")

    def look_up(self, read: Read, index: Index, stage: Stage, box: Box, scope: Scope) -> Array:
        wire, points = stage.inputs[read.slot], moved(box, read)
        table, bounds, entries = self.arrays[wire], self.boxes[wire.node], self.frame.entries_of(wire, index)
        if not table.size:
            return np.zeros(shape_of(points), read.type.name)
        amount = self.value(index.amount, stage, box, scope)
        places: dict[int, Array] = dict(enumerate(np.ix_(*points)))
        places[index.axis] = amount.astype("int64")
        if read.at:
            places[MESH] = self.places(read.at, stage, box, scope)
        ranges = enumerate(bounds if index.axis < len(box) else (*bounds, entries))
        found = table[tuple(np.clip(places[axis], each[0], each[-1]) - each.start for axis, each in ranges)]
        return np.where((amount >= entries.start) & (amount < entries.stop), found, np.array(np.nan, read.type.name))

    def places(self, neighbour: Neighbour, stage: Stage, box: Box, scope: Scope, slot: int | None = None) -> Array:
        """A neighbour's index, for each point."""
        if neighbour.name and slot is None:
            return scope[neighbour.name]
        table = self.frame.tables[stage.inputs[neighbour.table].node]
        rows = self.places(neighbour.origin, stage, box, scope) if neighbour.origin else np.ix_(*box)[MESH]
        column = table.entries[:, neighbour.slots[0] if slot is None else slot]
        return np.asarray(column.take(rows - table.rows.start, mode="clip"))

    def gather(self, gather: Gather, stage: Stage, box: Box, scope: Scope) -> Array:
        name = gather.type.name
        total = convert(np.array(gather.start.value), name)
        for turn, slots in enumerate(zip(*(each.slots for each in gather.neighbours), strict=True)):
            inner, present = dict(scope), np.array(True)
            for neighbour, slot in zip(gather.neighbours, slots, strict=True):
                places = inner[str(neighbour.name)] = self.places(neighbour, stage, box, scope, slot)
                inner |= {f"{neighbour.name}.slot": np.array(slot, "int32"), Gather.total(neighbour): total}
                present = present & (places != NO_NEIGHBOUR)
                if gather.choice:
                    present = present & (self.value(gather.choice, stage, box, scope) == slot)
            term = convert(self.value(gather.term, stage, box, inner), name)
            if gather.operation == "for_slots":
                term = np.where(present, term, np.zeros((), name))
                total = total + total + term if turn else term
                continue
            if weights := gather.weights:
                factor = weights if isinstance(weights, Read) else weights[turn]
                term = convert(self.value(factor, stage, box, inner), name) * term
            # The first slot's term is not added to 0, which would lose the sign of a zero.
            total = np.where(present, total + term if gather.operation == "sum_over" and turn else term, total)
        return total


def evaluate_run(program: Program, case: Case, data: dict[str, Array]) -> Evaluated:
    after = dict(data)
    written = []
    evaluation = Evaluation(program, case, data, result_regions(program, case.frame, case.written))
    for n, (output, box) in enumerate(zip(program.outputs, case.written, strict=True)):
        if all(box):
            kept = tuple(each if axis in output.field.axes else each[:1] for axis, each in enumerate(box))
            written.append(store(after, case, program.target(n), output.field, box, evaluation.on(output.result, kept)))
    return after, written
