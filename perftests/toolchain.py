"""Calls the compilers, and the programs that they make."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from package import Cost, measure

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Compiler:
    name: str
    command: tuple[str, ...]
    """With the flags that every source and link takes."""
    is_nvcc: bool

    def compile(self, source: Path, output: Path, *flags: str) -> Cost:
        language = ["-x", "cu"] if self.is_nvcc else []
        return measure([*self.command, *flags, *language, "-c", str(source), "-o", str(output)])

    def link(self, objects: Sequence[Path], output: Path) -> None:
        measure([*self.command, *map(str, objects), "-o", str(output)])


@dataclass(frozen=True)
class Toolchain:
    settings: dict[str, str]
    """As in the toolchain.json that CMake writes."""

    def includes(self, library: str) -> list[str]:
        """Empty if the library was not found."""
        folders = [folder for folder in self.settings[library].split(";") if folder]
        return [f"-I{folder}" for folder in (HERE, *folders)] if folders else []

    def compilers(self) -> dict[str, Compiler]:
        """By the device that each compiles for."""
        cxx, nvcc, arch = (self.settings[name] for name in ("cxx", "nvcc", "arch"))
        flags = ["-std=c++20", "-O3", "-DNDEBUG"]
        host_flags = ["-fopenmp", *([f"-march={arch}"] if arch else [])]
        found = {"cpu": Compiler(Path(cxx).name, (cxx, *flags, *host_flags), is_nvcc=False)}
        if nvcc:
            architecture = self.settings["cuda_architectures"].split(";")[0].split("-")[0]
            if architecture[0].isdigit():
                architecture = f"sm_{architecture}"
            flags += ["--expt-relaxed-constexpr", f"-arch={architecture}", "-w"]
            flags += [f"-Xcompiler={flag}" for flag in host_flags]
            found["gpu"] = Compiler(Path(nvcc).name, (nvcc, *flags), is_nvcc=True)
        return found


def execute(command: Sequence[str | Path], settings: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True, check=False)


def thread_settings(threads: int | None) -> dict[str, str]:
    """Pins the threads, unless the environment says how to."""
    pinning = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    settings = {name: os.environ.get(name, value) for name, value in pinning.items()}
    return {**settings, "OMP_NUM_THREADS": str(threads)} if threads else settings
