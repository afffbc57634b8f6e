"""Finds, builds and measures the benchmark programs of a CMake build folder, through CMake's file API."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ._context import Compilation
from ._files import InputError, Json
from ._processes import BuildError, measure

_CLIENT = "client-isotach-perf"
_LIBRARY = re.compile(r"(^-l|(^|/)lib)benchmark(_main)?(\.|$)")
_GOOGLE_TARGETS = ("benchmark", "benchmark_main")


class Build:
    def __init__(self, folder: Path) -> None:
        if not (folder / "CMakeCache.txt").is_file():
            raise InputError(f"{folder}: it is not a configured CMake build folder: run `cmake -B {folder}` first")
        self.folder = folder.resolve()
        api = self.folder / ".cmake" / "api" / "v1"
        (api / "query" / _CLIENT).mkdir(parents=True, exist_ok=True)
        for query in ("codemodel-v2", "toolchains-v1"):
            (api / "query" / _CLIENT / query).touch()
        self._cmake("configure", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "--log-level=WARNING", str(self.folder))

        def reply(reference: Json) -> Json:
            return dict(json.loads((api / "reply" / reference["jsonFile"]).read_bytes()))

        index = json.loads(max((api / "reply").glob("index-*.json")).read_bytes())["reply"][_CLIENT]
        model = reply(index["codemodel-v2"])
        self.source = Path(model["paths"]["source"])
        self._toolchains = {each["language"]: each["compiler"] for each in reply(index["toolchains-v1"])["toolchains"]}
        chosen = max(model["configurations"], key=lambda each: each["name"] == "Release")
        self._configuration = chosen["name"] if len(model["configurations"]) > 1 else ""
        self._targets = {each["id"]: reply(each) for each in chosen["targets"]}
        self.executables = {each["name"]: each for each in self._targets.values() if each["type"] == "EXECUTABLE"}

    def _cmake(self, verb: str, *arguments: str) -> None:
        if subprocess.run(["cmake", *arguments], stdout=sys.__stderr__, check=False).returncode != 0:
            raise InputError(f"{self.folder}: CMake could not {verb} it")

    def benchmark_programs(self) -> list[str]:
        return sorted(
            name
            for name, target in self.executables.items()
            if any(_LIBRARY.search(each["fragment"].strip('"')) for each in target["link"].get("commandFragments", []))
        )

    def build(self, names: list[str]) -> dict[str, Path]:
        configuration = ["--config", self._configuration] if self._configuration else []
        if names:
            self._cmake("build", "--build", str(self.folder), *configuration, "--target", *names)
        return {name: self.folder / self.executables[name]["artifacts"][0]["path"] for name in names}

    def _parts(self, names: list[str]) -> list[Json]:
        """The programs, and the project's libraries in them."""
        found = {self.executables[name]["id"]: self.executables[name] for name in names}
        waiting = list(found.values())
        while waiting:
            for dependency in waiting.pop().get("dependencies", []):
                target = self._targets.get(dependency["id"])
                if target and target["type"].endswith("LIBRARY") and target["id"] not in found:
                    found[target["id"]] = target
                    waiting.append(target)
        return [target for target in found.values() if target["name"] not in _GOOGLE_TARGETS]

    def compilers(self, names: list[str]) -> Json:
        """By language, with every flag that any of the programs' sources gets."""
        flags: dict[str, dict[str, None]] = {}
        for group in (group for target in self._parts(names) for group in target.get("compileGroups", [])):
            words = [each["fragment"].strip() for each in group.get("compileCommandFragments", [])]
            words += [f"-D{each['define']}" for each in group.get("defines", [])]
            flags.setdefault(group["language"], {}).update(dict.fromkeys(filter(None, words)))
        return {
            language: {fact: self._toolchains[language].get(fact, "") for fact in ("id", "version", "path")}
            | {"flags": list(words)}
            for language, words in sorted(flags.items())
        }

    def compilations(self, names: list[str]) -> Iterator[Compilation]:
        """Compiles each source again, alone: the build may have been up to date, parallel or cached."""
        database = self.folder / "compile_commands.json"
        if not database.is_file():
            raise InputError(f"{self.folder}: compile times need Ninja or Makefiles; or pass --no-compile-times")
        targets = {f"/{target['name']}.dir/{self._configuration}": target["name"] for target in self._parts(names)}
        with tempfile.TemporaryDirectory() as scratch:
            for entry in json.loads(database.read_bytes()):
                words = shlex.split(entry["command"])
                output = words.index("-o") + 1
                for target in [name for mark, name in targets.items() if mark in words[output]][:1]:
                    words[output] = f"{scratch}/object"
                    source = self._shorten(Path(entry["file"]))
                    print(f"Timing the compilation of {source}", file=sys.stderr)
                    try:
                        cost = measure(words, Path(entry["directory"]))
                    except BuildError as error:
                        raise InputError(f"{source} does not compile by itself:\n{error}") from error
                    yield Compilation(target, source, round(cost.seconds, 3), round(cost.mebibytes * 2**20))

    def _shorten(self, source: Path) -> str:
        """A name that is the same in every checkout and build folder."""
        is_generated = source.is_relative_to(self.folder)
        return os.path.relpath(source, self.folder if is_generated else self.source)
