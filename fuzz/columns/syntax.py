"""A column kernel as plain data."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from programs import Call, Element, Expression, Literal, Variable


@dataclass(frozen=True)
class Assign:
    target: Variable | Element
    operator: str  # Of a compound assignment, or empty.
    value: Expression


@dataclass(frozen=True)
class Loop:
    variable: Variable
    indices: str  # As in `levels` or `v1.indices(k)`.
    descends: bool
    body: Block


@dataclass(frozen=True)
class Branch:
    condition: Expression
    then: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Exit:
    keyword: str  # break, continue or return.


Statement = Assign | Loop | Branch | Exit
Block = tuple[Statement, ...]


def every_statement(block: Block) -> Iterator[Statement]:
    for each in block:
        yield each
        if isinstance(each, Loop):
            yield from every_statement(each.body)
        elif isinstance(each, Branch):
            yield from every_statement(each.then + each.otherwise)


@dataclass(frozen=True)
class Scratch:
    name: str
    element: str
    above: int  # Its levels beyond the domain's.
    entries: range | None


@dataclass(frozen=True)
class Column(Call):
    """The body takes the nodes, of which the first are the outputs, and then the scratch."""

    axis: int
    outputs: int
    staggered: tuple[int, ...]  # The fields that have a level more than the domain.
    scratch: tuple[Scratch, ...]
    variables: tuple[tuple[Variable, Literal], ...]
    body: Block
    unchecked: bool

    def serial_axes(self) -> set[int | None]:
        return {self.axis}
