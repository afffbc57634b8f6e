"""The source file of a batch: each call's definitions, a function that reads its arguments, and `main`."""

from collections.abc import Iterable, Sequence

import plans
from emit import ELEMENTS, indented, listed
from kinds import kind_of
from programs import Call, Graph, Number


def argument_lines(call: Call) -> Iterable[str]:
    """Reads a request in the order in which messages.py writes it."""

    def domain(location: str | None = None) -> str:
        return f"given.domain({listed(call.dimension(axis, location) for axis in call.axes)})"

    yield f"auto const whole = {domain()};"
    yield f"auto const where = {domain()}.within(whole);"
    for n, location in call.own_domains().items():
        yield f"auto const own{n} = {domain(location)};"
    for location in call.locations():
        yield f"auto const every_{location} = given.range({location});"
    for n, node in call.arguments().items():
        if isinstance(node, Number):
            yield f"auto const v{n} = given.next<{ELEMENTS[node.element]}>();"
    for name, field in call.fields().items():
        dimensions = (call.dimension(axis, field.location) for axis in field.axes)
        arguments = listed([*(["backend"] if field.owning else []), f'"{name}"', *dimensions])
        yield f"auto {name} = given.{'field' if field.owning else 'view'}<{ELEMENTS[field.element]}>({arguments});"
    for n, table in call.tables().items():
        form = f"{{.base = {table.base}, .missing = {{{listed(map(str, table.missing))}}}}}"
        arguments = listed(["backend", f"v{n}", *([f"counts{n}"] if table.counts else []), f"every_{table.target}"])
        kind = "complete" if table.complete else "incomplete"
        yield f"auto connectivity{n} = iso::make_connectivity<{table.slots}, iso::{kind}>({arguments}, {form});"


def call_lines(call: Call, with_plans: bool) -> Iterable[str]:
    kind = kind_of(call.seed)
    lines = list(argument_lines(call))
    if isinstance(call, Graph):
        forced = [listed(f"iso::{hint}" for hint in hints) for hints in plans.hints(call) if with_plans]
        choices = f"fuzz::plan_list<{listed(f'fuzz::plan<{hints}>' for hints in forced)}>{{}}"
        lines.append(f"auto const planned = fuzz::under(backend, {choices}, given.choice, given.facts);")
    yield from kind.definitions(call)
    yield "template <class Backend>\nvoid run(Backend const& backend, fuzz::trial& given) {"
    yield from indented([*lines, *kind.statements(call), "given.finish(backend);"])
    yield "}"


def source(calls: Sequence[Call], with_plans: bool = False) -> str:
    """The same text serves every backend."""
    headers = {kind_of(call.seed).header for call in calls} | {"mesh/mesh.hpp" for call in calls if call.location}
    lines = ['#include "harness.hpp"', *(f"#include <isotach/{header}>" for header in sorted(headers))]
    for call in calls:
        name = f"seed_{call.seed}"
        lines += ["", f"namespace {name} {{", *call_lines(call, with_plans), f"}}  // namespace {name}"]
    lines += [
        "",
        "int main(int count, char** arguments) {",
        "    return fuzz::serve(count, arguments, [](auto const& backend, fuzz::trial& given) {",
        *(f"        if (given.seed == {call.seed}) seed_{call.seed}::run(backend, given);" for call in calls),
        "    });",
        "}",
    ]
    return "\n".join(lines) + "\n"
