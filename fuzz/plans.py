"""Forced plans: the placements that a program is compiled with, and the tile that each gets in a case."""

from random import Random

from cases import Case
from programs import Call, Graph, Literal, Stage

PLACEMENTS = ("inlined", "windowed", "stored")
MIXES = 2
COUNT = 1 + len(PLACEMENTS) + MIXES
PLANNERS = ("openmp", "cuda")

# 0 leaves a size to the library.
COLUMNS = (0, 1, 3, 7, 17, 33, 100, 129, 257)
ROWS = (0, 1, 2, 3, 5, 7, 13, 33, 1001)


def count_stages(program: Call) -> int:
    """Those that a hint can surely name. Arithmetic may merge, and a stencil of literals alone is only a number."""
    constants: set[int] = set()
    count = 0
    for n, node in enumerate(program.nodes):
        if isinstance(node, Literal) or (isinstance(node, Stage) and {wire.node for wire in node.inputs} <= constants):
            constants.add(n)
        elif isinstance(node, Stage):
            count += not node.is_arithmetic
    return count


def hints(program: Call) -> list[list[str]]:
    """For each plan. The first has none, so only its tile is forced. A mix leaves some stages to the planner."""
    random = Random(program.seed)
    mixes = [random.choices([*PLACEMENTS, None], [2, 3, 2, 1], k=count_stages(program)) for _ in range(MIXES)]
    return [
        [],
        *([f"{placement}<>"] for placement in PLACEMENTS),
        *([f"{placement}<{n}>" for n, placement in enumerate(mix) if placement] for mix in mixes),
    ]


def tiles(case: Case) -> list[tuple[int, int]]:
    random = Random(case.data_seed)
    return [(random.choice(COLUMNS), random.choice(ROWS)) for _ in range(COUNT)]


def forced_runs(backend: str) -> list[str]:
    """The names by which harness.hpp knows the backend under each plan."""
    return [f"{backend}-{n}" for n in range(COUNT)] if backend in PLANNERS else []


def is_run(run: str, program: Call) -> bool:
    """Column kernels and fills have no plan to force. To `checked`, an index outside a look-up table is a fault."""
    if run == "checked":
        return not any(isinstance(node, Stage) and node.lookups for node in program.nodes)
    return isinstance(program, Graph) or "-" not in run


def describe(run: str, program: Call, case: Case) -> str:
    backend, _, plan = run.partition("-")
    if not plan:
        return backend
    columns, rows = tiles(case)[int(plan)]
    return f"{backend} with {', '.join([*hints(program)[int(plan)], f'tile_size{{{columns}, {rows}}}'])}"
