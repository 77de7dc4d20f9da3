"""Counts the individual tests of a CTest run: tally.py REPORTS_FOLDER...

A folder holds ctest.xml, with an entry per test program, and NAME.xml from each program that got to its end.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    if case.find("skipped") is not None or case.get("status") in ("notrun", "disabled"):
        return "skipped"
    return "passed"


def count_program(report: Path, succeeded: bool) -> Counter[str]:
    try:
        counts = Counter(outcome(case) for case in ElementTree.parse(report).iter("testcase"))
    except (FileNotFoundError, ElementTree.ParseError):
        return Counter(["passed" if succeeded else "failed"])
    # It may have crashed or hung after writing its report.
    if not succeeded and not counts["failed"]:
        counts["failed"] = 1
    return counts


def count_folder(folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for program in ElementTree.parse(folder / "ctest.xml").iter("testcase"):
        counts += count_program(folder / f"{program.get('name')}.xml", succeeded=outcome(program) == "passed")
    return counts


def main() -> int:
    counts = sum((count_folder(Path(folder)) for folder in sys.argv[1:]), Counter[str]())
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
