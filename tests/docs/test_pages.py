"""The manual against the repository: its links, the code that it quotes, and the messages that it explains."""

import re
import subprocess
import textwrap
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
from manual_pages import PAGES, ROOT, blocks, tokens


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
    for block in blocks(ROOT / name):
        assert not block.source or is_quote(block.text, block.source), f"{block.source} lacks:\n{block.text}"


def test_the_index_quotes_every_lesson():
    lessons = ROOT / "docs/learning/lessons"
    assert {block.source for block in blocks(lessons / "README.md") if block.source} == set(lessons.glob("[0-9]*.cpp"))


def linked_from(page):
    spans = [span for token in tokens(page) for span in token.children or []]
    links = filter(None, (span.attrGet("href") or span.attrGet("src") for span in spans))
    return {(page.parent / unquote(urlsplit(link).path)).resolve() for link in links}


def test_the_readme_lists_every_page():
    assert set((ROOT / "docs").rglob("*.md")) - linked_from(ROOT / "README.md") == set()


@pytest.mark.parametrize("figure", sorted((ROOT / "docs/figures").glob("*.svg")), ids=lambda path: path.name)
def test_a_figure_is_shown_and_has_a_title(figure):
    assert any(figure in linked_from(ROOT / name) for name in PAGES)
    assert ElementTree.parse(figure).findtext("{*}title")


def test_paths_to_the_manual_lead_somewhere():
    """Those in comments, messages and commands."""
    search = ["git", "grep", "-Ioh", "-E", r"\bdocs/[A-Za-z0-9_/]+\.(md|hpp|cpp)"]
    paths = subprocess.run(search, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split()
    assert [path for path in paths if not (ROOT / path).exists()] == []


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
