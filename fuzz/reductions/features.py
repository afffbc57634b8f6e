"""What a reduction or a prefix exercises."""

from collections.abc import Iterator

from cases import Case
from features import graph_features

from reductions.syntax import FOLDS, Reduction


def features(call: Reduction, cases: list[Case]) -> Iterator[str]:
    yield from graph_features(call, cases)
    has = {
        {"host": "to the host", "fields": "into fields"}.get(call.form, call.form): True,
        "over some dimensions": call.form == "fields" and len(call.reduced) < len(call.axes),
        "in a run that also writes": bool(call.written),
        "on a mesh": call.location is not None,
        "in place": not all(name.startswith("out") for name in call.outputs()),
        "several operations": len(call.operations) > 1,
        "operations that share a result": call.shares,
        "initial value": any(each.initial and each.name not in FOLDS for each in call.operations),
    }
    yield from (f"reduction: {name}" for name in has if has[name])
    yield from (f"reduction: op::{'fold' if each.name in FOLDS else each.name}" for each in call.operations)
