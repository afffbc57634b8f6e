"""Formats results as Markdown tables."""

from collections.abc import Iterable, Iterator, Sequence

from results import Case, Compilations, Key, Results
from targets import LAUNCH, Figure, compilation_figures, figures

MINIMUM_ROUNDS = 11


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Leaves out the columns that are empty, and is empty without rows."""
    body = list(rows)
    kept = [n for n in range(len(header)) if any(row[n] for row in body)]
    lines = [header, ["---"] * len(header), *body] if body else []
    return "\n".join("| " + " | ".join(line[n] for n in kept) + " |" for line in lines)


def microseconds(value: float | None) -> str:
    return "" if value is None else f"{value:.{0 if value >= 1000 else 1 if value >= 10 else 2}f}"


def fraction(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def label(key: Key) -> str:
    return f"{key.kernel} {key.size} {key.precision}"


def case_row(key: Key, case: Case) -> list[str]:
    families = ("isotach", "isotach_foreign", "isotach_exact", "isotach_stepwise")
    families_on_meshes = ("isotach_stored", "isotach_renumbered")
    return [
        label(key),
        microseconds(case.floor()),
        *(microseconds(case.time(family)) for family in (*families, *families_on_meshes, "twin", "gridtools")),
        fraction(case.efficiency("isotach")),
        *(fraction(case.speed_over(other)) for other in ("floor/plain", "twin", "gridtools")),
    ]


def case_table(results: Results) -> str:
    header = ["Microseconds", "Floor", "Isotach", "Foreign", "Exact sum", "Four runs", "Stored", "Renumbered"]
    header += ["Twin", "GridTools", "Efficiency", "Over plain stores", "Over twin", "Over GridTools"]
    ordered = sorted(results.cases, key=lambda key: (key.kernel, key.precision))
    return table(header, (case_row(key, results.cases[key]) for key in ordered))


def bandwidth_table(results: Results) -> str:
    """Each kernel has a floor of its own, so a range shows how far the machine drifted."""

    def cell(size: str, precision: str, prefix: str) -> str:
        loops = (case.best(prefix) for key, case in results.cases.items() if key[2:] == (size, precision))
        rates = sorted(round(loop.bandwidth / 1e3) for loop in loops if loop)
        return " to ".join(str(rate) for rate in dict.fromkeys(rates[:1] + rates[-1:]))

    rows = (
        [f"{size} {precision}", *(cell(size, precision, p) for p in ("floor", "floor/plain", "floor/streaming"))]
        for size, precision in dict.fromkeys((key.size, key.precision) for key in results.cases if key != LAUNCH)
    )
    return table(["`c = a + b`, GB/s", "Best", "Plain stores", "Streaming stores"], rows)


def variant_table(results: Results) -> str:
    def rows() -> Iterator[list[str]]:
        for key, case in results.cases.items():
            loop = case.best("floor")
            for n, timing in enumerate(sorted(case.timings, key=lambda timing: (timing.family, timing.microseconds))):
                efficiency = fraction(timing.bandwidth / loop.bandwidth if loop else None)
                time, spread = microseconds(timing.microseconds), f"{timing.spread:.0%}"
                yield [label(key) if n == 0 else "", timing.name, time, efficiency, spread]

    return table(["Case", "Implementation", "Microseconds", "Efficiency", "Spread"], rows())


def figure_table(found: Iterable[Figure]) -> str:
    def bound(value: float | None) -> str:
        return "" if value is None else f"{value:g}"

    rows = ([f.name, fraction(f.measured), bound(f.required), bound(f.goal), f.verdict()] for f in found)
    return table(["Figure", "Measured", "Required", "Goal", "Verdict"], rows)


def error_list(errors: dict[str, str]) -> str:
    return "\n".join(f"- ERROR {name}: {message}" for name, message in errors.items())


def report(results: Results, with_variants: bool) -> str:
    peer = f"GridTools {results.gridtools}" if results.gridtools else "without GridTools"
    is_short = any(t.rounds < MINIMUM_ROUNDS for case in results.cases.values() for t in case.timings)
    parts = [
        f"## {results.hardware}; {peer}",
        variant_table(results) if with_variants else "",
        bandwidth_table(results),
        case_table(results),
        f"The mesh has {results.mesh}." if results.mesh else "",
        figure_table(figures(results)),
        f"Some medians are of fewer than {MINIMUM_ROUNDS} rounds." if is_short else "",
        error_list(results.errors),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"


def compilation_report(compilations: Compilations) -> str:
    rows = (
        [compiler, library, f"{cost.seconds:.2f}", f"{cost.mebibytes:.0f}"]
        for compiler, costs in compilations.costs.items()
        for library, cost in costs.items()
    )
    long_rows = (
        [p.compiler, p.form, str(p.stages), f"{p.seconds:.1f}", f"{p.mebibytes:.0f}", "yes" if p.checked else "no"]
        for p in sorted(compilations.long_programs)
    )
    lacks_peer = any("gridtools" not in costs for costs in compilations.costs.values())
    parts = [
        "## Compile time",
        table(["Compiler", "Minimal diffusion in", "CPU seconds", "Peak MiB"], rows),
        table(["Compiler", "Form", "Distinct stages", "CPU seconds", "Peak MiB", "Result checked"], long_rows),
        figure_table(compilation_figures(compilations)),
        "Without GridTools, the minimal program has no ratio." if lacks_peer else "",
        error_list(compilations.errors),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"
