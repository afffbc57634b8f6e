"""The dashboard in headless Chromium. One page serves all the tests, since loading it is what costs."""

from html import escape

import perf_browser
import pytest
from perf_files import around, entries, failed, our_context, save, save_junit
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from isotach.perf.__main__ import main

pytestmark = pytest.mark.skipif(not perf_browser.is_installed(), reason="needs chromium and chromium-driver")

MARKUP = '</script><img src=x onerror="document.title=1"><a href="https://example.invalid">&lt;%{x}<b>$x$'
SHORT_MARKUP = "<b>a<br>&lt;"


def write_run(folder, n):
    times = {"diffuse/openmp/512": 130 if n >= 5 else 100, "diffuse/cuda/512": 20, f"diffuse/{SHORT_MARKUP}/512": 40}
    benchmarks = [e for name, t in times.items() for e in entries(name, around(t), "us", bytes_per_second=1e11 / t)]
    benchmarks += entries(MARKUP, around(5), label=MARKUP) + (
        failed("solve", MARKUP) if n == 7 else entries("solve", [1])
    )
    benchmarks += [entry for size in range(60) for entry in entries(f"fill/{size}", [size + 1])]
    benchmarks += entries("diffuse/retired/512", [1]) if n == 0 else []
    context = our_context(
        commit={"id": str(n) * 40, "date": f"2026-01-0{n + 1}", "subject": MARKUP},
        compilers={"CXX": {"id": SHORT_MARKUP, "version": "1", "flags": ["-O1" if n >= 5 else "-O3"]}},
        compilations=[{"target": "bench", "source": MARKUP, "seconds": 2.5, "peak_bytes": 300 << 20}],
    )
    return save(folder / f"{n}.json", benchmarks, **context)


class Page:
    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    def open(self, fragment):
        self.browser.get(f"{self.address}#{fragment}")
        self.wait()

    def wait(self, fragment=""):
        perf_browser.wait_until_drawn(self.browser, fragment)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def follow(self, text):
        self.browser.find_element(By.LINK_TEXT, text).click()
        self.wait()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.browser.execute_script(script, selector)

    def traces(self):
        return self.browser.execute_script("return document.querySelector('.chart').data")


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    files = [write_run(folder, n) for n in range(8)]
    wrong, absent = f'<failure message="{escape(MARKUP)}">at i = 3</failure>', '<skipped message="no GPU"/>'
    files += [
        save_junit(folder / "a.xml", "openmp/double/1", {"weno": "", escape(MARKUP): wrong}, commit="new"),
        save_junit(folder / "b.xml", "cuda/float/1", {"weno": absent}, commit="new"),
        save_junit(folder / "c.xml", "naive/float/1", {"weno": ""}, "2025-01-01T00:00:00", commit="old"),
    ]
    assert main(["report", *map(str, files), "--output", str(folder)]) == 0
    with perf_browser.start() as browser:
        browser.set_network_conditions(offline=True, latency=0, throughput=0)
        yield Page(browser, (folder / "index.html").as_uri())


@pytest.fixture
def page(loaded):
    yield loaded
    assert loaded.browser.get_log("browser") == []
    assert loaded.browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert loaded.texts("main img, main b, main a:not([href^='#'])") == []


def test_failures_and_slowdowns_come_first(page):
    page.open("")
    assert page.texts("td.name")[:2] == ["solve", "diffuse/openmp/512"]
    assert page.texts("tbody .badge")[:2] == ["failed", "+30%"]
    assert page.texts("#events li") == [f"failed 77777777 {MARKUP}"]
    assert "8 runs · 66 benchmarks · 1 failing" in page.find("#summary").text
    page.follow("Next")
    assert (len(page.texts("td.name")), page.texts("tbody .badge")) == (16, ["absent"])


def test_a_history_shows_its_spread_and_step(page):
    page.open("search=diffuse")
    page.follow("diffuse/openmp/512")
    low, high, median, efficiency = page.traces()
    assert median["y"] == pytest.approx([100] * 5 + [130] * 3, rel=0.002)
    assert all(a < b < c for a, b, c in zip(low["y"], median["y"], high["y"], strict=True))
    assert efficiency["y"] == [0.1] * 5 + [0.07692] * 3
    assert page.texts(".annotation-text") == ["+30%"]
    assert page.texts("#events li") == [f"+30% 55555555 {MARKUP} (also changed: CXX flags)"]
    ActionChains(page.browser).move_to_element(page.find(".point:nth-child(3)")).pause(0.2).click().perform()
    page.wait("run=3")
    assert page.texts("#facts dd")[0] == f"222222222222 {MARKUP}"


def test_a_link_brings_back_the_filters(page):
    page.open("view=history")
    page.find("#search").send_keys("512 OPEN")
    page.wait("OPEN")
    Select(page.find("#choose-function")).select_by_value("diffuse")
    page.wait("function=diffuse")
    page.find("#flagged").click()
    page.wait("flagged")
    link = page.find("#link").get_attribute("href")
    page.browser.get("about:blank")
    page.browser.get(link)
    page.wait()
    assert page.texts("td.name") == ["diffuse/openmp/512"]
    assert [page.find(each).get_attribute("value") for each in ("#search", "select")] == ["512 OPEN", "diffuse"]
    assert page.find("#flagged").is_selected()


def test_a_link_to_what_is_gone(page):
    page.open("view=constructor&name=gone&page=99&run=x&sort=y")
    assert len(page.texts("td.name")) == 16
    page.open("function=gone")
    assert page.texts("main") == ["Nothing matches the filters."]


def test_markup_stays_text(page):
    page.open("search=onerror")
    assert page.texts("td.name") == page.texts("#detail h2") == [MARKUP]
    assert page.texts("#detail .note")[0].startswith(MARKUP)
    page.browser.execute_script("Plotly.Fx.hover(document.querySelector('.chart'), [{curveNumber: 2, pointNumber: 0}])")
    assert page.texts(".hovertext .line")[0].startswith(f"00000000 {MARKUP[:30]}")
    assert page.browser.title == "History · Performance dashboard"


def test_efficiency_and_peers_leave_out_what_is_no_longer_measured(page):
    page.open("search=diffuse")
    page.follow("Efficiency")
    assert page.texts(".ytick") == [f"diffuse/{each}/512" for each in ("cuda", SHORT_MARKUP, "openmp")]
    assert page.texts(".bartext") == ["0.50", "0.25", "0.08"]
    page.follow("Side by side")
    assert (page.texts("h2"), page.texts(".ytick")) == (["diffuse/512"], ["cuda", SHORT_MARKUP, "openmp"])
    assert page.texts(".bartext")[2] == "130 µs · 6.50\N{MULTIPLICATION SIGN}"
    ActionChains(page.browser).move_to_element(page.find(".point:last-child path")).pause(0.2).click().perform()
    page.wait("view=history")
    assert page.texts("#detail h2") == ["diffuse/openmp/512"]


def test_compile_times(page):
    page.open("view=compile")
    assert page.texts("tbody td") == [f"bench: {MARKUP}", "", "2.50 s", "300", ""]
    assert [trace["y"] for trace in page.traces()[2:]] == [[2.5] * 8, [300] * 8]


def test_the_matrix(page):
    page.open("view=matrix")
    assert page.texts("thead th") == ["Test", "cuda/float/1", "openmp/double/1"]
    assert page.texts("tbody td") == [MARKUP, "\N{EN DASH}", "FAIL", "weno", "skip", "pass"]
    page.follow("FAIL")
    assert page.texts("#message pre") == [f"{MARKUP}\nat i = 3"]
    page.follow("skip")
    assert page.texts("#message pre") == ["no GPU"]
    Select(page.find("#choose-commit")).select_by_value("old")
    page.wait("commit=old")
    assert page.texts("tbody td") == ["weno", "pass"]
