"""Writes the figures of one run into the marked places of a page, and their plot beside it.

page.py PAGE KERNELS.json PROGRAMS.json
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]
TITLES = {"plumbcl": "PlumbCL", "pocl": "PoCL", "intel": "Intel"}


def table(heads: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(heads) - text_columns)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (heads, rule, *rows))


def figure(row: Row, driver: str) -> str:
    value = row.get("values", {}).get(driver)
    if value is None:
        failure = row["failures"][driver]
        return str(failure) if failure.startswith("over") else "failed"
    return f"{value:,.{0 if value >= 100 else 2}f} {row['unit'].replace('us', 'µs')}"


def compared(row: Row) -> list[str]:
    """Each driver's figure, and the best peer's over ours."""
    ours, *peers = (row.get("values", {}).get(driver) for driver in TITLES)
    best = min(filter(None, peers), default=None)
    return [*(figure(row, driver) for driver in TITLES), f"{best / ours:.2f}" if best and ours else ""]


def sections(kernels: Row, programs: Row) -> dict[str, str]:
    heads = [*TITLES.values(), "Ratio"]
    worst = min(kernels["kernels"], key=lambda row: row["ratio"])
    gflops, bandwidth = 2e-9 * kernels["peaks"]["operations_per_second"], 1e-9 * kernels["peaks"]["bytes_per_second"]
    peaks = {
        "compute-sp": ("float, GFLOPS", gflops),
        "compute-dp": ("double, GFLOPS", gflops / 2),
        "global-bandwidth": ("Bandwidth, GB/s", bandwidth),
    }
    return {
        "summary": f"Over {len(kernels['kernels'])} kernels, the geometric mean of the ratios is "
        f"**{kernels['geometric_mean']:.2f}**. The worst is {worst['ratio']:.2f}, for `{worst['name']}`.\n",
        "kernels": table(
            ["Family", "Kernel", "Limit", *heads, "Share of limit"],
            [
                [row["family"], f"`{row['name']}`", row["limit"]["bound"], *compared(row)]
                + [f"{row['limit']['milliseconds'] / row['values']['plumbcl']:.0%}"]
                for row in kernels["kernels"]
            ],
            text_columns=3,
        ),
        "overheads": table(["Measure", *heads], [[f"`{row['name']}`", *compared(row)] for row in kernels["overheads"]]),
        "programs": table(["Program", *heads], [[f"`{row['name']}`", *compared(row)] for row in programs["programs"]]),
        "builds": table(
            ["Size", "Time", "A tenth of it", "Growth"],
            [
                [large["name"], figure(large, "plumbcl"), figure(small, "plumbcl")]
                + [f"{large['values']['plumbcl'] / small['values']['plumbcl']:.1f}"]
                for small, large in programs["builds"]
            ],
        ),
        "clpeak": table(
            ["Test", "Peak", "Scalar", "2 wide", "4 wide", "8 wide", "16 wide"],
            [
                [title, f"{peak:.0f}", *(f"{got:.0f} ({got / peak:.0%})" for got in programs["clpeak"][test].values())]
                for test, (title, peak) in peaks.items()
            ],
        ),
    }


def plot(kernels: list[Row], picture: Path) -> None:
    ratios = "".join(f"{row['name']} {row['ratio']}\n" for row in sorted(kernels, key=lambda row: row["ratio"]))
    script = f"$ratios << END\n{ratios}END\n{Path(__file__).with_name('plot.gp').read_text()}"
    picture.write_bytes(subprocess.run(["gnuplot"], input=script.encode(), capture_output=True, check=True).stdout)


def main(page: Path, kernels_file: Path, programs_file: Path) -> None:
    kernels = json.loads(kernels_file.read_text())
    written = sections(kernels, json.loads(programs_file.read_text()))
    marked = re.compile(r"(<!-- scripts/bench writes (\w+) -->\n).*?(<!-- to here -->)", re.S)
    page.write_text(marked.sub(lambda place: place[1] + written[place[2]] + place[3], page.read_text()))
    plot(kernels["kernels"], page.with_suffix(".svg"))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
