"""Starts compilers and benchmark programs."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ._entries import failure, skip
from ._files import InputError, Json, read_json
from ._results import parse_run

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


def _run_once(executable: Path, arguments: Sequence[str], output: Path, settings: Mapping[str, str]) -> Ending:
    done = subprocess.run(
        [executable, *arguments, f"--benchmark_out={output}", "--benchmark_out_format=json"],
        env={**os.environ, **settings},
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


def run_benchmarks(
    program: str, executable: Path, arguments: Sequence[str], settings: Mapping[str, str]
) -> tuple[Ending, Json, list[Json]]:
    """Gives a program's context and entries. If it ends badly without saying so, the last is a failure or a skip."""
    context, entries = {}, []
    with tempfile.TemporaryDirectory() as scratch:
        ending = _run_once(executable, arguments, file := Path(scratch, f"{program}.json"), settings)
        if file.is_file() and file.stat().st_size > 0:
            try:
                document = read_json(file, keep_unfinished=True)
                context, entries = parse_run(file, document).saved_context, document["benchmarks"]
            except InputError as error:
                if ending.status == 0:
                    raise InputError(str(error).replace(str(file), f"the results of {program}")) from error
    is_cut = bool(entries) and entries[-1].get("name") == program and "error_occurred" in entries[-1]
    has_reported = not is_cut and ending.status > 0 and any(entry.get("error_occurred") for entry in entries)
    if is_cut or (ending.status != 0 and not has_reported):
        verdict = skip if ending.status == NO_DEVICE else failure
        entries[len(entries) - is_cut :] = [verdict(program, f"it {ending}")]
    return ending, context, entries
