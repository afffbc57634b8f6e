"""What is random at run time: sizes, origins, parts, plain numbers, thread counts, layouts and data."""

from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np
from meshes.tables import draw_locations, draw_table, evened, stored_tables
from programs import MESH, REALS, Call, Field, Graph, Lookup, Number, Program
from regions import Array, Box, Frame, RefusedError, along, hull, regions

AnyCall = TypeVar("AnyCall", bound=Call)

# Around the widths of packs, warps, strips and tiles.
SIZES = sorted({1, 2, 6, 12, 21, 45, 100, 300} | {2**n + by for n in (2, 3, 4, 5, 6, 7, 8, 9, 12) for by in (-1, 0, 1)})
VOLUMES = (30, 500, 2_000, 2_000, 8_000, 8_000, 30_000, 120_000)  # Of a program's cases.
STREAMED_BYTES = 48 << 20  # Of arguments. Beyond this, up to 8 threads stream their outputs past the cache.
LONGEST_SCAN = 600  # NumPy takes a step for each level.
SENTINEL = -7777


@dataclass(frozen=True)
class Layout:
    """Where the elements of a field lie. An owning field takes only the bounds. Distances count elements."""

    bounds: Box  # Along the domain's axes and its own, with one point along those that the field lacks.
    strides: tuple[int, ...]
    before: int  # Unused memory at each end. On the host, a guard page touches an end that has none.
    after: int


class Placement(NamedTuple):
    """Where a call writes, and the box that each field needs for that. A field without one is empty."""

    frame: Frame
    part: Box
    written: tuple[Box, ...]  # For each result of a program.
    boxes: dict[str, Box]


@dataclass(frozen=True)
class Case:
    frame: Frame
    part: Box
    written: tuple[Box, ...]  # For each result of a program.
    layouts: dict[str, Layout]
    threads: int
    data_seed: int


def volume(box: Box) -> int:
    return prod(len(each) for each in box)


def draw_part(random: Random, program: Call, points: int) -> Box:
    axes = random.sample(program.axes, len(program.axes))
    if random.random() < 0.6:
        leading = max(program.fields().values(), key=lambda field: len(field.axes))
        axes.sort(key=lambda axis: axis not in leading.axes[:1])
    scanned = program.serial_axes()
    ranges = {}
    for axis in axes:
        most = min(points, LONGEST_SCAN) if axis in scanned else points
        fitting = [size for size in SIZES if size <= most]
        if axis == axes[-1] and points > 20:
            size = most
        else:
            size = random.choice(fitting[len(fitting) // 3 if points > 20_000 else 0 :])
        points //= size
        start = random.choices([0, random.randint(-size, 3), random.randint(-5000, 5000)], [3, 6, 1])[0]
        ranges[axis] = range(start, start + size)
    return tuple(ranges[axis] for axis in sorted(axes))


def grown(random: Random, box: Box, amounts: list[int]) -> Box:
    return tuple(range(each.start - random.choice(amounts), each.stop + random.choice(amounts)) for each in box)


def draw_number(random: Random, number: Number, whole: Box) -> int | float:
    if number.element == "bool":
        return random.randint(0, 1)
    if number.is_count:
        return random.randint(0, 4)
    if number.index_along is not None:
        return random.randint(whole[number.index_along].start - 1, whole[number.index_along].stop + 1)
    return np.array(random.uniform(-4, 4)).astype(number.element).item()  # type: ignore[no-any-return]


def draw_layout(random: Random, field: Field, box: Box, contiguous: bool) -> Layout:
    """`contiguous` keeps a stride of 1 along the field's first dimension, for which views have kernels of their own."""
    bounds = tuple(each if axis in field.axes else range(1) for axis, each in enumerate(box))
    fixed = 1 if contiguous else 0
    order = [*field.axes[:fixed], *random.sample(field.axes[fixed:], len(field.axes[fixed:]))]
    strides = [0] * len(box)
    span = 1
    for n, axis in enumerate(order):
        strides[axis] = span * (1 if n < fixed else random.choices([1, -1, 2, -3], [12, 4, 2, 1])[0])
        span = abs(strides[axis]) * max(len(bounds[axis]), 1) + random.choice([0, 0, 1, 3, 8])
    before, after = random.choice([(0, 5), (random.randint(1, 17), 0)])
    return Layout(bounds, tuple(strides), before, after)


def draw_whole(random: Random, part: Box) -> Box:
    return grown(random, part, [0, 1, 1, 2, 3, 7]) if random.random() < 0.35 else part


def draw_entries(random: Random, lookup: Lookup, whole: Box) -> range:
    """Round the indices that programs compute: small numbers, or those near a point's own."""
    if lookup.axis == len(whole):
        return range(random.randint(-7, 0), random.randint(1, 9))
    return grown(random, whole, [-1, 0, 0, 1, 3] if len(whole[lookup.axis]) > 2 else [0, 1])[lookup.axis]


def draw_frame(random: Random, call: Call, whole: Box) -> Frame:
    locations = draw_locations(random, call, whole[MESH]) if call.location else {}
    if call.location and random.random() < 0.6:
        whole = along(whole, MESH, locations[call.location])
    numbers = {n: draw_number(random, each, whole) for n, each in call.arguments().items() if isinstance(each, Number)}
    tables = {n: draw_table(random, table, locations) for n, table in call.tables().items()}
    if call.location and random.random() < 0.4:
        tables = {n: evened(table, tables[n], locations[table.target]) for n, table in call.tables().items()}
    entries = {n: draw_entries(random, each, whole) for n, each in call.arguments().items() if isinstance(each, Lookup)}
    return Frame(whole, numbers, locations, tables, call.location, entries)


def input_boxes(graph: Graph, frame: Frame, written: tuple[Box, ...]) -> dict[str, Box]:
    """Exactly what is read, and all of each table."""
    boxes = {f"v{n}": box for n, box in regions(graph, frame, written).items()}
    if max(map(volume, boxes.values()), default=0) > 2 * max(map(volume, written)) + 100_000:
        raise RefusedError
    for n, node in enumerate(graph.nodes):
        if isinstance(node, Field) and node.slots and f"v{n}" in boxes:
            boxes[f"v{n}"] += (range(node.slots),)
        if isinstance(node, Lookup) and node.axis == len(graph.axes) and f"v{n}" in boxes:
            boxes[f"v{n}"] += (frame.entries[n],)
    for n, table in graph.tables().items():
        boxes[f"counts{n}"] = along(frame.whole, MESH, frame.tables[n].rows)
        boxes[f"v{n}"] = (*boxes[f"counts{n}"], range(table.width))
    return boxes


def add_output(random: Random, boxes: dict[str, Box], name: str, written: Box) -> None:
    """An output often has more points than are written."""
    amounts = [0, 0, 1, 2] if volume(written) < 500_000 else [0, 0, 0, 1]
    boxes[name] = hull(boxes.get(name), grown(random, written, amounts))


def own_domain(random: Random, frame: Frame, part: Box, location: str | None) -> Box:
    box = grown(random, part, [-2, -1, 0, 0, 0, 1])
    if location is None:
        return box
    rows = frame.locations[location]
    indices = box[MESH] if location == frame.location else grown(random, (rows,), [0, 0, -1, -len(rows) // 3])[0]
    return along(box, MESH, range(max(indices.start, rows.start), min(indices.stop, rows.stop)))


def place_run(random: Random, program: Program, part: Box) -> Placement:
    frame = draw_frame(random, program, draw_whole(random, part))
    own = {n: own_domain(random, frame, part, location) for n, location in program.own_domains().items()}
    written = tuple(own.get(n, part) for n in range(len(program.outputs)))
    if not any(map(volume, written)):
        raise RefusedError
    boxes = input_boxes(program, frame, written)
    for n, box in enumerate(written):
        add_output(random, boxes, program.target(n), box if all(box) else part)
    return Placement(frame, part, written, boxes)


def draw_case(random: Random, call: AnyCall, place: Callable[[Random, AnyCall, Box], Placement], points: int) -> Case:
    frame, part, written, boxes = place(random, call, draw_part(random, call, points))
    contiguous = random.random() < 0.5 or points > 500_000
    layouts = {}
    for name, field in call.fields().items():
        nowhere = (range(0),) * (len(part) + (len(part) in field.axes))
        layouts[name] = draw_layout(random, field, boxes.get(name, nowhere), contiguous)
    return Case(frame, part, written, layouts, random.choice([1, 2, 3, 4, 5, 8]), random.getrandbits(32))


def initial_data(program: Call, case: Case) -> dict[str, Array]:
    """Noise in the inputs, with some ties and at times a few special values, and sentinels in the outputs."""
    random = np.random.default_rng(case.data_seed)
    special = random.random() < 0.12
    data = {}
    for name, field in program.fields().items():
        shape = tuple(map(len, case.layouts[name].bounds))
        values: Array
        if field.element == "bool":
            values = random.random(shape) < 0.5
        elif name.startswith("out"):
            values = np.full(shape, SENTINEL)
        elif field.element in REALS:
            values = random.uniform(-2, 2, shape)
            lot = random.random(shape)
            values = np.where(lot < 0.1, np.floor(values * 4) / 4 + 0.25, values)
            if special:
                tiny = float(np.finfo(field.element).smallest_normal) / 8
                rare = lot > 0.995
                values[rare] = random.choice([np.nan, np.inf, -np.inf, -0.0, tiny, 3e9, -1e19], rare.sum())
        else:
            values = random.integers(-9, 10, shape)
        data[name] = values.astype(field.element)
    for name, values in stored_tables(random, program, case.frame):
        data[name] = values.reshape(data[name].shape).astype(data[name].dtype)
    return data
