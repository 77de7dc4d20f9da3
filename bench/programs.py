"""Times whole programs, large builds and clpeak on each driver, and writes the figures as JSON. README.md gives the
method."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PROGRAMS = {"clblast_gemm": 1024, "pyopencl_scan": 1 << 23, "pyopencl_radix_sort": 1 << 20}
BUILDS = {"kernels": 500, "lines": 10_000, "barriers": 200}
TIME_LIMIT = 90


def run_cold(vendors: Path, command: list[str]) -> str:
    """Its output, on that driver alone and with every cache empty."""
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "OCL_ICD_VENDORS": f"{vendors}/", "PYOPENCL_TEST": "0"}
        environment |= dict.fromkeys(("XDG_CACHE_HOME", "PLUMBCL_CACHE_DIR", "POCL_CACHE_DIR"), cache)
        # Intel's runtime does not load beside an older libstdc++ than that of its conda prefix.
        environment["LD_PRELOAD"] = " ".join(map(str, vendors.glob("../../../lib/libstdc++.so.6")))
        done = subprocess.run(command, env=environment, cwd=cache, capture_output=True, text=True, timeout=TIME_LIMIT)
    done.check_returncode()
    return done.stdout


def workload(name: str, size: int) -> Callable[[Path], float]:
    command = [sys.executable, str(Path(__file__).resolve().with_name("workloads.py")), name, str(size)]
    return lambda vendors: float(run_cold(vendors, command))


def whole_run(command: list[str]) -> Callable[[Path], float]:
    def measure(vendors: Path) -> float:
        start = time.perf_counter()
        run_cold(vendors, command)
        return time.perf_counter() - start

    return measure


def row(name: str, drivers: dict[str, Path], measure: Callable[[Path], float]) -> dict[str, object]:
    values, failures = {}, {}
    for driver, vendors in drivers.items():
        try:
            values[driver] = measure(vendors) * 1e3
        except subprocess.TimeoutExpired:
            failures[driver] = f"over {TIME_LIMIT} s"
        except subprocess.CalledProcessError as error:
            failures[driver] = "failed"
            print(f"{name} failed on {driver}:\n{(error.stdout + error.stderr)[-1000:]}", file=sys.stderr)
    print(f"{name:24}", *(f"{driver} {value:.1f} ms" for driver, value in values.items()), failures or "", flush=True)
    return {"name": name, "unit": "ms", "values": values, "failures": failures}


def clpeak(vendors: Path) -> dict[str, dict[str, float]]:
    """For each test, the figure of each vector width."""
    figures = {}
    for test in ("compute-sp", "compute-dp", "global-bandwidth"):
        found = re.findall(r"^\s+((?:float|double)\d*)\s+: ([\d.]+)$", run_cold(vendors, ["clpeak", f"--{test}"]), re.M)
        figures[test] = {name: float(figure) for name, figure in found}
        print(f"clpeak {test:17}", figures[test], flush=True)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="+", metavar="NAME=VENDORS", help="only the first does builds and clpeak")
    parser.add_argument("--maths-tests", type=Path, required=True, help="test_clmath.py of PyOpenCL's sources")
    parser.add_argument("--json", type=Path, required=True)
    options = parser.parse_args()
    drivers = {name: Path(path).resolve() for name, _, path in (driver.partition("=") for driver in options.drivers)}
    first = dict([next(iter(drivers.items()))])

    programs = [row(name, drivers, workload(name, size)) for name, size in PROGRAMS.items()]
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", str(options.maths_tests.resolve())]
    programs.append(row("pyopencl_maths_tests", drivers, whole_run(tests)))
    builds = [
        [row(f"{count:,} {name}", first, workload(name, count)) for count in (size // 10, size)]
        for name, size in BUILDS.items()
    ]
    options.json.write_text(json.dumps({"programs": programs, "builds": builds, "clpeak": clpeak(*first.values())}))


if __name__ == "__main__":
    main()
