"""Files that the benchmark scripts once saved. Every later version must open them whole, so never edit them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from isotach.perf.__main__ import main
from isotach.perf._results import read_run

PERFTESTS = Path(__file__).resolve().parents[1]
SAMPLES = PERFTESTS / "tests" / "samples"


@pytest.mark.parametrize(
    ("script", "sample", "row"),
    [
        ("run.py", "cpu.json", "| copy 128x128x80 double | 267.7 | 178.7 | 170.5 |"),
        ("run.py", "compile.json", "| c++ | chain | 24 | 5.0 | 357 | yes |"),
        ("ranks/scaling.py", "ranks.json", "| cpu | 2 | 512x256 | exchange | 318.6 | 350.9 | 0.91 |"),
        ("plans/sweep.py", "plans-openmp.json", "| random1 | 162x162x80 | 13 | 2743 | iwwisi |"),
    ],
)
def test_a_stored_sample_opens(script, sample, row, tmp_path):
    path = str(SAMPLES / sample)
    assert row in subprocess.check_output([sys.executable, PERFTESTS / script, "--report", path], text=True)
    assert main(["report", path, "--output", str(tmp_path)]) == 0


def times_in(sample):
    return [1e6 * time for each in read_run(SAMPLES / sample).benchmarks.values() for time in each.times]


def test_no_time_is_lost_from_the_earlier_formats():
    ranks, plans = (json.loads((SAMPLES / name).read_text()) for name in ("ranks.json", "plans-openmp.json"))
    cases = [case for launch in ranks["launches"] for case in launch["samples"].values()]
    assert times_in("ranks.json") == pytest.approx([time for case in cases for each in case.values() for time in each])
    trials = [trial for outcome in plans["outcomes"] for trial in outcome["trials"]]
    assert times_in("plans-openmp.json") == pytest.approx([time for trial in trials for time in trial["samples"]])
    assert times_in("compile.json") == pytest.approx([2323281, 4093111, 5036360])
    first = read_run(SAMPLES / "plans-openmp.json").benchmarks["plans/openmp/random1/162x162x80/default:own"].entries[0]
    assert all(first[key] == trials[0][key] for key in ("hints", "predicted_cost", "kernel_bytes", "kernel_arithmetic"))


@pytest.mark.parametrize(
    ("sample", "add_error"),
    [
        ("compile.json", lambda saved: saved["errors"].update({"c++, chain of 24": "it crashed"})),
        ("ranks.json", lambda saved: saved["launches"][0]["errors"].append("it crashed")),
        ("plans-openmp.json", lambda saved: saved["outcomes"][0]["errors"].append("it crashed")),
    ],
)
def test_nor_is_an_error(sample, add_error, tmp_path, capsys):
    add_error(saved := json.loads((SAMPLES / sample).read_text()))
    (tmp_path / sample).write_text(json.dumps(saved))
    assert main(["tables", str(tmp_path / sample)]) == 2
    assert ": it crashed" in capsys.readouterr().out
