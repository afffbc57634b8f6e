"""A layout says which tables to make of a suite's results, and what their figures must reach."""

import ast
import re
import statistics
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ._files import InputError
from ._formulas import NotMeasuredError, Row, parse
from ._results import Run

_PART = re.compile(r"\{(\w+)(?::([^{}]+))?\}")
_SUMMARIES: dict[str, Callable[[list[float]], float]] = {
    "greatest": max,
    "least": min,
    "middle": statistics.median,
    "total": sum,
    "geometric_mean": statistics.geometric_mean,
}


@contextmanager
def _blaming(place: object) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, RecursionError, SyntaxError, TypeError, ValueError, re.error) as error:
        raise InputError(f"{place}: {error}") from error


@dataclass
class Target:
    at_least: float | None = None
    at_most: float | None = None
    goal: float | None = None
    threads: int | None = None
    """It holds only for runs on so many."""

    def __post_init__(self) -> None:
        given = [value for value in vars(self).values() if value is not None]
        if (self.at_least is None) == (self.at_most is None) or any(type(each) not in (int, float) for each in given):
            raise ValueError("a target holds numbers, and either at_least or at_most")

    def cells(self, value: float) -> dict[str, str]:
        sign, words, bound = (1, "at least", self.at_least) if self.at_most is None else (-1, "at most", self.at_most)
        is_met, is_goal = (limit is not None and sign * value >= sign * limit for limit in (bound, self.goal))
        verdict = "goal met" if is_goal else "met" if is_met else "MISSED"
        return {"Required": f"{words} {bound}", "Goal": "" if self.goal is None else str(self.goal), "Verdict": verdict}


@dataclass
class Table:
    """Several of one name are shown as one."""

    file: Path
    terms: Mapping[str, str]
    command: str
    name: str
    rows: str
    title: str = ""
    sort: Sequence[str] = ()
    notes: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    figures: Mapping[str, str] = field(default_factory=dict)

    def _rows(self, run: Run, only: Mapping[str, str]) -> list[Row]:
        pieces = _PART.split(self.rows)
        parts = (f"(?P<{name}>{regex or '[^/]+'})" for name, regex in zip(pieces[1::3], pieces[2::3], strict=True))
        joined = "".join(re.escape(text) + part for text, part in zip(pieces[::3], [*parts, "(?=/|$)"], strict=True))
        pattern = re.compile(joined, re.DOTALL)
        found = {match[0]: match.groupdict() for match in map(pattern.match, run.benchmarks) if match}
        rows = [Row(run, prefix, parts, self.terms) for prefix, parts in found.items()]
        rows = [row for row in rows if all(row.parts.get(part) == text for part, text in only.items())]
        return sorted(rows, key=lambda row: [row[part] for part in self.sort])

    def cells(self, run: Run, only: Mapping[str, str]) -> tuple[dict[str, dict[str, str]], list[str]]:
        """The rows for which something was measured, by their prefixes, and their notes."""
        with _blaming(f"{self.file}: table {self.name}"):
            rows = self._rows(run, only)
            filled = [(row, {head: row.text(cell) for head, cell in self.columns.items()}) for row in rows]
            filled = [(row, cells) for row, cells in filled if row.found]
            notes = [row.text(note) for note in self.notes for row, _ in filled]
            return {row.prefix: cells for row, cells in filled}, notes

    def values(self, run: Run, only: Mapping[str, str]) -> Iterator[tuple[str, float, list[float]]]:
        """Each figure's name and value, and the values of the rows that it sums up."""
        with _blaming(f"{self.file}: table {self.name}"):
            rows = self._rows(run, only)
            for template, formula in self.figures.items():
                node, summary = parse(formula), None
                match node:
                    case ast.Call(ast.Name(function), [inner]) if function in _SUMMARIES:
                        node, summary = inner, _SUMMARIES[function]
                found = defaultdict(list)
                for row in rows:
                    with suppress(NotMeasuredError):
                        value = float(row.value(node))
                        found[row.text(template)].append(value)
                for name, values in found.items():
                    if len(values) > 1 and not summary:
                        raise ValueError(f"several rows give {name!r}: sum them up with one of {', '.join(_SUMMARIES)}")
                    yield name, summary(values) if summary else values[0], values


@dataclass
class Layout:
    tables: dict[str, list[Table]] = field(default_factory=dict)
    targets: dict[str, Target] = field(default_factory=dict)
    """By a pattern of figures' names."""

    def target(self, figure: str, run: Run) -> Target | None:
        threads = (None, str(run.saved_context.get("threads", run.context.machine.get("threads"))))
        found = (each for pattern, each in self.targets.items() if fnmatchcase(figure, pattern))
        return next((each for each in found if (each.threads and str(each.threads)) in threads), None)

    def _add(self, file: Path, saved: dict[str, Any]) -> None:
        if unknown := saved.keys() - {"command", "terms", "table", "targets"}:
            raise ValueError(f"a layout has no key {min(unknown)}")
        for each in saved.get("table", []):
            table = Table(**{"file": file, "terms": saved.get("terms", {}), "command": saved.get("command", "")} | each)
            parts = self.tables.setdefault(table.name, [])
            if bool(table.columns) == bool(table.figures) or (parts and bool(parts[0].columns) != bool(table.columns)):
                raise ValueError(f"table {table.name} needs either columns or figures")
            parts.append(table)
        self.targets |= {pattern: Target(**each) for pattern, each in saved.get("targets", {}).items()}


def read_layout(paths: Sequence[Path]) -> Layout:
    """Of TOML files, and folders of them."""
    layout = Layout()
    for path in paths:
        for file in sorted(path.glob("*.toml")) or [path]:
            with _blaming(file):
                layout._add(file, tomllib.loads(file.read_text(encoding="utf-8-sig")))
    return layout
