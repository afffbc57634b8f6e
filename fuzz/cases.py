"""What is random at run time: sizes, origins, parts, plain numbers, thread counts, layouts and data."""

from contextlib import suppress
from dataclasses import dataclass
from math import prod
from random import Random
from typing import Any

import numpy as np
from generate import Generator
from numpy.typing import NDArray
from programs import REALS, Field, Number, Program, Stage
from regions import Box, Frame, RefusedError, hull, regions

Array = NDArray[Any]

# Around the widths of packs, warps, strips and tiles.
SIZES = sorted({1, 2, 6, 12, 21, 45, 100, 300} | {2**n + by for n in (2, 3, 4, 5, 6, 7, 8, 9, 12) for by in (-1, 0, 1)})
VOLUMES = (30, 500, 2_000, 2_000, 8_000, 8_000, 30_000, 120_000)  # Of a program's cases.
STREAMED_BYTES = 48 << 20  # Of arguments. Beyond this, up to 8 threads stream their outputs past the cache.
LONGEST_SCAN = 600  # NumPy takes a step for each level.
SENTINEL = -7777


@dataclass(frozen=True)
class Layout:
    """Where the elements of a field lie. An owning field takes only the bounds. Distances count elements."""

    bounds: Box  # Along every axis, with one point along those that the field lacks.
    strides: tuple[int, ...]
    before: int  # Unused memory at each end. On the host, a guard page touches an end that has none.
    after: int


@dataclass(frozen=True)
class Case:
    frame: Frame
    part: Box
    written: tuple[Box, ...]  # For each output.
    layouts: dict[str, Layout]
    threads: int
    data_seed: int


def volume(box: Box) -> int:
    return prod(len(each) for each in box)


def draw_part(random: Random, program: Program, points: int) -> Box:
    axes = random.sample(program.axes, len(program.axes))
    if random.random() < 0.6:
        axes.sort(key=lambda axis: axis not in program.outputs[0].field.axes[:1])
    scanned = {node.axis for node in program.nodes if isinstance(node, Stage) and node.direction}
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


def draw_case(random: Random, program: Program, points: int) -> Case:
    part = draw_part(random, program, points)
    whole = grown(random, part, [0, 1, 1, 2, 3, 7]) if random.random() < 0.35 else part
    arguments = program.arguments()
    frame = Frame(whole, {n: draw_number(random, a, whole) for n, a in arguments.items() if isinstance(a, Number)})
    written = tuple(grown(random, part, [-2, -1, 0, 0, 0, 1]) if each.own_domain else part for each in program.outputs)
    needed = regions(program, frame, written)
    if not needed or max(map(volume, needed.values())) > 2 * points + 100_000:
        raise RefusedError

    boxes = {f"v{n}": box for n, box in needed.items()}
    for n, box in enumerate(written):
        around = grown(random, box if all(box) else part, [0, 0, 1, 2] if points < 500_000 else [0, 0, 0, 1])
        boxes[program.target(n)] = hull(boxes.get(program.target(n)), around)
    nowhere = tuple(range(0) for _ in part)
    contiguous = random.random() < 0.5 or points > 500_000
    layouts = {
        name: draw_layout(random, field, boxes.get(name, nowhere), contiguous)
        for name, field in program.fields().items()
    }
    return Case(frame, part, written, layouts, random.choice([1, 2, 3, 4, 5, 8]), random.getrandbits(32))


def draw(seed: int) -> tuple[Program, list[Case]]:
    """The program with this seed, and its cases. Those that the rules refuse are drawn again."""
    random = Random(seed)
    while True:
        program = Generator(seed, random).program()
        volumes = list(VOLUMES)
        full = [field for field in program.fields().values() if len(field.axes) == len(program.axes)]
        if random.random() < 0.05:
            volumes.append(STREAMED_BYTES * 5 // 4 // sum(np.dtype(field.element).itemsize for field in full))
        cases = []
        for points in volumes:
            for _ in range(100):
                with suppress(RefusedError):
                    cases.append(draw_case(random, program, points))
                    break
        if len(cases) >= len(VOLUMES) - 1:
            return program, cases


def initial_data(program: Program, case: Case) -> dict[str, Array]:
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
    return data
