"""Turns the files that three of Isotach's suites once saved, each in a format of its own, into today's results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._entries import failure, rounds
from ._files import InputError, Json


def _compilations(saved: Json) -> Iterator[Json]:
    for compiler, costs in saved["compilations"].items():
        for library, cost in costs.items():
            yield from rounds(f"compile/{compiler}/minimal/{library}", [cost["seconds"]], mebibytes=cost["mebibytes"])
    for each in saved.get("stages", []):
        name = f"compile/{each['compiler']}/{each['form']}/{each['stages']}"
        yield from rounds(name, [each["seconds"]], mebibytes=each["mebibytes"], checked=each["checked"])
    yield from (failure(f"compile/{name}", message) for name, message in saved.get("errors", {}).items())


def _plans(saved: Json) -> Iterator[Json]:
    for outcome in saved["outcomes"]:
        case = f"plans/{saved['backend']}/{outcome['problem']}/{'x'.join(map(str, outcome['size']))}"
        most = max((len(trial["samples"]) for trial in outcome["trials"]), default=0)
        for trial in outcome["trials"]:
            tile = "x".join(map(str, trial["tile"])) if any(trial["tile"]) else "own"
            facts = {key: value for key, value in trial.items() if key not in ("samples", "microseconds")}
            facts |= {"hint": trial["hints"][0], "tile": tile, "compile_seconds": outcome["compile_seconds"]}
            facts |= {"finished": len(trial["samples"]) == most, "all_stored": "s" in trial["hints"]}
            name, seconds = f"{case}/{facts['hint']}:{tile}", [time / 1e6 for time in trial["samples"]]
            yield from rounds(name, seconds, **facts) or [failure(name, "it gave a wrong result") | facts]
        if outcome["errors"]:
            yield failure(case, "\n".join(outcome["errors"]))


def _ranks(saved: Json) -> Iterator[Json]:
    paired = 0
    for launch in saved["launches"]:
        group = f"turns/{paired // 2 + 1}" if launch["is_paired"] else f"{launch['device']}/{launch['ranks']}"
        paired += launch["is_paired"]
        facts = {"ranks": launch["ranks"], "threads": launch["threads"], "bound": launch["is_bound"]}
        facts |= {"launch_seconds": launch["seconds"]}
        for case, implementations in launch["samples"].items():
            for name, times in implementations.items():
                seconds = (time / 1e6 for time in times)
                yield from rounds(f"ranks/{group}/{case}/{name}", seconds, part=launch["parts"][case], **facts)
        if launch["errors"]:
            yield failure(f"ranks/{group}/launch of {launch['ranks']}", "\n".join(launch["errors"]))


def upgraded(path: Path, saved: Any) -> Any:
    """Any other document is returned as it is."""
    readers = {"compilations": _compilations, "outcomes": _plans, "launches": _ranks}
    if not isinstance(saved, dict) or "benchmarks" in saved or not (keys := sorted(readers.keys() & saved)):
        return saved
    try:
        machines = dict.fromkeys(each.get("hardware") for each in saved.get("launches", [saved]))
        context = {"hardware": " and ".join(filter(None, machines))}
        return {"context": context, "benchmarks": list(readers[keys[0]](saved))}
    except (AttributeError, LookupError, TypeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: its {keys[0]} are damaged: {cause}") from error
