"""Builds speed.cpp with and without the reproducible mode, and prints the mode's cost as a Markdown table."""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
PRECISIONS = ("double", "float")

# The flags of isotach::isotach, and those that isotach::reproducible adds.
DEFAULT = {
    "openmp": "g++ -march=native -fopenmp",
    "cuda": "nvcc -x cu --expt-relaxed-constexpr --extended-lambda -Xcompiler=-fopenmp",
}
REPRODUCIBLE = {
    "openmp": "-DISOTACH_REPRODUCIBLE -ffp-contract=off",
    "cuda": "-DISOTACH_REPRODUCIBLE -fmad=false -Xcompiler=-ffp-contract=off",
}

Times = dict[tuple[str, str], float]


def mode_flags(backend: str) -> list[str]:
    version = subprocess.run(["g++", "-dumpfullversion"], check=True, stdout=subprocess.PIPE, text=True).stdout
    flags = REPRODUCIBLE[backend].split()
    if tuple(map(int, version.split("."))) < (12, 3):
        flags.append("-Xcompiler=-fno-tree-vectorize" if backend == "cuda" else "-fno-tree-vectorize")
    return flags


def build(command: list[str], executable: Path) -> Path:
    subprocess.run([*command, str(HERE / "speed.cpp"), "-o", str(executable)], check=True)
    return executable


def measure(executable: Path, size: list[int]) -> Times:
    output = subprocess.run([executable, *map(str, size)], check=True, stdout=subprocess.PIPE, text=True).stdout
    return {(name, precision): float(time) for name, precision, time in map(str.split, output.splitlines())}


def print_table(default: Times, reproducible: Times) -> None:
    print("| ps a point |" + "".join(f" {precision}, default | reproducible | ratio |" for precision in PRECISIONS))
    print("|---|" + "--:|" * 3 * len(PRECISIONS))
    for name in dict.fromkeys(name for name, _ in default):
        pairs = [(default[name, precision], reproducible[name, precision]) for precision in PRECISIONS]
        print(f"| {name} |" + "".join(f" {old:.1f} | {new:.1f} | {new / old:.2f} |" for old, new in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=DEFAULT)
    parser.add_argument("--size", type=int, nargs=3, default=[512, 512, 80], metavar=("NI", "NJ", "NK"))
    parser.add_argument("--arch", default="native", help="the GPU architecture, such as sm_90")
    parser.add_argument("-I", dest="folders", action="append", default=[], help="a folder with Boost")
    options = parser.parse_args()

    command = [*DEFAULT[options.backend].split(), "-std=c++20", "-O3", "-DNDEBUG"]
    command += [f"-I{folder}" for folder in [HERE.parents[1] / "include", *options.folders]]
    if options.backend == "cuda":
        command.append(f"-arch={options.arch}")
    commands = [command, command + mode_flags(options.backend)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        executables = list(pool.map(build, commands, [Path(folder, "default"), Path(folder, "reproducible")]))
        print_table(*(measure(executable, options.size) for executable in executables))


if __name__ == "__main__":
    main()
