"""The outcomes of conformance sub-tests: a journal that survives interruption, and the table made from it."""

import contextlib
import json
from collections import Counter
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

TABLE_START = "<!-- scripts/conformance writes from here -->"
TABLE_END = "<!-- to here -->"
NEW_PAGE = f"""# Conformance

Results of the Khronos conformance suite, OpenCL-CTS. They are no Khronos certification, and a skip is not a pass.

{TABLE_START}
{TABLE_END}
"""


class Outcome(StrEnum):
    PASS = "passed"
    SKIP = "skipped"
    FAIL = "failed"
    CRASH = "crashed"
    TIMEOUT = "timed out"
    NOT_RUN = "not run"

    @property
    def is_good(self) -> bool:
        return self in (Outcome.PASS, Outcome.SKIP)


@dataclass
class Result:
    suite: str
    sub_test: str
    outcome: Outcome
    # The arguments that the suite was given; empty for its default mode.
    mode: str
    seconds: float
    log: str


class Journal:
    """A JSON object a line. The last for a sub-test counts."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.latest: dict[tuple[str, str], Result] = {}
        for line in file.read_text().splitlines() if file.exists() else ():
            # A run that was killed may have left half a line.
            with contextlib.suppress(ValueError):
                result = Result(**json.loads(line))
                result.outcome = Outcome(result.outcome)
                self.latest[result.suite, result.sub_test] = result

    def add(self, result: Result) -> None:
        self.latest[result.suite, result.sub_test] = result
        with self.file.open("a") as file:
            file.write("\n" + json.dumps(asdict(result)))

    def outcome(self, suite: str, sub_test: str) -> Outcome:
        result = self.latest.get((suite, sub_test))
        return result.outcome if result else Outcome.NOT_RUN


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def table(sub_tests: dict[str, list[str]], journal: Journal) -> str:
    lines = [row("Suite", "Mode", *(outcome.capitalize() for outcome in Outcome)), "|---|---|" + "--:|" * len(Outcome)]
    total: Counter[Outcome] = Counter()
    problems = []
    for suite, names in sub_tests.items():
        counts = Counter(journal.outcome(suite, name) for name in names)
        total += counts
        results = [journal.latest[suite, name] for name in names if (suite, name) in journal.latest]
        modes = sorted({f"`{result.mode}`" if result.mode else "default" for result in results})
        lines.append(row(suite, ", ".join(modes), *(counts[outcome] for outcome in Outcome)))
        problems += [
            f"- {suite}/{result.sub_test} {result.outcome}" for result in results if not result.outcome.is_good
        ]
    lines.append(row("Total", "", *(total[outcome] for outcome in Outcome)))
    return "\n".join([*lines, "", *problems]).rstrip()


def write_table(page: Path, text: str) -> None:
    """Keeps what the page says around it."""
    before, _, rest = (page.read_text() if page.exists() else NEW_PAGE).partition(TABLE_START)
    page.write_text(f"{before}{TABLE_START}\n{text}\n{TABLE_END}" + (rest.partition(TABLE_END)[2] or "\n"))
