"""Files that the benchmark scripts once saved. Every later version must report on them, so never edit them."""

import subprocess
import sys
from pathlib import Path

import pytest

PERFTESTS = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize(
    ("script", "sample", "row"),
    [
        ("run.py", "cpu.json", "| copy 128x128x80 double | 267.7 | 178.7 | 170.5 |"),
        ("run.py", "compile.json", "| c++ | chain | 24 | 5.0 | 357 | yes |"),
        ("ranks/scaling.py", "ranks.json", "| CPU | 2 | 512x256 | one | 318.6 | 350.9 | 0.91 |"),
        ("plans/sweep.py", "plans-openmp.json", "| random1 | 162x162x80 | 13 | 2743 | iwwisi |"),
    ],
)
def test_a_stored_sample_opens(script, sample, row):
    command = [sys.executable, PERFTESTS / script, "--report", PERFTESTS / "tests" / "samples" / sample]
    assert row in subprocess.check_output(command, text=True)
