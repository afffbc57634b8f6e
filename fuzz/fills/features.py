"""What a halo fill exercises."""

from collections.abc import Iterator

from cases import Case

from fills.syntax import Fill


def features(call: Fill, cases: list[Case]) -> Iterator[str]:
    fields = call.fields()
    if len(call.groups) > 1:
        yield "fill: several groups"
    for group in call.groups:
        if len(group.fields) > 1:
            yield "fill: several fields in a group"
        for name, case in ((f"v{n}", case) for n in group.fields for case in cases):
            for line in call.lines(group, fields[name], case.part, case.frame.whole, case.layouts[name].bounds):
                for side, condition in enumerate(line.conditions):
                    if not condition or not line.halo(side):
                        continue
                    has = {
                        condition.rule + (", staggered" if group.is_staggered(line.axis) else ""): True,
                        "corner": line.span != group.interior(case.part),
                        "field with fewer dimensions": len(fields[name].axes) < len(call.axes),
                        "halo wider than the interior": len(line.halo(side)) > line.cells,
                        "part of a whole": case.part != case.frame.whole,
                    }
                    yield from (f"fill: {feature}" for feature in has if has[feature])
