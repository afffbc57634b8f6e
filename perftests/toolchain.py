"""Calls the compilers, and the programs that they make."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from package import BuildError, Cost, Json, compiler_flags, measure

HERE = Path(__file__).resolve().parent
DEVICES = {"openmp": "cpu", "cuda": "gpu"}


def version_of(compiler: str) -> tuple[int, ...]:
    """The last on its line: a distribution's own may come first. It is empty if the compiler gives none."""
    found = re.search(r"^.*(?: V| )(\d+\.\d+\.\d+)", execute([compiler, "--version"], {}).stdout, re.MULTILINE)
    return tuple(map(int, found[1].split("."))) if found else ()


@dataclass(frozen=True)
class Compiler:
    name: str
    command: tuple[str, ...]
    """With the flags that every source and link takes."""
    is_nvcc: bool

    def facts(self) -> Json:
        """As a results file holds them."""
        version = ".".join(map(str, version_of(self.command[0])))
        facts = {"id": self.name, "version": version, "path": self.command[0], "flags": self.command[1:]}
        return {"CUDA" if self.is_nvcc else "CXX": facts}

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

    def compiler(self, device: str, reproducible: bool = False) -> Compiler:
        cxx, nvcc, arch = (self.settings[name] for name in ("cxx", "nvcc", "arch"))
        is_nvcc = device == "gpu"
        flags = compiler_flags(
            cuda=is_nvcc,
            reproducible=reproducible,
            host=[f"-march={arch}"] * bool(arch),
            may_be_old_gnu=reproducible and version_of("g++" if is_nvcc else cxx) < (12, 3),
        )
        if is_nvcc:
            architecture = self.settings["cuda_architectures"].split(";")[0].split("-")[0]
            flags += [f"-arch={'sm_' * architecture[0].isdigit()}{architecture}", "-w"]
        command = nvcc if is_nvcc else cxx
        return Compiler(Path(command).name, (command, *flags, "-O3", "-DNDEBUG"), is_nvcc)


def native_toolchain(folders: Sequence[str], cuda_arch: str = "native") -> Toolchain:
    """g++ and nvcc, with this checkout's headers."""
    names = {"cxx": "g++", "nvcc": "nvcc", "arch": "native", "cuda_architectures": cuda_arch}
    return Toolchain(names | {"isotach": ";".join([str(HERE.parent / "include"), *folders])})


def in_both_modes(toolchain: Toolchain, device: str, source: Path, *arguments: int) -> Iterator[list[str]]:
    """Builds and runs a program. Gives the mode and the words of each line that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        executable, output = Path(folder, source.stem), Path(folder, "main.o")
        for mode in ("reproducible", "default"):
            compiler = toolchain.compiler(device, mode == "reproducible")
            compiler.compile(source, output, *toolchain.includes("isotach"))
            compiler.link([output], executable)
            if (done := execute([executable, *map(str, arguments)], {})).returncode != 0:
                raise BuildError(f"{source.name} exited with {done.returncode}: {done.stderr.strip()}")
            yield from ([mode, *line.split()] for line in done.stdout.splitlines())


def execute(command: Sequence[str | Path], settings: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True, check=False)


def thread_settings(threads: int | None) -> dict[str, str]:
    """Pins the threads, unless the environment says how to."""
    pinning = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"}
    settings = {name: os.environ.get(name, value) for name, value in pinning.items()}
    return {**settings, "OMP_NUM_THREADS": str(threads)} if threads else settings
