"""Describes the checkout and the machine, and measures the machine's memory bandwidth."""

import os
import platform
import re
import subprocess
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from ._context import KEY, VERSION
from ._files import Json

_FLOOR_POINTS = 512 * 512 * 80
_FLOOR_PASSES = 5


def _output(*command: str | Path) -> str | None:
    try:
        return subprocess.run(command, capture_output=True, errors="replace", check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def commit(source: Path) -> Json | None:
    """None unless git tracks the project: a copy inside some other checkout does not have that one's commit."""
    git = ("git", "-C", source)
    if not _output(*git, "ls-files", "CMakeLists.txt"):
        return None
    if not (line := _output(*git, "log", "-1", "--no-show-signature", "--format=%H%x00%cI%x00%s")):
        return None
    changes = _output(*git, "status", "--porcelain", "--untracked-files=no")
    return dict(zip(("id", "date", "subject"), line.split("\0"), strict=True)) | {"modified": bool(changes)}


def _threads(variables: Mapping[str, str] = os.environ) -> int:
    asked = variables.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() and int(asked) > 0 else len(os.sched_getaffinity(0))


def hardware(variables: Mapping[str, str] = os.environ) -> Json:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "cpu": model[1] if model else platform.machine(),
        "threads": _threads(variables),
        "memory_bytes": os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"),
        "gpus": (_output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader") or "").splitlines(),
        "system": platform.platform(),
    }


def environment(variables: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Only what steers OpenMP, since other variables may hold secrets."""
    return {name: value for name, value in sorted(variables.items()) if name.startswith(("OMP_", "GOMP_"))}


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def describe(source: Path, program: str, compilers: Json, settings: Mapping[str, str]) -> Json:
    """The context of a suite that starts its own programs, with these further variables. It has no floor."""
    variables = {**os.environ, **settings}
    ours = {"version": VERSION, "programs": [program], "commit": commit(source), "compilers": compilers}
    ours |= {"hardware": hardware(variables), "environment": environment(variables), "floor": None}
    return {"date": now(), KEY: ours}


def floor() -> Json:
    """The best bandwidth of `c = a + b` in host memory, with plain stores, on all threads."""
    import numpy as np

    threads = _threads()
    points = _FLOOR_POINTS // threads
    samples = []
    with ThreadPoolExecutor(threads) as pool:
        parts = list(pool.map(lambda _: np.ones((3, points)), range(threads)))
        for _ in range(_FLOOR_PASSES):
            start = time.perf_counter()
            list(pool.map(lambda part: np.add(part[0], part[1], out=part[2]), parts))
            samples.append(round(sum(part.nbytes for part in parts) / (time.perf_counter() - start)))
    return {"bytes_per_second": max(samples), "samples": samples}
