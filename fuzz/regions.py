"""The box on which a run needs each node, worked out from the outputs back."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from programs import Body, Level, Limit, Piece, Program, Read, Stage, Wire, walk

Box = tuple[range, ...]  # One range for each axis.


class RefusedError(Exception):
    """The library would be right to refuse this run."""


def along(box: Box, axis: int, indices: range) -> Box:
    return (*box[:axis], indices, *box[axis + 1 :])


def hull(a: Box | None, b: Box) -> Box:
    return tuple(range(min(x.start, y.start), max(x.stop, y.stop)) for x, y in zip(a or b, b, strict=True))


def moved(box: Box, read: Read) -> Box:
    """The points that a read touches from `box`."""
    box = tuple(range(each.start + by, each.stop + by) for each, by in zip(box, read.offset, strict=True))
    if jump := read.jump:
        return along(box, jump.axis, range(box[jump.axis].start + jump.lo, box[jump.axis].stop + jump.hi))
    return box


@dataclass(frozen=True)
class Frame:
    """What fixes the places of pieces, scans and levels."""

    whole: Box
    numbers: dict[int, int | float]  # The plain-number arguments, by node.

    def limit(self, limit: Limit) -> int:
        return int(self.numbers[limit.node]) if isinstance(limit, Wire) else limit

    def level(self, level: Level) -> int:
        whole = self.whole[level.axis]
        return {"first_level": whole[0], "last_level": whole[-1], "at_level": self.limit(level.at)}[level.kind]

    def span(self, piece: Piece, axis: int) -> range:
        lo, hi = self.whole[axis].start, self.whole[axis].stop
        a, b = self.limit(piece.limits[0]), self.limit(piece.limits[-1])
        spans = {"first": (lo, lo + a), "last": (hi - a, hi), "from": (a, hi), "before": (lo, a), "between": (a, b)}
        return range(*spans[piece.kind])

    def runs(self, stage: Stage, box: Box) -> Iterator[tuple[Body, Box]]:
        """Cuts `box` into parts on which one body applies."""
        if stage.axis is None:
            yield stage.bodies[0], box
            return
        pieces = stage.pieces or (Piece("first" if stage.direction > 0 else "last", (1,)),)
        indices = box[stage.axis]
        spans = [*(self.span(piece, stage.axis) for piece in pieces), indices]
        cuts = sorted({end for span in spans for end in (span.start, span.stop) if end in indices} | {indices.stop})
        for lo, hi in pairwise(cuts):
            body = next(body for body, span in zip(stage.bodies, spans, strict=True) if lo in span)
            yield body, along(box, stage.axis, range(lo, hi))

    def computed(self, stage: Stage, box: Box) -> Box:
        """Where a stage runs if it is read on `box`."""
        if stage.axis is None:
            return box
        whole, indices = self.whole[stage.axis], box[stage.axis]
        first, last = (
            max((self.limit(piece.limits[0]) for piece in stage.pieces if piece.kind == kind), default=0)
            for kind in ("first", "last")
        )
        if indices[0] not in whole or indices[-1] not in whole or (first and last and first + last > len(whole)):
            raise RefusedError
        lo = whole.start if stage.direction > 0 else indices.start
        hi = whole.stop if stage.direction < 0 else indices.stop
        return along(box, stage.axis, range(lo, hi))


def regions(program: Program, frame: Frame, written: tuple[Box, ...]) -> dict[int, Box]:
    """Leaves out the nodes that nothing reads."""
    needed: dict[int, Box] = {}

    def need(wire: Wire, box: Box) -> None:
        needed[wire.node] = hull(needed.get(wire.node), box)

    for output, box in zip(program.outputs, written, strict=True):
        if all(box):
            need(output.result, box)
    for n, node in reversed(list(enumerate(program.nodes))):
        if n in needed and isinstance(node, Level):
            need(node.source, along(needed[n], node.axis, range(frame.level(node), frame.level(node) + 1)))
        elif n in needed and isinstance(node, Stage):
            needed[n] = frame.computed(node, needed[n])
            for body, box in frame.runs(node, needed[n]):
                for read in walk(*body):
                    if isinstance(read, Read):
                        need(node.inputs[read.slot], moved(box, read))
    return needed
