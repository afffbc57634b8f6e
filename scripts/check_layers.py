"""Checks that each header includes only its own layer, the layers below it and the libraries that these may use."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What a layer may include, besides the standard library and all that these may include in turn.
LAYERS = {
    "core": ["boost/mp11", "boost/version.hpp"],
    "sid": ["core"],
    "storage": ["sid"],
    "io": ["storage"],
    "ir": ["core"],
    "language": ["ir"],
    "transform": ["language"],
    "plan": ["transform"],
    "kernel": ["sid", "plan"],
    "backend/naive": ["kernel", "storage"],
    "backend/openmp": ["kernel", "storage", "omp.h", "pthread.h", "semaphore.h"],
    "backend/cuda": ["kernel", "storage", "cuda_runtime.h", "cuda_runtime_api.h", "cuda"],
    "backend/checked": ["kernel", "storage"],
    "dispatch": ["kernel", "storage"],
    "boundary": ["dispatch"],
    "derivative": ["boundary"],
    "mesh": ["dispatch"],
    "halo": ["dispatch"],
    "panels": ["halo", "derivative"],
    "solver": ["boundary"],
    "distributed": ["panels", "mesh", "mpi.h", "metis.h"],
    "netcdf": ["io", "distributed", "netcdf.h", "dlfcn.h", "fcntl.h"],
    "interop": ["distributed", "select", "nanobind", "dlfcn.h", "link.h"],
    "explain": ["derivative", "backend/cuda"],
    "profile": ["dispatch", "backend/openmp", "nlohmann/json.hpp", "nvtx3"],
    "select": ["dispatch", "backend/naive", "backend/openmp", "backend/cuda", "backend/checked"],
    "tuning": ["select", "nlohmann/json.hpp", "fcntl.h"],
    "isotach.hpp": ["derivative", "select", "io"],
}

# What single headers may include besides. Unlike the above, it does not pass on to higher layers.
EXTRAS = {f"storage/device_{part}.hpp": ["cuda_runtime.h"] for part in ("errors", "memory", "pool")}

STANDARD_OR_SYSTEM = re.compile(r"[a-z_]+|sys/\w+\.h|unistd\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')
REFUSAL = "isotach: "  # core/requirements.hpp stops a compiler with a header that does not exist.


def within(path: str, folder_or_file: str) -> bool:
    return Path(path).is_relative_to(folder_or_file)


def below(layer: str) -> set[str]:
    return {layer}.union(*map(below, LAYERS.get(layer, [])))


def may_include(header: str, layer: str, included: str) -> bool:
    if within(included, "isotach"):
        return any(within(included, f"isotach/{name}") for name in below(layer) & LAYERS.keys())
    libraries = [*(below(layer) - LAYERS.keys()), *EXTRAS.get(header, [])]
    return bool(STANDARD_OR_SYSTEM.fullmatch(included)) or any(within(included, name) for name in libraries)


def violations(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.hpp")):
        header = path.relative_to(root).as_posix()
        layer = next((name for name in LAYERS if within(header, name)), None)
        if layer is None:
            yield f"{path}: belongs to no layer of {Path(__file__).name}"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if not (match := INCLUDE.match(line)) or match[2].startswith(REFUSAL):
                continue
            if match[1] == '"' or ".." in match[2]:
                yield f"{path}:{number}: write the full path in angle brackets"
            elif not may_include(header, layer, match[2]):
                yield f"{path}:{number}: {layer} may not include <{match[2]}>"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the folder include/isotach")
    root = parser.parse_args().root
    if not root.is_dir():
        parser.error(f"{root} is not a folder")
    found = list(violations(root))
    print("\n".join(found) or "Every include keeps to the layers")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
