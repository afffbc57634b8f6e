"""The tables and the model of perftests/ranks, on made-up samples."""

import subprocess
import sys
from pathlib import Path

import pytest

PERFTESTS = Path(__file__).resolve().parents[1]
sys.path.extend(str(folder) for folder in (PERFTESTS / "ranks", PERFTESTS))

from launches import COST_SIDES, cpu_launches, gpu_launches, renamed, weak  # noqa: E402
from package import failure, rounds, save  # noqa: E402
from scaling_model import Costs, Network, interpolate, step_times  # noqa: E402

EXCHANGE = {"isotach": 12.0, "twin_mapped": 10.0, "twin_copied": 20.0, "buffered": 25.0, "staged": 30.0}
TIMES = {
    "exchange": EXCHANGE,
    "mixed": EXCHANGE,
    "step": {"overlap": 100.0, "no_overlap": 95.0, "no_exchange": 80.0},
    "cut": {"whole": 80.0, "pieces": 90.0, "interior": 70.0},
    "threads": {"isotach": 90.0},
}


def measured(launches):
    entries = []
    for launch in launches:
        saved = [
            entry
            for case in launch.cases
            for name, time in TIMES[case.split("/")[0]].items()
            for entry in rounds(f"{case}/{name}", [1e-9, time / 1e6, 1], part_i=1.0, part_j=2.0)
        ]
        entries += renamed(launch, {"context": {"bound": "yes"}, "benchmarks": saved})
    return entries


def report(entries, folder):
    save(folder / "ranks.json", {}, entries)
    command = [sys.executable, PERFTESTS / "ranks" / "scaling.py", "--report", folder / "ranks.json"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_weak_scaling_keeps_the_parts_square() -> None:
    assert [weak(ranks) for ranks in (1, 2, 8)] == ["128x128x80:1x1", "256x128x80:2x1", "512x256x80:4x2"]


def test_the_required_figures_compare_medians_with_the_best_twin(tmp_path: Path) -> None:
    result = report(measured(gpu_launches(16) + cpu_launches(16, turns=3)), tmp_path)
    assert result.returncode == 0
    assert "worst case | 1.200 | 1.200, of 9 | at most 1.1 | MISSED |" in result.stdout
    assert "16 ranks over as many threads, median turn | 0.900 | 0.900, of 3 | at least 0.85 | met |" in result.stdout
    # 30 + 2 * 2 to pack, 5 + 8 + 27.03 to travel and 80 to run, where one GPU takes 64 * 80 + 8 * 12 for all.
    assert "| strong | 4096 | 64x64 | 154.0 (0.01) |" in result.stdout
    assert "| 512x512x80 | 80.0 | 90.0 | 70.0 | 12.0 | 10.0 | 25.0 | 30.0 |" in result.stdout
    strong, weak_scaling = (result.stdout.split(f"### {title}")[1].split("###")[0] for title in ("Strong", "Weak"))
    assert (strong.count("| cpu |"), weak_scaling.count("| 1x2 |")) == (5, 5)


def test_a_failed_launch_leaves_the_other_tables(tmp_path: Path) -> None:
    result = report([*measured(cpu_launches(16, turns=3)), failure("ranks/gpu/1/launch", "it crashed")], tmp_path)
    assert result.returncode == 1
    assert "it crashed" in result.stdout
    assert "Weak scaling on the CPU" in result.stdout
    assert "model" not in result.stdout


def test_costs_are_level_below_the_measurements_and_proportional_above() -> None:
    assert [interpolate([2, 4], [10, 30], x) for x in (1, 2, 3, 4, 8)] == [10, 10, 20, 30, 60]


@pytest.mark.parametrize(("latency", "expected"), [(50, (123, 170)), (150, (183, 270))])
def test_overlap_hides_the_network_while_the_interior_lasts(latency: float, expected: tuple[float, float]) -> None:
    costs = Costs(*([time] * len(COST_SIDES) for time in (100, 90, 13, 5, 10, 20)))
    network = Network(latency=latency, message=0, bandwidth=1e12)
    assert step_times(costs, network, 512, is_staged=True) == pytest.approx(expected)
