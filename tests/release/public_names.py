"""Finds the public names in the headers. It relies on clang-format's layout, and raises where it is lost."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|R"\(.*?\)"|"(?:\\.|[^"\\\n])*"', re.DOTALL)
NAMELESS = re.compile(r"static_assert|friend|using [\w:]+::\w+;|.*\boperator\b|~")


class Name(NamedTuple):
    """`owner` is the class of a member. A name in a nested namespace is spelled with it, as in `op::sum`."""

    owner: str
    name: str


def without_comments_and_strings(text: str) -> str:
    return COMMENT_OR_STRING.sub("", text)


def collapsed(text: str, opening: str, closing: str, replacement: str) -> str:
    """Replaces each outermost pair of brackets, with all that it holds."""
    pair = re.compile(f"{re.escape(opening)}[^{re.escape(opening + closing)}]*{re.escape(closing)}")
    while (shorter := pair.sub("\0", text)) != text:
        text = shorter
    return text.replace("\0", replacement)


def declarations(lines: list[str]) -> Iterator[list[str]]:
    """Splits lines where a declaration ends."""
    held: list[str] = []
    depth = 0
    for line in lines:
        held.append(line)
        depth += line.count("{") - line.count("}")
        if depth == 0 and line.rstrip().endswith((";", "}")):
            yield held
            held = []
    if "".join(held).strip():
        raise ValueError(f"cannot find the end of {held}")


def declared_by(lines: list[str]) -> list[str]:
    text = re.sub(r"\[\[.*?\]\]|->|[<>=!]=|\bdecltype\(auto\)", " ", " ".join(lines))
    text = collapsed(collapsed(text, "{", "}", "@"), "(", ")", "%")
    text = re.sub(r"^\s*(template\s+)+(requires\s*(%|[\w:]+))?", "", collapsed(text, "<", ">", " ")).strip()
    if text.startswith("using detail::"):
        return re.findall(r"detail::(\w+)", text)
    if NAMELESS.match(text):
        return []
    if head := re.match(r"(?:class|struct|concept|using|enum(?: class)?) ([\w:]+)", text):
        names = [head[1]]
        if text.startswith("enum") and not text.startswith("enum class"):
            names += re.findall(r"[{,]\s*(\w+)", " ".join(lines))
    elif function := re.match(r"[^=@%]*?([\w:]+)\s*%", text):
        names = [function[1]]
    elif not (names := re.findall(r"([\w:]+)\s*(?:\[\])?\s*(?:@|=[^,;]*)?[,;]", text)):
        raise ValueError(f"cannot find a name in {lines}")
    return [name for name in names if not name.startswith("detail::")]


def public_members(lines: list[str]) -> Iterator[str]:
    start = next(n for n, line in enumerate(lines) if re.match(r"class|struct", line))
    is_public = lines[start].startswith("struct")
    start = next((n for n in range(start, len(lines)) if lines[n].endswith("{")), len(lines))
    shown = []
    for line in lines[start + 1 : -1]:
        if re.match(r"public:|protected:|private:", line):
            is_public = line.startswith("public")
        elif is_public:
            shown.append(line)
    for member in declarations(shown):
        yield from declared_by(member)


def names_in(header: Path) -> Iterator[Name]:
    text = header.read_text()
    yield from (Name("", name) for name in re.findall(r"\bISOTACH_(?!DETAIL_)[A-Z_]+", re.sub("//.*", "", text)))
    # The rows of the table of operations that have a form are functions.
    yield from (Name("", name) for name in re.findall(r"^ +row\((\w+), \d, \d+, \w", text, re.MULTILINE))
    scopes: dict[str, list[str]] = {}
    nesting: list[str] = []
    for line in re.sub(r"^#(.*\\\n)*.*", "", text, flags=re.MULTILINE).splitlines():
        if opened := re.fullmatch(r"(?:inline )?namespace ([\w:]*) ?\{( +//.*)?", line):
            nesting.append(opened[1])
        elif line.startswith("}  // namespace"):
            nesting.pop()
        else:
            scopes.setdefault("::".join(nesting), []).append(line)
    if nesting:
        raise ValueError(f"{header}: the namespace {nesting[-1]} does not end with its comment")
    for scope, lines in scopes.items():
        if scope.split("::")[0] != "isotach" or "detail" in scope.split("::"):
            continue
        prefix = f"{scope}::".removeprefix("isotach::")
        for whole in declarations(without_comments_and_strings("\n".join(lines)).splitlines()):
            for name in declared_by(whole):
                yield Name("", prefix + name)
                if any(re.match(rf"(class|struct) {name}\b(?!<)", line) for line in whole):  # No specialisation.
                    yield from (Name(name, member) for member in public_members(whole) if member != name)


def public_names(root: Path) -> set[Name]:
    """Each name outside `detail`, each macro and each environment variable."""
    return {name for header in root.rglob("*.hpp") for name in names_in(header)}
