"""What `isotach.compile` says about a bad source, and when its cache builds."""

import multiprocessing
import os
import signal
import time
from pathlib import Path

import pytest

import isotach
from isotach import _cache, _toolchain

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
    with pytest.raises(isotach.CompileError, match="needs xsimd: install libxsimd-dev"):
        isotach.compile("", flags=["-include", "xsimd/absent.hpp"])
    monkeypatch.setenv("CXX", "no-such-compiler")
    with pytest.raises(isotach.CompileError, match="cannot run the compiler no-such-compiler"):
        isotach.compile("")
    with pytest.raises(TypeError, match="flags as a list"):
        isotach.compile("", flags="-O2")


def test_a_second_call_gives_the_same_module(module, build):
    assert isotach.compile(build[0], **build[1]) is module


def test_the_processor_is_part_of_the_key(monkeypatch, tmp_path):
    """The command is the same, as on two nodes that share a home folder."""
    compiler = tmp_path / "c++"
    compiler.write_text('#!/bin/sh\nexec c++ "$@" $EXTRA\n')
    compiler.chmod(0o755)
    monkeypatch.setenv("CXX", str(compiler))
    toolchain = _toolchain.Toolchain(False, False, False)
    first = toolchain.identity()
    assert toolchain.identity() == first
    monkeypatch.setenv("EXTRA", "-D__NEWER_VECTORS__")
    assert toolchain.identity() != first


def test_a_changed_header_builds_again(tmp_path):
    header = tmp_path / "a $b #c.hpp"
    builds = []

    def make(target):
        builds.append(target)
        return _toolchain.build(["c++", "-E", "-P", "-x", "c++", header], target)

    def build(text=None):
        if text is not None:
            header.write_text(text)
        return _cache.cached(_cache.digest(str(tmp_path)), ".txt", make)

    first = build("one")
    assert (build(), len(builds)) == (first, 1)
    second = build("three")
    assert (first.read_text(), second.read_text(), len(builds)) == ("one\n", "three\n", 2)
    second.unlink()
    assert build().read_text() == "three\n"
    (second.parent / "sources.json").write_text('["cut')
    assert (build().read_text(), len(builds)) == ("three\n", 4)


def test_a_header_that_is_saved_during_a_build_builds_again(tmp_path):
    header = tmp_path / "header"
    header.write_text("old")

    def make(target):
        target.write_text(header.read_text())
        time.sleep(0.02)
        if header.read_text() == "old":
            header.write_text("new")
        return f"target: {header}"

    assert [_cache.cached(_cache.digest(str(tmp_path)), "", make).read_text() for _ in range(2)] == ["old", "new"]


def build_slowly(key, log, dies):
    def make(target):
        with Path(log).open("a") as file:
            file.write("x")
        target.write_text("half")
        if dies:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.2)
        target.write_text("whole")
        return "target:"

    assert _cache.cached(key, "", make).read_text() == "whole"


def test_processes_share_one_build_and_survive_a_killed_one(tmp_path):
    def statuses(count, dies):
        arguments = _cache.digest(str(tmp_path)), tmp_path / "log", dies
        every = [multiprocessing.get_context("fork").Process(target=build_slowly, args=arguments) for _ in range(count)]
        for process in every:
            process.start()
        for process in every:
            process.join(60)
        return [process.exitcode for process in every]

    assert statuses(1, True) == [-signal.SIGKILL]
    assert statuses(6, False) == [0] * 6
    assert (tmp_path / "log").read_text() == "xx"
