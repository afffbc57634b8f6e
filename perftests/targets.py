"""The figures that Isotach must reach, and the goals beyond them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from results import Case, Compilations, Key, Results, ratio

MAIN_SIZE = "512x512x80"
AWKWARD_SIZE = "499x371x61"
TENFOLD_SIZE = "1620x1620x80"
GIVEN_MESH = "mesh"
LARGE_SIZES = (MAIN_SIZE, AWKWARD_SIZE, "1024x1024x80")
LAUNCH = Key("gpu", "launch", "32x8x2", "double")


@dataclass(frozen=True)
class Figure:
    """A figure without `required` is only reported."""

    name: str
    measured: float | None
    required: float | None = None
    goal: float | None = None
    lower_is_better: bool = False

    def verdict(self) -> str:
        if self.measured is None or self.required is None or self.goal is None:
            return ""
        sign = -1 if self.lower_is_better else 1
        if sign * self.measured >= sign * self.goal:
            return "goal met"
        return "met" if sign * self.measured >= sign * self.required else "MISSED"


def mesh_figures(regular: Case, shuffled: Case, given: Case, precision: str) -> Iterator[Figure]:
    """These are only reported."""
    yield Figure(f"nabla over its stages stored, {precision}", regular.speed_over("isotach_stored"))
    for layout in ("levels", "index"):
        ours, renumbered = f"isotach/{layout}", f"isotach_renumbered/{layout}"
        measured = {
            "efficiency": regular.efficiency(ours),
            "efficiency on the given mesh": given.efficiency(ours),
            "efficiency when shuffled": shuffled.efficiency(ours),
            "efficiency when shuffled and renumbered": shuffled.efficiency(renumbered),
            "gain of renumbering": shuffled.speed_over(ours, renumbered),
        }
        yield from (Figure(f"nabla, {layout} fastest, {name}, {precision}", value) for name, value in measured.items())


def device_figures(results: Results, device: str, precision: str) -> Iterator[Figure]:
    def case(kernel: str, size: str = MAIN_SIZE) -> Case:
        return results.cases.get(Key(device, kernel, size, precision), Case())

    def figure(
        name: str, measured: float | None, required: float, goal: float, applies: bool = True, at_most: bool = False
    ) -> Figure:
        if applies and precision == "double":
            return Figure(f"{name}, {precision}", measured, required, goal, lower_is_better=at_most)
        return Figure(f"{name}, {precision}", measured)

    diffusion, advection, dot, nabla = case("diffusion"), case("advection"), case("dot"), case("nabla")
    exact_time = ratio(dot.time("isotach_exact"), dot.time("isotach"))
    efficiency = diffusion.efficiency("isotach")
    if device == "gpu":
        yield figure("copy, efficiency", case("copy").efficiency("isotach"), 0.90, 0.98)
        yield figure("`iso::copy`, efficiency", case("copy").efficiency("isotach_copy"), 0.90, 0.98)
        bounds = (0.92, 0.99) if precision == "double" else (0.83, 0.95)
        yield Figure(f"diffusion, efficiency, {precision}", efficiency, *bounds)
        yield figure("advection, efficiency", advection.efficiency("isotach"), 0.72, 0.90)
        yield figure("nabla, efficiency", nabla.efficiency("isotach"), 0.70, 0.90)
        yield figure("dot, efficiency", dot.efficiency("isotach"), 0.90, 0.98)
        yield figure("dot, time of `exact_sum` over `sum`", exact_time, 1.3, 1.02, at_most=True)
    else:
        yield figure("diffusion, efficiency (judged on 16 cores)", efficiency, 0.80, 0.95, results.threads == 16)
        for size in LARGE_SIZES:
            speed = case("diffusion", size).speed_over("floor/plain")
            name = f"diffusion {size} over plain stores (judged on 2 cores)"
            yield figure(name, speed, 0.80, 1.2, results.threads == 2)
        name = "advection, efficiency (judged on 16 cores)"
        yield figure(name, advection.efficiency("isotach"), 0.65, 0.90, results.threads == 16)
        name = "nabla, efficiency (judged on 16 cores)"
        yield figure(name, nabla.efficiency("isotach"), 0.65, 0.90, results.threads == 16)
        yield figure("dot, time of `exact_sum` over `sum`", exact_time, 2.5, 1.1, at_most=True)
    yield figure("diffusion over GridTools' best", diffusion.speed_over("gridtools"), 1.10, 1.25)
    yield figure("advection over GridTools' best", advection.speed_over("gridtools"), 1.35, 1.8)
    yield figure("nabla over GridTools' best", nabla.speed_over("gridtools"), 1.05, 1.4, device == "gpu")
    yield from mesh_figures(nabla, case("nabla_shuffled"), case("nabla", GIVEN_MESH), precision)
    yield figure("weno over the best twin", case("weno").speed_over("twin"), 0.95, 1.2)
    steps = case("four_steps")
    required = 2.7 if device == "gpu" else 2.6
    yield figure("four steps over four runs of one", steps.speed_over("isotach_stepwise"), required, 4.0)
    yield Figure(
        f"the twin's four steps over those four runs, {precision}", steps.speed_over("isotach_stepwise", "twin")
    )
    for kernel in dict.fromkeys(key.kernel for key in results.cases):
        awkward = ratio(case(kernel, AWKWARD_SIZE).efficiency("isotach"), case(kernel).efficiency("isotach"))
        yield figure(f"{kernel}, efficiency at the awkward over the main size", awkward, 0.85, 0.95)
        main, tenfold = case(kernel).best("isotach"), case(kernel, TENFOLD_SIZE).best("isotach")
        if main and tenfold:
            at = "a point at ten times the points over the main size"
            memory = ratio(ratio(tenfold.memory, tenfold.bytes_moved), ratio(main.memory, main.bytes_moved))
            yield Figure(f"{kernel}, time {at}, {precision}", main.bandwidth / tenfold.bandwidth)
            yield Figure(f"{kernel}, memory {at}, {precision}", memory)
    for kernel in ("diffusion", "four_steps", "advection", "nabla"):
        foreign = case(kernel).speed_over("isotach", "isotach_foreign")
        yield figure(f"{kernel}, foreign arrays over owning fields", foreign, 0.85, 0.95)


def figures(results: Results) -> list[Figure]:
    """Every figure that `results` has the measurements for."""
    found = [
        figure
        for device, precision in dict.fromkeys((key.device, key.precision) for key in results.cases)
        for figure in device_figures(results, device, precision)
    ]
    launch = results.cases.get(LAUNCH, Case())
    host_time = ratio(launch.time("isotach"), launch.time("twin/bare"))
    found.append(Figure("host time of a run over a bare launch", host_time, 1.5, 1.1, lower_is_better=True))
    ours = [t.allocations for case in results.cases.values() for t in case.timings if t.family.startswith("isotach")]
    found.append(Figure("allocations per run after the first", max(ours, default=None), 0, 0, lower_is_better=True))
    return [figure for figure in found if figure.measured is not None]


def compilation_figures(compilations: Compilations) -> Iterator[Figure]:
    for compiler, costs in compilations.costs.items():
        if "gridtools" in costs and "isotach" in costs:
            share = costs["isotach"].seconds / costs["gridtools"].seconds
            yield Figure(f"compile time over GridTools', {compiler}", share, 0.8, 0.4, lower_is_better=True)
    for program in compilations.long_programs:
        if program.stages == 96:
            bounds = (75, 20) if program.compiler == "nvcc" else (35, 10)
            name = f"seconds to compile 96 stages, {program.form}, {program.compiler}"
            yield Figure(name, program.seconds, *bounds, lower_is_better=True)
    # A polynomial's exponent stays below its degree as the programs grow. An exponential's doubles with their length.
    for short, long in pairwise(sorted(compilations.long_programs)):
        if (short.compiler, short.form) == (long.compiler, long.form):
            span = f"from {short.stages} to {long.stages} stages, {long.form}, {long.compiler}"
            for what, growth in (("time", long.seconds / short.seconds), ("memory", long.mebibytes / short.mebibytes)):
                yield Figure(f"exponent of {what} {span}", math.log(growth, long.stages / short.stages))
