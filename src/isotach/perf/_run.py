"""The command `run`. Every repetition is a fresh process, and two builds take turns."""

import argparse
import os
import sys
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from . import _machine
from ._cmake import Build
from ._context import KEY, VERSION
from ._entries import PROCESS, save
from ._files import InputError, Json, check_writable, printable
from ._processes import run_benchmarks
from ._results import parse_run

_OUR_ARGUMENTS = ("--benchmark_out", "--benchmark_list_tests")
_APART = "run them into separate files, each with a --label of its own"


@dataclass
class _Side:
    """One build, and what it has given so far."""

    output: Path
    programs: dict[str, Path]
    facts: Json
    context: Json = field(default_factory=dict)
    entries: list[Json] = field(default_factory=list)
    owners: dict[str, str] = field(default_factory=dict)
    """The program that each benchmark came from."""
    finished: set[str] = field(default_factory=set)
    """Programs that would gain nothing from another repetition."""

    def run(self, program: str, arguments: list[str], repetition: int) -> None:
        if program not in self.programs or program in self.finished:
            return
        ending, context, entries = run_benchmarks(program, self.programs[program], arguments, {})
        for name in parse_run(self.output, {"benchmarks": entries}).benchmarks:
            if (owner := self.owners.setdefault(name, program)) != program:
                raise InputError(f"{owner} and {program} both have a benchmark {name!r}: {_APART}")
        self.context = context | self.context
        if not entries:
            print(f"{program} ran no benchmark. {printable(ending.errors)}", file=sys.stderr)
        if not entries or (ending.status != 0 and entries[-1].get("name") == program):
            self.finished.add(program)
        self.entries += [entry | {PROCESS: repetition} for entry in entries]

    def save(self, date: str, shared: Json) -> bool:
        """Says whether every benchmark ran or was skipped."""
        ours = {"version": VERSION, "programs": list(self.programs), **self.facts, **shared}
        context = {**self.context, "date": date, KEY: ours}
        benchmarks = parse_run(self.output, {"context": context, "benchmarks": self.entries}).benchmarks.values()
        save(self.output, context, self.entries)
        for each in benchmarks:
            if each.state != "measured":
                print(printable(f"{each.name} {each.state}: {each.message}"), file=sys.stderr)
        measured = sum(each.state == "measured" for each in benchmarks)
        print(f"Saved {measured} of {len(benchmarks)} benchmarks' times in {self.output}", file=sys.stderr)
        return all(each.state != "failed" for each in benchmarks)


def _from_executables(paths: list[Path], output: Path) -> _Side:
    for path in paths:
        if not path.is_file() or not os.access(path, os.X_OK):
            raise InputError(f"{path}: it is not an executable file")
    programs = {path.name: path.absolute() for path in paths}
    if len(programs) < len(paths):
        raise InputError(f"two executables have the same name: {_APART}")
    return _Side(output, programs, {"commit": None, "compilers": {}, "compilations": []})


def _from_build(folder: Path, output: Path, options: argparse.Namespace, *, is_base: bool) -> _Side:
    build = Build(folder)
    asked = list(dict.fromkeys(options.target or build.benchmark_programs()))
    names = [name for name in asked if name in build.executables]
    # A program that the base lacks is new, which `compare` reports.
    if not is_base and (not names or names != asked):
        lacking = ", ".join(name for name in asked if name not in names) or "that links Google Benchmark"
        choices = ", ".join(build.benchmark_programs() or sorted(build.executables)) or "none"
        raise InputError(f"{folder}: it has no executable target {lacking}; --target can be: {choices}")
    programs = build.build(names)
    compilations = [] if options.no_compile_times else [each._asdict() for each in build.compilations(names)]
    facts = {"commit": _machine.commit(build.source), "compilers": build.compilers(names)}
    return _Side(output, programs, facts | {"compilations": compilations})


def _check(options: argparse.Namespace) -> None:
    if bool(options.base_build or options.base_executable) != bool(options.base_output):
        raise InputError("--base-output goes with --base-build or --base-executable: give both or neither")
    if options.base_output and options.base_output.resolve() == options.output.resolve():
        raise InputError("--output and --base-output are the same file")
    if options.target and not (options.build or options.base_build):
        raise InputError("--target needs --build")
    if taken := [word for word in options.arguments if word.startswith(_OUR_ARGUMENTS)]:
        raise InputError(f"{taken[0]} cannot be passed on, since isotach-perf collects the results itself")
    for output in filter(None, (options.output, options.base_output)):
        check_writable(output)


def run(options: argparse.Namespace) -> int:
    _check(options)
    sides = [
        _from_build(folder, output, options, is_base=is_base) if folder else _from_executables(files, output)
        for folder, files, output, is_base in (
            (options.build, options.executable, options.output, False),
            (options.base_build, options.base_executable, options.base_output, True),
        )
        if output
    ]
    arguments = [f"--benchmark_filter={options.filter}"] * bool(options.filter) + options.arguments
    programs = dict.fromkeys(name for side in sides for name in side.programs)
    turns = [(side, program) for program in programs for side in sides]
    date = _machine.now()
    for repetition in range(options.repetitions):
        print(f"Repetition {repetition + 1} of {options.repetitions}", file=sys.stderr)
        # Each goes first in turn, so that a steady drift favours neither.
        for side, program in turns[:: -1 if repetition % 2 else 1]:
            side.run(program, arguments, repetition)
        if not sides[0].entries:
            hint = f"none matches {options.filter!r}" if options.filter else "is it a Google Benchmark program?"
            raise InputError(f"no benchmark of {', '.join(sides[0].programs)} ran: {hint}")
    shared = {
        "label": options.label,
        "hardware": _machine.hardware(),
        "environment": _machine.environment(),
        "floor": _machine.floor(),
        "arguments": arguments,
        "repetitions": options.repetitions,
        "pairing": uuid.uuid4().hex if len(sides) > 1 else None,
    }
    outcomes = [side.save(date, shared | {"is_base": side is not sides[0]}) for side in sides]
    return 0 if all(outcomes) else 2
