"""The measured tables: the two required figures, the exchange beside its twin, and scaling."""

import statistics
from collections.abc import Iterator

from launches import COST_SIDES, HALO, LEVELS, STRONG, TINY, Launch, square, weak
from report import microseconds, table
from results import ratio

MOST_OVER_TWIN = 1.1
LEAST_OF_THREADS = 0.85
FIELDS = {"exchange": "one", "mixed": "four, mixed"}
STEPS = ("overlap", "no_overlap", "no_exchange")
CUTS = ("whole", "pieces", "interior")
PACKINGS = ("isotach", "twin", "buffered", "staged")


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def halo_bytes(side: float) -> float:
    """Of one field of doubles round a square part."""
    return 8 * LEVELS * ((side + 2 * HALO) ** 2 - side**2)


def over_twin(launch: Launch, case: str) -> float | None:
    return ratio(launch.time(case, "isotach"), launch.time(case, "twin"))


def compared_exchanges(launches: list[Launch]) -> Iterator[tuple[Launch, str]]:
    """Leaves out the sizes that are measured only for the model."""
    for launch in launches:
        sizes = (STRONG, weak(launch.ranks))
        for case in launch.samples:
            kind, size = case.split("/")
            if kind in FIELDS and size in sizes:
                yield launch, case


def turns(launches: list[Launch]) -> Iterator[tuple[int, float, float, float]]:
    """The count of cores, and the times of threads, and of ranks with and without overlap."""
    paired = [launch for launch in launches if launch.is_paired]
    for threads, ranks in zip(paired[::2], paired[1::2], strict=False):
        reference = threads.time(f"threads/{STRONG}", "isotach")
        overlap, no_overlap = (ranks.time(f"step/{STRONG}", name) for name in STEPS[:2])
        if reference and overlap and no_overlap:
            yield ranks.ranks, reference, overlap, no_overlap


def required_table(launches: list[Launch]) -> str:
    def row(name: str, required: str, measured: float, values: list[float], is_met: bool) -> list[str]:
        spread = f"{min(values):.2f} to {max(values):.2f}, of {len(values)}"
        return [name, required, figure(measured), spread, "met" if is_met else "**missed**"]

    rows = []
    for device in ("cpu", "gpu"):
        found = (over_twin(*each) for each in compared_exchanges(launches) if each[0].device == device)
        if ratios := [value for value in found if value]:
            name = f"{device.upper()} exchange, time over the twin's, worst case"
            rows.append(row(name, f"at most {MOST_OVER_TWIN}", max(ratios), ratios, max(ratios) <= MOST_OVER_TWIN))
    if times := list(turns(launches)):
        speeds = [threads / overlap for _, threads, overlap, _ in times]
        median = statistics.median(speeds)
        name = f"Speed of {times[0][0]} ranks over {times[0][0]} threads, median turn"
        rows.append(row(name, f"at least {LEAST_OF_THREADS}", median, speeds, median >= LEAST_OF_THREADS))
    return table(["Figure", "Required", "Measured", "Range", "Verdict"], rows)


def exchange_table(launches: list[Launch]) -> str:
    rows = (
        [
            *(launch.device.upper(), str(launch.ranks), launch.parts[case], FIELDS[case.split("/")[0]]),
            *(microseconds(launch.time(case, name)) for name in ("isotach", "twin")),
            figure(over_twin(launch, case)),
        ]
        for launch, case in compared_exchanges(launches)
    )
    return table(["Device", "Ranks", "Part", "Fields", "Isotach, µs", "Twin, µs", "Over the twin"], rows)


def threads_table(launches: list[Launch]) -> str:
    rows = (
        [str(n), *map(microseconds, (threads, *ranks)), *(figure(threads / time) for time in ranks)]
        for n, (_, threads, *ranks) in enumerate(turns(launches), 1)
    )
    return table(["Turn", "Threads, µs", "Ranks, µs", "Without overlap, µs", "Speed over threads", "Without"], rows)


def scaling_table(launches: list[Launch], device: str, is_weak: bool) -> str:
    """The gain is over one rank's overlapped step: a speed-up if strong, and an efficiency if weak."""
    rows, alone = [], None
    for launch in launches:
        sizes = [weak(launch.ranks)] if is_weak else [STRONG, f"{STRONG}:1x{launch.ranks}"]
        for case in (f"step/{size}" for size in sizes):
            if launch.device != device or case not in launch.samples:
                continue
            times = [launch.time(case, name) for name in STEPS]
            alone = times[0] if launch.ranks == 1 else alone
            gains = (figure(ratio(alone, time)) for time in times)
            rows.append([str(launch.ranks), launch.parts[case], *map(microseconds, times), *gains])
    header = ["Ranks", "Part", "Overlap, µs", "Without, µs", "No exchange, µs"]
    return table([*header, "Efficiency" if is_weak else "Speed-up", "Without", "No exchange"], rows)


def cost_table(launches: list[Launch]) -> str:
    rows = (
        [
            size,
            *(microseconds(launch.time(f"cut/{size}", name)) for name in CUTS),
            kibibytes,
            *(microseconds(launch.time(f"exchange/{size}", name)) for name in PACKINGS),
        ]
        for launch in launches
        if (launch.device, launch.ranks) == ("gpu", 1) and launch.samples
        for size, kibibytes in [(TINY, ""), *((square(n), f"{halo_bytes(n) / 1024:.0f}") for n in COST_SIDES)]
    )
    header = ["Part", "Run", "Interior and rim", "Interior", "Halo, KiB", "Exchange with itself", "Twin"]
    return table([*header, "Pack, wait and unpack", "The same, staged"], rows)


def measured_sections(launches: list[Launch]) -> dict[str, str]:
    ordered = sorted((each for each in launches if not each.is_paired), key=lambda each: (each.device, each.ranks))
    notes = list(dict.fromkeys(f"- {each.device.upper()}: {each.hardware}" for each in launches if each.hardware))
    if any(each.samples and each.device == "cpu" and each.threads == 1 and not each.is_bound for each in launches):
        notes.append("- Ranks could not be bound to cores.")
    return {
        "Machine": "\n".join(notes),
        "The exchange and its twin": exchange_table(ordered),
        f"Ranks and threads, at {STRONG}": threads_table(launches),
        f"Strong scaling on the CPU, at {STRONG}": scaling_table(ordered, "cpu", is_weak=False),
        "Weak scaling on the CPU": scaling_table(ordered, "cpu", is_weak=True),
        f"Ranks that share a GPU, at {STRONG}": scaling_table(ordered, "gpu", is_weak=False),
        "Costs on one GPU, in µs": cost_table(ordered),
        "Against the targets": required_table(launches),
        "Errors": "\n".join(f"- {launch}: {error}" for launch in launches for error in launch.errors),
    }
