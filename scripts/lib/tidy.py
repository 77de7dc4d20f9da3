"""Runs clang-tidy in parallel, and remembers clean results by content so that checkouts share them."""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from layers import includes

TIDY = "clang-tidy-22"


@functools.cache
def direct_headers(file: Path) -> list[Path]:
    candidates = (folder / name for _, name in includes(file) for folder in (Path(), file.parent))
    return [header for header in candidates if header.is_file()]


def inputs(source: Path) -> set[Path]:
    """The source and every header of the project that it may read."""
    found, pending = {source}, [source]
    while pending:
        new = set(direct_headers(pending.pop())) - found
        found |= new
        pending += new
    return found


class Tidy:
    def __init__(self, build: Path, cache: Path) -> None:
        self.build = build
        self.cache = cache
        self.settings = subprocess.check_output([TIDY, "--version"]) + Path(".clang-tidy").read_bytes()
        # Brings the list of sources up to date.
        self.ninja("build.ninja")
        self.commands: dict[Path, str] = {
            Path(os.path.relpath(os.path.realpath(entry["file"]))): entry["command"]
            for entry in json.loads((build / "compile_commands.json").read_text())
        }

    def check(self, files: list[Path]) -> Iterator[str]:
        sources = set()
        for file in files:
            if source := self.source_for(file):
                sources.add(source)
            elif file.suffix == ".cpp":
                yield f"{file}: no target builds it"
        stale = sorted(source for source in sources if not self.stamp(source).exists())
        self.build_precompiled_headers(stale)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for done, (source, problem) in enumerate(zip(stale, pool.map(self.run, stale), strict=True), start=1):
                print(f"[{done}/{len(stale)}] {source}", file=sys.stderr)
                if problem:
                    yield problem

    def source_for(self, file: Path) -> Path | None:
        """A header is checked through its own source file, or else through the first that includes it."""
        if file.with_suffix(".cpp") in self.commands:
            return file.with_suffix(".cpp")
        return next((source for source in self.commands if source.is_file() and file in inputs(source)), None)

    def stamp(self, source: Path) -> Path:
        digest = hashlib.sha256(self.settings + self.commands[source].replace(str(Path.cwd()), "").encode())
        for file in sorted(inputs(source)):
            digest.update(file.read_bytes())
        return self.cache / digest.hexdigest()

    def build_precompiled_headers(self, sources: list[Path]) -> None:
        pattern = re.compile(r'-include-pch -Xclang "?(.+?\.pch)')
        headers = {header for source in sources for header in pattern.findall(self.commands[source])}
        if headers:
            self.ninja(*(os.path.relpath(header, self.build) for header in headers))

    def ninja(self, *targets: str) -> None:
        subprocess.run(["cmake", "--build", self.build, "--target", *targets], check=True, stdout=subprocess.DEVNULL)

    def run(self, source: Path) -> str | None:
        stamp = self.stamp(source)
        result = subprocess.run([TIDY, "--quiet", "-p", self.build, source], capture_output=True, text=True)
        if result.returncode != 0:
            return result.stdout or result.stderr
        self.cache.mkdir(parents=True, exist_ok=True)
        stamp.touch()
        return None
