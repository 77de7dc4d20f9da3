"""The parts of scripts/test and scripts/lint that could hide a failure."""

from pathlib import Path

import pytest

import layers
import tally
import tidy

PASSED = '<testcase name="{}" status="run"/>'
FAILED = '<testcase name="{}" status="fail"><failure/></testcase>'
SKIPPED = '<testcase name="{}" status="run"><skipped/></testcase>'
DISABLED = '<testcase name="{}" status="notrun"/>'


@pytest.mark.parametrize(
    ("program", "report", "counts"),
    [
        (PASSED, PASSED + PASSED + SKIPPED + DISABLED, {"passed": 2, "skipped": 2}),
        (FAILED, PASSED + FAILED + FAILED, {"passed": 1, "failed": 2}),
        (FAILED, PASSED, {"passed": 1, "failed": 1}),
        (FAILED, None, {"failed": 1}),
        (FAILED, "<testcase", {"failed": 1}),
        (SKIPPED, None, {"failed": 1}),
    ],
    ids=["clean", "failures", "crash at exit", "crash", "half a report", "program missing"],
)
def test_tally(tmp_path, program, report, counts):
    (tmp_path / "ctest.xml").write_text(f"<testsuite>{program.format('unit')}</testsuite>")
    if report:
        (tmp_path / "unit.xml").write_text(f"<testsuites><testsuite>{report}</testsuite></testsuites>")
    assert tally.count_folder(tmp_path) == counts


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        return Path(name)

    return write


@pytest.mark.parametrize(
    ("file", "header", "allowed"),
    [
        ("icd/a.cpp", '"runtime/queue.h"', True),
        ("runtime/a.cpp", '"icd/entry.h"', False),
        ("runtime/a.cpp", '"compiler/protocol/client.h"', True),
        ("runtime/a.cpp", '"compiler/fast_path.h"', False),
        ("compiler/a.cpp", "<llvm/IR/Module.h>", True),
        ("compiler/protocol/a.cpp", "<llvm/IR/Module.h>", False),
        ("scheduler/a.cpp", "<CL/cl.h>", False),
        ("cache/a.cpp", '"../runtime/queue.h"', False),
        ("tools/a.cpp", '"icd/entry.h"', False),
    ],
)
def test_includes_point_down(write, file, header, allowed):
    problems = list(layers.check_includes(write(file, f"#include <vector>\n#include {header}\n")))
    assert [problem.partition(" ")[0] for problem in problems] == ([] if allowed else [f"{file}:2:"])


def test_a_library_that_exports_more_is_caught(run, write):
    source = write("a.cpp", 'extern "C" { void clGetPlatformInfo() {} int* stray() { return new int; } }')
    assert run("g++", "-shared", "-fPIC", source, "-o", "a.so").returncode == 0
    assert list(layers.check_driver(Path("a.so"))) == ["a.so exports stray", "a.so loads libstdc++.so.6 into its host"]


def test_a_tidy_result_depends_on_indirect_headers(write):
    headers = {write("x/a.h", '#include "x/b.h"\n'), write("x/b.h", '#include "x/a.h"\n#include <vector>\n')}
    source = write("x/a.cpp", '#include "x/a.h"\n')
    assert tidy.inputs(source) == {source, *headers}
