"""SYCL programs built by DPC++, which `scripts/test --full` installs. Each in programs/ holds many checks."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
LEVELS = {"O2": ["-O2"], "O0": ["-O0", "-g"]}
CHECKS = [
    (source.stem, check)
    for source in sorted(PROGRAMS.glob("*.cc"))
    for check in re.findall(r"CHECK\((\w+)\)", source.read_text())
]
# DPC++ hides other vendors' CPUs without this.
SHOW_DEVICE = {"SYCL_DEVICE_ALLOWLIST": "BackendName:opencl"}

pytestmark = pytest.mark.parametrize("level", LEVELS)


@pytest.fixture(scope="module")
def program(build):
    dpcpp = (build / "dpcpp").resolve()
    if os.environ.get("PLUMBCL_TEST_FULL") != "1" or not dpcpp.exists():
        pytest.skip("needs DPC++, which scripts/test --full installs")

    @functools.cache
    def compiled(name, level):
        source, output = PROGRAMS / f"{name}.cc", build / "tests/sycl" / f"{name}-{level}"
        newest = max(file.stat().st_mtime for file in (source, PROGRAMS / "checks.h"))
        if not output.exists() or output.stat().st_mtime < newest:
            options = ["-fsycl", "-std=c++20", *LEVELS[level], f"-Wl,-rpath,{dpcpp}/lib"]
            subprocess.run([dpcpp / "bin/icpx", *options, source, "-o", output], check=True)
        return output

    return compiled


@pytest.fixture(scope="module")
def outcome(program):
    @functools.cache
    def of(name, level):
        environment = {**os.environ, **SHOW_DEVICE, "PLUMBCL_LOG": "error"}
        return subprocess.run([program(name, level)], env=environment, capture_output=True, text=True)

    return of


@pytest.mark.parametrize(("name", "check"), CHECKS)
def test_answers(outcome, name, check, level):
    result = outcome(name, level)
    lines = result.stdout.splitlines()
    assert "platform PlumbCL" in lines, result.stderr
    assert f"ok {check}" in lines, result.stdout + result.stderr
    assert "falls back" not in result.stderr


def test_printf_and_streams(outcome, level):
    lines = outcome("memory", level).stdout.splitlines()
    assert "printf 0 0.00 text 1099511627776 x" in lines
    assert "printf 1 1.50 text 1099511627776 x" in lines
    assert "stream 42 0.5" in lines


def test_a_failed_assertion_is_reported(run, program, level):
    result = run(program("mistakes", level), "assertion", **SHOW_DEVICE)
    assert re.search(r"mistakes\.cc:\d+: .* global id: \[42,0,0\].* `int\(i\) != forbidden` failed", result.stderr)


@pytest.mark.parametrize("name", ["memory", "groups"])
def test_compare_checks_every_launch(run, build, program, name, level):
    result = run(build / "bin/plumbcl", "compare", "--timeout", 600, "--", program(name, level), **SHOW_DEVICE)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("mistake", ["none", "host-overrun", "kernel-overrun"])
def test_check_names_the_allocation(run, build, program, tmp_path, mistake, level):
    report = tmp_path / "report.jsonl"
    report.touch()
    result = run(build / "bin/plumbcl", "check", "--", program("mistakes", level), mistake, PLUMBCL_REPORT=report)
    findings = [json.loads(line) for line in report.read_text().splitlines()]
    if mistake == "none":
        assert (result.returncode, findings) == (0, [])
    else:
        assert result.returncode == 1, result.stderr
        assert [finding["kind"] for finding in findings] == ["out-of-bounds"]
        assert re.search(r"allocation.*400 bytes", findings[0]["message"])
    if (mistake, level) == ("kernel-overrun", "O0"):
        assert "values[i] = i" in (PROGRAMS / "mistakes.cc").read_text().splitlines()[findings[0]["line"] - 1]
