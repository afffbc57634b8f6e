"""What `report` works out, read from the data in its page."""

import json
import re

import numpy as np
import pytest
from measure_error_rates import step_rates
from perf_files import SAMPLES, aggregates, around, entries, failed, our_context, save, save_junit

from isotach.perf import _report
from isotach.perf._names import read_name
from isotach.perf._steps import find_steps


@pytest.fixture
def report(perf, tmp_path, monkeypatch):
    monkeypatch.setattr(_report, "get_plotlyjs", lambda: "")

    def call(*words):
        status, out, _ = perf("report", *words, "--output", tmp_path / "page")
        index = tmp_path / "page" / "index.html"
        assert (status, out) == (0, f"{index}\n")
        text = re.search(r'type="application/json">(.*)</script>', index.read_text())[1]
        assert "<" not in text
        return json.loads(text)

    return call


def by_name(data):
    return {series["name"]: series for series in data["benchmarks"]}


def test_a_history_has_medians_quartiles_and_failures(report, tmp_path):
    runs = [entries("</script>", [1, 2, 3, 4, 9], "ms"), failed("</script>", "<!--"), aggregates("</script>", [9, 11])]
    [series] = report(*(save(tmp_path / f"{n}.json", each) for n, each in enumerate(runs)))["benchmarks"]
    assert (series["name"], series["runs"], series["samples"]) == ("</script>", [0, 2], [5, 2])
    assert series["seconds"] == [3e-3, 1e-8]
    assert (series["low"], series["high"]) == ([2e-3, 9.09e-9], [4e-3, 1.1e-8])
    assert series["absences"] == [{"run": 1, "state": "failed", "message": "<!--"}]


def test_runs_are_ordered_by_commit_and_then_by_date(report, tmp_path):
    def run(name, date, commit_date=None):
        context = our_context(commit={"id": name, "date": commit_date}) if commit_date else {}
        return save(tmp_path / name, entries("a", [1]), date=date, **context)

    def order(*files):
        return "".join(each["file"][-1] for each in report(*files)["runs"])

    a, b = run("a", "2026-09-09", "2026-01-01"), run("b", "2026-01-03", "2026-01-02")
    c, d = run("c", "2026-01-04T12:00:00+09:00"), run("d", "2026-01-04 08:00:00")
    assert order(d, b, c, a, d) == "abcd"
    assert order(d, run("e", "Thursday"), a) == "dea"


def test_a_base_comes_before_the_run_that_it_took_turns_with(report, tmp_path):
    files = [save(tmp_path / str(n), entries("a", [2 - n], "s"), **our_context(is_base=n == 1)) for n in range(2)]
    assert report(*files)["benchmarks"][0]["seconds"] == [1, 2]


def test_a_suite_that_failed_to_load_is_a_failure(report, tmp_path):
    suites = '<testsuite name="a" errors="1"><error/></testsuite><testsuite name="b"><testcase name="t"/></testsuite>'
    (file := tmp_path / "all.xml").write_text(f"<testsuites>{suites}</testsuites>")
    [column] = report(file)["matrix"]
    assert {test: cell["state"] for test, cell in column["cells"]} == {"a": "failed", "b.t": "passed"}


def test_the_stored_sample_of_the_matrix(report):
    [column] = report(SAMPLES / "openmp-double-2.xml")["matrix"]
    assert (column["name"], len(column["commit"]) >= 40, column["group"]) == ("openmp/double/2", True, "GNU 12.2.0")
    assert [(test, cell["state"]) for test, cell in column["cells"]] == [("diffusion", "passed"), ("weno", "passed")]


def test_many_files_are_read_in_parallel(perf, report, tmp_path):
    files = [save(tmp_path / f"{n}.json", entries("a", [n + 1], "s")) for n in range(40)]
    assert report(*files)["benchmarks"][0]["seconds"] == list(range(1, 41))
    files[33].write_text("{")
    assert "33.json: it is cut short" in perf("report", *files, "--output", tmp_path)[2]


def test_setups_have_histories_of_their_own(report, tmp_path):
    contexts = [our_context(), our_context(label="clang"), our_context() | {"host_name": "node2"}, {}]
    data = report(*(save(tmp_path / str(n), entries("a", [1]), **each) for n, each in enumerate(contexts)))
    found = {series["setup"]: series["runs"] for series in data["benchmarks"]}
    assert found == {"Fast CPU x8": [0, 2], "clang": [1], "8 CPUs, L3 32 MiB": [3]}


def test_programs_that_share_a_name_have_histories_of_their_own(report, tmp_path):
    contexts = [
        our_context(programs=["ocean"]),
        our_context(programs=["ice"]),
        our_context(programs=["ocean", "ocean_gpu"]),
        our_context(programs=["old_ice"], pairing="p"),
        our_context(programs=["ice"], pairing="p"),
    ]
    data = report(*(save(tmp_path / str(n), entries("copy", [1]), **each) for n, each in enumerate(contexts)))
    found = {series["setup"]: series["runs"] for series in data["benchmarks"]}
    assert found == {"Fast CPU x8, ocean ocean_gpu": [0, 2], "Fast CPU x8, ice old_ice": [1, 3, 4]}


def test_the_hosts_floor_is_not_that_of_a_cache_or_a_gpu(report, tmp_path):
    rates = {"streaming/8": 1.4e10, "cached/8": 9e10, "copy<iso::cuda>/8": 8e9, "BM_gpu_copy": 8e9, "ship/8": 8e9}
    benchmarks = [entry for name, rate in rates.items() for entry in entries(name, [1], bytes_per_second=rate)]
    context = our_context(hardware={"cpu": "CPU", "threads": 8, "gpus": ["GPU"]})
    found = by_name(report(save(tmp_path / "a.json", benchmarks, **context)))
    assert [found[name]["second"] for name in rates] == [[1.4], None, None, None, [0.8]]


def test_our_efficiency_is_against_the_best_floor_of_the_case(report, tmp_path):
    measured = {
        "cpu/copy/8/double/floor/plain": (30, 300),
        "cpu/copy/8/double/floor/streaming": (15, 300),
        "cpu/copy/8/double/isotach/run": (12.5, 200),
        "gpu/copy/8/double/floor/block": (1, 300),
        "gpu/copy/8/double/gridtools/fused": (2, 200),
        "gpu/launch/8/double/isotach/run": (2, 200),
    }
    benchmarks = [
        entry
        for name, (time, moved) in measured.items()
        for entry in entries(f"{name}/round:0/iterations:1/manual_time", [time], "us", bytes=moved)
    ]
    found = by_name(report(save(tmp_path / "a.json", benchmarks, **our_context())))
    assert [found[name]["second"] for name in measured] == [[0.5], [1], [0.8], [1], [0.3333], None]
    assert {series["case"] for series in found.values()} == {"copy 8 double", "launch 8 double"}


def test_a_users_efficiency_is_against_a_floor_of_theirs_or_the_hosts(report, tmp_path):
    rates = {"f/floor/8": 4e11, "f/cuda/8": 3e11, "g/8": 6e9, "h/8": float("nan")}
    benchmarks = [entry for name, rate in rates.items() for entry in entries(name, [1], bytes_per_second=rate)]
    for context, of_g in ((our_context(), [0.6]), ({}, None)):
        found = by_name(report(save(tmp_path / "a.json", benchmarks, **context)))
        assert [found[name]["second"] for name in rates] == [[1], [0.75], of_g, None]


@pytest.mark.parametrize(
    ("name", "case", "implementation"),
    [
        ("diffusion/openmp/512/real_time", "diffusion/512", "openmp"),
        ("diffusion<iso::cuda>/512/threads:2", "diffusion/512/threads:2", "iso::cuda"),
        ("BM_memcpy/n:64/repeats:3", "n:64", "BM_memcpy"),
        ("solve", "without arguments", "solve"),
    ],
)
def test_what_stands_side_by_side(name, case, implementation):
    assert read_name(name, has_rounds=False)[:2] == (case, implementation)


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        ([1] * 40, []),
        ([1] * 15 + [1.2] * 10 + [0.9] * 15, [(15, 1.2), (25, 0.75)]),
        ([1] * 300 + [1.15] * 4 + [1] * 300, [(300, 1.15), (304, 1 / 1.15)]),
        ([3] + [1] * 15 + [2, 2] + [1] * 15, []),
        ([1] * 20 + [1.03] * 20, []),
        ([1] * 20 + [1.3], [(20, 1.3)]),
    ],
)
def test_steps(levels, expected):
    times = np.array(levels) * np.random.default_rng(1).normal(1, 0.01, len(levels))
    assert find_steps(times, [], 5) == [(at, pytest.approx(ratio, rel=0.03)) for at, ratio in expected]


def test_error_rates_of_steps():
    false_steps, found = step_rates("skewed, 3%", runs=40, trials=200)
    assert false_steps <= 0.05
    assert found >= 0.95


def test_two_runs_show_a_step_only_beyond_their_spread(report, tmp_path):
    files = [
        save(tmp_path / str(time), entries("calm", around(time)) + entries("noisy", [time / 2, time, time * 2]))
        for time in (100, 120)
    ]
    found = by_name(report(*files))
    assert (found["calm"]["steps"], found["noisy"]["steps"]) == ([{"at": 1, "ratio": pytest.approx(1.2)}], [])
    assert by_name(report(*files, "--threshold=25"))["calm"]["steps"] == []


def states(data):
    return {(each["group"], each["name"]): {t: c["state"] for t, c in each["cells"]} for each in data["matrix"]}


def test_the_matrix_keeps_compilers_apart_and_hides_no_failure(report, tmp_path):
    data = report(
        save_junit(tmp_path / "a.xml", "openmp/double/1", {"weno": "<error/>", "rain": ""}, compiler="g++"),
        save_junit(tmp_path / "b.xml", "openmp/double/1", {"weno": ""}, compiler="g++"),
        save_junit(tmp_path / "c.XML", "openmp/double/1", {"weno": "<skipped/>"}, compiler="clang++"),
    )
    assert states(data) == {
        ("g++", "openmp/double/1"): {"weno": "failed", "rain": "passed"},
        ("clang++", "openmp/double/1"): {"weno": "skipped"},
    }


def test_foreign_junit(report, tmp_path):
    (tmp_path / "gtest.xml").write_text(
        '<testsuites><testsuite name="Box"><testcase name="Empty" classname="Box"><failure message="m"/></testcase>'
        '<testcase name="Big" classname="Box" status="notrun"/></testsuite>'
        '<testsuite name="Ring"><testcase name="Empty" time="1,5"/></testsuite></testsuites>',
        encoding="utf-8-sig",
    )
    (tmp_path / "ctest.xml").write_text('<testsuite>\r\n<testcase name="é" classname="é"/></testsuite>', "utf-16")
    (tmp_path / "grid.xml").write_text(
        '<testsuites><testsuite name="cpu"><testcase name="t"/></testsuite>'
        '<testsuite name="gpu"><testcase name="t"><skipped/></testcase></testsuite></testsuites>'
    )
    assert states(report(*tmp_path.glob("*.xml"))) == {
        ("gtest", ""): {"Box.Empty": "failed", "Box.Big": "skipped", "Ring.Empty": "passed"},
        ("ctest", ""): {"é": "passed"},
        ("grid", "cpu"): {"t": "passed"},
        ("grid", "gpu"): {"t": "skipped"},
    }
