"""The programs of a built OpenCL-CTS: finding them, listing their sub-tests, and running some under a time limit."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from cts_results import Outcome, Result

# Those that have a wimpy mode.
EXHAUSTIVE = ("conversions", "half", "integer_ops", "math_brute_force", "thread_dimensions", "vectors")

INTEGERS = ("uchar", "char", "ushort", "short", "uint", "int", "ulong", "long")
FLOATS = ("half", "float", "double")
ROUNDINGS = ("", "_rte", "_rtp", "_rtn", "_rtz")


@dataclass(frozen=True)
class Suite:
    name: str
    program: Path

    @property
    def is_split(self) -> bool:
        """The conversions are one sub-test of a thousand parts, which we run a pair of types at a time."""
        return self.name == "conversions"

    def sub_tests(self) -> list[str]:
        if self.is_split:
            return [f"{source}_to_{target}" for source, target in itertools.product(INTEGERS + FLOATS, repeat=2)]
        listing = subprocess.run([self.program, "--list"], capture_output=True, text=True, timeout=60, check=False)
        names = [line.strip() for line in listing.stdout.splitlines() if line.startswith("\t")]
        if listing.returncode != 0 or not names:
            raise OSError(f"{self.program} --list named no sub-tests: {listing.stderr.strip()}")
        return names

    def command(self, sub_tests: list[str], arguments: list[str]) -> list[str]:
        selectors = [selector for sub_test in sub_tests for selector in self.selectors(sub_test)]
        # This one takes its own options off the end.
        words = [*selectors, *arguments] if self.name == "c11_atomics" else [*arguments, *selectors]
        return [str(self.program), *words]

    def selectors(self, sub_test: str) -> list[str]:
        if not self.is_split:
            return [sub_test]
        source, target = sub_test.split("_to_")
        saturations = ("", "_sat") if target in INTEGERS else ("",)
        return [f"{target}{saturation}{rounding}_{source}" for saturation in saturations for rounding in ROUNDINGS]


def find_suites(folder: Path) -> list[Suite]:
    root = folder / "test_conformance" if (folder / "test_conformance").is_dir() else folder
    programs = (file for file in sorted(root.rglob("test_*")) if file.is_file() and os.access(file, os.X_OK))
    return [
        Suite(program.name.removeprefix("test_") if program.parent == root else folder_name(program, root), program)
        for program in programs
        if not program.suffix
    ]


def folder_name(program: Path, root: Path) -> str:
    return program.parent.relative_to(root).as_posix()


def suite_commit(folder: Path) -> str | None:
    """That of the sources from which CMake built the folder."""
    for cache in (folder / "CMakeCache.txt", folder.parent / "CMakeCache.txt"):
        for line in cache.read_text().splitlines() if cache.is_file() else ():
            if line.startswith("CMAKE_HOME_DIRECTORY:"):
                git = ["git", "-C", line.partition("=")[2], "rev-parse", "HEAD"]
                return subprocess.run(git, capture_output=True, text=True, check=False).stdout.strip() or None
    return None


class Interrupted(Exception):
    pass


class Launcher:
    """Runs sub-tests from any number of threads, until it is told to stop."""

    def __init__(self, vendors: Path, logs: Path, time_limit: float) -> None:
        self.environment = {**os.environ, "OCL_ICD_VENDORS": str(vendors)}
        # Either would make the results another driver's, or another mode's, than the table says.
        for name in ("OCL_ICD_FILENAMES", "CL_WIMPY_MODE"):
            self.environment.pop(name, None)
        self.logs = logs
        self.time_limit = time_limit
        self.stopping = threading.Event()

    def run(self, suite: Suite, sub_tests: list[str], arguments: list[str]) -> list[Result]:
        """Unless a batch passes cleanly, its members run again singly, so that each outcome and log is its own."""
        results = self.run_once(suite, sub_tests, arguments)
        if len(sub_tests) == 1:
            return results
        return [
            result if result.outcome.is_good else self.run_once(suite, [result.sub_test], arguments)[0]
            for result in results
        ]

    def run_once(self, suite: Suite, sub_tests: list[str], arguments: list[str]) -> list[Result]:
        log = self.logs / suite.name / f"{sub_tests[0]}{'-and-others' if len(sub_tests) > 1 else ''}.log"
        report = log.with_suffix(".json")
        log.parent.mkdir(parents=True, exist_ok=True)
        report.unlink(missing_ok=True)

        start = time.monotonic()
        status = self.execute(suite.command(sub_tests, arguments), log, report)
        seconds = round((time.monotonic() - start) / len(sub_tests), 2)

        verdicts = read_verdicts(report)
        report.unlink(missing_ok=True)
        if suite.is_split:
            # It passes too when the device lacks one of the types, having tested nothing.
            verdict = verdicts.get(suite.name, "fail")
            verdicts = {
                sub_tests[0]: "skip" if verdict == "pass" and b"Testing..." not in log.read_bytes() else verdict
            }
        mode = " ".join(arguments)
        return [Result(suite.name, name, judge(name, verdicts, status), mode, seconds, str(log)) for name in sub_tests]

    def execute(self, command: list[str], log: Path, report: Path) -> int | None:
        """The exit status, or None when time ran out."""
        deadline = time.monotonic() + self.time_limit
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=Path(command[0]).parent,  # Some suites look for their SPIR-V modules there.
                env={**self.environment, "CL_CONFORMANCE_RESULTS_FILENAME": str(report)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        while not self.stopping.is_set() and time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(timeout=0.2)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        if self.stopping.is_set():
            raise Interrupted
        return None


def read_verdicts(report: Path) -> dict[str, str]:
    try:
        return dict(json.loads(report.read_text())["results"])
    except (OSError, ValueError, KeyError):
        return {}


def judge(sub_test: str, verdicts: dict[str, str], status: int | None) -> Outcome:
    if status is None:
        return Outcome.TIMEOUT
    if status < 0:
        return Outcome.CRASH
    if status != 0 and "fail" not in verdicts.values():
        return Outcome.FAIL
    return {"pass": Outcome.PASS, "skip": Outcome.SKIP}.get(verdicts.get(sub_test, ""), Outcome.FAIL)
