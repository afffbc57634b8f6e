"""Turns JUnit files into a matrix: a row for each test, and a column for each configuration."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from junitparser import Attr, Error, Failure, JUnitXml, JUnitXmlError, TestCase, TestSuite

from ._files import InputError, Json

_STATES = ("passed", "skipped", "failed")
"""Where a test appears twice in a column, the later of these stands."""
_DISABLED = ("notrun", "disabled", "skipped")
_LONGEST_MESSAGE = 4000


class _Case(TestCase):
    status = Attr("status")
    """How GoogleTest and CTest mark a test that is disabled."""


@dataclass
class Column:
    name: str
    file: Path
    properties: dict[str, str]
    timestamp: str
    is_foreign: bool
    cells: dict[str, Json] = field(default_factory=dict)

    def add(self, test: str, cell: Json) -> None:
        self.cells[test] = max(cell, self.cells.get(test, cell), key=lambda each: _STATES.index(each["state"]))


def _cell(case: TestCase) -> Json:
    results = case.result
    is_disabled = _Case.fromelem(case).status in _DISABLED  # type: ignore[no-untyped-call]
    is_failed = any(isinstance(result, Failure | Error) for result in results)
    state = "failed" if is_failed else "skipped" if results or is_disabled else "passed"
    texts = dict.fromkeys(text.strip() for result in results for text in (result.message, result.text) if text)
    message = "\n".join(texts)
    return {"state": state, "message": message[:_LONGEST_MESSAGE] + "…" * (len(message) > _LONGEST_MESSAGE)}


def _full_name(case: TestCase, suite: TestSuite) -> str:
    return ".".join(dict.fromkeys(filter(None, [case.classname or suite.name, case.name]))) or "without a name"


def _columns(path: Path, suites: list[TestSuite]) -> Iterator[Column]:
    """A foreign file is one column, unless its suites all hold the same tests and so are configurations."""
    tests = {frozenset(case.name for case in suite) for suite in suites}
    is_grid = len(suites) > 1 and len(tests) == 1
    for suite in suites:
        listed = suite.properties()  # type: ignore[no-untyped-call]
        properties = {each.name: each.value for each in listed if each.name and each.value}
        is_ours = "backend" in properties
        is_column = is_ours or is_grid
        name = (suite.name if is_column else "") or ""
        column = Column(name, path, properties, suite.timestamp or "", is_foreign=not is_ours)
        for case in suite:
            column.add((case.name if is_column else "") or _full_name(case, suite), _cell(case))
        if not len(suite):
            column.add(suite.name or "without a name", {"state": "failed", "message": "It failed before any test ran"})
        yield column


def read_junit(path: Path) -> list[Column]:
    try:
        with path.open("rb") as file:
            suites = [suite for suite in JUnitXml.fromfile(file) if len(suite) or suite.errors or suite.failures]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (LookupError, SyntaxError, ValueError) as error:
        raise InputError(f"{path}: it is cut short or is not XML: {error}") from error
    except JUnitXmlError as error:
        raise InputError(f"{path}: it is XML, but not JUnit: its root is not <testsuites> or <testsuite>") from error
    if not suites:
        raise InputError(f"{path}: it holds no <testcase> in a <testsuite>")
    return list(_columns(path, suites))


def matrix(columns: list[Column]) -> list[Json]:
    """Oldest first, where the files say."""
    if all(column.timestamp for column in columns):
        columns = sorted(columns, key=lambda column: column.timestamp)
    stems = Counter(file.stem for file in {column.file for column in columns})
    merged: dict[tuple[str, str, str], Column] = {}
    for column in columns:
        file = column.file.stem if stems[column.file.stem] == 1 else str(column.file)
        group = file if column.is_foreign else column.properties.get("compiler", "")
        first = merged.setdefault((column.properties.get("commit", ""), group, column.name), column)
        for test, cell in column.cells.items():
            first.add(test, cell)
    return [
        {"commit": commit, "group": group, "name": name, "file": str(column.file), "cells": list(column.cells.items())}
        for (commit, group, name), column in merged.items()
    ]
