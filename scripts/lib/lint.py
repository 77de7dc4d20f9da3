"""Runs each checker on the files of its kind. scripts/lint sets it up, and starts it at the root of the checkout."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import layers
from tidy import Tidy

BUILD = Path("build")
PYTHON = (sys.executable, "-m")


def project_files() -> list[Path]:
    """Found by walking, so that an unpacked archive is checked like a clone."""
    tops = (top for top in Path().iterdir() if top.name == ".ci" or not top.name.startswith((".", "build")))
    return sorted(file for top in tops for file in top.rglob("*") if file.is_file())


def is_shell(file: Path) -> bool:
    return file.suffix == ".sh" or (not file.suffix and file.read_bytes().startswith(b"#!/usr/bin/env bash"))


def run(command: tuple[str, ...], files: list[Path]) -> Iterator[str]:
    if files:
        result = subprocess.run([*command, *files], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if result.returncode != 0:
            yield result.stdout


def check_files(files: list[Path], cache: Path) -> Iterator[str]:
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py"]
    yield from run(("clang-format-22", "--dry-run", "--Werror"), cpp)
    for file in cpp:
        yield from layers.check_includes(file)
    yield from run(("shellcheck", "--external-sources"), [file for file in files if is_shell(file)])
    yield from run((*PYTHON, "ruff", "check"), python)
    yield from run((*PYTHON, "ruff", "format", "--diff"), python)
    yield from run((*PYTHON, "mypy"), [file for file in python if file.parts[0] != "tests"])
    if cpp:
        yield from Tidy(BUILD, cache / "tidy").check(cpp)


def check_project(cache: Path) -> Iterator[str]:
    subprocess.run(["cmake", "--build", BUILD, "--target", "plumbcl_driver"], check=True)
    yield from layers.check_driver(BUILD / "lib/plumbcl/libplumbcl.so")
    yield from check_files(project_files(), cache)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", nargs="*", type=lambda name: Path(os.path.relpath(name)))
    arguments = parser.parse_args()

    clean = True
    for problem in check_files(arguments.files, arguments.cache) if arguments.files else check_project(arguments.cache):
        print(problem.rstrip(), flush=True)
        clean = False
    print("Lint found nothing." if clean else "Lint found the problems above.")
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
