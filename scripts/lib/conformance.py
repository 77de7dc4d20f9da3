"""Runs an already built Khronos conformance suite on PlumbCL. Run it again to resume where it stopped."""

import argparse
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatchcase
from pathlib import Path

from cts_results import Journal, table, write_table
from cts_suite import EXHAUSTIVE, Launcher, Suite, find_suites, suite_commit

BUILD = Path(__file__).resolve().parents[2] / "build"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    add = parser.add_argument
    add("folder", type=absolute, help="the suite's build folder")
    add("patterns", nargs="*", metavar="pattern", help="SUITE or SUITE/SUB-TEST, with wildcards (default: all)")
    add("--quick", action="store_true", help="run the exhaustive suites in their wimpy mode")
    add("--arguments", type=shlex.split, default=[], help="more arguments for the suites, shown in the table's mode")
    add("--rerun", choices=("failed", "all"), help="run only what went wrong before, or everything again")
    add("--jobs", type=positive, default=1, metavar="N", help="processes at once (default: 1)")
    add("--batch", type=positive, default=1, metavar="N", help="sub-tests in one process, for tiny ones (default: 1)")
    add("--time-limit", type=positive, default=1800, metavar="SECONDS", help="for each process (default: 1800)")
    add("--results", type=absolute, default=BUILD / "conformance", help="for logs and outcomes (build/conformance)")
    add("--vendors", type=absolute, default=BUILD / "vendors", help="the folder of the .icd file (build/vendors)")
    add("--list", action="store_true", help="list the sub-tests with their last outcomes, and run none")
    add("--table", type=Path, metavar="PAGE", help="write the table of all suites into this page, and run none")
    add("--commit", help="the suite's commit, when its sources are not at hand")
    return parser.parse_intermixed_args()


def matches(suite: Suite, sub_test: str, pattern: str) -> bool:
    return any(fnmatchcase(f"{suite.name}/{sub_test}", whole) for whole in (pattern, pattern.rstrip("/") + "/*"))


def select(suites: list[Suite], patterns: list[str]) -> dict[Suite, list[str]]:
    everything = [(suite, name) for suite in suites for name in suite.sub_tests()]
    for pattern in patterns:
        if not any(matches(suite, name, pattern) for suite, name in everything):
            raise ValueError(f"no sub-test matches {pattern}; --list names them")
    selected: dict[Suite, list[str]] = {}
    for suite, name in everything:
        if any(matches(suite, name, pattern) for pattern in patterns or ["*"]):
            selected.setdefault(suite, []).append(name)
    return selected


def due_batches(
    selected: dict[Suite, list[str]], journal: Journal, options: argparse.Namespace
) -> Iterator[tuple[Suite, list[str], list[str]]]:
    for suite, names in selected.items():
        arguments = (["--wimpy"] if options.quick and suite.name in EXHAUSTIVE else []) + options.arguments
        due = []
        for name in names:
            last = journal.latest.get((suite.name, name))
            if options.rerun == "failed":
                is_due = last is not None and not last.outcome.is_good
            else:
                is_due = options.rerun == "all" or last is None or last.mode != " ".join(arguments)
            due += [name] if is_due else []
        size = 1 if suite.is_split else options.batch
        for first in range(0, len(due), size):
            yield suite, due[first : first + size], arguments


def run(selected: dict[Suite, list[str]], journal: Journal, options: argparse.Namespace) -> None:
    if not any(options.vendors.glob("*.icd")):
        raise ValueError(f"{options.vendors} has no .icd file; build the driver first")
    launcher = Launcher(options.vendors, options.results, options.time_limit)
    batches = list(due_batches(selected, journal, options))
    total = sum(len(names) for _, names, _ in batches)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        futures = as_completed([pool.submit(launcher.run, *batch) for batch in batches])
        for done, result in enumerate((result for future in futures for result in future.result()), start=1):
            journal.add(result)
            detail = f"{result.seconds:.1f} s" if result.outcome.is_good else result.log
            print(f"[{done}/{total}] {result.suite}/{result.sub_test} {result.outcome}: {detail}", flush=True)
    finally:
        launcher.stopping.set()
        pool.shutdown(cancel_futures=True)


def by_name(selected: dict[Suite, list[str]]) -> dict[str, list[str]]:
    return {suite.name: names for suite, names in selected.items()}


def main(options: argparse.Namespace) -> int:
    suites = find_suites(options.folder)
    if not suites:
        raise ValueError(f"{options.folder} holds no test_* programs; name the folder in which the suite was built")
    options.results.mkdir(parents=True, exist_ok=True)
    journal = Journal(options.results / "journal.jsonl")

    if options.table:
        commit = options.commit or suite_commit(options.folder)
        if not commit:
            raise ValueError("cannot tell the suite's commit; give it with --commit")
        write_table(options.table, f"Suite commit: `{commit}`.\n\n{table(by_name(select(suites, [])), journal)}")
        return 0

    selected = select(suites, options.patterns)
    pairs = [(suite.name, name) for suite, names in selected.items() for name in names]
    if options.list:
        print("\n".join(f"{suite}/{name}\t{journal.outcome(suite, name)}" for suite, name in pairs))
        return 0
    run(selected, journal, options)
    print(table(by_name(selected), journal))
    return 0 if all(journal.outcome(*pair).is_good for pair in pairs) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(parse_arguments()))
    except KeyboardInterrupt:
        print("Interrupted. Run it again, without --rerun all, to resume.", file=sys.stderr)
        sys.exit(130)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        print(f"scripts/conformance: {error}", file=sys.stderr)
        sys.exit(2)
