"""Measures how long a large dashboard takes to build, its peak memory, and how fast its page answers."""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import perf_browser
from perf_files import aggregates, document, our_context, processes

SOURCE = Path(__file__).resolve().parents[2] / "src"
sys.path.insert(0, str(SOURCE))

from isotach.perf._processes import measure  # noqa: E402

# From a change of the address until the frame after the new view is drawn.
TIME_TO_ANSWER = """
const [hash, done] = arguments, start = performance.now();
location.hash = hash;
const check = () => document.body.dataset.drawn === location.hash
    ? requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))) : setTimeout(check);
check();
"""
ACTIONS = {
    "choose a benchmark": "#name=BM_kernel7/cuda/512",
    "filter": "#search=kernel1",
    "sort": "#sort=time",
    "efficiency": "#view=efficiency",
    "side by side": "#view=peers",
    "compile times": "#view=compile",
}


def write_runs(folder, runs, benchmarks, repetitions):
    """With 3% noise, and a step in each benchmark about every 300 runs."""
    generator = random.Random(1)
    backends = ["naive", "openmp", "cuda", "gridtools"]
    levels = {f"BM_kernel{n // 4}/{backends[n % 4]}/512": generator.uniform(1e5, 1e6) for n in range(benchmarks)}
    for run in range(runs):
        entries = []
        for name in levels:
            levels[name] *= generator.choice([0.85, 1.15]) if generator.random() < 1 / 300 else 1
            times = [levels[name] * generator.gauss(1, 0.03) for _ in range(repetitions)]
            entries += processes(name, times, bytes_per_second=1e15 / levels[name]) + aggregates(name, times)
        date = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=run)).isoformat()
        compilations = [
            {"target": "bench", "source": f"{n}.cpp", "seconds": generator.gauss(5, 0.1), "peak_bytes": 4e8}
            for n in range(20)
        ]
        commit = {"id": f"{generator.getrandbits(160):040x}", "date": date, "subject": f"Change {run}"}
        context = our_context(commit=commit, compilations=compilations)
        (folder / f"{run}.json").write_text(json.dumps(document(entries, date=date, **context)))


def measure_page(index):
    with perf_browser.start() as browser:
        browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})

        def busy():
            """The CPU seconds of the page's main thread, which other load disturbs less than wall time."""
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        def answer(address):
            before = busy()
            return browser.execute_async_script(TIME_TO_ANSWER, address), 1e3 * (busy() - before)

        browser.get(index.as_uri())
        perf_browser.wait_until_drawn(browser)
        opening = browser.execute_script("return performance.now()") / 1e3
        print(f"The page opens in {opening:.1f} s, and {busy():.1f} CPU seconds")
        rounds = [[answer(address) for address in ACTIONS.values()] for _ in range(5)]
        for action, times in zip(ACTIONS, zip(*rounds, strict=True), strict=True):
            wall, cpu = map(statistics.median, zip(*times, strict=True))
            print(f"{action}: {wall:.0f} ms, and {cpu:.0f} CPU ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--benchmarks", type=int, default=200)
    parser.add_argument("--repetitions", type=int, default=10)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files here, and use those that it has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        if not any(folder.glob("*.json")):
            write_runs(folder, options.runs, options.benchmarks, options.repetitions)
        files = list(folder.glob("*.json"))
        start = time.monotonic()
        cost = measure([sys.executable, "-m", "isotach.perf", "report", *map(str, files), f"--output={folder}"], SOURCE)
        index = folder / "index.html"
        print(
            f"{len(files)} files of {sum(file.stat().st_size for file in files) / 1e6:.0f} MB in all take "
            f"{time.monotonic() - start:.1f} s, {cost.seconds:.1f} CPU seconds and {cost.mebibytes:.0f} MiB, "
            f"and give a page of {index.stat().st_size / 1e6:.1f} MB"
        )
        measure_page(index)


if __name__ == "__main__":
    main()
