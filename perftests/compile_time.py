"""Times the compilation of a minimal diffusion program in Isotach and in GridTools, with the same flags."""

import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from results import Cost

HERE = Path(__file__).resolve().parent
SOURCES = {"isotach": HERE / "library" / "minimal.cpp", "gridtools": HERE / "peers" / "minimal.cpp"}
REPETITIONS = 3


def measure(command: list[str]) -> Cost:
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status != 0:
        raise SystemExit("failed: " + " ".join(command))
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def compiler_command(compiler: str, toolchain: dict[str, str]) -> list[str]:
    flags = ["-std=c++20", "-O3", "-DNDEBUG", "-c"]
    host_flags = ["-fopenmp", *([f"-march={toolchain['arch']}"] if toolchain["arch"] else [])]
    if compiler == "cxx":
        return [toolchain["cxx"], *flags, *host_flags]
    architecture = toolchain["cuda_architectures"].split(";")[0].split("-")[0]
    if architecture[0].isdigit():
        architecture = f"sm_{architecture}"
    flags += ["-x", "cu", "--expt-relaxed-constexpr", f"-arch={architecture}"]
    return [toolchain["nvcc"], *flags, "-w", *(f"-Xcompiler={flag}" for flag in host_flags)]


def median_costs(compiler: str, toolchain: dict[str, str]) -> dict[str, Cost]:
    samples: dict[str, list[Cost]] = {library: [] for library in SOURCES if toolchain[library]}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(REPETITIONS):
            for library, costs in samples.items():
                includes = [f"-I{path}" for path in [HERE, *toolchain[library].split(";")]]
                files = [str(SOURCES[library]), "-o", f"{folder}/minimal.o"]
                costs.append(measure([*compiler_command(compiler, toolchain), *includes, *files]))
    return {library: Cost(*map(statistics.median, zip(*costs, strict=True))) for library, costs in samples.items()}


def time_compilers(toolchain_file: Path, output: Path) -> None:
    """Saves the costs with each compiler that CMake named in `toolchain_file`."""
    toolchain: dict[str, str] = json.loads(toolchain_file.read_text())
    compilations = {}
    for compiler in ("cxx", "nvcc"):
        if toolchain[compiler]:
            name = Path(toolchain[compiler]).name
            print(f"Compiling with {name} into {output}", file=sys.stderr)
            compilations[name] = {lib: cost._asdict() for lib, cost in median_costs(compiler, toolchain).items()}
    output.write_text(json.dumps({"compilations": compilations}, indent=2) + "\n")
