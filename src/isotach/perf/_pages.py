"""The command `tables`: Markdown tables of results, printed or written into pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ._files import InputError, check_writable, write_atomically
from ._layout import Layout, Table, read_layout
from ._markdown import as_text, table
from ._results import Run

EVERY_BENCHMARK = Path(__file__).with_name("every_benchmark.toml")
_START = re.compile(r"^<!-- table (.*?) *-->[ \t]*(\r?\n|\Z)", re.MULTILINE)
_NUMBER = re.compile(r"-?[\d.]+(?![\w.])|$")
_END = re.compile(r"^<!-- end table -->", re.MULTILINE)


def _grid(rows: Sequence[Mapping[str, str]]) -> str:
    """Leaves out the columns that are empty."""
    heads = [head for head in {head: None for row in rows for head in row} if any(row.get(head) for row in rows)]
    numbers = [n for n, head in enumerate(heads) if all(_NUMBER.match(row.get(head, "")) for row in rows)]
    return table(heads, [[row.get(head, "") for head in heads] for row in rows], numbers) if rows else ""


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{value:.3f}" for value in (min(values), max(values))))


def _machine(run: Run) -> str:
    facts, name = run.context.machine, run.context.setup
    if "CPU" in facts:
        name = f"{facts['CPU']} x{facts['threads']}, {facts['GPUs']}".removesuffix(", none")
    return as_text(run.context.label or facts.get("hardware") or name)


def _compilers(run: Run) -> list[str]:
    return [as_text(text) for fact, text in run.context.build.items() if fact.endswith(" compiler")]


def _failures(run: Run) -> dict[str, str]:
    return {name: each.message for name, each in run.benchmarks.items() if each.state == "failed"}


def _section(layout: Layout, parts: list[Table], run: Run) -> str:
    rows: list[dict[str, str]] = []
    notes = []
    for part in parts:
        cells, remarks = part.cells(run, {})
        rows += cells.values()
        notes += remarks
        for name, value, values in part.values(run, {}):
            spread = f"{_span(values)}, of {len(values)}" if len(values) > 1 else ""
            judged = target.cells(value) if (target := layout.target(name, run)) else {}
            rows.append({"Figure": name, "Measured": _span([value]), "Range": spread} | judged)
    return _paragraphs([f"### {parts[0].title or parts[0].name}", _grid(rows), *dict.fromkeys(notes)]) if rows else ""


def _report(layout: Layout, run: Run) -> str:
    """A run that the layout has no table for still shows its benchmarks."""
    sections = _paragraphs(_section(layout, parts, run) for parts in layout.tables.values())
    sections = sections or _section(layout, read_layout([EVERY_BENCHMARK]).tables["benchmarks"], run)
    absent = [
        f"- {'ERROR' if each.state == 'failed' else 'Skipped'} {as_text(name)}: "
        + "\n  ".join(map(as_text, each.message.splitlines()))
        for name, each in run.benchmarks.items()
        if each.state != "measured"
    ]
    return _paragraphs(["## " + "; ".join([_machine(run), *_compilers(run)]), sections, "\n".join(absent)])


def show(runs: Sequence[Run], layout: Layout) -> tuple[str, bool]:
    """The tables of each run, and whether no benchmark failed. A missed target is only reported."""
    return _paragraphs(_report(layout, run) for run in runs), not any(map(_failures, runs))


def _for_a_page(parts: list[Table], only: Mapping[str, str], runs: Sequence[Run], commit: str) -> str:
    """One table for all machines, without targets. Figures get a column for each machine, and other rows its name."""
    firsts: dict[tuple[str, int, str], dict[str, str]] = {}
    notes = []
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    used: dict[str, list[str]] = defaultdict(list)
    commands = []
    for run, part in ((run, part) for run in runs for part in parts):
        (cells, remarks), values = part.cells(run, only), list(part.values(run, only))
        for prefix, each in cells.items():
            firsts.setdefault((_machine(run), id(part), prefix), each)
        notes += remarks
        for name, value, _ in values:
            figures[name][_machine(run)].append(value)
        if cells or values:
            used[_machine(run)] += _compilers(run)
            commands += [f"`{part.command}`"] * bool(part.command)
    if not used:
        raise InputError("no file has results for it")
    rows = [{"Machine": machine if len(used) > 1 else ""} | each for (machine, *_), each in firsts.items()]
    rows += [{"Figure": name} | {key: _span(each) for key, each in found.items()} for name, found in figures.items()]
    machines = "; ".join(
        f"{name} ({', '.join(dict.fromkeys(tools))})".removesuffix(" ()") for name, tools in used.items()
    )
    origin = f"From {' and '.join(dict.fromkeys(commands))} at" if commands else "At"
    return _paragraphs([_grid(rows), *dict.fromkeys(notes), f"{origin} commit {as_text(commit[:12])}, on {machines}."])


def _one_commit(runs: Sequence[Run], vouched: str) -> str:
    for run in runs:
        if failures := _failures(run):
            raise InputError(f"{run.path}: {min(failures)} failed: {failures[min(failures)]}")
        if not vouched and (not run.context.commit or run.context.is_modified):
            state = "was measured with uncommitted changes" if run.context.commit else "names no commit"
            raise InputError(f"{run.path}: it {state}; if it stands for one, name that with --commit")
    commits = {run.context.commit: str(run.path) for run in runs if run.context.commit} | {vouched: "--commit"}
    longest = max(commits, key=len)
    if other := next((each for each in commits if not longest.startswith(each)), None):
        first, second = (f"{commits[each]} has {each[:12]}" for each in (longest, other))
        raise InputError(f"a page takes the results of one commit, but {first} and {second}")
    return longest


def _updated(page: Path, layout: Layout, runs: Sequence[Run], commit: str) -> str:
    try:
        head, *rest = _START.split(page.read_bytes().decode())
    except UnicodeDecodeError as error:
        raise InputError(f"{page}: it is not UTF-8") from error
    if not rest:
        raise InputError(f"{page}: it has no line <!-- table NAME -->")
    for marker, newline, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        name, *choices = marker.split() or [""]
        try:
            if name not in layout.tables:
                raise InputError(f"the layout has only {', '.join(layout.tables)}")
            if not (end := _END.search(body)):
                raise InputError("it lacks its line <!-- end table -->")
            text = _for_a_page(layout.tables[name], dict(each.partition("=")[::2] for each in choices), runs, commit)
        except InputError as error:
            raise InputError(f"{page}: table {marker}: {error}") from error
        head += f"<!-- table {marker} -->\n\n{text}\n\n".replace("\n", newline) + body[end.start() :]
    return head


def update(pages: Sequence[Path], layout: Layout, runs: Sequence[Run], vouched: str) -> None:
    """Changes no page unless it can fill every table."""
    commit = _one_commit(runs, vouched)
    texts = {page: _updated(page, layout, runs, commit) for page in pages}
    for page in texts:
        check_writable(page)
    for page, text in texts.items():
        write_atomically(page, text)
