"""Debian's OpenCL programs, unmodified, through the system's loader."""

import re
import subprocess

import pytest


def test_clinfo_gets_an_answer_to_every_query(run):
    result = run("clinfo")
    assert (result.returncode, result.stderr) == (0, "")
    assert re.search(r"^  Platform Name +PlumbCL$", result.stdout, re.MULTILINE)
    assert re.search(r"^  Device Type +CPU$", result.stdout, re.MULTILINE)
    # This one needs a kernel to build.
    assert re.search(r"^  Preferred work group size multiple \(kernel\) +\d+$", result.stdout, re.MULTILINE)
    assert re.findall(r".*(?:: error -?\d+|size mismatch).*", result.stdout) == []


def clblast_results(routine, *arguments):
    """Yields each precision's name and its counts of passed and failed checks, as the program gets to them."""
    with subprocess.Popen([f"clblast_test_x{routine}", *arguments], stdout=subprocess.PIPE, text=True) as process:
        try:
            for coloured in process.stdout:
                line = re.sub(r"\x1b\[\d+m", "", coloured)
                # It counts a kernel that does not compile as skipped, and marks it with a backslash.
                assert not re.fullmatch(r"\s+[-:.o]*\\\S*\s*", line)
                if match := re.search(r"tests for the '(\w+)' routine", line):
                    name = match[1]
                elif match := re.search(r"(\d+) test\(s\) passed", line):
                    passed = int(match[1])
                elif match := re.search(r"(\d+) test\(s\) failed", line):
                    yield name, passed, int(match[1])
            assert process.wait() == 0
        finally:
            process.kill()


def check_clblast(routine, precisions, *arguments):
    """Stops the program after the last of the precisions."""
    wanted = [(precision + routine).upper() for precision in precisions]
    for name, passed, failed in clblast_results(routine, *arguments):
        assert failed == 0, name
        if name in wanted and passed > 0:
            wanted.remove(name)
        if not wanted:
            return
    pytest.fail(f"no check of {wanted} passed")


@pytest.mark.parametrize(("routine", "precisions"), [("axpy", "sd"), ("dot", "sd"), ("gemm", "s")])
def test_clblast_slice(routine, precisions):
    check_clblast(routine, precisions)


@pytest.mark.full
@pytest.mark.parametrize(("routine", "precisions"), [("axpy", "sdcz"), ("dot", "sd"), ("gemm", "sdcz")])
def test_clblast_whole(routine, precisions):
    check_clblast(routine, precisions)


@pytest.mark.full
def test_clpeak_measures_everything(run):
    result = run("clpeak")
    assert result.returncode == 0
    assert "Platform: PlumbCL" in result.stdout
    assert not re.search(r"Tests skipped|\(-\d+\)", result.stdout)
    for measure in ("float16", "double16", "int16", "enqueueWriteBuffer", "Kernel launch latency"):
        assert float(re.search(rf"{measure} *: *(\S+)", result.stdout)[1]) > 0
