"""Markdown tables, and text that stays text in them."""

import html
import re
from collections.abc import Container, Sequence

from ._files import printable

# What could start emphasis, code, a cell, a link, a mention or a formula. An underscore within a word cannot.
_MARKUP = re.compile(r"[\\`*\[\]|~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
# GitHub finds mentions, references and emoji after it has removed the escapes, but not in code.
_LINKED_LATER = re.compile(r"[@#]\w|:[\w+-]+:")


def as_text(text: str) -> str:
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", printable(text)), quote=False)
    return f"<code>{escaped}</code>" if _LINKED_LATER.search(text) else escaped


def table(header: Sequence[str], rows: Sequence[Sequence[str]], numbers: Container[int]) -> str:
    """`numbers` are the columns that stand flush right."""
    rule = ["---:" if n in numbers else "---" for n in range(len(header))]
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, rule, *rows))
