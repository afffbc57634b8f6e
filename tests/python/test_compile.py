"""What `isotach.compile` says about a bad source, and what it needs of a machine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import isotach
from isotach import _toolchain

BRANCHING = """\ufeff// Saved on Windows.
using isotach::dims::i;
inline constexpr isotach::stencil positive = [](auto u) {
    return u() > 0 ? u() : -u();
};
void routines(isotach::python_module& m) {
    m.add<positive>("positive", isotach::inout<double>("u", i));
}
""".replace("\n", "\r\n")


def test_an_error_shows_the_line():
    with pytest.raises(isotach.CompileError) as caught:
        isotach.compile(BRANCHING, flags=["-fsyntax-only"])
    assert caught.value.line == 4
    assert str(caught.value).startswith("line 4: ")
    assert str(caught.value).endswith("\n    return u() > 0 ? u() : -u();")
    assert "isotach: a stencil's body must run at compile time" in str(caught.value)


def test_a_source_needs_routines():
    with pytest.raises(isotach.CompileError, match="must define void routines"):
        isotach.compile("", flags=["-fsyntax-only"])


def test_missing_tools_are_named(monkeypatch):
    with pytest.raises(isotach.CompileError, match="needs Boost's headers: install libboost"):
        isotach.compile("", flags=["-include", "boost/absent.hpp"])
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(
        isotach.CompileError, match=r"cannot run the compiler no-such-compiler.*the cache has no module"
    ):
        isotach.compile("")
    with pytest.raises(TypeError, match="flags as a list"):
        isotach.compile("", flags="-O2")


def test_a_second_call_gives_the_same_module(module, build):
    assert isotach.compile(build[0], **build[1]) is module


def test_a_node_without_a_compiler_uses_a_copy_of_the_cache(module, build, monkeypatch, tmp_path):
    original = Path(module.__file__)
    shutil.copytree(original.parent, tmp_path / original.relative_to(original.parents[2]).parent)
    code = f"import isotach; print(isotach.compile({build[0]!r}, **{build[1]!r}).__file__)"
    variables = {"PATH": "", "ISOTACH_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(Path(isotach.__file__).parents[1])}
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables, text=True)
    assert found.startswith(str(tmp_path))


def test_an_old_nanobind_is_refused(monkeypatch):
    monkeypatch.setattr("nanobind.__version__", "2.8.0")
    with pytest.raises(isotach.CompileError, match=r"^isotach.compile needs nanobind 2.9 or later; found 2.8.0$"):
        isotach.compile("")


def test_the_current_folder_gives_headers_but_hides_no_standard_one(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "version").write_text("#error hidden")
    (tmp_path / "own.hpp").write_text("#error found")
    with pytest.raises(isotach.CompileError, match="#error found") as caught:
        isotach.compile('#include "own.hpp"', flags=["-E"])
    assert "#error hidden" not in caught.value.output


def test_the_processor_and_a_wrappers_options_are_part_of_the_key(monkeypatch, tmp_path):
    """The command is the same, as on two nodes that share a home folder."""
    compiler = tmp_path / "c++"
    compiler.write_text('#!/bin/sh\nexec c++ "$@" $EXTRA\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))

    def identity(extra):
        monkeypatch.setenv("EXTRA", extra)
        return _toolchain.Toolchain(False, False, False).compiler.identity()

    assert len(set(map(identity, ["", "", "-D__NEWER_VECTORS__", "-I/a", "-I/b", "-L/a", "-la"]))) == 6
