"""The sweep's own checks and statistics, on plans of plain loops that take no time to compile."""

import subprocess
import sys
from pathlib import Path

import pytest

PERFTESTS = Path(__file__).resolve().parents[1]
sys.path.extend(str(folder) for folder in (PERFTESTS / "plans", PERFTESTS, PERFTESTS.parent / "fuzz"))

from building import distinct_plans, set_up_source  # noqa: E402
from catalogue import MODELS  # noqa: E402
from package import compiler_flags, parse_run  # noqa: E402
from programs import Stage  # noqa: E402
from random_problems import draw  # noqa: E402
from suite import show  # noqa: E402
from timing import ROUNDS, RunError, contenders, entries, measure  # noqa: E402

# A run writes 1, 2, 3 and so on, or adds those to the field if it has more than one level.
LOOPS = """
#include <cstdlib>
#include "plans/erased.hpp"
namespace perftests::plans {
std::vector<double> values;
bool in_place;
template <int Skipped, int Wrong> void loop(void const*, tile size) {
    if (size.width == 666) std::abort();
    for (int n = Skipped; n < static_cast<int>(values.size()); ++n)
        values[n] = (in_place ? values[n] : 0) + n + 1 + (n < Wrong ? 1e-12 : 0);
}
auto const& enrolled =
    compiled_plans() = {{"default", loop<0, 0>}, {"s", loop<0, 0>}, {"i", loop<2, 0>}, {"w", loop<0, 3>}};
std::function<void()> set_up(shape size, run_handler const& handler) {
    values.resize(size.points());
    in_place = size.nk > 1;
    array_ref<double> const output{values.data(), size.ni, size.ni * size.nj};
    return [=, &handler] { handler({nullptr, size, in_place, {output}}); };
}
}
"""
PLANS = distinct_plans("default 1 ii 9 16 4\ns 2 si 9 8 2 8 2\ni 3 ii 9 16 4\nw 4 wi 9 16 4\ns0 2 si 9 8 2 8 2\n")
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def as_run(trials):
    return parse_run(Path(), {"benchmarks": list(entries("plans/openmp/loops/5x4x1", trials, 0))})


def build(problem, path, *flags):
    sources = "".join(f'#include "{name}.cpp"\n' for name in ("plans/main", "harness/target_cpu", "harness/host"))
    command = ["g++", *compiler_flags(), *flags, f"-I{PERFTESTS}", "-x", "c++", "-", "-o", path]
    subprocess.run(command, input=sources + problem, text=True, check=True)
    return path


@pytest.fixture(scope="module")
def executable(tmp_path_factory):
    return build(LOOPS, tmp_path_factory.mktemp("sweep") / "loops")


def test_the_survey_finds_a_model_that_runs_on_bundles(tmp_path):
    folders = (f"-I{PERFTESTS.parent / name}" for name in ("include", "examples"))
    surveyor = build(set_up_source(MODELS[0]), tmp_path / "survey", "-O0", *folders)
    plans = distinct_plans(subprocess.run([surveyor], capture_output=True, text=True, check=True).stdout)
    assert plans[0]["hints"][0] == "default"
    assert len(plans) > 3


def test_hints_with_one_fingerprint_are_one_plan():
    assert [plan["hints"] for plan in PLANS] == [["default"], ["s", "s0"], ["i"], ["w"]]
    assert (PLANS[1]["kernel_bytes"], PLANS[1]["kernel_arithmetic"]) == ([8, 8], [2, 2])


@pytest.mark.parametrize("levels", [1, 2], ids=["apart", "in place"])
def test_a_plan_that_skips_or_changes_points_is_not_timed(executable, levels):
    _, trials = measure(executable, (5, 4, levels), PLANS, [], ONE_THREAD, screens=False)
    assert [trial["wrong_points"] for trial in trials] == [0, 0, 2, 3]
    assert [len(trial["samples"]) for trial in trials] == [ROUNDS, ROUNDS, 0, 0]
    assert [each.message for each in as_run(trials).benchmarks.values()] == [
        "",
        "",
        "2 points differ",
        "3 points differ",
    ]


def test_a_crash_is_an_error(executable):
    with pytest.raises(RunError, match="exit status -6"):
        measure(executable, (5, 4, 1), PLANS, [(666, 1)], ONE_THREAD, screens=False)


def trial(hint, *samples):
    return {"hints": [hint], "samples": list(samples), "tile": [0, 0], "wrong_points": 0, "placements": hint[0]}


def test_screening_keeps_the_default_the_best_of_all_stored_and_the_close_ones():
    trials = [trial("default", 50), trial("s", 90), trial("s", 40), trial("i", 10), trial("w", 99, 12), trial("w0", 13)]
    assert contenders(trials) == [trials[n] for n in (0, 2, 3, 4)]


def test_ratios_are_of_medians_over_every_round(capsys):
    times = {"default": [1, *[12] * 10], "s": [30] * 11, "i": [*[10] * 10, 99], "w": [2, 2]}
    assert show([as_run([trial(hint, *(time / 1e6 for time in each)) for hint, each in times.items()])])
    out = capsys.readouterr().out
    assert "| loops | 5x4x1 | 4 | 12.0 | d | 10.0 | i | i | own | 1.20 | 2.50 |" in out
    assert "worst case | 1.200 |" in out


def test_the_random_programs_near_their_best_plan_are_counted(capsys):
    defaults = {"random1": 10, "random2": 11.4, "random3": 11.6, "random4": 30, "loops": 10}
    benchmarks = []
    for problem, time in defaults.items():
        trials = [trial("default", *[time / 1e6] * 11), trial("s", *[10e-6] * 11)]
        benchmarks += entries(f"plans/openmp/{problem}/5x4x1", trials, 0)
    show([parse_run(Path(), {"benchmarks": benchmarks})])
    counted = next(line for line in capsys.readouterr().out.splitlines() if "within 1.15" in line)
    assert "| 2.000 |" in counted
    assert "of 4 | at least 18 | 20 | MISSED |" in counted


def test_the_random_programs_are_modest_and_every_third_has_a_scan():
    for seed in range(1, 7):
        stages = [node for node in draw(seed)[0].nodes if isinstance(node, Stage)]
        assert 4 <= len(stages) <= 8
        assert any(stage.direction for stage in stages) == (seed % 3 == 0)


def test_the_random_programs_include_three_axes_and_meshes_in_both_orders():
    programs = [draw(seed)[0] for seed in (11, 12, 13, 14)]
    reads = [read for node in programs[0].nodes if isinstance(node, Stage) for read in node.reads()]
    assert all(any(read.offset[axis] for read in reads) for axis in range(3))
    assert [(bool(each.location), each.axes) for each in programs[1:]] == [
        (True, (0, 1)),
        (True, (1, 0)),
        (False, (0, 1, 2)),
    ]
