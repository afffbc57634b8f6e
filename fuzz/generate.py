"""Random programs: their arguments, how their stages are wired and where those read."""

from dataclasses import dataclass, replace
from random import Random

from bodies import Bodies
from programs import (
    MESH,
    REALS,
    Body,
    Expression,
    Field,
    Gather,
    Jump,
    Level,
    Limit,
    Literal,
    Neighbour,
    Node,
    Number,
    Output,
    Position,
    Program,
    Range,
    Read,
    Stage,
    Type,
    Variable,
    Wire,
    apply,
    merge,
    walk,
)

Axes = frozenset[int]
Room = dict[int, tuple[int, int]]  # Along an axis, the offsets that stay inside the whole from where a body applies.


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


class Generator:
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
        return chosen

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

    def body(self, inputs: list[Value], kinds: list[str], room: Room, share: float) -> Body:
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
            self.bodies.step(before, self.leaves(inputs, {axis: behind}, 0.85), state.name)
            for before, state in zip(previous, types, strict=True)
        )
        return Stage(tuple(value.wire for value in inputs), (first, later), types, axis, direction=direction)

    def respelled(self, stage: Stage) -> Stage:
        """At times, a stencil becomes arithmetic, pieces get further ranges, and they or a scan move to the faces."""
        random = self.spelling
        axes = [axis for axis in range(self.rank) if axis != MESH or self.here is None]
        if stage.axis is None:
            parts = list(walk(*stage.bodies[0]))
            is_plain = not any(
                isinstance(x, Gather) or (isinstance(x, Read) and (x.jump or x.at or x.pick is not None)) for x in parts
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
        return replace(stage, staggered=tuple(x for x in stage.anchors() if x in axes and random.random() < 0.25))

    def add_stage(self) -> None:
        inputs = self.choose_inputs()
        count = self.random.choices([1, 2, 3], [15, 4, 1])[0]
        kinds = self.random.choices(["real", "integer", "truth"], [12, 1, 1] if count == 1 else [4, 1, 1], k=count)
        if self.anchors and self.chance(0.5):
            make = self.scan if self.chance(0.55) else self.piecewise
            stage = make(inputs, kinds, self.random.choice(self.anchors))
        else:
            stage = self.stencil(inputs, kinds)
        stage = self.respelled(stage)
        read = [inputs[each.slot] for body in stage.bodies for each in walk(*body) if isinstance(each, Read)]
        own = frozenset(stage.anchors())
        varies = own.union(*(value.varies for value in read))
        anchored = own.union(*(value.anchored for value in read))
        still = frozenset[int]().union(*(value.still for value in read)) - (own if stage.direction else frozenset())
        node = self.add(stage).node
        location = self.here if MESH in varies else None
        for component, result in enumerate(stage.types):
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

        results = [self.unread.pop()]
        for _ in range(self.random.choices([0, 1, 2], [5, 4, 2])[0] + (len(self.unread) > 1)):
            results.append(self.unread.pop() if self.unread and self.chance(0.8) else self.random.choice(self.values))
        self.random.shuffle(results)
        return results, updated

    def program(self) -> Program:
        results, updated = self.graph()
        outputs = (self.output(value, updated if n == len(results) - 1 else None) for n, value in enumerate(results))
        return Program(self.seed, self.shuffled(self.order, 0.3), tuple(self.nodes), tuple(outputs), location=self.home)
