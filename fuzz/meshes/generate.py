"""Random programs on a mesh: each value lies on a location, and is read from others through chains of tables."""

from dataclasses import replace
from itertools import count
from random import Random

from generate import Axes, Generator, Room, Value
from programs import (
    MESH,
    REALS,
    Expression,
    Field,
    Gather,
    Literal,
    Neighbour,
    Output,
    Read,
    Stage,
    Table,
    Type,
    Variable,
    Wire,
    apply,
)

LOCATIONS = ("cell", "edge", "vertex")
MOST_TERMS = 8  # Of nested loops over slots. They are unrolled, and so cost compile time.


class MeshGenerator(Generator):
    def __init__(self, seed: int, random: Random) -> None:
        super().__init__(seed, random)
        self.rank = random.choices([1, 2, 3], [2, 9, 1])[0]
        self.order = self.shuffled(tuple(range(self.rank)), 1)
        self.anchors = [axis for axis in range(1, self.rank) if self.chance(0.6)]
        self.locations = random.sample(LOCATIONS, random.choices([1, 2, 3], [2, 6, 2])[0])
        self.tables: dict[Wire, Table] = {}
        self.names = (f"n{n}" for n in count())
        self.operands = 0  # The current stage's first inputs. Tables and weights follow as its reads need them.
        for n, target in enumerate(self.locations):
            self.add_table(self.locations[n - 1], target)  # A ring, so that a chain leads from anywhere to anywhere.
        if self.chance(0.4):
            self.add_table(random.choice(self.locations), random.choice(self.locations))

    def with_slots(self, field: Field, slots: int) -> Field:
        axes = list(field.axes)
        axes.insert(self.random.randint(0, len(axes)), self.rank)
        return replace(field, axes=tuple(axes), slots=slots)

    def add_table(self, location: str, target: str) -> None:
        slots = self.random.choice([1, 2, 2, 2, 3, 3, 4, 6])
        complete, base = self.chance(0.5), self.random.randint(0, 1)
        rows = self.field(self.random.choice(["int32", "int64"]), frozenset([MESH]), location)
        counted = not complete and self.chance(0.35)
        marked = not complete and (not counted or self.chance(0.3))
        table = Table(
            **vars(self.with_slots(rows, slots)),
            target=target,
            complete=complete,
            width=slots if complete else max(slots + self.random.choice([0, 0, 0, 0, -1, 2]), 1),
            base=base,
            missing=(base - 1, -999)[: self.random.randint(1, 2)] if marked else (),
            counts=rows if counted else None,
        )
        self.tables[self.add(table)] = table

    def some_location(self, axes: Axes) -> str | None:
        return self.random.choice(self.locations) if MESH in axes else None

    def stage_count(self) -> int:
        return self.random.choice([1, 2, 2, 3, 3, 4, 5])

    def choose_inputs(self) -> list[Value]:
        inputs = super().choose_inputs()
        updated = [value.location for value in inputs if MESH in value.still]
        self.here = updated[0] if updated else self.random.choice(self.locations)
        self.operands = len(inputs)
        return inputs

    def allowed(self, value: Value, axis: int, room: Room) -> tuple[int, int]:
        return (0, 0) if axis == MESH else super().allowed(value, axis, room)

    def stencil(self, inputs: list[Value], kinds: list[str]) -> Stage:
        if self.chance(0.15):
            return replace(self.piecewise(inputs, kinds, MESH), location=self.here)
        return super().stencil(inputs, kinds)

    def leaves(self, inputs: list[Value], room: Room, share: float) -> list[Expression]:
        slots = [slot for slot in range(self.operands) if self.chance(share)] or [0]
        return [self.read(inputs, slot, room) for slot in [*slots, *slots[: self.chance(0.2)]]]

    def read(self, inputs: list[Value], slot: int, room: Room, may_jump: bool = True) -> Expression:
        slot %= self.operands
        value = inputs[slot]
        if value.location is None or MESH in value.still or (value.location == self.here and self.chance(0.6)):
            return self.shifted(inputs, slot, room, may_jump)
        return self.through(self.chain_to(value.location), None, inputs, slot, room, may_jump)

    def chain_to(self, target: str) -> list[Wire]:
        while True:
            chain, location = [], self.here
            for _ in range(self.random.choices([1, 2, 3, 4], [20, 5, 1, 0.5])[0]):
                chain.append(self.random.choice([n for n, table in self.tables.items() if table.location == location]))
                location = self.tables[chain[-1]].target
            if location == target:
                return chain

    @staticmethod
    def among(inputs: list[Value], value: Value) -> int:
        if value not in inputs:
            inputs.append(value)
        return inputs.index(value)

    def weight(self, inputs: list[Value], table: Table, origin: Neighbour | None, pick: Neighbour | int) -> Read:
        """From a new field with a value for each slot of `table`."""
        axes = frozenset(axis for axis in self.order if axis == MESH or self.chance(0.2))
        field = self.with_slots(self.field(self.random.choice(self.reals), axes, table.location), table.slots)
        value = Value(self.add(field), Type(field.element), axes, location=table.location)
        return Read(self.among(inputs, value), (0,) * self.rank, value.type, at=origin, pick=pick)

    def through(
        self, chain: list[Wire], origin: Neighbour | None, inputs: list[Value], slot: int, room: Room, may_jump: bool
    ) -> Expression:
        """An input at the end of a chain of tables."""
        if not chain:
            return self.shifted(inputs, slot, room, may_jump, origin)
        table = self.tables[chain[0]]
        number = self.among(inputs, Value(chain[0], Type("int32")))
        terms = table.slots
        for link in origin.chain() if origin else []:
            terms *= len(link.slots)
        operation = self.random.choices(["if_present", "sum_over", "fold_over"], [4, 6, 2])[0]
        is_chosen = terms <= MOST_TERMS and self.draws("slots", 0.2)
        operation = "for_slots" if is_chosen or self.draws("slots", 0.15) else operation
        taken: list[tuple[int, ...]] = [tuple(range(table.slots))]
        if operation == "if_present" or terms > MOST_TERMS:
            operation = "if_present"
            taken = [(self.random.randrange(table.slots),) for _ in range(1 if origin else self.random.randint(1, 2))]
        direct = operation == "if_present" and table.complete and self.chance(0.8)
        neighbours = tuple(Neighbour(number, slots, origin, None if direct else next(self.names)) for slots in taken)
        leaves = [self.through(chain[1:], each, inputs, slot, room, may_jump) for each in neighbours]
        if direct:
            return self.bodies.combine(leaves)
        first = neighbours[0]
        if self.chance(0.2):
            leaves.append(self.weight(inputs, table, origin, first if self.chance(0.7) else first.slots[-1]))
        if self.chance(0.1):
            leaves[0] = apply("+", leaves[0], Variable(f"{first.name}.slot", Type("int32", weak=True)))
        if self.chance(0.25):
            local = [n for n in range(self.operands) if inputs[n].location in (None, self.here)]
            leaves += [self.shifted(inputs, n, room, may_jump=False) for n in local[:1] if inputs[n].lookup is None]
        term = self.bodies.combine(self.at_times_in_block(leaves, 0.1))
        if not is_chosen:
            return self.gather(operation, neighbours, term, inputs, table)
        # It also takes slots that the table lacks.
        data = apply("abs", self.bodies.integer(self.weight(inputs, table, origin, 0)))
        choice = apply("-", apply("%", data, Literal(table.slots + 1)), Literal(self.random.randint(0, 1)))
        return replace(self.gather("if_present", neighbours, term, inputs, table), choice=choice)

    def gather(
        self, operation: str, neighbours: tuple[Neighbour, ...], term: Expression, inputs: list[Value], table: Table
    ) -> Gather:
        first = neighbours[0]
        term = apply("int32", term) if term.type.name == "bool" else term
        is_real = term.type.name in REALS
        start = self.bodies.literal() if is_real else Literal(self.random.randint(-3, 3))
        if operation == "fold_over":
            operands = self.random.sample([Variable(Gather.total(first), term.type), term], 2)
            step = apply(self.random.choice(["min", "max", "-"]), *operands)
            return Gather(operation, neighbours, step, term.type, start)
        if operation == "if_present":
            return Gather(operation, neighbours, term, term.type, start if self.chance(0.6) else Literal(0))
        if operation == "for_slots":
            return Gather(operation, neighbours, term, term.type, Literal(0))
        if is_real and self.chance(0.15):
            factors = tuple(self.bodies.literal() for _ in first.slots)
            return Gather(operation, neighbours, term, term.type, Literal(0), factors)
        if self.chance(0.35):
            weight = self.weight(inputs, table, first.origin, first)
            return Gather(operation, neighbours, term, apply("*", weight, term).type, Literal(0), weight)
        return Gather(operation, neighbours, term, term.type, Literal(0))

    def graph(self) -> tuple[list[Value], Value | None]:
        results, updated = super().graph()
        self.home = results[0].location or self.random.choice(self.locations)
        return results, updated

    def output(self, value: Value, shared: Value | None) -> Output:
        fits = shared and value.location in (None, shared.location)
        output = super().output(value, shared if fits else None)
        return output if output.field.location in (None, self.home) else replace(output, own_domain=True)
