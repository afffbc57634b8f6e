"""Cases as the requests that harness.hpp reads, and its replies."""

from typing import NamedTuple

import numpy as np
import plans
from cases import Case
from programs import Call, Field, Number
from regions import Array, Box


def file_order(field: Field, rank: int) -> list[int]:
    """The axes of a field's elements in a request or a reply, the slowest first."""
    return [*(axis for axis in range(rank) if axis not in field.axes), *field.axes[::-1]]


def request(program: Call, case: Case, data: dict[str, Array]) -> bytes:
    def words(*numbers: int) -> bytes:
        return np.array(numbers, "int64").tobytes()

    def bounds(box: Box, axes: tuple[int, ...]) -> bytes:
        return words(*(end for axis in axes for end in (box[axis].start, box[axis].stop)))

    own = [case.written[n] for n in program.own_domains()]
    parts = [words(program.seed, case.threads, plans.COUNT), *(words(*tile) for tile in plans.tiles(case))]
    parts += [bounds(box, program.axes) for box in (case.frame.whole, case.part, *own)]
    parts += [bounds((case.frame.locations[location],), (0,)) for location in program.locations()]
    for n, node in program.arguments().items():
        if isinstance(node, Number):
            parts.append(np.array(case.frame.numbers[n], node.element).tobytes())
    for name, field in program.fields().items():
        layout = case.layouts[name]
        parts.append(bounds(layout.bounds, field.axes))
        if not field.owning:
            parts.append(words(*(layout.strides[axis] for axis in field.axes), layout.before, layout.after))
        parts.append(data[name].transpose(file_order(field, len(layout.bounds))).tobytes())
    return b"".join(parts)


class PlanFacts(NamedTuple):
    """The head of a reply. A backend without a planner leaves zeros."""

    kernels: int
    has_windows: int
    differs_from_default: int
    has_unused: int
    has_uniforms: int
    has_hoisted: int


def parse_reply(program: Call, case: Case, reply: bytes) -> tuple[PlanFacts, dict[str, Array]]:
    """Gives every field after the run."""
    head = np.frombuffer(reply, "int64", len(PlanFacts._fields))
    place = head.nbytes
    fields = {}
    for name, field in program.fields().items():
        order = file_order(field, len(case.layouts[name].bounds))
        shape = [len(case.layouts[name].bounds[axis]) for axis in order]
        stored: Array = np.ndarray(shape, field.element, reply, place)
        fields[name] = stored.transpose(np.argsort(order))
        place += stored.nbytes
    return PlanFacts(*map(int, head)), fields
