"""A program as plain data, and the language's rules for the type of each value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

AXES = ("i", "j", "k", "tracer")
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
class Read:
    slot: int  # Among the stage's inputs.
    offset: tuple[int, ...]
    type: Type
    jump: Jump | None = None


@dataclass(frozen=True)
class Previous:
    """A component of a scan's state on the level before."""

    component: int
    type: Type


@dataclass(frozen=True)
class Apply:
    operation: str  # An operator, a function, or the type that is cast to.
    operands: tuple[Expression, ...]
    type: Type


Expression = Literal | Read | Previous | Apply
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


def walk(*expressions: Expression) -> Iterator[Expression]:
    """Every use of every subexpression, operands first."""
    for expression in expressions:
        if isinstance(expression, Apply):
            yield from walk(*expression.operands)
        elif isinstance(expression, Read) and expression.jump:
            yield from walk(expression.jump.amount)
        yield expression


class Wire(NamedTuple):
    node: int
    component: int = 0


Limit = int | Wire  # Written in the program, or a plain integer that is passed to the run.


@dataclass(frozen=True)
class Field:
    element: str
    axes: tuple[int, ...]  # In the order of its bounds.
    owning: bool


@dataclass(frozen=True)
class Number:
    """A plain-number argument."""

    element: str
    index_along: int | None = None  # If it is a limit, to be drawn near the domain's indices along this axis.
    is_count: bool = False  # Of the points in a `first` or `last` piece.


@dataclass(frozen=True)
class Position:
    axis: int


@dataclass(frozen=True)
class Level:
    kind: str  # first_level, last_level or at_level.
    axis: int
    source: Wire
    at: Limit = 0


@dataclass(frozen=True)
class Piece:
    kind: str  # first, last, from, before or between.
    limits: tuple[Limit, ...]


@dataclass(frozen=True)
class Stage:
    """A stencil has one body, a scan has two, and a piecewise stencil has one for each piece and one for the rest."""

    inputs: tuple[Wire, ...]
    bodies: tuple[Body, ...]
    types: tuple[Type, ...]
    axis: int | None = None
    pieces: tuple[Piece, ...] = ()
    direction: int = 0  # Of a scan: 1 or -1.


Node = Field | Number | Literal | Position | Level | Stage


@dataclass(frozen=True)
class Output:
    result: Wire
    field: Field
    in_place: int | None  # The argument that is this very field.
    own_domain: bool


@dataclass(frozen=True)
class Program:
    seed: int
    axes: tuple[int, ...]  # In the order of the run's domain.
    nodes: tuple[Node, ...]  # Each comes after those that it reads.
    outputs: tuple[Output, ...]

    def arguments(self) -> dict[int, Field | Number]:
        return {n: node for n, node in enumerate(self.nodes) if isinstance(node, Field | Number)}

    def fields(self) -> dict[str, Field]:
        """The arrays of a run, by the names that they have in its source."""
        inputs = {f"v{n}": node for n, node in self.arguments().items() if isinstance(node, Field)}
        return inputs | {self.target(n): output.field for n, output in enumerate(self.outputs)}

    def target(self, output: int) -> str:
        shared = self.outputs[output].in_place
        return f"out{output}" if shared is None else f"v{shared}"
