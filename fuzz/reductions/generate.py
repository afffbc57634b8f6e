"""Random reductions and prefixes. A last stage brings values to a form in which no grouping changes their result."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from random import Random

from generate import Generator, Value
from meshes.generate import MeshGenerator
from programs import REALS, Body, Expression, Field, Literal, Read, Stage, Wire, apply
from regions import RefusedError

from reductions.syntax import FOLDS, MODULUS, POSITIONS, PREFIXES, Operation, Reduction, Written

WEIGHTS = {"sum": 5, "exact_sum": 4, "min": 2, "max": 2, "argmin": 2, "argmax": 2, "any": 1, "all": 1}
WEIGHTS |= {"compose": 2, "latest": 1}
GRAIN = 2**20  # Multiples of its inverse, up to 8 in size, add exactly in double but not in float.


def exactly_summable(x: Expression) -> Body:
    whole = apply("trunc", apply("*", apply("clamp", x, Literal(-8), Literal(8)), Literal(GRAIN)))
    return (apply("/", whole, Literal(GRAIN)),)


def affine_map(x: Expression) -> Body:
    """Its slope is never 0, so that every point counts."""
    number = apply("abs", apply("%", apply("int32", apply("*", x, Literal(1000))), Literal(MODULUS - 1)))
    return apply("+", apply("%", number, Literal(97)), Literal(1)), number


class Operations:
    """Those of one call, on the results of a generator's program."""

    def __init__(self, generator: Generator, form: str, updated: Value | None) -> None:
        self.generator = generator
        self.random = generator.random
        self.form = form
        self.updated = updated if form != "fields" and updated and updated.location == generator.home else None
        self.axes = generator.shuffled(generator.order, 0.4)
        size = {"host": len(self.axes), "fields": self.random.randint(1, len(self.axes))}.get(form, 1)
        self.reduced = tuple(sorted(self.random.sample(self.axes, size), key=self.axes.index))
        self.names = (f"out{n}" for n in count())

    def staged(self, value: Value, body_of: Callable[[Expression], Body]) -> list[Value]:
        body = body_of(Read(0, (0,) * len(self.axes), value.type))
        node = self.generator.add(Stage((value.wire,), (body,), tuple(each.type for each in body))).node
        return [replace(value, wire=Wire(node, n), type=each.type) for n, each in enumerate(body)]

    def prepared(self, name: str, value: Value) -> list[Value]:
        if name == "sum" and value.type.name in REALS:
            return self.staged(value, exactly_summable)
        if name == "compose":
            return self.staged(value, affine_map)
        if name in ("any", "all") and self.generator.chance(0.7):
            return self.staged(value, lambda x: (apply(">" if name == "any" else "<", x, Literal(1.9)),))
        return [value]

    def output(self, elements: tuple[str, ...]) -> tuple[str, Field]:
        """In one of `elements`, of which the first is the type that the host gets."""
        if self.form == "host":
            return next(self.names), Field(elements[0], (), owning=False)
        if self.updated and self.updated.type.name in elements:
            node, self.updated = self.updated.wire.node, None
            field = self.generator.nodes[node]
            assert isinstance(field, Field)
            return f"v{node}", field
        axes = frozenset(self.axes).difference(() if self.form in PREFIXES else self.reduced)
        return next(self.names), self.generator.field(self.random.choice(elements), axes, self.generator.home)

    def written(self, value: Value) -> Written:
        """Unlike a plain run's, the output needs every dimension of the domain."""
        output = self.generator.output(replace(value, varies=frozenset(self.axes)), self.updated)
        self.updated = None
        return Written(value.wire, next(self.names) if output.in_place is None else f"v{output.in_place}", output.field)

    def operation(self, name: str, values: list[Value]) -> Operation:
        given = element = start = values[0].type.name
        initial: tuple[int | float, ...] = ()
        if name in FOLDS:
            initial = (5, 7) if name == "compose" else (1,)
        elif name in ("any", "all"):
            element = "bool"
        elif name not in POSITIONS and self.generator.chance(0.35):
            start = self.random.choice(REALS if given in REALS else ["int32", "int64"])
            initial = (self.random.choice([0.0, 0.5, -1.25] if given in REALS else [0, 3, -2]),)
            element = "int64" if given == "int64" else start
        elif name in ("sum", "exact_sum") and given not in REALS:
            element = "int64"

        if name in POSITIONS:
            outputs = tuple(self.output(("int64", "int32")) for _ in self.reduced)
        elif element in REALS:
            # The manual leaves open whether a sum of floats is rounded to float on its way to a double output.
            outputs = (self.output((element, "float32", *([] if name == "sum" else ["float64"]))),)
        else:
            outputs = tuple(self.output((element,)) for _ in values)
        return Operation(name, tuple(value.wire for value in values), element, initial, start, outputs)


def generate(seed: int, random: Random) -> Reduction:
    generator = MeshGenerator(seed, random) if random.random() < 0.25 else Generator(seed, random)
    results, updated = generator.graph()
    results = [value for value in results if not value.type.weak and value.location in (None, generator.home)]
    if not results:
        raise RefusedError
    form = random.choices(["host", "fields", *PREFIXES], [5, 4, 2, 2])[0]
    maker = Operations(generator, form, updated)
    written: tuple[Written, ...] = ()
    if form == "host" and generator.chance(0.55):
        written = tuple(map(maker.written, random.choices(results, k=random.randint(1, 2))))
    shares = not written and generator.chance(0.3)
    barred = {"exact_sum": form in PREFIXES, "compose": shares}
    weights = [0 if barred.get(name) else weight for name, weight in WEIGHTS.items()]
    names = random.choices(list(WEIGHTS), weights, k=random.randint(2, 3) if shares else len(results))
    if shares:
        taken = [maker.prepared("sum" if "sum" in names else names[0], results[0])] * len(names)
    else:
        taken = [maker.prepared(name, value) for name, value in zip(names, results, strict=True)]
    operations = tuple(map(maker.operation, names, taken))
    nodes = tuple(generator.nodes)
    call = Reduction(seed, maker.axes, nodes, form, maker.reduced, operations, shares, written, location=generator.home)
    return generator.bundled(call)
