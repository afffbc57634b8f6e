"""Files as they are really saved give the same comparison as a clean one, or a message with the cause."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from perf_files import SAMPLES, aggregates, around, document, entries, our_context, save

from isotach.perf._results import read_run

TIMES = around(1500)
CLEAN = json.dumps(document(entries("größe", TIMES, rate=math.nan)), indent=2, ensure_ascii=False)


def as_text(benchmarks, **context):
    return json.dumps(document(benchmarks, **context)).encode()


def without(benchmarks, *keys):
    return [{key: value for key, value in entry.items() if key not in keys} for entry in benchmarks]


SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "PowerShell": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    **{word: CLEAN.replace("NaN", word).encode() for word in ("-nan", "inf", "-NaN", "-Infinity", "null")},
    **{
        unit: as_text(entries("größe", [time / size for time in TIMES], unit))
        for unit, size in {"us": 1e3, "ms": 1e6, "s": 1e9}.items()
    },
    "a label in Latin-1": CLEAN.encode().replace(b'"rate"', b'"label": "5 \xb5m", "rate"'),
    "aggregates of release 1.5.0": as_text(
        [each | {"repetitions": 0, "iterations": 10} for each in aggregates("größe", TIMES)]
    ),
    "with aggregates": as_text(entries("größe", TIMES) + aggregates("größe", TIMES)),
    "an old release": as_text(
        without(entries("größe", TIMES) + aggregates("größe", TIMES), "run_name", "run_type", "aggregate_name")
    ),
    "complexity": as_text(
        [*entries("größe", TIMES), {"name": "f_RMS", "run_name": "f", "run_type": "aggregate", "aggregate_name": "RMS"}]
    ),
    "no context": json.dumps({"benchmarks": entries("größe", TIMES)}).encode(),
    "fields yet to come": as_text(entries("größe", TIMES), **our_context(later={"a": 1})),
}
REFUSED = {
    "empty": (b"", "it is empty"),
    "console": (b"Benchmark    Time    CPU\n", "--benchmark_out=FILE"),
    "CSV": (b"name,iterations,real_time\n", "not JSON"),
    "two runs": (CLEAN.encode() * 2, "more text follows"),
    "damaged": (CLEAN.replace('"threads":', "threads", 1).encode(), "not valid JSON at line"),
    "binary": (b"\x1f\x8b\x08\x08\xff\xfe", "not JSON"),
    "list": (b"[1, 2]", "not from Google Benchmark"),
    "other JSON": (b'{"name": "package"}', 'no list "benchmarks"'),
    "pytest-benchmark": (b'{"benchmarks": [{"name": "t", "stats": {}}]}', "it has no real_time"),
    "no name": (b'{"benchmarks": [3]}', "entry 1 has no name"),
    "deep": (b"[" * 100_000, "not Google Benchmark JSON"),
    "unit": (as_text(entries("a", TIMES, "min")), "'min'"),
    "text for a time": (as_text(entries("a", ["1,5"])), "'1,5', not a number"),
    "later version": (as_text([], isotach_perf={"version": 3}), "version 3, and this isotach-perf reads version 2"),
    "later layout": (b'{"context": {"isotach_perf": {"version": 3}}}', "version 3"),
    "damaged sweep": (b'{"outcomes": [{}]}', "its outcomes are damaged: 'backend' is missing"),
    "damaged context": (as_text([], isotach_perf={"version": 1}), "'hardware' is missing"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_result(perf, tmp_path, form):
    (tmp_path / "new.json").write_bytes(SAME[form])
    base = save(tmp_path / "base.json", entries("größe", around(1000)))
    status, out, _ = perf("compare", base, tmp_path / "new.json", "--format=json")
    [row] = json.loads(out)["benchmarks"]
    assert (status, row["name"], row["new"]["samples"], row["ratio"]) == (1, "größe", 10, pytest.approx(1.5))


@pytest.mark.parametrize("form", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(perf, tmp_path, form):
    content, cause = REFUSED[form]
    (bad := tmp_path / "bad.json").write_bytes(content)
    good = save(tmp_path / "good.json", entries("a", TIMES))
    for words in (["compare", good, bad], ["report", good, bad, "--output", tmp_path / "page"]):
        status, out, err = perf(*words)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert f"{bad}: " in err
        assert cause in err
    assert not (tmp_path / "page").exists()


def test_a_file_that_is_cut_anywhere_says_so(tmp_path):
    whole = json.dumps(document(entries("größe", [1.5e-7], rate=-math.inf, ok=True)), indent=2, ensure_ascii=False)
    for length in range(1, len(whole.encode())):
        (tmp_path / "cut.json").write_bytes(whole.encode()[:length])
        with pytest.raises(Exception, match=r"cut\.json: it is cut short"):
            read_run(tmp_path / "cut.json")


def test_report_lists_every_file_that_it_cannot_use(perf, tmp_path):
    files = {"cut.xml": "<testsuite><testca", "page.xml": "<html/>", "none.xml": "<testsuites/>"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    status, _, err = perf("report", *(tmp_path / name for name in [*files, "gone.json", "."]), "--output", tmp_path)
    assert status == 2
    causes = ["cut.xml: it is cut short", "page.xml: it is XML, but not JUnit", "none.xml: it holds no <testcase>"]
    assert re.search(".*".join([*causes, "gone.json: No such file", "Is a directory"]), err, re.DOTALL)


def test_the_stored_sample_of_version_1(perf, tmp_path):
    sample = SAMPLES / "version_1.json"
    saved, run = json.loads(sample.read_text()), read_run(sample)
    ours, name = saved["context"]["isotach_perf"], "cpu/diffusion/128x128x80/double/isotach/run"
    assert (run.context.commit, run.context.floor) == (ours["commit"]["id"], ours["floor"]["bytes_per_second"])
    assert "-O3" in run.context.build["CXX flags"]
    assert "perftests/library/diffusion.cpp" in [each.source for each in run.context.compilations]
    times = [entry["real_time"] / 1e6 for entry in saved["benchmarks"] if entry["name"].startswith(name)]
    assert run.benchmarks[name].samples() == pytest.approx(times)
    assert perf("compare", sample, sample)[0] == 0
    assert perf("report", sample, "--output", tmp_path)[0] == 0


@pytest.mark.parametrize(
    ("sample", "field", "unit"),
    [("version_2.json", "real_time", "s"), ("version_2_quantities.json", "isotach_value", "ulp")],
)
def test_the_stored_samples_of_version_2(perf, tmp_path, sample, field, unit):
    saved, run = json.loads((SAMPLES / sample).read_text()), read_run(SAMPLES / sample)
    assert (run.context.commit, run.context.floor) == (saved["context"]["isotach_perf"]["commit"]["id"], None)
    found = [(value, each.unit) for each in run.benchmarks.values() for value in each.times]
    assert found == [(entry[field], unit) for entry in saved["benchmarks"]]
    assert perf("tables", SAMPLES / sample)[0] == 0
    assert perf("report", SAMPLES / sample, "--output", tmp_path)[0] == 0


def test_the_stored_sample_of_a_comparison(perf):
    def members(value):
        """Its keys, with the kinds of their values."""
        if isinstance(value, dict):
            return {(key, *rest) for key, each in value.items() for rest in members(each)}
        return {each for item in value for each in members(item)} if isinstance(value, list) else {(type(value),)}

    stored, results = json.loads((SAMPLES / "comparison_version_1.json").read_text()), SAMPLES / "version_1.json"
    assert members(stored) <= members(json.loads(perf("compare", results, results, "--format=json")[1]))


def test_without_the_extras_it_says_how_to_install_them():
    script = "import sys; sys.modules['scipy'] = None; from isotach.perf.__main__ import main; sys.exit(main())"
    settings = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[2] / "src")}
    done = subprocess.run(
        [sys.executable, "-c", script, "compare", "a", "b"], env=settings, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'needs scipy: run `pip install ".[perf]"`' in done.stderr
