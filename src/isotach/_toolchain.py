"""The compiler and its flags for one kind of module."""

import functools
import importlib
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from isotach import _cache, _inputs, _processor
from isotach._flags import compiler_flags
from isotach._installation import include_dir
from isotach._record import Record, search_variables

_LEAST_NANOBIND = 2, 9
# nvcc and the wrappers of MPI take further options from these, and they can change what a source means.
_OPTION_VARIABLES = (
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "OMPI_CPPFLAGS",
    "OMPI_CXXFLAGS",
    "OMPI_LDFLAGS",
    "OMPI_LIBS",
)


class CompileError(Exception):
    """`output` is all that the compiler printed, and `line` the source's line that it blames, counted from 1."""

    __module__ = "isotach"

    def __init__(self, message: str, output: str = "", line: int | None = None) -> None:
        super().__init__(message)
        self.output = output
        self.line = line


def run(command: Sequence[str]) -> tuple[str, str]:
    """Returns the standard output and the standard error."""
    try:
        done = subprocess.run(command, capture_output=True, env=os.environ | {"LC_ALL": "C"})
    except OSError as error:
        raise CompileError(f"cannot run the compiler {command[0]}: {error.strerror}") from None
    if done.returncode != 0:
        output = done.stderr.decode(errors="replace")
        raise CompileError(output or f"{command[0]} ended with status {done.returncode}", output)
    return os.fsdecode(done.stdout), os.fsdecode(done.stderr)


def _without_rule_options(words: Sequence[str]) -> list[str]:
    """Flags that come from a makefile can send the list of headers elsewhere."""
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if not word.startswith("-M") and before not in ("-MF", "-MQ", "-MT")]


class Compiler:
    """A command, and what it says about itself."""

    def __init__(self, command: Sequence[str], is_nvcc: bool = False) -> None:
        self.command = list(command)
        self._is_nvcc = is_nvcc
        self._empty_source = ["-x", "cu" if is_nvcc else "c++", os.devnull]

    def _for_host(self, *options: str) -> list[str]:
        return [f"-Xcompiler={option}" if self._is_nvcc else option for option in options]

    def _preprocess_nothing(self, options: Sequence[str] = ()) -> tuple[str, str]:
        return run([*self.command, *options, "-E", *self._for_host("-dM", "-v"), *self._empty_source])

    def _steps(self, arguments: Sequence[str]) -> list[str]:
        """The words of the command and of all that it would start, with those that a wrapper adds."""
        command = [*self.command, *arguments]
        steps = "\n".join(run([*command, "--dryrun" if self._is_nvcc else "-###"]))
        lines = [line for line in steps.splitlines() if re.match(r" |#\$ [^ =]+ ", line)]
        return [shutil.which(command[0]) or "", *command[1:], *_inputs.words_of("\n".join(lines))]

    @functools.cached_property
    def _probe(self) -> tuple[str, _inputs.Search]:
        macros, verbose = self._preprocess_nothing()
        steps = self._steps(["-shared", *self._empty_source])
        search = _inputs.Search.read(verbose, steps)
        # The other words hold the names of temporary files.
        options = [word for word in steps if re.fullmatch(r"-[DLOUlm](?!.*tmpxft).*|-f[^/]*", word)]
        return _cache.digest(steps[0], self.command, sorted(macros.splitlines()), search.headers, options), search

    def identity(self) -> str:
        """Tells compilers apart, their search paths, and what `native` means on this machine."""
        return self._probe[0]

    def build(self, arguments: Sequence[str], target: Path, further_sources: Sequence[str] = ()) -> Record:
        """`arguments` can name any number of sources, objects and libraries."""
        trace = [] if "-c" in arguments else ["-Xlinker", "-t"] * 2  # The second lists the members of archives.
        linked, _ = run([*self.command, *arguments, *trace, "-o", str(target)])
        # With -MD, each source would overwrite the list of the one before.
        listing = [*_without_rule_options([*self.command, *arguments]), "-M"]
        rules, verbose = run([*listing, *self._for_host("-v")])
        if self._is_nvcc:  # It lists only what the GPU's pass reads.
            rules += run([*listing, *self._for_host("-U__CUDA_ARCH__")])[0]
        files, absent = _inputs.watched(
            [*_inputs.prerequisites(rules), *further_sources],
            _inputs.linked(linked),
            _inputs.Search.read(verbose, self._steps(arguments)),
            self._probe[1],
            [str(form) for root in _cache.roots() for form in (root, root.resolve())],
        )
        macros, _ = self._preprocess_nothing([word for word in arguments if re.match("(-Xcompiler=)?-m.+", word)])
        features = _processor.needed_features(re.findall(r"#define (\w+)", macros), self._is_nvcc)
        return Record(self.identity(), search_variables(), features, files, absent)


class Toolchain:
    def __init__(self, cuda: bool, mpi: bool, reproducible: bool) -> None:
        self._nanobind = importlib.import_module("nanobind")  # The rest of the package works without it.
        if tuple(map(int, self._nanobind.__version__.split(".")[:2])) < _LEAST_NANOBIND:
            least = ".".join(map(str, _LEAST_NANOBIND))
            raise CompileError(f"isotach.compile needs nanobind {least} or later; found {self._nanobind.__version__}")
        self._host = shlex.split(os.environ.get("CXX") or "c++")
        self._shared = ["-DNDEBUG", f"-I{sysconfig.get_path('include')}", f"-I{self._nanobind.include_dir()}"]
        self._position = ["-fPIC", "-fvisibility=hidden"]
        host = shlex.split(os.environ.get("MPICXX") or "mpicxx") if mpi else self._host
        # With -I, a file of the current folder that is called `version` or `tuple` would replace the standard header.
        for_host = ["-march=native", "-iquote.", *self._position]
        flags = compiler_flags(cuda=cuda, reproducible=reproducible, host=for_host)
        if cuda:
            compiler = [word for word in host if not word.startswith("-")][-1]  # As in "ccache g++ -m64".
            command = [*shlex.split(os.environ.get("CUDACXX") or "nvcc"), f"-ccbin={compiler}", "-arch=native"]
        else:
            command = [*host, "-w"]
        self.compiler = Compiler([*command, *flags, "-O3", *self._shared, f"-I{include_dir()}"], cuda)

    def options(self) -> list[str]:
        """Without the compilers' names, which a node that has none cannot be expected to know."""
        words = self.compiler.command[1:]
        start = next(n for n, word in enumerate(words) if word.startswith("-"))
        options = [word for word in words[start:] if not word.startswith("-ccbin=")]
        return [*options, *(os.environ.get(name, "") for name in _OPTION_VARIABLES)]

    def nanobind_sources(self) -> list[str]:
        return sorted(str(file) for file in Path(self._nanobind.source_dir()).glob("*.*"))

    def nanobind_library(self) -> Path:
        """nanobind's own code, which all modules share."""
        source = Path(self._nanobind.source_dir())
        options = ["-std=c++20", "-O1", "-fno-strict-aliasing", *self._position, *self._shared]
        compiler = Compiler([*self._host, *options, f"-I{source.parent / 'ext/robin_map/include'}"])
        arguments = ["-c", str(source / "nb_combined.cpp")]
        key = _cache.digest(compiler.command, arguments)
        return _cache.cached(key, "nanobind.o", compiler.identity(), lambda target: compiler.build(arguments, target))
