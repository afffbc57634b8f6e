"""The command `report`: one HTML file that holds its data, its scripts and the plotting library."""

import base64
import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from pathlib import Path
from string import Template

from plotly.offline import get_plotlyjs

from ._files import InputError, Json, check_writable, write_atomically
from ._history import Summary, histories, in_order, summarise
from ._junit import Column, matrix, read_junit
from ._results import read_run

_SCRIPTS = ("common.js", "charts.js", "history.js", "bars.js", "matrix.js", "main.js")
_FILES_FOR_A_WORKER = 16
_MOST_WORKERS = 8


def _read(path: Path) -> Summary | list[Column] | InputError:
    try:
        return read_junit(path) if path.suffix.lower() == ".xml" else summarise(read_run(path))
    except InputError as error:
        return error


def _read_all(paths: Sequence[Path]) -> list[Summary | list[Column] | InputError]:
    workers = min(len(paths) // _FILES_FOR_A_WORKER, os.cpu_count() or 1, _MOST_WORKERS)
    if workers < 2:
        return [_read(path) for path in paths]
    with ProcessPoolExecutor(workers) as pool:
        return list(pool.map(_read, paths, chunksize=4))


def _gather(paths: Sequence[Path], threshold: float) -> Json:
    found = _read_all(list({path.resolve(): path for path in paths}.values()))
    if problems := [str(each) for each in found if isinstance(each, InputError)]:
        raise InputError("\n".join(problems))
    summaries = in_order([each for each in found if isinstance(each, Summary)])
    columns = [column for each in found if isinstance(each, list) for column in each]
    return histories(summaries, threshold) | {"matrix": matrix(columns), "threshold": threshold}


def _page(data: Json) -> str:
    def resource(name: str) -> str:
        return (files(__package__) / "page" / name).read_text(encoding="utf-8")

    scripts = {"plotly": get_plotlyjs(), "script": "\n".join(map(resource, _SCRIPTS))}
    # The page's policy lets only these two scripts run, and lets nothing be fetched.
    digests = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in scripts.values())
    return Template(resource("index.html")).substitute(
        scripts,
        hashes=" ".join(f"'sha256-{digest}'" for digest in digests),
        style=resource("style.css"),
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def write_dashboard(paths: Sequence[Path], folder: Path, threshold: float) -> Path:
    data = _gather(paths, threshold)
    index = folder / "index.html"
    check_writable(index)
    write_atomically(index, _page(data))
    return index
