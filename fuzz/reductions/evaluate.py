"""What a reduction or a prefix must give. The points that are reduced together lie along the arrays' last axis."""

from collections.abc import Callable
from math import fsum, inf, nextafter, prod

import numpy as np
from cases import Case
from evaluate import Evaluated, Evaluation, convert, shape_of, store
from programs import REALS
from regions import Array, result_regions

from reductions.syntax import MODULUS, POSITIONS, PREFIXES, Operation, Reduction

State = list[Array]


def extreme(a: Array, b: Array, greatest: bool) -> Array:
    zeros = (a == b) & (np.signbit(b) != greatest)
    return np.where((a < b if greatest else b < a) | np.isnan(b) | zeros, b, a)


def earliest(a: State, b: State, greatest: bool) -> State:
    """A state is a value and its point's number, which is -1 for none."""
    beats = (a[0] < b[0] if greatest else b[0] < a[0]) | (np.isnan(b[0]) & ~np.isnan(a[0])) | (a[1] < 0)
    return [np.where(beats, y, x) for x, y in zip(a, b, strict=True)]


COMBINERS: dict[str, Callable[[State, State], State]] = {
    "sum": lambda a, b: [a[0] + b[0]],
    "min": lambda a, b: [extreme(a[0], b[0], greatest=False)],
    "max": lambda a, b: [extreme(a[0], b[0], greatest=True)],
    "argmin": lambda a, b: earliest(a, b, greatest=False),
    "argmax": lambda a, b: earliest(a, b, greatest=True),
    "any": lambda a, b: [a[0] | b[0]],
    "all": lambda a, b: [a[0] & b[0]],
    "compose": lambda f, g: [g[0] * f[0] % MODULUS, (g[0] * f[1] + g[1]) % MODULUS],
    "latest": lambda a, b: [np.where(b[0] > 0, b[0], a[0])],
}


def over_no_points(name: str, element: str) -> tuple[int | float, ...]:
    if name in ("min", "max") and element != "bool":
        ends = (-inf, inf) if element in REALS else (np.iinfo(element).min, np.iinfo(element).max)
        return (ends[name == "min"],)
    return (0, -1) if name in POSITIONS else (name in ("all", "min"),)


def running(operation: Operation, values: State) -> State:
    """The result over the first n points, for each n from 0."""
    name = operation.name.removeprefix("exact_")
    element = "float64" if name == "sum" and operation.element in REALS else operation.element
    state = [convert(each, element) for each in values]
    if name in POSITIONS:
        state.append(np.broadcast_to(np.arange(state[0].shape[-1]), state[0].shape))
    starts = zip(operation.initial or over_no_points(name, element), state, strict=True)
    state = [np.concatenate([np.full((*x.shape[:-1], 1), start, x.dtype), x], axis=-1) for start, x in starts]
    step = 1
    while step < state[0].shape[-1]:
        joined = COMBINERS[name]([each[..., :-step] for each in state], [each[..., step:] for each in state])
        for each, later in zip(state, joined, strict=True):
            each[..., step:] = later
        step *= 2
    return state


def exact_sum(terms: list[float], is_float: bool) -> float:
    """For a float, an inexact sum gets an odd last bit, so that rounding it again is as rounding once."""
    if special := [x for x in terms if not abs(x) < inf]:
        return sum(special)
    total = fsum(terms) + 0.0
    if is_float and (rest := fsum([*terms, -total])) and np.float64(total).view("int64") % 2 == 0:
        return nextafter(total, inf if rest > 0 else -inf)
    return total


def results(call: Reduction, operation: Operation, values: State, points: list[range]) -> State:
    """For each output. `points` has the ranges that are reduced, the fastest first."""
    elements = [field.element for _, field in operation.outputs]
    if operation.name == "exact_sum" and operation.element in REALS:
        element = min(operation.element, *elements, key=REALS.index)
        rows = values[0].reshape(prod(values[0].shape[:-1]), values[0].shape[-1]).tolist()
        totals = [exact_sum([*row, *operation.initial], element == "float32") for row in rows]
        return [np.array(totals).astype(element)]
    wanted = {"inclusive_prefix": slice(1, None), "exclusive_prefix": slice(-1)}.get(call.form, slice(-1, None))
    state = [each[..., wanted] for each in running(operation, values)]
    if operation.name not in POSITIONS:
        return state
    parts, number = [], state[1]
    for indices, element in zip(points, elements, strict=True):
        number, place = np.divmod(number, len(indices) or 1)
        parts.append(np.where(state[1] < 0, np.iinfo(element).min, indices.start + place))
    return parts


def evaluate(call: Reduction, case: Case, data: dict[str, Array]) -> Evaluated:
    after = dict(data)
    written: list[Array] = []
    part = case.part
    box = tuple(range(1) if a in call.reduced and call.form not in PREFIXES else each for a, each in enumerate(part))
    if not all(box):
        return after, written
    evaluation = Evaluation(call, case, data, result_regions(call, case.frame, case.written))
    for wire, name, field in call.written if all(part) else ():
        written.append(store(after, case, name, field, part, evaluation.on(wire, part)))
    kept = [axis for axis in call.axes if axis not in call.reduced]
    order = [*kept, *call.reduced[::-1]]
    points = [part[axis] for axis in call.reduced]
    shape = [*(len(part[axis]) for axis in kept), prod(map(len, points))]
    for operation in call.operations:
        arrays = (evaluation.on(wire, part) if all(part) else np.zeros(shape_of(part)) for wire in operation.values)
        found = results(call, operation, [each.transpose(order).reshape(shape) for each in arrays], points)
        for (name, field), values in zip(operation.outputs, found, strict=True):
            in_place = values.reshape([len(box[axis]) for axis in order]).transpose(np.argsort(order))
            written.append(store(after, case, name, field, box, in_place))
    return after, written
