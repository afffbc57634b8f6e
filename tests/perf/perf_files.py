"""Makes files as Google Benchmark and the regression matrix write them."""

import json
import statistics
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
CONTEXT = {
    "date": "2026-03-01T12:00:00+01:00",
    "host_name": "node1",
    "executable": "./bench",
    "num_cpus": 8,
    "mhz_per_cpu": 2600,
    "caches": [{"type": "Unified", "level": 3, "size": 32 << 20, "num_sharing": 8}],
}
JITTER = [1.0, 1.004, 0.997, 1.002, 0.995, 1.006, 0.999, 1.001, 0.993, 1.003]


def around(time, count=10):
    return [time * factor for factor in JITTER[:count]]


def entries(name, times, unit="ns", **fields):
    common = {"name": name, "run_name": name, "run_type": "iteration", "repetitions": len(times), "threads": 1}
    return [
        common
        | {"repetition_index": n, "iterations": 1000, "real_time": time, "cpu_time": 7.0, "time_unit": unit}
        | fields
        for n, time in enumerate(times)
    ]


def aggregates(name, times, unit="ns", **fields):
    mean, deviation = statistics.fmean(times), statistics.stdev(times)
    values = {"mean": mean, "median": statistics.median(times), "stddev": deviation, "cv": deviation / mean}
    return [
        entries(name, [value], unit, **fields)[0]
        | {"name": f"{name}_{kind}", "run_type": "aggregate", "aggregate_name": kind, "repetitions": len(times)}
        for kind, value in values.items()
    ]


def processes(name, times, **fields):
    """As `run` saves them."""
    return [entry | {"isotach_process": n} for n, entry in enumerate(entries(name, times, **fields))]


def failed(name, message):
    return entries(name, [0], error_occurred=True, error_message=message)


def our_context(**changes):
    hardware = {"cpu": "Fast(R) CPU", "threads": 8, "gpus": []}
    ours = {"version": 1, "programs": ["bench"], "hardware": hardware, "floor": {"bytes_per_second": 1e10}}
    return {"isotach_perf": ours | changes}


def document(benchmarks, **context):
    return {"context": CONTEXT | context, "benchmarks": benchmarks}


def save(path, benchmarks, **context):
    path.write_text(json.dumps(document(benchmarks, **context), indent=2, ensure_ascii=False), encoding="utf-8")
    return path


def save_junit(path, name, cases, timestamp="2026-03-01T12:00:00", **properties):
    """`cases` maps each test to the XML inside it."""
    properties = dict(zip(("backend", "precision", "ranks"), name.split("/"), strict=True)) | properties
    listed = "".join(f'<property name="{key}" value="{value}"/>' for key, value in properties.items())
    tests = "".join(f'<testcase name="{test}" classname="{name}">{body}</testcase>' for test, body in cases.items())
    suite = f'<testsuite name="{name}" timestamp="{timestamp}"><properties>{listed}</properties>{tests}</testsuite>'
    path.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n<testsuites>{suite}</testsuites>', encoding="utf-8")
    return path
