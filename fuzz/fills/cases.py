"""The interior of a fill, the widths of its halos, and what its stencils read."""

from collections.abc import Iterator
from random import Random

from cases import Placement, draw_frame, grown, volume
from programs import Wire
from regions import Box, Frame, RefusedError, along, hull

from fills.syntax import LOWER, MIRRORS, Fill, Line

WIDTHS = [0, 1, 1, 2, 2, 3, 3, 5]
WIDE = [0, 2, 7, 9, 19]  # Beside a few cells, these pass the far side several times.


def inputs_read(line: Line, frame: Frame, is_split: bool) -> Iterator[tuple[Wire, Box]]:
    for side, condition in enumerate(line.conditions):
        if not condition or not (halo := line.halo(side)):
            continue
        if condition.rule in MIRRORS and is_split and len(halo) > line.cells:
            raise RefusedError
        if stencil := condition.stencil:
            points = along(line.span, line.axis, range(min(halo), max(halo) + 1))
            for wire, box in frame.reads(stencil, stencil.bodies[0], points):
                read = box[line.axis]
                if wire != stencil.inputs[0]:
                    yield wire, box
                elif read.stop > line.interior.stop if side == LOWER else read.start < line.interior.start:
                    raise RefusedError


def place(random: Random, call: Fill, part: Box) -> Placement:
    whole = grown(random, part, [0, 0, 1, 4]) if random.random() < 0.3 else part
    for each in call.conditions():
        whole = along(whole, each.axis, part[each.axis]) if each.rule == "periodic" else whole
    frame = draw_frame(random, call, whole)
    fields = call.fields()
    boxes: dict[str, Box] = {}
    for group in call.groups:
        for name in (f"v{n}" for n in group.fields):
            widths = [WIDE if len(each) < 7 and random.random() < 0.4 else WIDTHS for each in part]
            pairs = zip(group.interior(part), widths, strict=True)
            boxes[name] = tuple(grown(random, (indices,), amounts)[0] for indices, amounts in pairs)
            for line in call.lines(group, fields[name], part, whole, boxes[name]):
                for wire, box in inputs_read(line, frame, part[line.axis] != whole[line.axis]):
                    boxes[f"v{wire.node}"] = hull(boxes.get(f"v{wire.node}"), box)
    if max(map(volume, boxes.values())) > 2 * volume(part) + 100_000:
        raise RefusedError
    return Placement(frame, part, (), boxes)
