"""The verdicts, intervals, exit statuses and formats of `compare`."""

import json
import math
import random
from html.parser import HTMLParser

import numpy as np
import pytest
from markdown_it import MarkdownIt
from measure_error_rates import detections, false_alarms
from perf_files import aggregates, around, entries, failed, our_context, processes, save
from scipy import stats

STEADY = entries("steady", around(50))


@pytest.fixture
def compare(perf, tmp_path):
    def call(base, new, *options, contexts=({}, {})):
        files = save(tmp_path / "base.json", base, **contexts[0]), save(tmp_path / "new.json", new, **contexts[1])
        status, out, _ = perf("compare", *files, "--format=json", *options)
        result = json.loads(out)
        assert result["exit_status"] == status
        return status, {row["name"]: row for row in result["benchmarks"]}, result

    return call


def noisy(seed, count, time=100, noise=0.03):
    generator = random.Random(seed)
    return [time * generator.gauss(1, noise) for _ in range(count)]


@pytest.mark.parametrize(
    ("factor", "threshold", "verdict", "status"),
    [
        (1, 5, "unchanged", 0),
        (1.03, 5, "unchanged", 0),
        (1.03, 2, "slower", 1),
        (1.07, 5, "slower", 1),
        (1.07, "10%", "unchanged", 0),
        (0.8, 5, "faster", 0),
        (1, 0, "unclear", 0),
    ],
)
def test_a_change_must_pass_the_threshold(compare, factor, threshold, verdict, status):
    found, rows, _ = compare(entries("a", around(100)), entries("a", around(100 * factor)), "--threshold", threshold)
    assert (found, rows["a"]["verdict"]) == (status, verdict)
    assert rows["a"]["ratio"] == pytest.approx(factor)


def test_noise_that_could_hide_a_slowdown_is_unclear(compare):
    status, rows, _ = compare(entries("a", [80, 100, 125]), entries("a", [90, 115, 140]))
    assert (status, rows["a"]["verdict"]) == (0, "unclear")


@pytest.mark.parametrize("others", [0, 9])
def test_the_interval_is_welchs_with_a_share_of_the_risk(compare, others):
    base, new = noisy(1, 5), noisy(2, 6, 110, 0.05)
    rest = [entry for n in range(others) for entry in entries(f"other{n}", around(1))]
    _, rows, _ = compare(entries("a", base) + rest, entries("a", new) + rest)
    expected = stats.ttest_ind(np.log(new), np.log(base), equal_var=False).confidence_interval(1 - 0.05 / (1 + others))
    assert rows["a"]["interval"] == pytest.approx(np.exp(expected))


def test_outliers_are_trimmed_as_in_yuens_test(compare):
    base, new = [*noisy(3, 9), 400], [*noisy(4, 14, 115), 900]
    status, rows, _ = compare(entries("a", base), entries("a", new))
    expected = stats.ttest_ind(np.log(new), np.log(base), equal_var=False, trim=0.2).confidence_interval(0.975)
    assert status == 1
    assert rows["a"]["interval"] == pytest.approx(np.exp(expected))


def test_only_interleaved_runs_are_paired(compare):
    drift = [1, 1.8, 0.7, 1.3, 2.2, 0.9]
    base, new = np.multiply(drift, noisy(5, 6, 100, 0.01)), np.multiply(drift, noisy(6, 6, 115, 0.01))
    sides = processes("a", base), processes("a", new)
    status, rows, _ = compare(*sides, contexts=[our_context(pairing="s")] * 2)
    assert status == 1
    assert rows["a"]["interval"] == pytest.approx(
        np.exp(stats.ttest_rel(np.log(new), np.log(base)).confidence_interval(0.975))
    )
    assert compare(*sides, contexts=[our_context(pairing=name) for name in "st"])[0] == 0


def test_the_rounds_of_one_process_are_one_sample(compare):
    def side(times):
        name = "cpu/copy/8x8x8/double/isotach/run/round:{}/iterations:1/manual_time"
        return [entry for n, factor in enumerate(around(1)) for entry in processes(name.format(n), times * factor)]

    status, rows, _ = compare(side(np.array([100, 120, 80])), side(np.array([130, 90, 115])))
    assert status == 0
    assert rows["cpu/copy/8x8x8/double/isotach/run"]["new"]["samples"] == 3
    status, rows, result = compare(side(np.array([100])), side(np.array([130])))
    assert (status, rows["cpu/copy/8x8x8/double/isotach/run"]["new"]["samples"]) == (1, 10)
    assert "one process" in result["notes"][0]


@pytest.mark.parametrize("base_form", [entries, aggregates])
def test_aggregates_give_nearly_the_interval_of_their_samples(compare, base_form):
    base, new = noisy(7, 6), noisy(8, 6, 115)
    expected = compare(entries("a", base), entries("a", new))[1]["a"]["interval"]
    status, rows, _ = compare(base_form("a", base), aggregates("a", new))
    assert (status, rows["a"]["new"]["samples"]) == (1, 6)
    assert rows["a"]["interval"] == pytest.approx(expected, rel=0.003)


def test_samples_without_noise(compare):
    status, rows, _ = compare(entries("a", [4] * 3), entries("a", [5] * 3))
    assert (status, rows["a"]["interval"]) == (1, pytest.approx([1.25, 1.25]))


def test_what_cannot_be_compared_is_listed(perf, compare, tmp_path):
    base = STEADY + entries("old", around(1)) + entries("few", [1, 1.1]) + entries("gpu", around(1))
    new = STEADY + entries("fresh", around(1)) + entries("few", around(9))
    status, rows, _ = compare(base, new + entries("gpu", [0], skipped=True, skip_message="no device"))
    verdicts = {"steady": "unchanged", "old": "removed", "fresh": "added", "few": "too few samples", "gpu": "skipped"}
    assert (status, {name: row["verdict"] for name, row in rows.items()}) == (0, verdicts)
    for form in ("table", "markdown"):
        out = perf("compare", tmp_path / "base.json", tmp_path / "new.json", "--format", form)[1]
        for name, verdict in verdicts.items():
            assert any(name in line and verdict in line for line in out.splitlines())
        assert "in new: no device" in out


@pytest.mark.parametrize(
    ("base", "new", "note"),
    [
        (entries("b", around(1)), failed("b", "wrong result"), "in new: wrong result"),
        (failed("b", "no file"), entries("b", around(1)), "in base: no file"),
        ([], failed("b", "x"), "in new: x"),
        (entries("b", around(1)), entries("b", around(1)) + failed("b", "once"), "in new: once"),
        (entries("b", around(1)), entries("b", [1, math.nan, 1]), "in new: one of its times is nan s"),
        (entries("b", around(1)), entries("b", [0, 0, 0]), "in new: one of its times is 0 s"),
    ],
)
def test_a_failure_outranks_a_slowdown(compare, base, new, note):
    status, rows, _ = compare(entries("a", around(1)) + base, entries("a", around(2)) + new)
    assert (status, rows["a"]["verdict"], rows["b"]["verdict"], rows["b"]["note"]) == (2, "slower", "failed", note)


@pytest.mark.parametrize(
    ("base", "new"), [([], []), (STEADY, entries("other", around(1))), (entries("a", [1]), entries("a", [9]))]
)
def test_nothing_comparable(compare, base, new):
    status, _, result = compare(base, new)
    assert status == 2
    assert result["summary"].startswith("Nothing is comparable")


def test_benchmarks_are_not_pooled_by_their_names(compare):
    def run(factor):
        twins = entries("x", around(10), family_index=0) + entries("x", around(1000 * factor), family_index=1)
        return twins + entries("aes/round:10", around(10)) + entries("aes/round:14", around(14 * factor))

    found = {name: row["verdict"] for name, row in compare(run(1), run(1.3))[1].items()}
    assert found == {"x": "unchanged", "x (2)": "slower", "aes/round:10": "unchanged", "aes/round:14": "slower"}


def test_a_gpu_that_appears_is_a_change_of_machine(compare):
    with_gpu = our_context(hardware={"cpu": "Fast(R) CPU", "threads": 8, "gpus": ["H100"]})
    changes = compare(STEADY, STEADY, contexts=(our_context(), with_gpu))[2]["machine_changes"]
    assert changes == [{"name": "GPUs", "base": "none", "new": "H100"}]


def test_changes_of_machine_and_build_are_reported(perf, compare, tmp_path):
    def built(flags, **changes):
        return our_context(compilers={"CXX": {"id": "GNU", "version": "12", "flags": [flags]}}, **changes)

    assert compare(STEADY, STEADY, contexts=({}, {"mhz_per_cpu": 3100}))[2]["machine_changes"] == []
    other = built("-O1", floor={"bytes_per_second": 2e10}) | {"host_name": "node2", "num_cpus": 4}
    status, _, result = compare(STEADY, STEADY, contexts=(built("-O3"), other))
    assert (status, [change["name"] for change in result["machine_changes"]]) == (0, ["host", "CPUs", "floor"])
    for form in ("table", "markdown"):
        out = perf("compare", tmp_path / "base.json", tmp_path / "new.json", "--format", form)[1]
        assert "The machine changed: host from node1 to node2" in out
        assert "flags changed from -O3 to -O1" in out


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_names_stay_text(perf, tmp_path):
    names = ["<img src=x>", "a|b\\|c", "*a* _b_ __c__ ~~d~~ `e`", "![a](http://b) @all #1", "f<a&amp;b>", "é\\"]
    benchmarks = [entry for name in names for entry in entries(name, around(1), label=f"label {name}")]
    base = save(tmp_path / "base.json", benchmarks)
    new = save(tmp_path / "new.json", benchmarks + failed("two\nlines\x1b[2J", "# <b>"), host_name="<i>*host*")
    page = Rendered(perf("compare", base, new, "--format=markdown")[1])
    assert page.tags == {"p", "strong", "code", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}
    assert {*names, *(f"label {name}" for name in names), "two\\nlines\\x1b[2J", "in new: # <b>"} <= set(page.texts)
    assert "two\\nlines\\x1b[2J" in perf("compare", base, new)[1]


@pytest.mark.parametrize("threshold", ["-1", "nan", "inf", "5,5"])
def test_a_bad_threshold_is_refused(perf, threshold):
    status, _, err = perf("compare", "a", "b", f"--threshold={threshold}")
    assert status == 2
    assert "is not a percentage" in err


@pytest.mark.parametrize("noise", ["normal, 3%", "skewed, 3%", "3% and outliers"])
def test_error_rates(noise):
    assert false_alarms(noise, benchmarks=20, repetitions=10, trials=100) <= 0.05
    assert detections(noise, benchmarks=20, repetitions=10, trials=1000) >= 0.95


def test_false_alarms_stay_rare_without_the_thresholds_help():
    assert false_alarms("log-normal, 10%", benchmarks=20, repetitions=5, trials=300, threshold=0) <= 0.05
