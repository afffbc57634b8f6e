"""A halo fill as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass

from programs import Call, Field, Stage
from regions import Box, along

LOWER, UPPER = 0, 1
MIRRORS = ("even_mirror", "odd_mirror")


@dataclass(frozen=True)
class Condition:
    rule: str
    axis: int
    sides: tuple[int, ...]  # Empty for `staggered`.
    constant: int | float = 0
    stencil: Stage | None = None  # Its first input is the group's first field, which stands for each of them.


@dataclass(frozen=True)
class Line:
    """The points of a field along one axis."""

    axis: int
    cells: int
    interior: range  # With the boundary faces.
    bounds: range
    conditions: tuple[Condition | None, ...]  # Of each side, if it applies there.
    span: Box  # What its halos cover along the other axes.

    def is_staggered(self) -> bool:
        return len(self.interior) > self.cells

    def end(self, side: int) -> int:
        return self.interior[0 if side == LOWER else -1]

    def zeros(self) -> list[int]:
        """The boundary faces that lie on an odd mirror."""
        odd = (side for side, each in enumerate(self.conditions) if each and each.rule == "odd_mirror")
        return [self.end(side) for side in odd if self.is_staggered()]

    def halo(self, side: int) -> range:
        """From the interior outwards."""
        if side == LOWER:
            return range(self.bounds.start, self.interior.start)[::-1]
        return range(self.interior.stop, self.bounds.stop)


@dataclass(frozen=True)
class Group:
    fields: tuple[int, ...]  # Nodes.
    conditions: tuple[Condition, ...]

    def is_staggered(self, axis: int) -> bool:
        return any(each.rule == "staggered" and each.axis == axis for each in self.conditions)

    def interior(self, part: Box) -> Box:
        return tuple(range(each.start, each.stop + self.is_staggered(axis)) for axis, each in enumerate(part))


@dataclass(frozen=True)
class Fill(Call):
    groups: tuple[Group, ...]

    def conditions(self) -> list[Condition]:
        return [each for group in self.groups for each in group.conditions]

    def lines(self, group: Group, field: Field, part: Box, whole: Box, bounds: Box) -> Iterator[Line]:
        """In the order in which they are filled. Each spans the halos that earlier ones filled."""
        span = interior = group.interior(part)
        for axis in (axis for axis in self.axes if axis in field.axes):
            touches = (part[axis].start == whole[axis].start, part[axis].stop == whole[axis].stop)
            own = (each for each in group.conditions if each.axis == axis)
            given = {side: each for each in own for side in each.sides if touches[side]}
            yield Line(axis, len(part[axis]), interior[axis], bounds[axis], (given.get(LOWER), given.get(UPPER)), span)
            lower, upper = (bounds[axis] if side in given else interior[axis] for side in (LOWER, UPPER))
            span = along(span, axis, range(lower.start, upper.stop))
