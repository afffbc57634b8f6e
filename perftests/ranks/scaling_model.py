"""A model of a step of diffusion on up to 4096 GPUs, from the costs measured on one and an assumed network.

    without overlap = packing + network + run
    with overlap    = packing + max(network, interior) + rim
    network         = latency + 8 messages + bytes / bandwidth

A run, its interior and rim, and packing and unpacking cost what they did on one GPU. Larger parts are scaled: a run by
its points, the others by its side. Staged messages pass through pinned host memory, and direct ones stay on the device.
Each GPU has one rank and its own link. There is no jitter, imbalance or reduction, and congestion does not grow.
Nothing in it depends on the number of ranks but the size of a part, so its weak scaling is level by construction.
"""

import argparse
import bisect
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from functools import partial

from launches import COST_SIDES, HALO, LEVELS, square
from package import Json, Run, rounds
from suite import positive

CUTS = ("whole", "pieces", "interior")
PACKINGS = ("isotach", "twin", "buffered", "staged")
GPUS = (1, 4, 16, 64, 256, 1024, 4096)
NEIGHBOURS = 8
WIDEST_UNCUT = 383
"""The library does not overlap on a part with shorter rows."""


@dataclass(frozen=True)
class Network:
    latency: float = 5
    message: float = 1
    bandwidth: float = 25
    share: float = 0.5

    def time(self, size: float) -> float:
        return self.latency + NEIGHBOURS * self.message + size / (1000 * self.bandwidth * self.share)


@dataclass(frozen=True)
class Costs:
    """Microseconds on one GPU, for the square parts of `COST_SIDES`."""

    run: Sequence[float]
    interior: Sequence[float]
    rim: Sequence[float]
    """What its four runs add to the interior's."""
    own: Sequence[float]
    """The exchange of a rank that is its own neighbour."""
    direct: Sequence[float]
    """Packing, waiting and unpacking, in device memory."""
    staged: Sequence[float]
    """The same through pinned host memory."""


def halo_bytes(side: float) -> float:
    """Of one field of doubles round a square part."""
    return 8 * LEVELS * ((side + 2 * HALO) ** 2 - side**2)


def interpolate(xs: Sequence[float], ys: Sequence[float], x: float) -> float:
    """Level below the first point, and in proportion to `x` above the last."""
    if x <= xs[0]:
        return ys[0]
    if x >= xs[-1]:
        return ys[-1] * x / xs[-1]
    n = bisect.bisect(xs, x)
    return ys[n - 1] + (ys[n] - ys[n - 1]) * (x - xs[n - 1]) / (xs[n] - xs[n - 1])


def excess(times: Sequence[float], others: Sequence[float]) -> list[float]:
    return [max(0, time - other) for time, other in zip(times, others, strict=True)]


def costs_of(measured: Run) -> Costs | None:
    """None if a measurement is missing."""

    def best(start: str) -> float:
        found = (measured.benchmarks[name] for name in measured.measured if name.startswith(f"ranks/gpu/1/{start}"))
        return 1e6 * min((statistics.median(each.times) for each in found), default=0)

    names = [*(("cut", name) for name in CUTS), *(("exchange", name) for name in PACKINGS)]
    series = [[best(f"{kind}/{square(side)}/{name}") for side in COST_SIDES] for kind, name in names]
    if not all(map(all, series)):
        return None
    run, pieces, interior, own, twin, *packings = series
    # On one rank the library packs nothing, so the twin stands in, plus the library's excess for each of two kernels.
    direct, staged = (
        [time + 2 * more for time, more in zip(each, excess(own, twin), strict=True)] for each in packings
    )
    return Costs(run, interior, excess(pieces, interior), own, direct, staged)


def by_points(times: Sequence[float], side: float) -> float:
    return interpolate([n**2 for n in COST_SIDES], times, side**2)


def by_side(times: Sequence[float], side: float) -> float:
    return interpolate(COST_SIDES, times, side)


def step_times(costs: Costs, network: Network, side: float, is_staged: bool) -> tuple[float, float]:
    """With overlap and without."""
    packing = by_side(costs.staged if is_staged else costs.direct, side)
    run, travel = by_points(costs.run, side), network.time(halo_bytes(side))
    without = packing + travel + run
    if side <= WIDEST_UNCUT:
        return without, without
    # What the interior saves on a whole run grows with the side, as the rim does.
    interior = run - by_side(excess(costs.run, costs.interior), side)
    return packing + max(travel, interior) + by_side(costs.rim, side), without


def modelled(scaling: str, costs: Costs, network: Network, sides: Sequence[float]) -> Iterator[Json]:
    """`sides` are of the parts on each count of `GPUS`. One GPU has no messages, and is the base."""
    alone = by_points(costs.run, sides[0]) + by_side(costs.own, sides[0])
    for gpus, side in zip(GPUS, sides, strict=True):
        ideal = alone * (side / sides[0]) ** 2
        for way in ("staged", "direct"):
            times = step_times(costs, network, side, way == "staged") if gpus > 1 else (alone, alone)
            for name, time in zip((way, f"{way}_no_overlap"), times, strict=True):
                facts = {"part": f"{side:g}x{side:g}", "efficiency": ideal / time}
                yield from rounds(f"model/{scaling}/{gpus}/{name}", [time / 1e6], **facts)


def add_options(parser: argparse.ArgumentParser) -> None:
    group, real = parser.add_argument_group("the model's assumptions"), partial(positive, kind=float)
    for name, default, meaning in [
        ("latency", Network.latency, "µs from one rank to a neighbour"),
        ("message", Network.message, "µs that each message adds"),
        ("bandwidth", Network.bandwidth, "GB/s of each GPU's link, in each direction"),
        ("share", Network.share, "the fraction of that which is reached when all ranks send"),
        ("strong-side", 4096, "the points along i and j of the whole, in strong scaling"),
        ("weak-side", 512, "the same for each part, in weak scaling"),
    ]:
        group.add_argument(f"--{name}", type=real, default=default, help=f"{meaning}; default: %(default)s")


def results(measured: Run, options: argparse.Namespace) -> Json | None:
    """A results file's contents, with the context of the measurements and the assumptions."""
    if (costs := costs_of(measured)) is None:
        return None
    network = Network(*(getattr(options, entry.name) for entry in fields(Network)))
    strong = modelled("strong", costs, network, [options.strong_side / math.isqrt(gpus) for gpus in GPUS])
    weak = modelled("weak", costs, network, [options.weak_side] * len(GPUS))
    return {"context": measured.saved_context | asdict(network), "benchmarks": [*strong, *weak]}
