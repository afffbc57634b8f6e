"""The repository's Markdown pages and their code blocks, and the contexts in which those are compiled.

A context is a file of contexts/ in which a line `@PAGE#HEADING` stands for the first block under that heading, and
`@PAGE#HEADING:2` for the second. After a space, `2` or `1-3` takes only those of its paragraphs.
"""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).resolve().parents[2]
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)
LISTING = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.md"]
NAMES = subprocess.run(LISTING, cwd=ROOT, capture_output=True, text=True).stdout.split("\0")
PAGES = sorted({name for name in NAMES if (ROOT / name).is_file()})
PLACEHOLDER = re.compile(r"^ *@(\S+\.md)#(\S+)(?: (\d+)(?:-(\d+))?)?\n", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    page: Path
    name: str  # Its heading's anchor, and from the second block on, a colon and its number.
    language: str
    line: int
    text: str
    source: Path | None  # The file that a comment `<!-- from PATH -->` above it names.

    def paragraphs(self):
        """Each one's first line and text. One starts after a blank line, without indentation."""
        line = self.line
        for text in re.split(r"(?<=\n\n)(?=\S)", self.text):
            yield line, text
            line += text.count("\n")


@cache
def tokens(page):
    return MARKDOWN.parse(page.read_text())


def blocks(page):
    """The fenced blocks that name a language. The others show output."""
    heading, source, counts = "", None, Counter()
    for token in tokens(page):
        if token.type == "heading_open":
            heading = token.attrGet("id")
        if token.type == "fence" and (token.info or source):
            counts[heading] += 1
            name = heading if counts[heading] == 1 else f"{heading}:{counts[heading]}"
            yield Block(page, name, token.info, token.map[0] + 2, token.content, source)
        mark = re.fullmatch(r"<!-- from (\S+) -->\s*", token.content) if token.type == "html_block" else None
        source = page.parent / mark[1] if mark else None


def chosen(placeholder, root):
    """The block that a placeholder names, and the paragraphs that it takes."""
    page, name, first, last = placeholder.groups()
    block = next((block for block in blocks(root / page) if block.name == name), None)
    assert block, f"There is no block {placeholder[0].strip()}"
    paragraphs = list(block.paragraphs())
    first, last = (int(first), int(last or first)) if first else (1, len(paragraphs))
    assert 1 <= first <= last <= len(paragraphs), f"There is no such paragraph: {placeholder[0].strip()}"
    return block, paragraphs[first - 1 : last]


def filled(context, root=ROOT):
    """The context's text with the blocks in it. A C++ compiler's messages then give the page's lines."""
    text = context.read_text()

    def fill(placeholder):
        block, paragraphs = chosen(placeholder, root)
        code = "".join(paragraph for _, paragraph in paragraphs)
        if block.language != "cpp":
            return code
        after = text.count("\n", 0, placeholder.end()) + 1
        return f'#line {paragraphs[0][0]} "{block.page}"\n{code}#line {after} "{context}"\n'

    return PLACEHOLDER.sub(fill, text)


def left_out(page, contexts, root=ROOT):
    """The page's blocks that are no quotes, and have a paragraph that no context takes."""
    found = (chosen(each, root) for context in contexts for each in PLACEHOLDER.finditer(context.read_text()))
    taken = {(block, paragraph) for block, paragraphs in found for paragraph in paragraphs}
    unquoted = (block for block in blocks(page) if not block.source)
    return [block for block in unquoted if any((block, paragraph) not in taken for paragraph in block.paragraphs())]
