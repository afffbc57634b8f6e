"""Runs clang-tidy on the given sources, each within the translation unit that the build compiles it in."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PEERS = ROOT / "perftests" / "peers"


def translation_units(build: Path, sources: set[Path]) -> list[Path]:
    """Replaces the sources that a generated file joins by that file, so that their headers are checked once."""
    compiled = {Path(entry["file"]).resolve() for entry in json.loads((build / "compile_commands.json").read_text())}
    if not any(unit.is_relative_to(PEERS) for unit in compiled):
        sources = {source for source in sources if not source.is_relative_to(PEERS)}
    units = set(sources)
    for generated in (unit for unit in compiled if unit.is_relative_to(build)):
        included = re.findall(r'^#include "(.+)"', generated.read_text(), re.MULTILINE)
        if joined := sources & {Path(name).resolve() for name in included}:
            units = units - joined | {generated}
    # The joined units take longest, so they start first.
    return sorted(units, key=lambda unit: (unit in sources, unit))


def openmp_headers() -> Path:
    """Debian holds one version of LLVM's OpenMP at a time, so clang-tidy borrows the compiler's."""
    return Path(subprocess.check_output(["clang++-19", "-print-resource-dir"], text=True).strip()) / "include"


def passes(command: list[str], unit: Path) -> bool:
    """A source that the build does not compile borrows the flags of its nearest neighbour."""
    start = time.monotonic()
    result = subprocess.run([*command, str(unit)], capture_output=True, text=True)
    findings = result.stdout + result.stderr if result.returncode else ""
    print(f"{time.monotonic() - start:5.0f} s  {os.path.relpath(unit, ROOT)}\n{findings}", end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder configured with clang++")
    parser.add_argument("sources", type=Path, nargs="+")
    options = parser.parse_args()
    build = options.build.resolve()
    units = translation_units(build, {source.resolve() for source in options.sources})
    # Unlike version 19, this one does not match the code of system headers, only to drop what it finds there.
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", f"-p={build}"]
    command += [f"--extra-arg=-idirafter{folder}" for folder in (openmp_headers(), ROOT / "tests")]
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1)) as pool:
        results = list(pool.map(partial(passes, command), units))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
