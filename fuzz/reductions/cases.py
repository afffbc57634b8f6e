"""Where a reduction runs."""

from random import Random

from cases import Placement, add_output, draw_frame, draw_whole, input_boxes
from regions import Box, along

from reductions.syntax import Reduction


def place(random: Random, call: Reduction, part: Box) -> Placement:
    frame = draw_frame(random, call, draw_whole(random, part))
    points = part
    if random.random() < 0.06:
        axis = random.choice(call.axes)
        points = along(part, axis, part[axis][:0])
    written = (points,) * len(call.results())
    boxes = input_boxes(call, frame, written)
    for name in call.outputs():
        add_output(random, boxes, name, part)
    return Placement(frame, points, written, boxes)
