"""The command `tables`, and quantities that are not times."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from perf_files import entries, failed, our_context, save

from isotach.perf._entries import quantity

LAYOUT = """
command = "make bench"
terms = { gain = 'median("peer/*") / median("ours")' }
targets = { "worst gain" = { at_least = 1.5, goal = 3 } }

[[table]]
name = "times"
rows = "{kernel}/{size}"
[table.columns]
Kernel = "{kernel}"
Size = "{size}"
"µs" = "{median('ours'):us}"
Gain = "{gain:.1f}"
Never = "{rate('x')}"

[[table]]
name = "gains"
rows = "{kernel}/{size}"
figures = { "worst gain" = "least(gain)" }
"""
TIMES = {"blur/8/ours": 10, "blur/8/peer/a": 40, "blur/8/peer/b": 20, "blur/16/ours": 50, "blur/16/peer/a": 60}
PAGE = (
    "# Speed\n\n<!-- table times size=8 -->\nold\n<!-- end table -->\nText.\n<!-- table gains -->\n<!-- end table -->\n"
)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("layout.toml").write_text(LAYOUT, encoding="utf-8")
    Path("page.md").write_text(PAGE)


def results(name, times=TIMES, commit="abc123", modified=False, more=()):
    benchmarks = [entry for key, time in times.items() for entry in entries(key, [time / 2, time, 9 * time], "us")]
    context = our_context(commit=commit and {"id": commit, "modified": modified}, label=name)
    return save(Path(f"{name}.json"), [*benchmarks, *more], **context)


def test_without_a_layout_every_benchmark_has_a_row(perf):
    status, out, _ = perf("tables", results("one"))
    assert status == 0
    assert "| blur/8/peer/b | 2e-05 s | 425% | 3 |" in out


def test_formulas_take_the_best_median_and_a_miss_is_only_reported(perf):
    status, out, _ = perf("tables", results("one"), "--layout", "layout.toml")
    assert status == 0
    assert "| blur | 8 | 10.0 | 2.0 |\n| blur | 16 | 50.0 | 1.2 |" in out
    assert "| worst gain | 1.200 | 1.200 to 2.000, of 2 | at least 1.5 | 3 | MISSED |" in out


def test_a_failure_is_listed_below_the_tables(perf):
    status, out, _ = perf("tables", results("one", more=failed("blur/4/ours", "wrong")), "--layout", ".")
    assert status == 2
    assert "| blur | 8 |" in out and out.endswith("- ERROR blur/4/ours: wrong\n")


def test_names_stay_text(perf):
    name = "a|b[1]*{size}<img src=x>"
    out = perf("tables", results("one", {f"{name}/8/ours": 10}), "--layout", ".")[1]
    assert "<td>a|b[1]*{size}&lt;img src=x&gt;</td>" in MarkdownIt().enable("table").render(out)
    assert "| 8 | 10.0 |" in out


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_page_gets_every_machine_and_no_target(perf, newline):
    Path("page.md").write_text(PAGE, newline=newline)
    machines = results("one"), results("two", TIMES | {"blur/8/ours": 40})
    origin = "From `make bench` at commit abc123, on one; two."
    expected = f"""# Speed

<!-- table times size=8 -->

| Machine | Kernel | Size | µs | Gain |
| --- | --- | ---: | ---: | ---: |
| one | blur | 8 | 10.0 | 2.0 |
| two | blur | 8 | 40.0 | 0.5 |

{origin}

<!-- end table -->
Text.
<!-- table gains -->

| Figure | one | two |
| --- | ---: | ---: |
| worst gain | 1.200 | 0.500 |

{origin}

<!-- end table -->
"""
    for _ in range(2):
        assert perf("tables", *machines, "--layout", ".", "--update", "page.md") == (0, "", "")
        assert Path("page.md").read_bytes().decode() == expected.replace("\n", newline)


@pytest.mark.parametrize(
    ("changes", "other_page", "cause"),
    [
        ({"commit": "def456"}, PAGE, "one.json has abc123 and two.json has def456"),
        ({"commit": None}, PAGE, "two.json: it names no commit"),
        ({"modified": True}, PAGE, "uncommitted changes"),
        ({"more": failed("blur/4/ours", "wrong")}, PAGE, "blur/4/ours failed: wrong"),
        ({}, PAGE.replace("size=8", "size=9"), "table times size=9: no file has results"),
        ({}, PAGE.replace("gains", "losses"), "the layout has only times, gains"),
        ({}, PAGE.replace("old\n<!-- end table -->", ""), "lacks its line <!-- end table -->"),
        ({}, "Text.", "it has no line <!-- table NAME -->"),
    ],
)
def test_no_page_changes_unless_one_commit_fills_them_all(perf, changes, other_page, cause):
    Path("other.md").write_text(other_page)
    words = results("one"), results("two", **changes), "--layout", ".", "--update", "page.md", "other.md"
    status, _, err = perf("tables", *words)
    assert status == 2 and cause in err
    assert Path("page.md").read_text() == PAGE


def test_of_two_runs_on_one_machine_the_first_gives_a_row_and_both_a_figure(perf):
    again = results("one", TIMES | {"blur/8/ours": 40}).rename("again.json")
    assert perf("tables", results("one"), again, "--layout", ".", "--update", "page.md")[0] == 0
    page = Path("page.md").read_text()
    assert "---: |\n| blur | 8 | 10.0 | 2.0 |\n\n" in page and "| worst gain | 0.500 to 1.200 |" in page


def test_the_manuals_layout(perf):
    pages = (page.read_text() for page in (Path(__file__).resolve().parents[2] / "docs").rglob("*.md"))
    (layout,) = [
        block for page in pages for block in re.findall(r"```toml\n(.*?)```", page, re.DOTALL) if "[[table]]" in block
    ]
    Path("layout.toml").write_text(layout, encoding="utf-8")
    times = {"diffuse/openmp/512": 100, "diffuse/cuda/512": 20, "diffuse/openmp/64": 3, "diffuse/cuda/64": 6}
    out = perf("tables", results("one", times), "--layout", "layout.toml")[1]
    assert "| diffuse | 512 | 20.0 | 5.00 |" in out
    assert "| diffuse, least gain | 0.500 | 0.500 to 5.000, of 2 | at least 2 | 10 | MISSED |" in out


def test_a_commit_can_be_named_but_not_overruled(perf):
    words = "tables", results("one"), results("two", commit=None), "--layout", ".", "--update", "page.md", "--commit"
    assert perf(*words, "def")[0] == 2
    assert perf(*words, "abc")[0] == 0
    assert "at commit abc123, on one; two." in Path("page.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("least(gain)", "gain", "several rows give 'worst gain'"),
        ("least(gain)", "least(gian)", "table gains: gian is neither"),
        ("least(gain)", "least(gain", "table gains: '(' was never closed"),
        ("least(gain)", "open('x')", "there is no function open"),
        ("least(gain)", "kernel.upper()", "a formula cannot hold kernel.upper()"),
        ("figures =", "figure =", "'figure'"),
        ("at_least = 1.5", "at_least = '1.5'", "a target holds numbers"),
        ("[[table]]", "[[tables]]", "a layout has no key tables"),
        ('"make bench"', "make bench", "line 2"),
    ],
)
def test_a_mistake_in_a_layout_is_named(perf, old, new, cause):
    Path("layout.toml").write_text(LAYOUT.replace(old, new), encoding="utf-8")
    status, _, err = perf("tables", results("one"), "--layout", "layout.toml")
    assert status == 2 and "layout.toml: " in err and cause in err


def test_tables_need_only_the_standard_library():
    settings = os.environ | {"PYTHONPATH": str(Path(__file__).resolve().parents[2] / "src")}
    command = [sys.executable, "-S", "-m", "isotach.perf", "tables", results("one")]
    assert "| blur/8/ours |" in subprocess.check_output(command, env=settings, text=True)


@pytest.mark.parametrize(
    ("before", "after", "verdict", "status"),
    [
        (0.5, 0.51, "unchanged", 0),
        (0, 0, "unchanged", 0),
        (0.5, 0.6, "worse", 1),
        (0, 0.1, "worse", 1),
        (0.5, 0, "better", 0),
        (0.5, math.inf, "failed", 2),
    ],
)
def test_a_quantity_is_compared_exactly(perf, before, after, verdict, status):
    files = [save(Path(f"{n}.json"), [quantity("exp", value, "ulp")]) for n, value in enumerate((before, after))]
    found, out, _ = perf("compare", *files, "--format=json")
    (row,) = json.loads(out)["benchmarks"]
    assert (found, row["verdict"], row["base"]["value"], row["base"]["unit"]) == (status, verdict, before, "ulp")
    assert f"{before} ulp" in perf("compare", *files)[1]


def test_max_takes_the_greater_of_two_terms(perf):
    Path("layout.toml").write_text(LAYOUT.replace("{gain:.1f}", "{max(gain, 1.5):.1f}"), encoding="utf-8")
    status, out, _ = perf("tables", results("one"), "--layout", "layout.toml")
    assert status == 0
    assert "| blur | 8 | 10.0 | 2.0 |\n| blur | 16 | 50.0 | 1.5 |" in out
