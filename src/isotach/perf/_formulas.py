"""The formulas of a layout: arithmetic on the benchmarks of one run. Python parses them, but does not run them."""

import ast
import fnmatch
import glob
import math
import operator
import re
import statistics
from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from ._markdown import as_text
from ._results import Benchmark, Run

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


class NotMeasuredError(Exception):
    """The run lacks something that the formula needs."""


def _median(benchmark: Benchmark) -> float:
    return statistics.median(benchmark.samples())


def _spread(benchmark: Benchmark) -> float | None:
    if len(samples := benchmark.samples()) < 2:
        return None
    low, middle, high = statistics.quantiles(samples, method="inclusive")
    return (high - low) / middle


def _counter(benchmark: Benchmark, name: str) -> Any:
    return max((entry[name] for entry in benchmark.entries if entry.get(name) is not None), default=None)


_OF_THE_BEST: dict[str, Callable[..., Any]] = {
    "median": _median,
    "unit": lambda benchmark: benchmark.unit,
    "rate": Benchmark.bandwidth,
    "samples": Benchmark.count,
    "spread": _spread,
    "counter": _counter,
}


@cache
def parse(formula: str) -> ast.expr:
    return ast.parse(formula.strip(), mode="eval").body


def parse_template(text: str) -> ast.expr:
    return parse(f"f'''{text} '''")


def _formatted(value: Any, style: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if style == "us":
        value *= 1e6
        style = f".{0 if value >= 1000 else 1 if value >= 10 else 2}f"
    return as_text(format(value, style))


@dataclass
class Row:
    """The benchmarks whose names start with `prefix`."""

    run: Run
    prefix: str
    parts: Mapping[str, str]
    terms: Mapping[str, str]
    found: int = 0
    """How often a formula has found a benchmark."""

    def __getitem__(self, name: str) -> Any:
        if name in self.parts:
            return int(part) if re.fullmatch(r"0|[1-9][0-9]*", part := self.parts[name]) else part
        if name not in self.terms:
            raise ValueError(f"{name} is neither a part of its rows nor a term")
        return self.value(parse(self.terms[name]))

    def _matches(self, pattern: str, counters: dict[str, Any]) -> list[Benchmark]:
        base, pattern = self.prefix, pattern.format_map(self)
        while pattern.startswith("../"):
            base, pattern = base.rpartition("/")[0], pattern[3:]
        whole = pattern[1:] if pattern.startswith("/") else "/".join(filter(None, [glob.escape(base), pattern]))
        start, names = re.split(r"[*?[]", whole)[0], self.run.measured
        near = names[bisect_left(names, start) : bisect_left(names, start + "\U0010ffff")]
        found = (self.run.benchmarks[name] for name in fnmatch.filter(near, whole))
        return [each for each in found if all(_counter(each, key) == value for key, value in counters.items())]

    def _call(self, function: str, arguments: list[Any], counters: dict[str, Any]) -> Any:
        if function == "log2":
            return math.log2(*arguments)
        if function == "max":
            return max(arguments)
        if function == "context":
            return self.run.saved_context.get(*arguments)
        if function not in ("count", *_OF_THE_BEST):
            raise ValueError(f"there is no function {function}")
        pattern, *rest = arguments or [""]
        if not (matches := self._matches(pattern, counters)):
            return None
        self.found += 1
        return len(matches) if function == "count" else _OF_THE_BEST[function](min(matches, key=_median), *rest)

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(result):
                pass
            case ast.Name(name):
                result = self[name]
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
                try:
                    result = _OPERATORS[type(operation)](self.value(left), self.value(right))
                except ZeroDivisionError:
                    result = None
            case ast.Call(ast.Name(function), arguments, keywords):
                counters = {str(each.arg): self.value(each.value) for each in keywords}
                result = self._call(function, [self.value(each) for each in arguments], counters)
            case ast.FormattedValue(inner, _, style):
                result = _formatted(self.value(inner), self.value(style) if style else "")
            case ast.JoinedStr(pieces):
                result = "".join(map(self.value, pieces))
            case _:
                raise ValueError(f"a formula cannot hold {ast.unparse(node)}")
        if result is None:
            raise NotMeasuredError
        return result

    def text(self, template: str) -> str:
        """Markdown, with each {formula} filled in. It is empty if one was not measured."""
        try:
            return str(self.value(parse_template(template))).strip()
        except NotMeasuredError:
            return ""
