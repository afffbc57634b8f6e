"""A reduction or a prefix as plain data."""

from dataclasses import dataclass
from typing import NamedTuple

from programs import Field, Graph, Wire

POSITIONS = ("argmin", "argmax")
FOLDS = ("compose", "latest")  # Neither commutes, and both are exactly associative.
PREFIXES = ("inclusive_prefix", "exclusive_prefix")
MODULUS = 1009  # Of the maps x -> a x + b that `compose` takes.


@dataclass(frozen=True)
class Operation:
    name: str
    values: tuple[Wire, ...]
    element: str  # Of its result, or of the values for a position.
    initial: tuple[int | float, ...]  # If it is given one.
    initial_element: str
    outputs: tuple[tuple[str, Field], ...]  # What the host gets is kept in views of one point.


class Written(NamedTuple):
    result: Wire
    name: str
    field: Field


@dataclass(frozen=True)
class Reduction(Graph):
    form: str  # host, fields, or one of PREFIXES.
    reduced: tuple[int, ...]  # In the order of the domain.
    operations: tuple[Operation, ...]
    shares: bool  # Whether each operation takes the program's one result.
    written: tuple[Written, ...] = ()  # By a run that reduces its other results to the host.

    def results(self) -> tuple[Wire, ...]:
        reduced = (wire for each in self.operations[: 1 if self.shares else None] for wire in each.values)
        return (*(each.result for each in self.written), *reduced)

    def outputs(self) -> dict[str, Field]:
        written = {each.name: each.field for each in self.written}
        return written | dict(output for each in self.operations for output in each.outputs)

    def fields(self) -> dict[str, Field]:
        return super().fields() | self.outputs()
