"""Starts compilers and benchmark programs."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

NO_DEVICE = 77
"""The exit status of a program that cannot run on this machine."""


class BuildError(Exception):
    pass


class Cost(NamedTuple):
    seconds: float
    """User and system time of the compiler and its children, which other load disturbs less than wall time."""
    mebibytes: float
    """The peak of the largest process."""


class Ending(NamedTuple):
    status: int
    errors: str
    """The last lines of its standard error."""

    def __str__(self) -> str:
        how = f"was stopped by a signal ({signal.strsignal(-self.status)})" if self.status < 0 else ""
        return (how or f"exited with {self.status}") + (f": {self.errors}" if self.errors else "")


def measure(command: Sequence[str], folder: Path | None = None) -> Cost:
    """Linux counts the caller's own peak memory as the child's least, so call this while the caller is small."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        uncached = os.environ | {"CCACHE_DISABLE": "1"}
        with subprocess.Popen(command, cwd=folder, env=uncached, stdout=log, stderr=log) as child:
            _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            log.seek(0)
            lines = log.read().splitlines()
            causes = [line[:400] for line in lines if "error" in line] or lines
            raise BuildError("\n".join([" ".join(command), *causes[:5]]))
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run_benchmarks(
    executable: Path, arguments: Sequence[str], output: Path, settings: Mapping[str, str] | None = None
) -> Ending:
    """Runs a Google Benchmark program once. It leaves `output` empty or absent if no benchmark ran."""
    output.unlink(missing_ok=True)
    done = subprocess.run(
        [executable, *arguments, f"--benchmark_out={output}", "--benchmark_out_format=json"],
        env={**os.environ, **(settings or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        check=False,
    )
    # Google Benchmark's own description of the machine ends with this line.
    _, has_banner, rest = done.stderr.rpartition("Load Average:")
    lines = rest.strip().splitlines()[bool(has_banner) :]
    return Ending(done.returncode, " ".join(line.strip()[:400] for line in lines[-5:] if "***WARNING***" not in line))
