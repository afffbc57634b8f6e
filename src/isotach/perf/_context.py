"""Where and how a run was made, from our own context or from what plain Google Benchmark records."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from ._files import InputError, Json

KEY = "isotach_perf"
VERSION = 2


class Compilation(NamedTuple):
    target: str
    source: str
    seconds: float
    peak_bytes: int


@dataclass
class Context:
    date: datetime | None = None
    commit: str = ""
    commit_date: datetime | None = None
    subject: str = ""
    is_modified: bool = False
    setup: str = ""
    """Runs of one setup form one history."""
    label: str = ""
    programs: str = ""
    machine: dict[str, str] = field(default_factory=dict)
    build: dict[str, str] = field(default_factory=dict)
    floor: float | None = None
    """Bytes a second."""
    compilations: list[Compilation] = field(default_factory=list)
    pairing: str = ""
    """The same in the two files of an interleaved run."""
    is_base: bool = False


def _date(text: Any) -> datetime | None:
    try:
        date = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)


def _known(facts: Json) -> dict[str, str]:
    return {name: str(value) for name, value in facts.items() if value not in (None, "")}


def _plain(saved: Json) -> Context:
    sizes = {int(cache["level"]): int(cache["size"]) for cache in saved.get("caches") or []}
    caches = [
        f"L{level} {size / 2**20:g} MiB" if level > 1 else f"L1 {size / 2**10:g} KiB"
        for level, size in sorted(sizes.items())
    ]
    machine = {
        "host": saved.get("host_name"),
        "CPUs": int(saved.get("num_cpus") or 0) or None,
        "caches": ", ".join(caches),
    }
    shape = [f"{machine['CPUs']} CPUs"] * bool(machine["CPUs"]) + caches[-1:]
    return Context(
        date=_date(saved.get("date")),
        commit=str(saved.get("commit") or ""),
        setup=str(saved.get("hardware") or ", ".join(shape) or machine["host"] or "unknown machine"),
        programs=PureWindowsPath(str(saved.get("executable", ""))).name,
        machine=_known(machine | {"hardware": saved.get("hardware")}),
    )


def _add_ours(context: Context, ours: Json) -> None:
    if commit := ours.get("commit"):
        context.commit, context.commit_date = str(commit["id"]), _date(commit.get("date"))
        context.subject, context.is_modified = str(commit.get("subject", "")), bool(commit.get("modified"))
    hardware, compilers = ours["hardware"], ours.get("compilers", {})
    gpus, threads = ", ".join(hardware["gpus"]), int(hardware["threads"])
    environment = " ".join(f"{name}={value}" for name, value in sorted(ours.get("environment", {}).items()))
    context.machine |= _known({"CPU": hardware["cpu"], "threads": threads, "GPUs": gpus or "none"})
    context.build = {"environment": environment or "none"}
    for language, compiler in compilers.items():
        context.build[f"{language} compiler"] = f"{compiler['id']} {compiler['version']}"
        if "flags" in compiler:
            context.build[f"{language} flags"] = " ".join(compiler["flags"]) or "none"
    cpu = re.sub(r"\((R|TM)\)", "", hardware["cpu"])
    makers = " and ".join(dict.fromkeys(compiler["id"] for compiler in compilers.values()))
    context.label = str(ours.get("label") or "")
    context.setup = context.label or ", ".join(filter(None, [f"{cpu} x{threads}", gpus, makers]))
    context.programs = " ".join(ours["programs"])
    if ours["floor"] is not None:
        context.floor = float(ours["floor"]["bytes_per_second"])
        if not 0 < context.floor < float("inf"):
            raise ValueError(f"a floor of {context.floor}")
    context.compilations = [
        Compilation(str(each["target"]), str(each["source"]), float(each["seconds"]), int(each["peak_bytes"]))
        for each in ours.get("compilations", [])
    ]
    context.pairing, context.is_base = str(ours.get("pairing") or ""), bool(ours.get("is_base"))


def read_context(path: Path, saved: Any) -> Context:
    saved = saved if isinstance(saved, dict) else {}
    try:
        if KEY in saved and (version := int(saved[KEY]["version"])) > VERSION:
            raise InputError(
                f"{path}: its format has version {version}, and this isotach-perf reads version {VERSION}: "
                "install a later Isotach"
            )
        context = _plain(saved)
        if KEY in saved:
            _add_ours(context, saved[KEY])
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: its context is damaged: {cause}") from error
    return context


def differences(before: dict[str, str], after: dict[str, str]) -> list[tuple[str, str, str]]:
    """Of the facts that both have."""
    return [(name, old, after[name]) for name, old in before.items() if after.get(name, old) != old]
