"""The box on which a run needs each node, worked out from the outputs back."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from programs import (
    MESH,
    Body,
    Graph,
    Index,
    Level,
    Limit,
    Outcome,
    Range,
    Read,
    Stage,
    Wire,
    nested,
    own_expression,
    walk,
)

Array = NDArray[Any]
Box = tuple[range, ...]  # One range for each axis.

NO_NEIGHBOUR = -(2**31)


@dataclass(frozen=True)
class Connectivity:
    rows: range
    entries: Array  # By row and slot.

    def reached(self, rows: range, slots: set[int]) -> range:
        """From the least to the greatest neighbour."""
        found = self.entries[np.array(rows, "int64") - self.rows.start][:, sorted(slots)]
        present = found[found != NO_NEIGHBOUR]
        return range(present.min(), present.max() + 1) if present.size else range(0)


class RefusedError(Exception):
    """The library would be right to refuse this run."""


def along(box: Box, axis: int, indices: range) -> Box:
    return (*box[:axis], indices, *box[axis + 1 :])


def hull(a: Box | None, b: Box) -> Box:
    """Where no neighbour is present, a box is empty along the mesh, and still counts along the other axes."""
    pairs = zip(a or b, b, strict=True)
    return tuple(range(min(x.start, y.start), max(x.stop, y.stop)) if x and y else x or y for x, y in pairs)


def moved(box: Box, read: Read) -> Box:
    """The points that a read touches from `box`."""
    box = tuple(range(each.start + by, each.stop + by) for each, by in zip(box, read.offset, strict=True))
    if jump := read.jump:
        return along(box, jump.axis, range(box[jump.axis].start + jump.lo, box[jump.axis].stop + jump.hi))
    return box


@dataclass(frozen=True)
class Frame:
    """What fixes the places of pieces, scans, levels and neighbours."""

    whole: Box
    numbers: dict[int, int | float]  # The plain-number arguments, by node.
    locations: dict[str, range] = field(default_factory=dict)  # The rows and targets of all connectivities.
    tables: dict[int, Connectivity] = field(default_factory=dict)
    location: str | None = None  # Of `whole`.
    entries: dict[int, range] = field(default_factory=dict)  # Of the arguments that are look-up tables.

    def entries_of(self, wire: Wire, index: Index) -> range:
        if wire.node in self.entries:
            return self.entries[wire.node]
        return range(self.whole[index.axis].start, self.whole[index.axis].stop + index.staggered)

    def whole_of(self, stage: Stage, axis: int) -> range:
        if axis == MESH and stage.location and stage.location != self.location:
            return self.locations[stage.location]
        return range(self.whole[axis].start, self.whole[axis].stop + (axis in stage.staggered))

    def limit(self, limit: Limit) -> int:
        return int(self.numbers[limit.node]) if isinstance(limit, Wire) else limit

    def level(self, level: Level) -> int:
        whole = self.whole[level.axis]
        return {"first_level": whole[0], "last_level": whole[-1], "at_level": self.limit(level.at)}[level.kind]

    def span(self, stage: Stage, piece: Range) -> range:
        whole = self.whole_of(stage, piece.axis)
        lo, hi = whole.start, whole.stop
        a, b = self.limit(piece.limits[0]), self.limit(piece.limits[-1])
        spans = {"first": (lo, lo + a), "last": (hi - a, hi), "from": (a, hi), "before": (lo, a), "between": (a, b)}
        return range(*spans[piece.kind])

    def runs(self, stage: Stage, box: Box) -> Iterator[tuple[Body, Box]]:
        """Cuts `box` into parts on which one body applies. Along an axis without points, any body may."""
        if switch := stage.switch:
            yield stage.bodies[0 if self.numbers[switch.number.node] > switch.threshold else 1], box
            return
        pieces = [[(each.axis, self.span(stage, each)) for each in piece] for piece in stage.all_pieces()]

        def cut(axis: int, indices: range) -> list[range]:
            ends = {end for piece in pieces for own, span in piece if own == axis for end in (span.start, span.stop)}
            cuts = sorted({end for end in ends if end in indices} | {indices.start, indices.stop})
            return [range(lo, hi) for lo, hi in pairwise(cuts)] if indices else [indices]

        for part in product(*(cut(axis, indices) for axis, indices in enumerate(box))):
            for body, piece in zip(stage.bodies, [*pieces, []], strict=True):
                if all(not part[axis] or part[axis].start in span for axis, span in piece):
                    yield body, part
                    if all(part[axis] for axis, _ in piece):
                        break

    def hulls(self, stage: Stage, box: Box) -> list[tuple[Body, Box]]:
        """The box around each body's parts."""
        found: dict[int, tuple[Body, Box | None]] = {}
        for body, part in self.runs(stage, box):
            found[id(body)] = body, hull(found.get(id(body), (body, None))[1], part)
        return [(body, points) for body, points in found.values() if points is not None]

    def computed(self, stage: Stage, box: Box) -> Box:
        """Where a stage runs if it is read on `box`."""
        for axis in (axis for axis in stage.anchors() if box[axis]):
            whole, indices = self.whole_of(stage, axis), box[axis]
            ranges = [each for piece in stage.pieces for each in piece if each.axis == axis]
            first, last = (
                max((self.limit(each.limits[0]) for each in ranges if each.kind == kind), default=0)
                for kind in ("first", "last")
            )
            if indices[0] not in whole or indices[-1] not in whole or (first and last and first + last > len(whole)):
                raise RefusedError
            lo = whole.start if stage.direction > 0 and axis == stage.axis else indices.start
            hi = whole.stop if stage.direction < 0 and axis == stage.axis else indices.stop
            box = along(box, axis, range(lo, hi))
        return box

    def reads(self, stage: Stage, part: Body, box: Box, body: Body = ()) -> Iterator[tuple[Wire, Box]]:
        """Those of a `part` of a body. Through one chain of tables they go link by link, through every slot that any
        read of the input takes."""
        reads = [(each, each.at.chain() if each.at else []) for each in walk(*part) if isinstance(each, Read)]
        taken: dict[tuple[int, ...], set[int]] = defaultdict(set)
        for read in (each for each in walk(*part, *body) if isinstance(each, Read)):
            chain = read.at.chain() if read.at else []
            for n, link in enumerate(chain):
                taken[read.slot, n, *(each.table for each in chain)].update(link.slots)
        for read, chain in reads:
            points = moved(box, read)
            if read.index and read.index.axis < len(box):
                points = along(points, read.index.axis, self.entries_of(stage.inputs[read.slot], read.index))
            for n, link in enumerate(chain):
                slots = taken[read.slot, n, *(each.table for each in chain)]
                points = along(points, MESH, self.tables[stage.inputs[link.table].node].reached(points[MESH], slots))
            yield stage.inputs[read.slot], points


def start_of(scan: Stage, box: Box) -> Box:
    """The level of `box` that a scan takes first."""
    assert scan.axis is not None
    return along(box, scan.axis, box[scan.axis][:1] if scan.direction > 0 else box[scan.axis][-1:])


def read_anyway(stage: Stage, body: Body, used: list[int]) -> Body:
    """The reads that stay of the results that are dropped: those of the inputs that others read at neighbours."""
    indirect = {each.slot for each in walk(*(body[n] for n in used)) if isinstance(each, Read) and each.at}
    dropped = (body[n] for n in range(len(stage.types)) if n not in used)
    return tuple(each for each in walk(*dropped) if isinstance(each, Read) and each.slot in indirect)


def idle_reads(body: Body) -> Body:
    """Those of a block that go into no result. They still take place, and so count for all."""
    blocks = {id(each.block): each.block for each in walk(*body) if isinstance(each, Outcome)}.values()
    written = [own_expression(each) for block in blocks for each in nested((*block.starts, *block.statements))]
    used = {id(each) for each in walk(*body)}
    return tuple(each for each in walk(*written) if isinstance(each, Read) and id(each) not in used)


def result_regions(program: Graph, frame: Frame, written: tuple[Box, ...]) -> dict[Wire, Box]:
    """Leaves out what nothing reads. A scan's results share their box, and on a mesh any stage's share their rows."""
    needed: dict[Wire, Box] = {}

    def need(wire: Wire, box: Box) -> None:
        needed[wire] = hull(needed.get(wire), box)

    def pass_through(n: int, stage: Stage) -> None:
        used = [each for each in range(len(stage.types)) if Wire(n, each) in needed]
        if not used:
            return
        around = frame.computed(stage, by_node(needed)[n])
        for result in range(len(stage.types)) if stage.direction else used:
            own = around if stage.direction else needed[Wire(n, result)]
            needed[Wire(n, result)] = own = along(own, MESH, around[MESH]) if program.location else own
            for body, box in frame.hulls(stage, own):
                for wire, points in frame.reads(stage, (body[result], *idle_reads(body)), box, body):
                    need(wire, points)
        if stage.initial:
            for wire, points in frame.reads(stage, stage.initial, start_of(stage, around)):
                need(wire, points)
        for body, box in frame.hulls(stage, around):
            for wire, points in frame.reads(stage, read_anyway(stage, body, used), box, body):
                need(wire, points)

    for result, box in zip(program.results(), written, strict=True):
        if all(box):
            need(result, box)
    for n, node in reversed(list(enumerate(program.nodes))):
        if isinstance(node, Stage):
            pass_through(n, node)
        elif isinstance(node, Level) and Wire(n) in needed:
            need(node.source, along(needed[Wire(n)], node.axis, range(frame.level(node), frame.level(node) + 1)))
    return needed


def by_node(needed: dict[Wire, Box]) -> dict[int, Box]:
    boxes: dict[int, Box] = {}
    for wire, box in needed.items():
        boxes[wire.node] = hull(boxes.get(wire.node), box)
    return boxes


def regions(program: Graph, frame: Frame, written: tuple[Box, ...]) -> dict[int, Box]:
    return by_node(result_regions(program, frame, written))
