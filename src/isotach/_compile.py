"""From C++ text to a module of Python functions."""

import importlib.util
import os
import re
import sysconfig
import threading
import uuid
from collections.abc import Sequence
from importlib.machinery import ExtensionFileLoader
from pathlib import Path
from types import ModuleType

from isotach._cache import cached, digest, find
from isotach._record import Record
from isotach._toolchain import CompileError, Toolchain

# The domain keeps a source's classes apart from those of its earlier versions.
_FRAME = """\
#define NB_DOMAIN isotach_{token}
#include <isotach/interop/python.hpp>
#include <isotach/isotach.hpp>
{ranks}
#include "source.cpp"
NB_MODULE(routines, target) {{
    isotach::python_module added(target);
    ::routines(added);
}}
"""
_MISSING = {
    "Python.h": "Python's headers: install python3-dev",
    "boost/": "Boost's headers: install libboost1.81-dev, or add their folder to CPATH",
}

_loaded: dict[Path, ModuleType] = {}
_loading = threading.Lock()


def _explained(error: CompileError, source: str, file: Path) -> CompileError:
    """Shows the first line of the source that has an error, or else the innermost one that led to an error."""
    lines = [line for line in error.output.splitlines() if not re.match(r"(In file included| +) from ", line)]
    causes = {line: found[1] for line in lines if (found := re.search(r"\berror(?: #\S+)?: *(.*)", line))}
    if not causes:
        return error
    first, cause = next(iter(causes.items()))
    for header, remedy in _MISSING.items():
        if re.search(rf"{header}.*(No such file|not found)", cause):
            return CompileError(f"isotach.compile needs {remedy}", error.output)
    if first.startswith(str(file.with_name("frame."))) and "routines" in cause:
        return CompileError("the source must define void routines(isotach::python_module& m)", error.output)
    name = re.escape(str(file))
    place = re.compile(rf"{name}[:(](\d+)|line (\d+) of {name}")
    numbers = {
        line: int(found[1] or found[2]) for line in lines if "warning" not in line and (found := place.search(line))
    }
    if not numbers:
        return CompileError(error.output[:4000], error.output)
    # An error within a header lists the calls that led to it, and what is called stands above its caller.
    blamed = next((line for line in causes if line in numbers), min(numbers, key=numbers.__getitem__))
    number, own = numbers[blamed], causes.get(blamed, cause)
    text = "".join(re.split(r"\r\n|\r|\n", source)[number - 1 : number]).strip()
    return CompileError(
        f"line {number}: {own}\n    {text}" + ("" if own == cause else f"\n{cause}"), error.output, number
    )


def _load(library: Path) -> ModuleType:
    with _loading:
        if library not in _loaded:
            loader = ExtensionFileLoader("routines", str(library))
            spec = importlib.util.spec_from_loader("routines", loader)
            assert spec is not None
            module = importlib.util.module_from_spec(spec)
            loader.exec_module(module)
            _loaded[library] = module
        return _loaded[library]


def compile(
    source: str, *, cuda: bool = False, mpi: bool = False, reproducible: bool = False, flags: Sequence[str] = ()
) -> ModuleType:
    """Builds `source`, unless the cache has it, and returns a module with the routines that it adds.

    The source defines `void routines(isotach::python_module& m)`. With `cuda`, nvcc compiles it, and it takes arrays on
    a GPU too. With `mpi`, it can take communicators. `reproducible` gives the same bits on every backend. `flags` go to
    the compiler last.
    """
    if not isinstance(source, str) or isinstance(flags, str):
        raise TypeError("isotach.compile takes the source as text, and flags as a list of words")
    toolchain = Toolchain(cuda, mpi, reproducible)
    name = f"routines{sysconfig.get_config_var('EXT_SUFFIX')}"
    flags = [os.fspath(flag) for flag in flags]
    key = digest(source, _FRAME, cuda, mpi, toolchain.options(), name, flags)

    def make(target: Path) -> Record:
        file, frame = target.with_name("source.cpp"), target.with_name("frame.cu" if cuda else "frame.cpp")
        file.write_bytes(source.encode())
        frame.write_text(
            _FRAME.format(token=uuid.uuid4().hex, ranks="#include <isotach/interop/communicator.hpp>" if mpi else "")
        )
        arguments = ["-shared", str(frame), str(toolchain.nanobind_library()), *flags]
        arguments += [] if cuda else [f"-fmacro-prefix-map={file.parent}/="]  # Shortens the place in a refusal.
        try:
            return toolchain.compiler.build(arguments, target, toolchain.nanobind_sources())
        except CompileError as error:
            raise _explained(error, source, file) from None

    try:
        identity = toolchain.compiler.identity()
    except CompileError as error:
        found = find(key, name, None)
        if isinstance(found, Path):
            return _load(found)
        cause = "has no module for this source and these options" if found is None else f"has a module, but {found}"
        raise CompileError(f"{str(error).rstrip()}; the cache {cause}", error.output) from None
    return _load(cached(key, name, identity, make))
