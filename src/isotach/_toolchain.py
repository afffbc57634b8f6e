"""The compiler and its flags for one kind of module. They follow cmake/package."""

import importlib
import os
import shlex
import subprocess
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from isotach._cache import cached, digest
from isotach._installation import include_dir


class CompileError(Exception):
    """`output` is all that the compiler printed, and `line` the source's line that it blames, counted from 1."""

    __module__ = "isotach"

    def __init__(self, message: str, output: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.output = output
        self.line = line


def run(command: Sequence[str | Path]) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", env=os.environ | {"LC_ALL": "C"}
        )
    except OSError as error:
        raise CompileError(f"cannot run the compiler {command[0]}: {error.strerror}") from None
    if done.returncode != 0:
        raise CompileError(done.stderr or f"{command[0]} ended with status {done.returncode}", done.stderr)
    return done.stdout


def build(command: Sequence[str | Path], target: Path) -> str:
    """Returns a rule for make with the files that were read."""
    rule = target.with_name("rule")
    run([*command, "-o", target, "-MD", "-MT", "target", "-MF", rule])
    return os.fsdecode(rule.read_bytes())


class Toolchain:
    def __init__(self, cuda: bool, mpi: bool, reproducible: bool) -> None:
        self._nanobind = importlib.import_module("nanobind")  # The rest of the package works without it.
        self._host = shlex.split(os.environ.get("CXX") or "c++")
        self._shared = ["-DNDEBUG", f"-I{sysconfig.get_path('include')}", f"-I{self._nanobind.include_dir()}"]
        self._position = ["-fPIC", "-fvisibility=hidden"]
        host = shlex.split(os.environ.get("MPICXX") or "mpicxx") if mpi else self._host
        flags = ["-march=native", "-fopenmp", *self._position]
        if reproducible:
            flags += ["-DISOTACH_REPRODUCIBLE", "-ffp-contract=off", "-fno-tree-vectorize"]
        if cuda:
            compiler = [word for word in host if not word.startswith("-")][-1]  # As in "ccache g++ -m64".
            self.command = [*shlex.split(os.environ.get("CUDACXX") or "nvcc"), f"-ccbin={compiler}", "-arch=native"]
            self.command += ["--expt-relaxed-constexpr", "--extended-lambda"]
            self.command += [flag if flag.startswith("-D") else f"-Xcompiler={flag}" for flag in flags]
            self.command += ["-fmad=false"] if reproducible else []
        else:
            self.command = [*host, *flags, "-w"]
        self.command += ["-std=c++20", "-O3", *self._shared, f"-I{include_dir()}"]
        self._probe = ["-x", "cu", "-Xcompiler=-dM"] if cuda else ["-x", "c++", "-dM"]

    def identity(self) -> str:
        """The predefined macros, which tell compilers apart, and what `native` means on this machine."""
        return digest(self.command, sorted(run([*self.command, "-E", *self._probe, os.devnull]).splitlines()))

    def nanobind_library(self) -> Path:
        """nanobind's own code, which all modules share."""
        source = Path(self._nanobind.source_dir())
        command = [*self._host, "-std=c++20", "-O1", "-fno-strict-aliasing", *self._position, *self._shared]
        command += [f"-I{source.parent / 'ext/robin_map/include'}", "-c", str(source / "nb_combined.cpp")]
        key = digest(command, run([*self._host, "--version"]), sysconfig.get_platform())
        return cached(key, ".o", lambda target: build(command, target))
