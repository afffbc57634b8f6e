"""What one mpirun measures, and how it is started."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from package import NO_DEVICE, InputError, Json, failure, read_json
from toolchain import thread_settings

LEVELS = 80
HALO = 2
STRONG = f"512x512x{LEVELS}"
WEAK_SIDE = 128
COST_SIDES = (48, 64, 128, 256, 512)
TINY = "4x4x1"

# Open MPI on one node, unless the environment says otherwise. Ranks bind themselves. Containers often forbid the
# system calls that copy between processes, so messages go through shared memory everywhere.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "0",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "PMIX_MCA_gds": "hash",
}


@dataclass
class Launch:
    device: str
    ranks: int
    threads: int
    cases: list[str]
    turn: int = 0
    """From 1, in the comparison of ranks with threads."""

    @property
    def group(self) -> str:
        return f"ranks/turns/{self.turn}" if self.turn else f"ranks/{self.device}/{self.ranks}"


def square(side: int) -> str:
    return f"{side}x{side}x{LEVELS}"


def weak(ranks: int) -> str:
    """For a power of two."""
    along_j = 1 << (ranks.bit_length() - 1) // 2
    along_i = ranks // along_j
    return f"{WEAK_SIDE * along_i}x{WEAK_SIDE * along_j}x{LEVELS}:{along_i}x{along_j}"


def cpu_launches(cores: int, turns: int) -> list[Launch]:
    counts = [ranks for ranks in (16, 8, 4, 2, 1) if ranks <= cores]
    launches = []
    for turn in range(1, turns + 1):
        launches.append(Launch("cpu", 1, counts[0], [f"threads/{STRONG}"], turn))
        launches.append(Launch("cpu", counts[0], 1, [f"step/{STRONG}"], turn))
    for ranks in counts:
        cases = [f"{kind}/{size}" for kind in ("step", "exchange") for size in (STRONG, weak(ranks))]
        launches.append(Launch("cpu", ranks, 1, [*cases, f"mixed/{weak(ranks)}"]))
    return launches


def gpu_launches(cores: int) -> list[Launch]:
    """The host's threads only fill and check the fields."""
    cases = [f"{kind}/{square(side)}" for kind in ("cut", "exchange") for side in COST_SIDES]
    cases += [f"exchange/{TINY}", f"step/{STRONG}", f"exchange/{weak(1)}", f"mixed/{weak(1)}"]
    launches = [Launch("gpu", 1, cores, cases)]
    for ranks in (ranks for ranks in (2, 4) if ranks <= cores):
        cases = [f"step/{STRONG}", f"exchange/{STRONG}", f"exchange/{weak(ranks)}", f"mixed/{weak(ranks)}"]
        launches.append(Launch("gpu", ranks, cores // ranks, cases))
    return launches


def renamed(launch: Launch, saved: Json) -> list[Json]:
    """Every launch has the same names, until they are put in its group."""
    facts = {"ranks": launch.ranks, "threads": launch.threads, "bound": saved["context"]["bound"] == "yes"}
    return [
        entry
        | facts
        | {key: f"{launch.group}/{entry[key]}" for key in ("name", "run_name")}
        | ({"part": f"{entry['part_i']:.0f}x{entry['part_j']:.0f}"} if "part_i" in entry else {})
        for entry in saved["benchmarks"]
    ]


def perform(launch: Launch, executable: Path, mpirun: list[str], timeout: float) -> tuple[bool, str, list[Json]]:
    """Whether the device exists, its name, and the results or the errors."""
    if launch.device == "cpu" and launch.threads > 1:
        threading = thread_settings(launch.threads)
    else:
        threading = {"OMP_NUM_THREADS": str(launch.threads), "OMP_PROC_BIND": "false", "OMP_WAIT_POLICY": "passive"}
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "samples.json"
        with subprocess.Popen(
            [*mpirun, "-n", str(launch.ranks), str(executable), f"--benchmark_out={output}", *launch.cases],
            env={**OPEN_MPI, **os.environ, **threading},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                log = process.communicate(timeout=timeout)[1]
            except subprocess.TimeoutExpired:
                # Killing the launcher would leave its ranks running.
                process.terminate()
                log = f"{process.communicate()[1]}stopped after {timeout:g} s"
        hardware, entries = "", []
        with suppress(InputError):
            saved = read_json(output)
            hardware, entries = saved["context"]["hardware"], renamed(launch, saved)
    if not entries or (process.returncode != 0 and not any(entry.get("error_occurred") for entry in entries)):
        message = f"{'' if entries else 'no results, and '}exit status {process.returncode}: {log.strip()[-1500:]}"
        entries.append(failure(f"{launch.group}/launch of {launch.ranks}", message))
    print(
        f"{launch.group}, {launch.ranks} x {launch.threads} threads: {time.monotonic() - start:.1f} s", file=sys.stderr
    )
    return process.returncode != NO_DEVICE, hardware, entries
