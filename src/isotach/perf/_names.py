"""Reads from a benchmark's name what it measures, and which other benchmarks do the same job."""

import re
from functools import cache
from typing import NamedTuple

FLOOR = "floor"
_OUR_PARTS = ("Device", "Kernel", "Size", "Precision", "Family")
_SETTING = re.compile(r"(iterations|repeats|min_time|min_warmup_time):.*|(real|manual|process)_time")
_NUMBER = re.compile(r"(.*:)?-?\d.*")


class Name(NamedTuple):
    case: str
    """The job."""
    implementation: str
    """Who does it. Of several variants, the fastest counts."""
    facets: dict[str, str]
    """What the dashboard can filter by."""
    is_floor: bool
    device: str = ""
    """Only Isotach's own benchmarks name one."""


@cache
def read_name(name: str, *, has_rounds: bool) -> Name:
    parts = name.split("/")
    if has_rounds and len(parts) == len(_OUR_PARTS) + 1 and parts[0] in ("cpu", "gpu"):
        device, *case, family, _ = parts
        facets = dict(zip(_OUR_PARTS, parts, strict=False))
        return Name(" ".join(case), f"{device} {family}", facets, family == FLOOR, device)
    if has_rounds and len(parts) > 2:
        return Name(" ".join(parts[:-1]), parts[-1], {"Suite": parts[0]}, is_floor=False)
    function, *arguments = parts[:1] + [part for part in parts[1:] if not _SETTING.fullmatch(part)]
    if arguments and not _NUMBER.fullmatch(arguments[0]):  # BENCHMARK_CAPTURE, or a fixture's method
        implementation, case = arguments[0], [function, *arguments[1:]]
    elif template := re.fullmatch(r"([^<]+)<(.*)>", function):
        function, implementation = template.groups()
        case = [function, *arguments]
    else:
        implementation, case = function, arguments
    is_floor = implementation.lower().removeprefix("bm_") == FLOOR
    return Name("/".join(case) or "without arguments", implementation, {"Function": function}, is_floor)
