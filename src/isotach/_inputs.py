"""Finds every file that a build read, and every name under which a new file would take the place of one.

Names stay text, spelled as the compiler spelled them: a Path would drop the `./` of a search folder.
"""

# ruff: noqa: PTH110, PTH117, PTH118, PTH119, PTH120, PTH123

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from isotach._record import Role, hash_of, stamp_of

_QUOTED = re.compile(rb'include(?:_next)?\s*\(?\s*"([^"\n\0]+)"')
# The compiler lists neither what it only asks about, nor what the assembler reads.
_UNLISTED = re.compile(rb'(?:__has_include(?:_next)?\s*\(|\.incbin|\.include)\s*\\?[<"]([^>"\\\n\0]+)')


def words_of(text: str) -> list[str]:
    def split(line: str) -> list[str]:
        try:
            return shlex.split(line)
        except ValueError:
            return line.split()

    return [word for line in text.splitlines() for word in split(line)]


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def _content(name: str) -> bytes:
    try:
        with open(name, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _with_response_files(words: Iterable[str]) -> list[str]:
    """Also splits `-Wl,a,b`, `--script=a` and the like."""
    waiting, seen = list(words), dict[str, None]()
    for word in waiting:
        if word not in seen:
            seen[word] = None
            waiting += [] if word.startswith("-D") else re.split("[,=]", word)
            if word.startswith("@") and stamp_of(word[1:]):
                waiting += [word[1:], *words_of(os.fsdecode(_content(word[1:])))]
    return list(seen)


def _values_of(option: str, words: Sequence[str]) -> list[str]:
    return [
        word.removeprefix(option) or after
        for word, after in zip(words, [*words[1:], ""], strict=True)
        if word.startswith(option)
    ]


@dataclass
class Search:
    """Where a command looks for files."""

    quoted: list[str]  # Only for `#include "name"`.
    headers: list[str]
    libraries: list[str]
    named: list[str]  # The files among its words and those of the programs that it starts.

    @staticmethod
    def read(verbose: str, words: Sequence[str]) -> "Search":
        """`verbose` is what the preprocessor prints under `-v`, which leaves out the folders that do not exist."""

        def listed(kind: str) -> list[str]:
            lists = re.findall(rf"^#include {kind} search starts here:\n((?: .*\n)*)", verbose, re.MULTILINE)
            return _unique(line[1:] for lines in lists for line in lines.splitlines())

        missing = re.findall(r'^ignoring nonexistent directory "(.*)"$', verbose, re.MULTILINE)
        pieces = _with_response_files(words)
        libraries = [*_values_of("-L", words), *_values_of("-L", pieces)]
        for path in os.environ.get("LIBRARY_PATH", ""), *re.findall("^LIBRARY_PATH=(.*)", verbose, re.MULTILINE):
            libraries += filter(None, path.split(os.pathsep))
        written = [name for option in ("-o", "-MF") for name in _values_of(option, words)]
        named = [name for name in [*pieces, *_values_of("-T", pieces)] if stamp_of(name) and name not in written]
        return Search(listed('"..."'), _unique([*missing, *listed("<...>")]), _unique(libraries), _unique(named))


def prerequisites(rules: str) -> list[str]:
    """The files after the colons of rules for make."""
    lines = rules.replace("\\\n", " ").splitlines()
    words = [word for line in lines for word in re.findall(r"(?:\\[ #]|\S)+", line.partition(":")[2])]
    return _unique(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)


def linked(trace: str) -> list[str]:
    """The files in a linker's trace, whose lines can also be `archive(member)`, `(archive)member` or `-lx (file)`."""
    names = [name.strip() for line in trace.splitlines() for name in (line, *re.split("[()]", line))]
    return [name for name in _unique(names) if stamp_of(name)]


def _rivals(sources: Sequence[str], libraries: Sequence[str], search: Search) -> Iterator[str]:
    """The names that a search may have tried."""
    for source in sources:
        for place, folder in enumerate(search.headers):
            for prefix in folder.rstrip("/") + "/", os.path.normpath(folder) + "/", *[""] * (folder == "."):
                if source.startswith(prefix) and not os.path.isabs(name := source.removeprefix(prefix)):
                    yield from (os.path.join(earlier, name) for earlier in search.headers[:place])
        text = _content(source)
        near = [os.path.dirname(source), *search.quoted]
        for pattern, folders in (_QUOTED, near), (_UNLISTED, [*near, *search.headers]):
            for name in map(os.fsdecode, pattern.findall(text)):
                for folder in folders:
                    yield (tried := os.path.join(folder, name))
                    if pattern is _QUOTED and stamp_of(tried):
                        break
    for library in libraries:
        if found := re.fullmatch(r"(lib.+)\.(?:a|so)", os.path.basename(library)):
            yield from (os.path.join(folder, found[1] + end) for folder in search.libraries for end in (".so", ".a"))


def _outermost_absent(name: str) -> str:
    """A missing folder, which ends in a slash, stands for all below it. The current folder is too varied for that."""
    while os.path.isabs(folder := os.path.dirname(name.rstrip("/"))) and not os.path.exists(folder):
        name = f"{folder}/"
    return name


def watched(
    sources: Sequence[str], binaries: Sequence[str], search: Search, own_search: Search, cache: Sequence[str]
) -> tuple[dict[str, tuple[Role, list[int] | None, str | None]], list[str]]:
    """The files and the absent names for a Record. `own_search` is without the user's flags; `cache` is left out."""
    assembly = [name for name in search.named if name.endswith(".s")]
    names = _unique([*sources, *binaries, *search.named, *_rivals([*sources, *assembly], binaries, search)])
    folders = [*own_search.headers, *own_search.libraries]
    installed = tuple(os.path.realpath(folder) + "/" for folder in folders if os.path.isabs(folder))

    def role_of(name: str) -> Role:
        if re.search(r"\.so(\.\d+)*$", name) or (name in own_search.named and os.access(name, os.X_OK)):
            return Role.TOOL
        is_installed = os.path.isabs(name) and os.path.realpath(name).startswith(installed)
        return Role.INSTALLED if is_installed or name in own_search.named else Role.OWN

    names += [f"{name}.gch" for name in sources if role_of(name) == Role.OWN]  # g++ reads it in place of the header.
    is_cached = re.compile(f"({'|'.join(map(re.escape, cache))})/[0-9a-f]{{32}}/").match
    names = [name for name in names if not is_cached(name)]
    files = {name: (role_of(name), stamp, hash_of(name)) for name in names if (stamp := stamp_of(name))}
    return dict(files), _unique(_outermost_absent(name) for name in names if name not in files)
