"""The manual against the repository: its links, the code that it quotes, and the messages that it explains."""

import re
import subprocess
import textwrap
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).resolve().parents[2]
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)
LISTING = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"]
NAMES = subprocess.run(LISTING, cwd=ROOT, capture_output=True, text=True).stdout.split("\0")
PAGES = sorted({name for name in NAMES if (ROOT / name).is_file()})
QUOTES_ONLY = ["docs/learning/lessons/README.md", "docs/learning/from_fortran.md", "docs/learning/from_gridtools.md"]


@cache
def tokens(page):
    return MARKDOWN.parse(page.read_text())


def dead_links(page):
    spans = [span for token in tokens(page) for span in token.children or []]
    for link in filter(None, (span.attrGet("href") or span.attrGet("src") for span in spans)):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        if not target.exists():
            yield link
        elif address.fragment and target.suffix == ".md":
            anchors = {token.attrGet("id") for token in tokens(target)}
            if unquote(address.fragment) not in anchors:
                yield link


def code_blocks(page):
    """Each block of C++ or Fortran, after the file that a comment `<!-- from PATH -->` above it names, or None."""
    source = None
    for token in tokens(page):
        if token.type == "fence" and (source or token.info in ("cpp", "fortran")):
            yield source, token.content
        mark = re.fullmatch(r"<!-- from (\S+) -->\s*", token.content) if token.type == "html_block" else None
        source = page.parent / mark[1] if mark else None


def is_quote(block, source):
    """Whole lines in their order, at any indentation. A line `// ...` stands for some that are left out."""
    rest = source.read_text().splitlines()
    for part in re.split(r"^ *// \.\.\.\n", block, flags=re.MULTILINE):
        size = len(part.splitlines())
        windows = (textwrap.dedent("\n".join(rest[n : n + size]) + "\n") for n in range(len(rest)))
        start = next((n for n, window in enumerate(windows) if window == textwrap.dedent(part)), None)
        if start is None:
            return False
        rest = rest[start + size :]
    return True


@pytest.mark.parametrize("name", PAGES)
def test_links_and_anchors_lead_somewhere(name):
    assert list(dead_links(ROOT / name)) == []


@pytest.mark.parametrize("name", PAGES)
def test_quoted_code_is_in_its_source(name):
    for source, block in code_blocks(ROOT / name):
        assert source or name not in QUOTES_ONLY, f"Write <!-- from PATH --> above:\n{block}"
        assert not source or is_quote(block, source), f"{source} lacks:\n{block}"


def test_the_index_quotes_every_lesson():
    lessons = ROOT / "docs/learning/lessons"
    assert {source for source, _ in code_blocks(lessons / "README.md")} == set(lessons.glob("[0-9]*.cpp"))


def test_the_library_has_the_refusals_that_are_explained():
    headers = "".join(header.read_text() for header in (ROOT / "include").rglob("*.hpp"))
    messages = re.sub(r'"\s+"', "", headers)  # Joins adjacent literals.
    page = tokens(ROOT / "docs/reference/refusals.md")
    first_cells = [page[n + 2] for n, token in enumerate(page) if token.type == "tr_open"]
    quoted = [span.content for cell in first_cells for span in cell.children if span.type == "code_inline"]
    assert quoted
    assert [words for each in quoted for words in each.split("...") if words.strip() not in messages] == []


def test_dead_links_are_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `run` call, again\n```sh\n# Comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](#top) [b](other.md#the-run-call-again) [c](https://example.org/x) `[d](code.md)`\n\n"
        "| [e](#bottom) | [f](other.md#comment) |\n|---|---|\n| [g](gone.md) | ![h](gone.png) |\n"
    )
    assert list(dead_links(page)) == ["#bottom", "other.md#comment", "gone.md", "gone.png"]


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        ("a = 1;\nb = 2;\n", True),
        ("a = 1;\n// ...\nc = 3;\n", True),
        ("a = 1;\nc = 3;\n", False),
        ("c = 3;\n// ...\na = 1;\n", False),
        ("a = 1\n", False),
    ],
)
def test_changed_quotes_are_found(tmp_path, block, expected):
    source = tmp_path / "source.cpp"
    source.write_text("int main() {\n    a = 1;\n    b = 2;\n    c = 3;\n}\n")
    assert is_quote(block, source) == expected
