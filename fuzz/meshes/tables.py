"""Random connectivities, and the arrays in which a model would keep them."""

from collections.abc import Iterator
from random import Random

import numpy as np
from programs import Call, Table
from regions import NO_NEIGHBOUR, Array, Connectivity, Frame

UNUSED = 123_456_789  # In the slots past a row's count. It is neither an index nor marked as missing.


def draw_locations(random: Random, call: Call, own: range) -> dict[str, range]:
    """All indices of each location. That of the domain has `own` among them."""
    locations = {}
    for location in call.locations():
        if location == call.location:
            locations[location] = range(own.start - random.choice([0, 0, 1, 20]), own.stop + random.choice([0, 0, 3]))
        else:
            start = random.choice([0, 0, 1, own.start, random.randint(-5000, 5000)])
            locations[location] = range(start, start + 1 + int(len(own) * random.uniform(0.3, 2)))
    return locations


def draw_table(random: Random, table: Table, locations: dict[str, range]) -> Connectivity:
    """Mostly banded, so that a range of rows reaches only some targets. At times a row or a table has no neighbour."""
    rows, targets = locations[str(table.location)], locations[table.target]
    lots = np.random.default_rng(random.getrandbits(32))
    band = random.choice([1, 4, 30, len(targets)])
    centres = np.arange(len(rows))[:, None] * len(targets) // len(rows)
    entries = (centres + lots.integers(-band, band + 1, (len(rows), table.slots))).clip(0, len(targets) - 1)
    entries += targets.start
    if not table.complete:
        absent = lots.random(entries.shape) < random.choices([0, 0.05, 0.3, 0.9, 1], [1, 6, 8, 2, 1])[0]
        absent[:, table.width :] = True
        entries[absent if table.missing else np.logical_or.accumulate(absent, axis=1)] = NO_NEIGHBOUR
    return Connectivity(rows, entries)


def evened(table: Table, given: Connectivity, targets: range) -> Connectivity:
    """With as few links to each target as can be. Adjoints have faster code for such tables."""
    order = np.random.default_rng(len(targets)).permutation(given.entries.size).reshape(given.entries.shape)
    entries = np.where(given.entries == NO_NEIGHBOUR, NO_NEIGHBOUR, targets.start + order % len(targets))
    if not table.complete and table.missing:
        entries[order >= len(targets)] = NO_NEIGHBOUR
    return Connectivity(given.rows, entries)


def stored_tables(lots: np.random.Generator, call: Call, frame: Frame) -> Iterator[tuple[str, Array]]:
    """Each table and its counts, by name."""
    for n, table in call.tables().items():
        given = frame.tables[n].entries[:, : table.width]
        entries = np.pad(given, ((0, 0), (0, table.width - given.shape[1])), constant_values=NO_NEIGHBOUR)
        absent = entries == NO_NEIGHBOUR
        stored = entries - frame.locations[table.target].start + table.base
        stored[absent] = lots.choice(table.missing or [UNUSED], absent.sum())
        if table.counts:
            past = np.logical_and.accumulate(absent[:, ::-1], axis=1)[:, ::-1]
            stored[past] = lots.choice([UNUSED, table.base], past.sum())
            yield f"counts{n}", (~past).sum(axis=1)
        yield f"v{n}", stored
