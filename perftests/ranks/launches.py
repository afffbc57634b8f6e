"""What one mpirun measures, how it is started, and how its results are saved."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path

from package import NO_DEVICE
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
    is_paired: bool = False
    """Whether it is a turn in the comparison of ranks with threads."""
    hardware: str = ""
    is_bound: bool = False
    seconds: float = 0
    samples: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    """Microseconds, by case and implementation."""
    parts: dict[str, str] = field(default_factory=dict)
    """The size of rank 0's part, by case."""
    errors: list[str] = field(default_factory=list)

    def time(self, case: str, prefix: str) -> float | None:
        """The least median among the implementations whose names start so."""
        found = self.samples.get(case, {})
        return min((statistics.median(found[name]) for name in found if name.startswith(prefix)), default=None)

    def __str__(self) -> str:
        return f"{self.device}, ranks: {self.ranks}, threads: {self.threads}"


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
    for _ in range(turns):
        launches.append(Launch("cpu", 1, counts[0], [f"threads/{STRONG}"], is_paired=True))
        launches.append(Launch("cpu", counts[0], 1, [f"step/{STRONG}"], is_paired=True))
    for ranks in counts:
        cases = [f"{kind}/{size}" for kind in ("step", "exchange") for size in (STRONG, weak(ranks))]
        if ranks == counts[0] > 2:
            cases.append(f"step/{STRONG}:1x{ranks}")  # Whole rows: longer borders, but contiguous ones.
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


def read_samples(launch: Launch, text: str) -> None:
    document = json.loads(text)
    launch.hardware = document["context"]["hardware"]
    launch.is_bound = document["context"]["bound"] == "yes"
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for entry in document["benchmarks"]:
        kind, size, name = entry["name"].split("/")[:3]
        case = f"{kind}/{size}"
        if not entry.get("error_occurred"):
            samples[case][name].append(entry["real_time"])
            launch.parts[case] = f"{entry['part_i']:.0f}x{entry['part_j']:.0f}"
        elif (error := f"{case}/{name}: {entry['error_message']}") not in launch.errors:
            launch.errors.append(error)
    launch.samples = {case: dict(found) for case, found in samples.items()}


def perform(launch: Launch, executable: Path, mpirun: list[str], timeout: float) -> bool:
    """Fills in the results or the errors. Returns whether the device exists."""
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
        try:
            read_samples(launch, output.read_text())
        except (OSError, ValueError):
            launch.errors.append(f"no results, and exit status {process.returncode}: {log.strip()[-1500:]}")
    if process.returncode != 0 and not launch.errors:
        launch.errors.append(f"exit status {process.returncode}: {log.strip()[-1500:]}")
    launch.seconds = time.monotonic() - start
    print(f"{launch}: {launch.seconds:.1f} s", file=sys.stderr)
    return process.returncode != NO_DEVICE


def save(launches: list[Launch], path: Path) -> None:
    path.write_text(json.dumps({"launches": [asdict(launch) for launch in launches]}))


def load(path: Path) -> list[Launch]:
    try:
        return [Launch(**entry) for entry in json.loads(path.read_text())["launches"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{path}: cannot read scaling results: {type(error).__name__}: {error}") from error
