"""When the cache builds again, and where it works. The modules are plain C++, which builds in a moment."""

import ctypes
import errno
import fcntl
import multiprocessing
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from isotach import _cache, _processor, _turn
from isotach._record import Record, search_variables, stamp_of
from isotach._toolchain import Compiler

KEY = _cache.digest()
COMMAND = ["c++", "-fPIC", "-iquote.", "-march=native"]


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ISOTACH_CACHE_DIR", str(tmp_path / "cache"))


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


def shell(command):
    subprocess.run(command, shell=True, check=True)


def built(*flags):
    compiler = Compiler(COMMAND)
    arguments = ["-shared", "main.cpp", *flags]
    return _cache.cached(KEY, "m.so", compiler.identity(), lambda target: compiler.build(arguments, target))


def answer(*flags):
    library = built(*flags)
    assert built(*flags) == library
    return ctypes.CDLL(str(library)).answer()


def answering(expression, before=""):
    write("main.cpp", f'{before}\nextern "C" int answer() {{ return {expression}; }}')


OBJECT = "c++ -fPIC -c f.cpp"


@pytest.mark.parametrize(
    ("prepare", "flags"),
    [
        ("true", ["f.cpp", "-MMD", "-MF", "rule"]),
        ("touch last.cpp", ["f.cpp", "last.cpp"]),
        (OBJECT, ["f.o"]),
        (f"{OBJECT} && ar rcs libf.a f.o", ["-L.", "-lf"]),
        (f"{OBJECT} && ar rcs libf.a f.o", ["-fuse-ld=gold", "-Wl,-L,.,-l:libf.a"]),
        (f"{OBJECT} && (test -f libf.a || ar rcsT libf.a f.o)", ["libf.a"]),
        (f"{OBJECT} && echo 'INPUT(f.o)' > script", ["script"]),
        (f"{OBJECT} -o $N.o && echo @inner > outer && echo $N.o > inner", ["@outer"]),
        ("true", ["-include", "f.cpp"]),
    ],
)
def test_whatever_a_flag_brings_in_counts(prepare, flags):
    answering("f()", "int f();")
    write("f.cpp", '#include "a $b #c.hpp"\nint f() { return N; }')
    for version in 1, 2:
        write("a $b #c.hpp", f"#define N {version}")
        shell(f"N={version}; {prepare}")
        assert answer(*flags) == version


@pytest.mark.parametrize(
    ("include", "rival"),
    [("<n/n.h>", "first/n/n.h"), ("<n/n.h>", "absent/n/n.h"), ('"n/n.h"', "n/n.h"), ('"n/n.h"', "first/n/n.h")],
)
def test_a_header_that_comes_to_hide_another_counts(include, rival):
    answering("N", f"#include {include}")
    shell("mkdir -p first second/n && echo '#define N 1' > second/n/n.h")
    assert answer("-Iabsent", "-Ifirst", "-Isecond") == 1
    shell(f"mkdir -p {Path(rival).parent} && echo '#define N 2' > {rival}")
    assert answer("-Iabsent", "-Ifirst", "-Isecond") == 2


def test_a_library_that_comes_to_hide_another_counts():
    answering("f()", "int f();")
    for version, folder in (1, "second"), (2, "first"):
        write("f.cpp", f"int f() {{ return {version}; }}")
        shell(f"mkdir {folder} && {OBJECT} && ar rcs {folder}/libf.a f.o")
        assert answer("-Lfirst", "-L", "second", "-lf") == version


def test_what_the_compiler_does_not_list_counts():
    before = '#if __has_include(<more.h>)\n#define N 10\n#else\n#define N 0\n#endif\nextern "C" char const table[];'
    answering("N + table[0]", before + r' asm(".data; .globl table; table: .incbin \"table\"; .text");')
    write("table", "\1")
    assert answer("-I.") == 1
    write("table", "\2")
    assert answer("-I.") == 2
    write("more.h", "")
    assert answer("-I.") == 12


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
def test_both_passes_of_nvcc_count():
    write("main.cu", "#ifdef __CUDA_ARCH__\n#include <gpu.h>\n#else\n#include <host.h>\n#endif")
    shell("touch gpu.h host.h")
    files = Compiler(["nvcc", "-Xcompiler=-fPIC"], True).build(["-shared", "-I.", "main.cu"], Path("m.so")).files
    roles = {Path(name).name: role for name, (role, _, _) in files.items()}
    assert (roles["gpu.h"], roles["host.h"], roles["crti.o"]) == ("own", "own", "installed")


def test_the_search_paths_count(monkeypatch, tmp_path):
    answering("N", "#include <n.h>")
    for version in 1, 2:
        write(f"{version}/n.h", f"#define N {version}")
    for version in 1, 2, 1:
        monkeypatch.setenv("CPATH", str(tmp_path / str(version)))
        assert answer() == version
        assert _cache.find(KEY, "m.so", None) == built()
    assert len(list((tmp_path / "cache" / KEY).glob("*/m.so"))) == 2


def test_contents_count_and_times_do_not():
    answering(1)
    first, times = built(), Path("main.cpp").stat()
    answering(1)
    assert built() == first
    answering(2)
    os.utime("main.cpp", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert answer() == 2


@pytest.mark.parametrize("pattern", ["m.so", "*.json"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: bytes(len(data)), None])
def test_damage_builds_again(pattern, damage):
    answering(7)
    first = built()
    (file,) = first.parent.glob(pattern)
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert built() != first
    assert answer() == 7


def test_without_a_compiler_only_what_belongs_to_it_may_be_missing(monkeypatch, tmp_path):
    monkeypatch.setenv("CPATH", str(tmp_path / "system"))
    write("system/s.h", "")
    write("own.h", "")
    answering(1, '#include <s.h>\n#include "own.h"')
    library = built()
    write("system/s.h", "int s;")
    assert _cache.find(KEY, "m.so", None).endswith("s.h has changed")
    shutil.rmtree("system")
    monkeypatch.delenv("CPATH")
    assert _cache.find(KEY, "m.so", None) == library
    with monkeypatch.context() as older:
        older.setattr(_processor, "features", set)
        assert "which this machine lacks" in _cache.find(KEY, "m.so", None)
    Path("own.h").unlink()
    assert _cache.find(KEY, "m.so", None) == "own.h is missing"


def test_only_instructions_that_the_compiler_may_use_are_needed(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr(_processor, "features", lambda: {"x86_64", "sse4_2", "bmi1", "avx2", "hypervisor", "GPU H100"})
    macros = ["__x86_64__", "__SSE4_2__", "__BMI__"]
    assert _processor.needed_features(macros, False) == ["bmi1", "sse4_2", "x86_64"]
    assert "GPU H100" in _processor.needed_features(macros, True)


def record(*names):
    return Record("c++", search_variables(), [], {name: ("own", stamp_of(name), "") for name in names}, [])


def test_a_header_that_is_saved_during_a_build_builds_again():
    write("header", "old")

    def make(target):
        target.write_text(Path("header").read_text())
        time.sleep(0.02)
        if target.read_text() == "old":
            write("header", "new")
        return record("header")

    assert [_cache.cached(KEY, "file", "c++", make).read_text() for _ in range(2)] == ["old", "new"]


def statuses(count, work):
    every = [multiprocessing.get_context("fork").Process(target=work) for _ in range(count)]
    for process in every:
        process.start()
    for process in every:
        process.join(60)
    return [process.exitcode for process in every]


def without_flock(*_):
    raise OSError(errno.ENOSYS, "Function not implemented")


@pytest.mark.parametrize("flock", [fcntl.flock, without_flock])
def test_processes_share_one_build_and_survive_a_killed_one(flock, monkeypatch):
    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(_turn, "_PATIENCE_SECONDS", 2.0)

    def make(target):
        with Path("log").open("a") as file:
            file.write("x")
        target.write_text("half")
        if Path("log").read_text() == "x":
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.2)
        target.write_text("whole")
        return record()

    def work():
        assert _cache.cached(KEY, "file", "c++", make).read_text() == "whole"

    assert statuses(1, work) == [-signal.SIGKILL]
    for _ in range(2):
        assert statuses(3, work) == [0] * 3
    assert Path("log").read_text() == "xx"


def test_a_cache_that_cannot_be_written_serves_and_lets_others_build(monkeypatch):
    def make(target):
        target.write_text("made")
        return record()

    def refuse_writing(write):
        def guarded(path, *arguments, **named):
            if path.is_relative_to(_cache.cache_dir()) and arguments[:1] != ("r",) and named.get("mode") != "r":
                raise OSError(errno.EROFS, "Read-only file system")
            return write(path, *arguments, **named)

        return guarded

    warm = _cache.cached(KEY, "file", "c++", make)
    for name in "mkdir", "open":  # Permissions would not stop root.
        monkeypatch.setattr(Path, name, refuse_writing(getattr(Path, name)))
    assert _cache.cached(KEY, "file", "c++", None) == warm
    cold = _cache.cached(_cache.digest(1), "file", "c++", make)
    assert (cold.read_text(), cold.is_relative_to(_cache.cache_dir())) == ("made", False)
    assert _cache.cached(_cache.digest(1), "file", "c++", None) == cold
