"""Builds the suite, with one executable for each backend. A failure is kept as a result, and stops no other backend."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

ROOT = Path(__file__).resolve().parents[1]
PROJECT = ROOT / "regression/standalone"


@dataclass(frozen=True)
class Backend:
    name: str
    type_name: str
    platform: Literal["host", "cuda"] = "host"
    header: Path | None = None


BUILT_IN = {
    "naive": Backend("naive", "isotach::naive"),
    "openmp": Backend("openmp", "isotach::openmp"),
    "checked": Backend("checked", "isotach::checked<isotach::openmp>"),
    "cuda": Backend("cuda", "isotach::cuda", "cuda"),
}


def errors_of(*command: str | Path) -> str | None:
    """What a command printed, if it failed."""
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    return (result.stdout or f"{command[0]} failed") if result.returncode else None


class Build:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.found: dict[str, str] = {}
        self.errors: dict[str, str] = {}

    def is_foreign(self) -> bool:
        cache = self.folder / "CMakeCache.txt"
        return cache.exists() and b"CMAKE_PROJECT_NAME:STATIC=isotach_regression" not in cache.read_bytes()

    def has(self, tool: Literal["cuda", "mpi"]) -> bool:
        return self.found.get(f"has_{tool}") == "TRUE"

    def compiler(self, backend: Backend) -> str:
        return self.found.get(backend.platform, "").strip() or "none"

    def executable(self, backend: Backend) -> Path:
        return self.folder / "bin" / f"regression_{backend.name}"

    def make(
        self, backends: list[Backend], precisions: list[str], problems: list[Path], settings: list[str], mpi: bool
    ) -> None:
        variables = {
            "BACKENDS": ";".join(backend.name for backend in backends),
            "PRECISIONS": ";".join(precisions),
            "PROBLEMS": ";".join(map(str, problems)),
            "ISOTACH_CUDA": any(backend.platform == "cuda" for backend in backends),
            "ISOTACH_MPI": mpi,
        }
        for backend in backends:
            variables[f"backend_{backend.name}_type"] = backend.type_name
            variables[f"backend_{backend.name}_header"] = str(backend.header or "")
            variables[f"backend_{backend.name}_platform"] = backend.platform
        definitions = [f"-D{name}={value}" for name, value in variables.items()] + [f"-D{each}" for each in settings]
        # Afresh, so that no setting of an earlier run stays. What has not changed is still not compiled again.
        if errors := errors_of("cmake", "--fresh", "-GNinja", "-S", PROJECT, "-B", self.folder, *definitions):
            self.errors = {backend.name: errors for backend in backends}
            return
        self.found = json.loads((self.folder / "found.json").read_text())
        present = [backend for backend in backends if backend.platform == "host" or self.has("cuda")]
        if not present:
            return
        print(f"Building {', '.join(backend.name for backend in present)} in {self.folder}", file=sys.stderr)
        errors = self.compile(present)
        # Building each alone tells whose the errors are.
        for backend in present if errors else []:
            if own := errors if len(present) == 1 else self.compile([backend]):
                self.errors[backend.name] = own

    def compile(self, backends: list[Backend]) -> str | None:
        targets = [self.executable(backend).name for backend in backends]
        return errors_of("cmake", "--build", self.folder, "--target", *targets, "--", "-k", "0")
