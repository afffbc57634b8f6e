"""Where a column kernel runs, and the bounds of its fields."""

from random import Random

from cases import Placement, draw_frame, draw_whole, grown
from programs import Field
from regions import Box, along

from columns.syntax import Column


def place(random: Random, call: Column, part: Box) -> Placement:
    levels = part[call.axis]
    frame = draw_frame(random, call, along(draw_whole(random, part), call.axis, levels))
    boxes = {}
    for n, node in enumerate(call.nodes):
        if isinstance(node, Field):
            needed = along(part, call.axis, range(levels.start, levels.stop + (n in call.staggered)))
            start = random.choice([0, 0, 1, -3, 100])
            entries = (range(start, start + random.randint(1, 5)),) if len(part) in node.axes else ()
            boxes[f"v{n}"] = grown(random, needed, [0, 0, 0, 1, 2]) + entries
    return Placement(frame, part, (), boxes)
