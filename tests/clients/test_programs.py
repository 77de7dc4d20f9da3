"""Debian's OpenCL programs, unmodified, through the system's loader."""

import re

import pytest


def test_clinfo_gets_an_answer_to_every_query(run):
    result = run("clinfo")
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"^  Platform Name +PlumbCL$", result.stdout, re.MULTILINE)
    assert re.search(r"^  Device Type +CPU$", result.stdout, re.MULTILINE)
    # This one needs a kernel to build.
    assert re.search(r"^  Preferred work group size multiple \(kernel\) +\d+$", result.stdout, re.MULTILINE)
    assert re.findall(r".*(?:: error -?\d+|size mismatch).*", result.stdout) == []


@pytest.mark.parametrize(
    "arguments", [[], pytest.param(["-full_test"], marks=pytest.mark.full)], ids=["slice", "whole"]
)
@pytest.mark.parametrize(("routine", "precisions"), [("AXPY", "SDCZH"), ("DOT", "SDH"), ("GEMM", "SDCZH")])
def test_clblast(run, routine, precisions, arguments):
    result = run(f"clblast_test_x{routine.lower()}", *arguments)
    output = re.sub(r"\x1b\[\d+m", "", result.stdout)
    counts = re.findall(r"the '(\w+)' routine.*?(\d+) test\(s\) passed.*?(\d+) test\(s\) failed", output, re.DOTALL)
    assert {name for name, passed, _ in counts if passed != "0"} == {precision + routine for precision in precisions}
    assert [name for name, _, failed in counts if failed != "0"] == []
    # It counts a kernel that does not compile as skipped, and marks it with a backslash.
    assert not re.search(r"^ +[-:.o]*\\\S*$", output, re.MULTILINE)
    assert result.returncode == 0


@pytest.mark.full
def test_clpeak_measures_everything(run):
    result = run("clpeak")
    assert result.returncode == 0
    assert "Platform: PlumbCL" in result.stdout
    assert not re.search(r"Tests skipped|\(-\d+\)", result.stdout)
    for measure in ("float16", "double16", "int16", "enqueueWriteBuffer", "Kernel launch latency"):
        assert float(re.search(rf"{measure} *: *(\S+)", result.stdout)[1]) > 0
