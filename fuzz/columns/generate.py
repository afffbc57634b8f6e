"""Random column kernels: their arguments, loops, branches and indices."""

from dataclasses import dataclass, replace
from itertools import count
from random import Random

from bodies import kind_for
from generate import Generator
from programs import AXES, ENTRY, REALS, Element, Expression, Literal, Number, Position, Type, Variable, apply

from columns.plain import plain
from columns.syntax import Assign, Block, Branch, Column, Exit, Loop, Scratch, Statement

INDEX = Type("int32")
Loops = dict[str, tuple[Variable, str]]  # Those around a statement, by dimension: the variable, and its range.


@dataclass(frozen=True)
class Accessor:
    name: str
    element: str
    ranges: dict[str, str]  # Of the dimensions that the body indexes.
    staggered: bool = False


class ColumnGenerator(Generator):
    has_constructs = False

    def __init__(self, seed: int, random: Random) -> None:
        super().__init__(seed, random)
        self.axis = self.rank - 1 if self.chance(0.6) else random.randrange(self.rank)
        self.dimension = AXES[self.axis]
        self.readable: list[Accessor] = []
        self.writable: list[Accessor] = []
        self.staggered: list[int] = []
        self.variables = [Variable(f"x{n}", Type(self.some_element())) for n in range(random.randint(1, 3))]
        self.counters = (Variable(f"n{n}", INDEX) for n in count())

    def accessor(self, name: str, element: str, levels: bool, entries: bool, staggered: bool) -> Accessor:
        dimensions = [self.dimension] * levels + [ENTRY] * entries
        return Accessor(name, element, {each: f"{name}.indices({each})" for each in dimensions}, staggered)

    def add_field(self, is_output: bool) -> Accessor:
        """With levels or on the surface, and with or without a dimension that the domain lacks."""
        entries = self.rank < len(AXES) and self.chance(0.2 if is_output else 0.35)
        levels = not self.nodes or self.chance(0.4 if entries else 0.7)
        share = 1 if is_output else self.random.choice([1, 1, 0.5, 0])
        axes = {axis for axis in self.order if (levels if axis == self.axis else self.chance(share))}
        field = self.field(self.some_element(), frozenset(axes))
        at = self.random.randint(0, len(axes))
        node = self.add(replace(field, axes=(*field.axes[:at], *[self.rank] * entries, *field.axes[at:]))).node
        if staggered := levels and self.chance(0.3):
            self.staggered.append(node)
        return self.accessor(f"v{node}", field.element, levels, entries, staggered)

    def add_any_input(self) -> Accessor:
        if self.chance(0.7):
            return self.add_field(is_output=False)
        if self.chance(0.6):
            element = self.random.choice([*REALS, "int32"])
            return Accessor(f"v{self.add(Number(element)).node}", element, {})
        axis = self.random.choice([self.axis, *self.order])
        ranges = {self.dimension: "levels"} if axis == self.axis else {}
        return Accessor(f"v{self.add(Position(axis)).node}", "int32", ranges)

    def draw_scratch(self, name: str) -> Scratch:
        start = self.random.randint(-1, 1)
        entries = range(start, start + self.random.randint(1, 3)) if self.chance(0.25) else None
        return Scratch(name, self.some_element(), int(self.chance(0.35)), entries)

    def index(self, accessor: Accessor, dimension: str, loops: Loops, by_data: bool) -> Expression:
        own = accessor.ranges[dimension]
        lo, last = Variable(f"{own}.lo()", INDEX), apply("-", Variable(f"{own}.hi()", INDEX), Literal(1))
        counter, indices = loops.get(dimension, (None, None))
        if counter and indices in (own, "levels") and self.chance(0.7):
            above = indices == "levels" and accessor.staggered and self.chance(0.5)
            return apply("+", counter, Literal(1)) if above else counter
        if by_data and self.chance(0.5):
            step = self.bodies.integer(self.leaf(loops, by_data=False))
        elif counter:
            step = Literal(self.random.choice([-2, -1, 1, 3]))
        else:
            return lo if self.chance(0.5) else last
        return apply("clamp", apply("+", counter or lo, step), lo, last)

    def element(self, accessor: Accessor, loops: Loops, by_data: bool = True) -> Element:
        indices = [(dimension, self.index(accessor, dimension, loops, by_data)) for dimension in accessor.ranges]
        if not indices and accessor not in self.writable and self.dimension in loops and self.chance(0.3):
            indices = [(self.dimension, loops[self.dimension][0])]  # An input is constant along what it lacks.
        self.random.shuffle(indices)
        return Element(accessor.name, tuple(indices), Type(accessor.element))

    def leaf(self, loops: Loops, by_data: bool = True) -> Expression:
        if self.chance(0.25):
            return self.random.choice([*self.variables, *(counter for counter, _ in loops.values())])
        return self.element(self.random.choice(self.readable), loops, by_data)

    def assign(self, target: Variable | Element, leaves: list[Expression], updates: bool = True) -> Assign:
        element = target.type.name
        operator = self.random.choice(["", "", "+", "-"]) if updates and element != "bool" else ""
        if updates and not operator and self.chance(0.4):
            value = self.bodies.step(target, leaves, element)
        else:
            value = self.bodies.result(leaves, kind_for(element))
        place = plain(target)
        assert isinstance(place, Variable | Element)
        return Assign(place, operator, plain(value))

    def loop(self, loops: Loops, depth: int) -> Loop:
        """Over the levels or over an argument's own indices, along a dimension that no loop around it has."""
        ranges = [(self.dimension, "levels")] * 8 + [item for each in self.readable for item in each.ranges.items()]
        dimension, indices = self.random.choice([item for item in ranges if item[0] not in loops])
        counter = next(self.counters)
        return Loop(counter, indices, self.chance(0.35), self.block(loops | {dimension: (counter, indices)}, depth + 1))

    def statement(self, loops: Loops, depth: int) -> Statement:
        dimensions = {self.dimension}.union(*(each.ranges for each in self.readable))
        if depth < 3 and len(loops) < len(dimensions) and self.chance(0.25 if loops else 0.75):
            return self.loop(loops, depth)
        if depth < 3 and self.chance(0.35):
            condition = plain(self.bodies.condition(self.leaf(loops), self.leaf(loops)))
            if self.chance(0.35) and loops:
                keyword = self.random.choices(["break", "continue", "return"], [3, 3, 1])[0]
                rare = plain(apply(">", self.element(self.random.choice(self.readable), loops), Literal(1.5)))
                return Branch(condition if keyword == "continue" else rare, (Exit(keyword),))
            return Branch(condition, self.block(loops, depth + 1), self.block(loops, depth + 1)[: self.chance(0.5)])
        leaves = [self.leaf(loops) for _ in range(self.random.randint(1, 3))]
        if self.chance(0.35):
            return self.assign(self.random.choice(self.variables), leaves)
        return self.assign(self.element(self.random.choice(self.writable), loops), leaves)

    def block(self, loops: Loops, depth: int) -> Block:
        return tuple(self.statement(loops, depth) for _ in range(self.random.randint(1, max(4 - depth, 2))))

    def sweep(self, accessor: Accessor, sources: list[Accessor], updates: bool) -> Statement:
        """Assigns to every element, from all of `sources` and the variables."""
        loops = {dimension: (next(self.counters), indices) for dimension, indices in accessor.ranges.items()}
        counters = tuple((dimension, counter) for dimension, (counter, _) in loops.items())
        target = Element(accessor.name, counters, Type(accessor.element))
        leaves: list[Expression] = [*self.variables, *(self.element(each, loops) for each in sources)]
        statement: Statement = self.assign(target, leaves, updates)
        for counter, indices in loops.values():
            statement = Loop(counter, indices, False, (statement,))
        return statement

    def column(self) -> Column:
        outputs = [self.add_field(is_output=True) for _ in range(self.random.choice([1, 2, 2, 3]))]
        inputs = [self.add_any_input() for _ in range(self.random.randint(1, 5))]
        self.writable, self.readable = list(outputs), outputs + inputs
        scratch = tuple(self.draw_scratch(f"w{n}") for n in range(self.random.choice([0, 1, 1, 2])))
        body = []
        for each in scratch:  # It is set before it is read, since the checked backend would report that.
            accessor = self.accessor(each.name, each.element, True, each.entries is not None, each.above > 0)
            body.append(self.sweep(accessor, [self.random.choice(inputs)], updates=False))
            self.writable.append(accessor)
            self.readable.append(accessor)
        body += [self.statement({}, 0) for _ in range(self.random.randint(2, 3))]
        # So that what went to the variables and the scratch shows in an output.
        body.append(self.sweep(outputs[0], [outputs[0], *self.writable[len(outputs) :]], updates=True))
        variables = tuple((x, self.bodies.literal() if x.type.name in REALS else Literal(1)) for x in self.variables)
        return Column(
            self.seed,
            self.shuffled(self.order, 0.3),
            tuple(self.nodes),
            self.axis,
            len(outputs),
            tuple(self.staggered),
            scratch,
            variables,
            tuple(body),
            unchecked=self.chance(0.2),
        )
