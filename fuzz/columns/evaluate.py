"""What a column kernel must give. All columns go through the body together, and a mask says which are active."""

from dataclasses import dataclass

import numpy as np
from cases import Case
from evaluate import OPERATIONS, Evaluated, Scope, convert, on_axes, operate, shape_of, slices
from programs import ENTRY, Apply, Element, Expression, Field, Literal, Number, Position, Variable
from regions import Array, along

from columns.plain import usual
from columns.syntax import Assign, Block, Branch, Column, Exit, Loop


@dataclass(frozen=True)
class Argument:
    values: Array  # With the axes of the domain, and one for entries.
    ranges: dict[str, range]  # Of the dimensions that the body indexes.


class Columns:
    def __init__(self, call: Column, case: Case, data: dict[str, Array]) -> None:
        """Updates `data`."""
        self.axis, self.dimension = call.axis, call.dimension(call.axis)
        part, levels = case.part, case.part[call.axis]
        self.shape = shape_of(along(part, call.axis, range(1)))
        self.places = np.indices(self.shape, sparse=True)
        self.arguments: dict[str, Argument] = {}
        for n, node in enumerate(call.nodes):
            ranges = {}
            if isinstance(node, Field):
                bounds = case.layouts[f"v{n}"].bounds
                box = along(on_axes(node, part), call.axis, bounds[call.axis])
                values = data[f"v{n}"][slices(box, bounds[: len(part)])]
                ranges = {call.dimension(axis): bounds[axis] for axis in node.axes if axis in (call.axis, len(part))}
            elif isinstance(node, Position):
                values = np.ix_(*part)[node.axis].astype("int32")
                ranges = {self.dimension: levels} if node.axis == call.axis else {}
            else:
                assert isinstance(node, Number)
                values = np.full((1,) * len(part), case.frame.numbers[n], node.element)
            self.arguments[f"v{n}"] = Argument(values if ENTRY in ranges else values[..., None], ranges)
        for each in call.scratch:
            own = range(levels.start, levels.stop + each.above)
            values = np.zeros((*shape_of(along(part, call.axis, own)), len(each.entries or [0])), each.element)
            ranges = {self.dimension: own} | ({ENTRY: each.entries} if each.entries else {})
            self.arguments[each.name] = Argument(values, ranges)

        self.ranges = {"levels": levels}
        for name, argument in self.arguments.items():
            self.ranges |= {f"{name}.indices({dimension})": indices for dimension, indices in argument.ranges.items()}
        self.scope: Scope = {x.name: np.array(start.value).astype(x.type.name) for x, start in call.variables}
        for name, indices in self.ranges.items():
            self.scope |= {
                f"{name}.lo()": np.array(indices.start, "int32"),
                f"{name}.hi()": np.array(indices.stop, "int32"),
            }

    def place(self, element: Element) -> tuple[Array, ...]:
        argument = self.arguments[element.name]
        place = [index % size for index, size in zip(self.places, argument.values.shape, strict=False)] + [np.array(0)]
        for dimension, index in element.indices:
            if indices := argument.ranges.get(dimension):
                at = np.broadcast_to(self.value(index) - indices.start, self.shape)
                assert at.min() >= 0
                place[-1 if dimension == ENTRY else self.axis] = at
        return tuple(place)

    def value(self, expression: Expression) -> Array:
        match expression:
            case Literal():
                result = np.array(expression.value, expression.type.name)
            case Variable():
                result = self.scope[expression.name]
            case Element():
                result = self.arguments[expression.name].values[self.place(expression)]
            case Apply():
                result = operate(expression, [self.value(each) for each in expression.operands])
        assert result.dtype == expression.type.name
        return result

    def assign(self, statement: Assign, active: Array) -> None:
        target, new = statement.target, self.value(statement.value)
        old = self.value(target)
        if statement.operator:
            name = usual(target.type.name, statement.value.type.name)
            new = OPERATIONS[statement.operator](convert(old, name), convert(new, name))
        new = np.where(active, convert(new, target.type.name), old)
        if isinstance(target, Variable):
            self.scope[target.name] = new
        else:
            self.arguments[target.name].values[self.place(target)] = new

    def run(self, block: Block, active: Array, left: dict[str, Array]) -> Array:
        """Returns the columns that get to the block's end, and adds the others to `left` by the keyword they met."""
        for statement in block:
            if not active.any():
                break
            match statement:
                case Assign():
                    self.assign(statement, active)
                case Branch(condition, then, otherwise):
                    holds = convert(self.value(condition), "bool")
                    active = self.run(then, active & holds, left) | self.run(otherwise, active & ~holds, left)
                case Exit(keyword):
                    left[keyword] = left.get(keyword, False) | active
                    active = np.zeros_like(active)
                case Loop(variable, indices, descends, body):
                    inner: dict[str, Array] = {}
                    for n in self.ranges[indices][:: -1 if descends else 1]:
                        self.scope[variable.name] = np.array(n, "int32")
                        active = self.run(body, active, inner) | inner.pop("continue", False)
                    active = active | inner.get("break", False)
        return active


def evaluate(call: Column, case: Case, data: dict[str, Array]) -> Evaluated:
    outputs = {f"v{n}": data[f"v{n}"].copy() for n in range(call.outputs)}
    columns = Columns(call, case, data | outputs)
    columns.run(call.body, np.ones(columns.shape, bool), {})
    return data | outputs, [columns.arguments[name].values for name in outputs]
