"""A program as plain data, and the language's rules for the type of each value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import NamedTuple

AXES = ("i", "j", "k", "tracer")
MESH = 0  # The axis that all of a mesh's dimensions, its locations, share.
ENTRY = "entry"  # The dimension of a column kernel's tables.
REALS = ("float32", "float64")
INTEGERS = ("int32", "int64")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
PREDICATES = (*COMPARISONS, "&&", "||", "!", "isnan", "isfinite")
REAL_FUNCTIONS = ("sqrt", "floor", "ceil", "trunc", "round", "fmod")


class Type(NamedTuple):
    name: str  # NumPy's.
    weak: bool = False  # Whether it comes from literals and plain numbers alone.


def promote(*types: Type) -> str:
    """The type that the operands of arithmetic meet in."""
    names = {each.name for each in types}
    if names.isdisjoint(REALS):
        return "int64" if "int64" in names else "int32"
    return "float32" if {each.name for each in types if not each.weak} - {"bool"} == {"float32"} else "float64"


def merge(*types: Type) -> str:
    """The type that the sides of `where`, or the pieces of a stage, meet in."""
    return "bool" if all(each.name == "bool" for each in types) else promote(*types)


@dataclass(frozen=True)
class Literal:
    value: int | float

    @property
    def type(self) -> Type:
        return Type("float64" if isinstance(self.value, float) else "int32", weak=True)


@dataclass(frozen=True)
class Jump:
    """`bounded<lo, hi>(amount)` along an axis."""

    axis: int
    lo: int
    hi: int
    amount: Expression


@dataclass(frozen=True)
class Index:
    """Into a look-up table: a `Lookup`, or any other input on the whole's points along the axis."""

    axis: int
    amount: Expression
    staggered: bool = False


@dataclass(frozen=True)
class Neighbour:
    """A link of a chain, from the stage's own point or from the neighbour `origin`."""

    table: int  # Among the stage's inputs.
    slots: tuple[int, ...]  # One, or all that a loop takes.
    origin: Neighbour | None
    name: str | None = None  # As the parameter of a term. A single neighbour from a complete table needs none.

    def chain(self) -> list[Neighbour]:
        return [*(self.origin.chain() if self.origin else []), self]


@dataclass(frozen=True)
class Read:
    slot: int  # Among the stage's inputs.
    offset: tuple[int, ...]
    type: Type
    jump: Jump | None = None
    at: Neighbour | None = None
    pick: Neighbour | int | None = None  # From a field with a value for each slot: a neighbour's, or a fixed one.
    index: Index | None = None


@dataclass(frozen=True)
class Zero:
    """`zero_like` of an input, which is no read."""

    slot: int
    type: Type


@dataclass(frozen=True)
class Variable:
    """A value that its surroundings give, such as a scan's state or a loop's index. `name` is its C++ spelling."""

    name: str
    type: Type


@dataclass(frozen=True)
class Gather:
    """A term at neighbours. That of a fold is its step, which reads the `Variable` that `total` names."""

    operation: str  # sum_over, fold_over, if_present, or for_slots, whose values are a polynomial's coefficients.
    neighbours: tuple[Neighbour, ...]
    term: Expression
    type: Type
    start: Literal  # The result where no neighbour is present.
    weights: Read | tuple[Literal, ...] | None = None
    choice: Expression | None = None  # The slot of an if_present, if data decides it.

    @staticmethod
    def total(neighbour: Neighbour) -> str:
        return f"{neighbour.name}_total"


@dataclass(frozen=True)
class Element:
    """Of an argument of a column kernel."""

    name: str
    indices: tuple[tuple[str, Expression], ...]  # Each with its dimension.
    type: Type


@dataclass(frozen=True)
class Apply:
    operation: str  # An operator, a function, or the type that is cast to.
    operands: tuple[Expression, ...]
    type: Type


@dataclass(frozen=True)
class Assign:
    variable: Variable
    value: Expression


@dataclass(frozen=True)
class When:
    condition: Expression
    listed: tuple[Variable, ...]
    then: tuple[Statement, ...]
    otherwise: tuple[Statement, ...]


@dataclass(frozen=True)
class Iterate:
    most: int
    listed: tuple[Variable, ...]
    body: tuple[Statement, ...]
    done: Expression
    converged: Variable | None


Statement = Assign | When | Iterate


@dataclass(frozen=True)
class Block:
    starts: tuple[Assign, ...]
    statements: tuple[Statement, ...]


@dataclass(frozen=True)
class Outcome:
    """A variable after a block."""

    block: Block
    variable: Variable

    @property
    def type(self) -> Type:
        return self.variable.type

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        return sliced((*self.block.starts, *self.block.statements), {self.variable})


Expression = Literal | Read | Zero | Variable | Gather | Element | Apply | Outcome
Body = tuple[Expression, ...]


def apply(operation: str, *operands: Expression) -> Apply:
    types = [each.type for each in operands]
    weak = all(each.weak for each in types)
    if operation in PREDICATES:
        name = "bool"
    elif operation == "where":
        name = merge(*types[1:])
    elif operation in ("min", "max"):
        name = merge(*types)
    elif operation in ("bool", *INTEGERS, *REALS):
        name = "float64" if weak and operation in REALS else operation
    elif operation in REAL_FUNCTIONS:
        name = promote(*types, Type("float64", weak=True))
    else:
        name = promote(*types)
    return Apply(operation, operands, Type(name, weak))


def walk(*expressions: Expression, terms: bool = True) -> Iterator[Expression]:
    """Every use of every subexpression, operands first. Without `terms`, only those outside gathers and blocks."""
    for expression in expressions:
        match expression:
            case Apply(operands=operands):
                yield from walk(*operands, terms=terms)
            case Read(jump=Jump(amount=amount)) | Read(index=Index(amount=amount)):
                yield from walk(amount, terms=terms)
            case Element(indices=indices):
                yield from walk(*(index for _, index in indices), terms=terms)
            case Gather(term=term, weights=weights, choice=choice):
                yield from walk(*([choice] if choice else []), terms=terms)
                if terms:
                    yield from walk(term, *([weights] if isinstance(weights, Read) else []))
            case Outcome() if terms:
                for each in nested(expression.statements):
                    yield from walk(own_expression(each))
        yield expression


def own_expression(statement: Statement) -> Expression:
    match statement:
        case Assign(value=expression) | When(condition=expression) | Iterate(done=expression):
            return expression


def nested(statements: tuple[Statement, ...]) -> Iterator[Statement]:
    for each in statements:
        yield each
        if not isinstance(each, Assign):
            yield from nested(each.then + each.otherwise if isinstance(each, When) else each.body)


def sliced(statements: tuple[Statement, ...], wanted: set[Variable]) -> tuple[Statement, ...]:
    """What the variables `wanted` depend on. It adds those that are read. A loop's variables depend on all of it."""

    def note(expression: Expression) -> None:
        wanted.update(each for each in walk(expression) if isinstance(each, Variable))

    kept: list[Statement] = []
    for each in reversed(statements):
        match each:
            case Assign() if each.variable in wanted:
                note(each.value)
                kept.append(each)
            case When() if wanted.intersection(each.listed):
                otherwise = sliced(each.otherwise, wanted)
                kept.append(replace(each, then=sliced(each.then, wanted), otherwise=otherwise))
                note(each.condition)
            case Iterate() if wanted.intersection([*each.listed, each.converged]):
                wanted.update(each.listed)
                note(each.done)
                kept.append(replace(each, body=sliced(each.body, wanted)))
    return tuple(reversed(kept))


@dataclass(frozen=True)
class Group:
    """A bundle or an array of some items of a list, which are given by their places."""

    parts: Shape
    is_array: bool


Shape = tuple[int | Group, ...]  # An empty one leaves every item on its own.


def groups(shape: Shape) -> list[Group]:
    return [inner for each in shape if isinstance(each, Group) for inner in (each, *groups(each.parts))]


def members(shape: Shape) -> list[int]:
    """The items that are in groups."""
    return sorted(each for group in groups(shape) for each in group.parts if isinstance(each, int))


class Wire(NamedTuple):
    node: int
    component: int = 0


Limit = int | Wire  # Written in the program, or a plain integer that is passed to the run.


@dataclass(frozen=True)
class Field:
    element: str
    axes: tuple[int, ...]  # In the order of its bounds. The one after the domain's is `slot`, or else ENTRY.
    owning: bool
    location: str | None = None  # Its dimension along MESH.
    slots: int = 0


@dataclass(frozen=True, kw_only=True)
class Table(Field):
    """A connectivity, and the field that it is made from. That has `width` slots, and the connectivity `slots`."""

    target: str
    complete: bool
    width: int
    base: int
    missing: tuple[int, ...]
    counts: Field | None


@dataclass(frozen=True, kw_only=True)
class Lookup(Field):
    """A field that is passed as a look-up table."""

    axis: int


@dataclass(frozen=True)
class Number:
    """A plain-number argument."""

    element: str
    index_along: int | None = None  # If it is a limit, to be drawn near the domain's indices along this axis.
    is_count: bool = False  # Of the points in a `first` or `last` piece.
    is_computed: bool = False  # Whether the program passes it through arithmetic that leaves it as it is.


@dataclass(frozen=True)
class Position:
    axis: int
    location: str | None = None


@dataclass(frozen=True)
class Level:
    kind: str  # first_level, last_level or at_level.
    axis: int
    source: Wire
    at: Limit = 0


@dataclass(frozen=True)
class Range:
    kind: str  # first, last, from, before or between.
    axis: int
    limits: tuple[Limit, ...]


Piece = tuple[Range, ...]  # It applies in all of them.


class Indexed(NamedTuple):
    """An input of a stage that is read as a look-up table."""

    slot: int
    axis: int
    staggered: bool


class Switch(NamedTuple):
    """The condition of `choose`: that a plain number is greater than `threshold`."""

    number: Wire
    threshold: int


@dataclass(frozen=True)
class Stage:
    """A stencil has one body, a scan has two, and a piecewise stencil has one for each piece and one for the rest.

    A scan with `initial` has the bodies of a piecewise stencil, which give its results and then its state. `choose` has
    one body for each side.
    """

    inputs: tuple[Wire, ...]
    bodies: tuple[Body, ...]
    types: tuple[Type, ...]
    axis: int | None = None  # Of a scan, or of each piece's first range.
    pieces: tuple[Piece, ...] = ()
    direction: int = 0  # Of a scan: 1 or -1.
    location: str | None = None  # Of pieces along MESH.
    staggered: tuple[int, ...] = ()  # The axes along which it lies on the faces.
    is_arithmetic: bool = False  # Whether its body is written in the program, round stencils that only shift.
    initial: tuple[Literal | Read, ...] = ()
    switch: Switch | None = None
    lookups: tuple[Indexed, ...] = ()
    input_shape: Shape = ()
    result_shape: Shape = ()
    state_shape: Shape = ()
    values: tuple[int, ...] = ()  # The inputs that are plain members of bundles.

    def result_count(self) -> int:
        return len(self.types) - len(self.initial)

    def reads(self) -> list[Read]:
        return [each for body in (*self.bodies, self.initial) for each in walk(*body) if isinstance(each, Read)]

    def numbered_inputs(self) -> list[int]:
        """Those that are named as `input<N>`."""
        limits = {limit for piece in self.pieces for each in piece for limit in each.limits}
        initial = [each.slot for each in self.initial if isinstance(each, Read)]
        return [slot for slot, wire in enumerate(self.inputs) if wire in limits] + initial

    def all_pieces(self) -> tuple[Piece, ...]:
        """With that of a scan's first body."""
        if self.direction and self.axis is not None and not self.initial:
            return ((Range("first" if self.direction > 0 else "last", self.axis, (1,)),),)
        return self.pieces

    def anchors(self) -> list[int]:
        own = [] if self.axis is None else [self.axis]
        return sorted({each.axis for piece in self.pieces for each in piece}.union(own))


Node = Field | Number | Literal | Position | Level | Stage


@dataclass(frozen=True)
class Output:
    result: Wire
    field: Field
    in_place: int | None  # The argument that is this very field.
    own_domain: bool


@dataclass(frozen=True)
class Call:
    """One call of the library, of any kind. Its source names the node `n` as `vn`."""

    seed: int
    axes: tuple[int, ...]  # In the order of its domain.
    nodes: tuple[Node, ...]  # Each comes after those that it reads.
    _: KW_ONLY
    location: str | None = None  # Of its domain, on a mesh.
    argument_shape: Shape = ()
    result_shape: Shape = ()

    def arguments(self) -> dict[int, Field | Number]:
        return {n: node for n, node in enumerate(self.nodes) if isinstance(node, Field | Number)}

    def tables(self) -> dict[int, Table]:
        return {n: node for n, node in enumerate(self.nodes) if isinstance(node, Table)}

    def fields(self) -> dict[str, Field]:
        """All arrays, by the names that they have in the source."""
        counts = {f"counts{n}": table.counts for n, table in self.tables().items() if table.counts}
        return {f"v{n}": node for n, node in enumerate(self.nodes) if isinstance(node, Field)} | counts

    def locations(self) -> list[str]:
        return sorted({table.target for table in self.tables().values()})

    def own_domains(self) -> dict[int, str | None]:
        """The outputs that have one, with its location."""
        return {}

    def serial_axes(self) -> set[int | None]:
        """Those along which NumPy takes a step for each point."""
        return {node.axis for node in self.nodes if isinstance(node, Stage) and node.direction}

    def dimension(self, axis: int, location: str | None = None) -> str:
        if axis == len(self.axes):
            return "slot" if self.location else ENTRY
        return (location or self.location or AXES[axis]) if axis == MESH else AXES[axis]


@dataclass(frozen=True)
class Graph(Call):
    """A call that takes a program, and so has a plan."""

    def results(self) -> tuple[Wire, ...]:
        raise NotImplementedError


@dataclass(frozen=True)
class Program(Graph):
    """A run."""

    outputs: tuple[Output, ...]

    def results(self) -> tuple[Wire, ...]:
        return tuple(output.result for output in self.outputs)

    def fields(self) -> dict[str, Field]:
        return super().fields() | {self.target(n): output.field for n, output in enumerate(self.outputs)}

    def own_domains(self) -> dict[int, str | None]:
        return {n: each.field.location or self.location for n, each in enumerate(self.outputs) if each.own_domain}

    def target(self, output: int) -> str:
        shared = self.outputs[output].in_place
        return f"out{output}" if shared is None else f"v{shared}"
