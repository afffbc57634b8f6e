"""Random programs: their arguments, how their stages are wired and where those read."""

from dataclasses import dataclass, replace
from random import Random

from blocks import Blocks
from bodies import Bodies
from bundles import AnyGraph, bundled
from programs import (
    AXES,
    MESH,
    REALS,
    Body,
    Expression,
    Field,
    Gather,
    Index,
    Indexed,
    Jump,
    Level,
    Limit,
    Literal,
    Lookup,
    Neighbour,
    Node,
    Number,
    Outcome,
    Output,
    Position,
    Program,
    Range,
    Read,
    Stage,
    Switch,
    Type,
    Variable,
    Wire,
    apply,
    merge,
    walk,
)

Axes = frozenset[int]
Room = dict[int, tuple[int, int]]  # Along an axis, the offsets that stay inside the whole from where a body applies.

# The share of programs that may have each. With all in every program, plain stencils would be rare.
CONSTRUCTS = {"blocks": 0.5, "recurrences": 0.6, "choose": 0.35, "lookups": 0.35, "bundles": 0.4, "slots": 0.6}


@dataclass(frozen=True)
class Value:
    """A variable of the program, and what limits its use."""

    wire: Wire
    type: Type
    varies: Axes = frozenset()
    anchored: Axes = frozenset()  # Along these it exists only on the whole.
    still: Axes = frozenset()  # An offset along these would reach an input that is updated in place.
    location: str | None = None  # On a mesh.
    staggered: tuple[int, ...] = ()  # Along these it also exists on the face above the whole.
    lookup: int | None = None  # The axis along which it is a look-up table.


class Generator:
    has_constructs = True  # Whether its programs may have any of CONSTRUCTS.

    def __init__(self, seed: int, random: Random) -> None:
        self.seed = seed
        self.random = random
        self.spelling = Random(seed)  # Its choices leave the wiring of a program as it is.
        self.rank = random.choices([1, 2, 3, 4], [1, 3, 15, 1])[0]
        self.reals = random.choice([REALS[:1], REALS[1:], REALS])
        self.bodies = Bodies(random, self.reals)
        self.chance = self.bodies.chance
        self.owning_share = random.choices([1, 0, 0.5], [5, 3, 1])[0]
        self.order = self.shuffled(tuple(range(self.rank)), 0.35)
        self.anchors = random.sample(range(self.rank), min(self.rank, random.choices([0, 1, 2, 3], [6, 9, 4, 1])[0]))
        self.loose = self.chance(0.2)  # Whether it reads anchored stages at offsets that only a part has room for.
        self.nodes: list[Node] = []
        self.values: list[Value] = []
        self.unread: list[Value] = []
        self.home: str | None = None  # On a mesh, the location of the domain,
        self.here: str | None = None  # and that of the stage that is being made.
        self.blocks = Blocks(random, self.bodies)
        self.constructs = {name for name, share in CONSTRUCTS.items() if self.has_constructs and self.chance(share)}

    def draws(self, construct: str, probability: float) -> bool:
        return construct in self.constructs and self.chance(probability)

    def shuffled(self, axes: tuple[int, ...], probability: float) -> tuple[int, ...]:
        return tuple(self.random.sample(axes, len(axes))) if self.chance(probability) else axes

    def add(self, node: Node) -> Wire:
        self.nodes.append(node)
        return Wire(len(self.nodes) - 1)

    def offer(self, value: Value) -> Value:
        self.values.append(value)
        self.unread.append(value)
        return value

    def field(self, element: str, axes: Axes, location: str | None = None) -> Field:
        order = self.shuffled(tuple(axis for axis in self.order if axis in axes), 0.12)
        return Field(element, order, self.chance(self.owning_share), location if MESH in axes else None)

    def some_element(self) -> str:
        return self.random.choice(self.reals if self.chance(0.8) else ["int32", "int32", "int64", "bool"])

    def some_location(self, axes: Axes) -> str | None:
        """For a new input."""
        return None

    def add_input(self, element: str, axes: Axes, in_place: bool = False) -> Value:
        location = self.some_location(axes)
        wire = self.add(self.field(element, axes, location))
        return self.offer(Value(wire, Type(element), axes, still=axes if in_place else frozenset(), location=location))

    def small_input(self) -> Value:
        """A plain number, a number written in the program, a position, or a field of few dimensions or of integers."""
        match self.random.choices(["number", "literal", "position", "flat", "integers"], [4, 1, 3, 4, 2]):
            case ["number"]:
                element = self.random.choice(["float64", "float64", "float32", "int32"])
                return Value(self.add(Number(element)), Type(element.replace("float32", "float64"), weak=True))
            case ["literal"]:
                literal = self.bodies.literal()
                return Value(self.add(literal), literal.type)
            case ["position"]:
                axis = self.random.randrange(self.rank)
                location = self.some_location(frozenset([axis]))
                return Value(self.add(Position(axis, location)), Type("int32"), frozenset([axis]), location=location)
            case ["flat"]:
                axes = self.random.sample(range(self.rank), max(self.rank - self.random.choice([1, 1, 2, 2, 3]), 0))
                return self.add_input(self.random.choice(self.reals), frozenset(axes))
            case _:
                return self.add_input(self.random.choice(["int32", "int32", "int64", "bool"]), frozenset(self.order))

    def choose_inputs(self) -> list[Value]:
        """Mostly values that nothing reads yet, so that few stages are dead; the others make diamonds."""
        # Every fourth program has stages that may be hoisted, or computed on the host.
        if self.seed % 4 == 0 and self.home is None and self.chance(0.4):
            return [self.small_input() for _ in range(self.random.choice([1, 2, 2, 3]))]
        chosen = [self.unread[-1] if self.unread and self.chance(0.85) else self.random.choice(self.values)]
        for _ in range(self.random.choices([0, 1, 2], [3, 6, 1])[0]):
            others = [value for value in self.unread if value not in chosen]
            chosen.append(self.random.choice(others if others and self.chance(0.7) else self.values))
        if self.chance(0.35):
            chosen.append(self.small_input())
        self.unread = [value for value in self.unread if value not in chosen]
        return chosen + (self.lookup_inputs() if self.draws("lookups", 0.4) else [])

    def lookup_inputs(self) -> list[Value]:
        """A look-up table. After one along an axis of the domain comes the position there, for its indices."""
        on_mesh = self.some_location(frozenset([MESH])) is not None
        own = [] if on_mesh or self.rank == len(AXES) else [self.rank]
        if not (axes := [*range(on_mesh, self.rank), *own]):
            return []
        axis = self.random.choice(axes)
        reals = [x for x in self.values if x.type.name in REALS and not x.type.weak and axis not in x.still]
        if axis < self.rank and reals and self.chance(0.55):
            table = reals[-1] if self.chance(0.6) else self.random.choice(reals)
            self.unread = [value for value in self.unread if value != table]
        else:
            others = frozenset(each for each in self.order if each != axis and self.chance(0.6))
            field = self.field(self.random.choice(self.reals), others, self.some_location(others))
            order = list(field.axes)
            order.insert(self.random.randint(0, len(order)), axis)
            wire = self.add(Lookup(**vars(replace(field, axes=tuple(order))), axis=axis))
            table = Value(wire, Type(field.element), others, location=field.location)
        table = replace(table, varies=table.varies - {axis}, anchored=table.anchored - {axis}, lookup=axis)
        return (
            [table] if axis == self.rank else [table, Value(self.add(Position(axis)), Type("int32"), frozenset([axis]))]
        )

    def allowed(self, value: Value, axis: int, room: Room) -> tuple[int, int]:
        if axis in value.still:
            return 0, 0
        if axis in value.anchored:
            lo, hi = room.get(axis, (-1, 1) if self.loose else (0, 0))
            return lo, hi + (axis in value.staggered)
        return -9, 9

    def read(self, inputs: list[Value], slot: int, room: Room, may_jump: bool = True) -> Expression:
        return self.shifted(inputs, slot, room, may_jump)

    def shifted(
        self, inputs: list[Value], slot: int, room: Room, may_jump: bool, at: Neighbour | None = None
    ) -> Expression:
        """A read at random offsets from the stage's own point, or from a neighbour."""
        value = inputs[slot]
        offset = [0] * self.rank
        for _ in range(self.random.choices([0, 1, 2, 3], [5, 10, 3, 1])[0]):
            axis = self.random.choice([*range(self.rank), *room])
            lo, hi = self.allowed(value, axis, room)
            distance = self.random.choice([-1, 1]) * self.random.choices([1, 2, 3, 5, 9], [28, 8, 2, 1, 0.5])[0]
            offset[axis] = min(max(distance, lo), hi)
        if value.lookup is not None:
            offset = [0 if axis == value.lookup else by for axis, by in enumerate(offset)]
            return self.looked_up(Read(slot, tuple(offset), value.type, at=at), value.lookup, inputs, room)
        plain = Read(slot, tuple(offset), value.type, at=at)
        if may_jump and not value.type.weak and self.chance(0.04):
            axis = self.random.randrange(self.rank)
            lo, hi = self.allowed(value, axis, room)
            lo = max(lo - offset[axis], self.random.randint(-3, 0))
            hi = min(hi - offset[axis], self.random.randint(0, 2))
            amount = self.read(inputs, self.random.randrange(len(inputs)), room, may_jump=False)
            if lo < hi:
                return self.within_bounds(plain, Jump(axis, lo, hi, self.bodies.integer(amount)))
        return plain

    def looked_up(self, read: Read, axis: int, inputs: list[Value], room: Room) -> Expression:
        """Mostly drops the NaN that is read outside the table."""
        amount: Expression = Literal(self.random.randint(-1, 2))
        if self.chance(0.85):
            amount = self.bodies.integer(self.read(inputs, 0, room, may_jump=False))
        if axis < self.rank and self.chance(0.85):
            amount = apply("+", Read(read.slot + 1, (0,) * self.rank, Type("int32")), apply("%", amount, Literal(3)))
        read = replace(read, index=Index(axis, amount, axis in inputs[read.slot].staggered))
        return apply("where", apply("isnan", read), self.bodies.literal(), read) if self.chance(0.92) else read

    def within_bounds(self, read: Read, jump: Jump) -> Expression:
        """Clamps the amount, as a read of integers must, or drops the NaN that is read past the bounds."""
        clamped = apply("clamp", jump.amount, Literal(jump.lo), Literal(jump.hi))
        if read.type.name not in REALS or self.chance(0.5):
            return replace(read, jump=replace(jump, amount=clamped))
        return apply("where", apply("==", clamped, jump.amount), replace(read, jump=jump), self.bodies.literal())

    def leaves(self, inputs: list[Value], room: Room, share: float) -> list[Expression]:
        """Reads of about `share` of the inputs."""
        slots = [slot for slot in range(len(inputs)) if self.chance(share)] or [0]
        slots += self.random.choices(slots, k=self.random.choices([0, 1, 2, 4], [5, 4, 2, 0.5])[0])
        return [self.read(inputs, slot, room) for slot in slots]

    def at_times_in_block(self, leaves: list[Expression], probability: float) -> list[Expression]:
        return self.blocks.outcomes(leaves) if self.draws("blocks", probability) else leaves

    def results_of(self, shared: list[Expression], kinds: list[str]) -> Body:
        """Each takes some of `shared`."""
        taken = [[x for x in shared if len(kinds) == 1 or self.chance(0.5)] or shared[-1:] for _ in kinds]
        return tuple(map(self.bodies.result, taken, kinds))

    def body(self, inputs: list[Value], kinds: list[str], room: Room, share: float) -> Body:
        if self.draws("blocks", 0.25 if room else 0.5):
            return self.results_of(self.blocks.outcomes(self.leaves(inputs, room, share)), kinds)
        share = share if len(kinds) == 1 else 0.65
        return tuple(
            self.bodies.literal()
            if kind == "real" and self.chance(0.06 if room else 0.01)
            else self.bodies.result(self.leaves(inputs, room, share), kind)
            for kind in kinds
        )

    def limit(self, axis: int, is_count: bool = False) -> Limit:
        if self.chance(0.25 if is_count else 0.55):
            return self.add(Number("int32", axis, is_count, self.spelling.random() < 0.3))
        return self.random.choice([1, 1, 1, 2, 3]) if is_count else self.random.randint(-3, 6)

    def stencil(self, inputs: list[Value], kinds: list[str]) -> Stage:
        body = self.body(inputs, kinds, {}, 0.95)
        return Stage(tuple(value.wire for value in inputs), (body,), tuple(each.type for each in body))

    def piecewise(self, inputs: list[Value], kinds: list[str], axis: int) -> Stage:
        pieces, bodies, limits = [], [], []
        below = above = 0  # The points at each end that earlier pieces take.
        names = ["first", "last", "between", "from", "before"]
        ends = self.chance(0.4)
        for kind in names[:2] if ends else self.random.choices(names, k=self.random.choice([1, 1, 2, 3])):
            own = tuple(self.limit(axis, kind in names[:2]) for _ in range(1 + (kind == "between")))
            room = {"first": (-below, 2), "last": (-2, above)}.get(kind, (-below, above))
            pieces.append((Range(kind, axis, own),))
            bodies.append(self.body(inputs, kinds, {axis: room}, 0.6))
            limits += [limit for limit in own if isinstance(limit, Wire)]
            if isinstance(own[0], int):
                below = max(below, own[0]) if kind == "first" else below
                above = max(above, own[0]) if kind == "last" else above
        bodies.append(self.body(inputs, kinds, {axis: (-below, above)}, 0.9))
        types = tuple(Type(merge(*(each.type for each in sides))) for sides in zip(*bodies, strict=True))
        return Stage((*(value.wire for value in inputs), *limits), tuple(bodies), types, axis, tuple(pieces))

    def scan(self, inputs: list[Value], kinds: list[str], axis: int) -> Stage:
        direction = self.random.choice([1, -1])
        ahead, behind = ((0, 1), (-1, 0))[::direction]
        first = self.body(inputs, kinds, {axis: ahead if self.chance(0.3) else (0, 0)}, 0.7)
        starts = [merge(each.type) for each in first]
        # The second body can widen the state.
        types = tuple(Type("float64" if name in self.reals and self.chance(0.15) else name) for name in starts)
        sources = self.shuffled(tuple(range(len(types))), 0.5)
        previous = [Variable(f"s{source}", types[source]) for source in sources]
        later = tuple(
            self.bodies.step(before, self.at_times_in_block(self.leaves(inputs, {axis: behind}, 0.85), 0.2), state.name)
            for before, state in zip(previous, types, strict=True)
        )
        return Stage(tuple(value.wire for value in inputs), (first, later), types, axis, direction=direction)

    def initial(self, inputs: list[Value]) -> Literal | Read:
        fields = {n: node for n, value in enumerate(inputs) if isinstance(node := self.nodes[value.wire.node], Field)}
        slots = [n for n, value in enumerate(inputs) if value.lookup is None and value.location in (None, self.here)]
        slots = [n for n in slots if n not in fields or not fields[n].slots]
        if not slots or self.chance(0.5):
            return self.bodies.literal()
        slot = self.random.choice(slots)
        return Read(slot, (0,) * self.rank, inputs[slot].type)

    def recurrence(self, inputs: list[Value], kinds: list[str], axis: int) -> Stage:
        """A scan with one body."""
        initial = tuple(self.initial(inputs) for _ in range(self.random.choice([1, 1, 2, 3])))
        leaves = [self.leaves(inputs, {axis: (0, 0)}, 0.8) for _ in range(len(initial) + 1)]
        fields = {value.type.name for value in inputs if not value.type.weak}
        plain = "float32" if fields.intersection(REALS) == {"float32"} else "float64"
        starts = [plain if each.type == Type("float64", weak=True) else each.type.name for each in initial]
        # The body can widen the state. It is first compiled with the narrow type, so a block takes the state by a cast.
        names = ["float64" if name != "bool" and self.chance(0.15) else name for name in starts]
        state = [Variable(f"s{n}", Type(name)) for n, name in enumerate(names, len(kinds))]
        later = tuple(
            self.bodies.step(before, self.at_times_in_block([*own, apply(names[0], state[0])], 0.25), name)
            for before, own, name in zip(self.random.sample(state, len(state)), leaves, names, strict=False)
        )
        results = self.results_of([*leaves[-1][:2], *state, later[0]], kinds)
        types = tuple(Type(merge(each.type)) for each in results + later)
        wires = tuple(value.wire for value in inputs)
        stage = Stage(wires, (results + later,), types, axis, direction=self.random.choice([1, -1]), initial=initial)
        if self.chance(0.45):
            return stage
        kind = self.random.choice(["first", "last", "between", "from", "before"])
        limits = tuple(self.limit(axis, kind in ("first", "last")) for _ in range(1 + (kind == "between")))
        return replace(
            stage,
            inputs=(*wires, *(each for each in limits if isinstance(each, Wire))),
            bodies=(*stage.bodies, (*(Literal(0) for _ in kinds), *state)),
            pieces=((Range(kind, axis, limits),),),
        )

    def respelled(self, stage: Stage) -> Stage:
        """At times, a stencil becomes arithmetic, pieces get further ranges, and they or a scan move to the faces."""
        random = self.spelling
        axes = [axis for axis in range(self.rank) if axis != MESH or self.here is None]
        if stage.axis is None:
            parts = list(walk(*stage.bodies[0]))
            is_plain = not any(
                isinstance(x, Gather | Outcome)
                or (isinstance(x, Read) and (x.jump or x.at or x.index or x.pick is not None))
                for x in parts
            )
            reads_literal = any(isinstance(self.nodes[wire.node], Literal) for wire in stage.inputs)
            fits = is_plain and not reads_literal and len(stage.types) == 1 and any(isinstance(x, Read) for x in parts)
            return replace(stage, is_arithmetic=fits and random.random() < 0.4)

        def further() -> Range:
            kind = random.choice(["first", "last", "from", "before"])
            return Range(
                kind,
                random.choice(axes),
                (random.randint(1, 2) if kind in ("first", "last") else random.randint(-3, 6),),
            )

        if axes and random.random() < 0.5:
            stage = replace(
                stage, pieces=tuple((*x, *(further() for _ in range(random.randint(0, 2)))) for x in stage.pieces)
            )
        faces = [x for x in stage.anchors() if x in axes and (x == stage.axis or not stage.direction)]
        return replace(stage, staggered=tuple(x for x in faces if random.random() < 0.25))

    def add_stage(self) -> None:
        inputs = self.choose_inputs()
        count = self.random.choices([1, 2, 3], [15, 4, 1])[0]
        kinds = self.random.choices(["real", "integer", "truth"], [12, 1, 1] if count == 1 else [4, 1, 1], k=count)
        if self.anchors and self.chance(0.5):
            make = self.scan if self.chance(0.55) else self.piecewise
            make = self.recurrence if self.draws("recurrences", 0.55) else make
            stage = make(inputs, kinds, self.random.choice(self.anchors))
        else:
            stage = self.stencil(inputs, kinds)
        tables = (Indexed(n, x.lookup, x.lookup in x.staggered) for n, x in enumerate(inputs) if x.lookup is not None)
        self.offer_results(replace(self.respelled(stage), lookups=tuple(tables)), inputs)

    def add_choice(self) -> None:
        """One side is mostly the latest value, and the other often an input that nothing else reads."""
        first = self.values[-1] if self.chance(0.7) else self.random.choice(self.values)
        other = self.small_input() if self.chance(0.4) else self.random.choice(self.values)
        if first.location and other.location not in (None, first.location):
            return
        self.here = first.location or other.location
        sides = self.random.sample([first, other], 2)
        self.unread = [value for value in self.unread if value not in sides]
        element, threshold = self.random.choice([("int32", 1), ("int32", 2), ("float64", 0), ("bool", 0)])
        switch = Switch(self.add(Number(element, is_count=element == "int32")), threshold)
        bodies = tuple((Read(slot, (0,) * self.rank, value.type),) for slot, value in enumerate(sides))
        types = (Type(merge(first.type, other.type)),)
        self.offer_results(Stage(tuple(value.wire for value in sides), bodies, types, switch=switch), sides)

    def offer_results(self, stage: Stage, inputs: list[Value]) -> None:
        read = [inputs[each.slot] for each in stage.reads()]
        own = frozenset(stage.anchors())
        varies = own.union(*(value.varies for value in read))
        anchored = own.union(*(value.anchored for value in read))
        still = frozenset[int]().union(*(value.still for value in read)) - {stage.axis if stage.direction else None}
        node = self.add(stage).node
        location = self.here if MESH in varies else None
        for component, result in enumerate(stage.types[: stage.result_count()]):
            self.offer(Value(Wire(node, component), result, varies, anchored, still, location, stage.staggered))

    def add_level(self) -> None:
        source = self.values[-1] if self.chance(0.7) else self.random.choice(self.values)
        axis = self.random.choice(self.anchors)
        if axis in source.still:
            return
        kind = self.random.choice(["first_level", "last_level", "at_level"])
        wire = self.add(Level(kind, axis, source.wire, self.limit(axis) if kind == "at_level" else 0))
        self.offer(replace(source, wire=wire, varies=source.varies - {axis}, anchored=source.anchored - {axis}))

    def output(self, value: Value, shared: Value | None) -> Output:
        own_domain = self.chance(0.08)
        if shared and isinstance(field := self.nodes[shared.wire.node], Field):
            return Output(value.wire, field, shared.wire.node, own_domain)
        keeps_type = value.type.name not in REALS and self.chance(0.7)
        element = value.type.name if keeps_type else self.random.choice(self.reals)
        axes = value.varies if self.chance(0.6) else frozenset(self.order)
        return Output(value.wire, self.field(element, axes, value.location or self.home), None, own_domain)

    def stage_count(self) -> int:
        return self.random.randint(*self.random.choices([(1, 3), (4, 6), (7, 11)], [8, 9, 3])[0])

    def graph(self) -> tuple[list[Value], Value | None]:
        """Adds inputs and stages. Gives the results, and an input that may be updated in place."""
        everywhere = frozenset(self.order)
        for n in range(self.random.choice([1, 2, 2, 3])):
            self.add_input(self.reals[n % len(self.reals)], everywhere)
        stages = self.stage_count()
        # The stages before this one may read at any offset, since they cannot depend on the updated input.
        updated_from = self.random.randrange(stages) if self.chance(0.3) else None
        updated = None
        for n in range(stages):
            if n == updated_from:
                updated = self.add_input(self.random.choice(self.reals), everywhere, in_place=True)
            self.add_stage()
            if self.anchors and self.chance(0.12):
                self.add_level()
            if self.draws("choose", 0.35):
                self.add_choice()

        results = [self.unread.pop()]
        for _ in range(self.random.choices([0, 1, 2], [5, 4, 2])[0] + (len(self.unread) > 1)):
            results.append(self.unread.pop() if self.unread and self.chance(0.8) else self.random.choice(self.values))
        self.random.shuffle(results)
        return results, updated

    def program(self) -> Program:
        results, updated = self.graph()
        outputs = (self.output(value, updated if n == len(results) - 1 else None) for n, value in enumerate(results))
        order = self.shuffled(self.order, 0.3)
        return self.bundled(Program(self.seed, order, tuple(self.nodes), tuple(outputs), location=self.home))

    def bundled(self, graph: AnyGraph) -> AnyGraph:
        return bundled(self.random, graph) if "bundles" in self.constructs else graph
