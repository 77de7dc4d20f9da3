"""What becomes of a finding: its text, its JSON line, the choice of checks, and `plumbcl check`."""

import json
import sys

import pytest

OVERRUN = "kernel void k(global int* p) {\n  p[get_global_id(0) + 2] = 1;\n}\n"


def test_report_reads_like_a_compilers(debug, launch):
    result = debug(*launch(OVERRUN), LAUNCHES=3)
    [finding] = result.findings
    assert (finding["kind"], finding["kernel"], finding["file"], finding["line"]) == (
        "out-of-bounds",
        "k",
        "program.cl",
        2,
    )
    assert (finding["argument"], finding["size"], finding["count"]) == ("p", 4, 1)
    assert finding["offset"] == 4 * (finding["global_id"][0] + 2)
    lines = result.stderr.splitlines()
    assert lines[:3] == [
        f"program.cl:2:27: error: {finding['message']} [out-of-bounds]",
        "    2 |   p[get_global_id(0) + 2] = 1;",
        "      |                           ^",
    ]
    assert lines[-1] == "plumbcl: program.cl:2:27: out-of-bounds, 6 times in all"


def test_text_comes_from_a_header_that_is_gone(debug, launch, tmp_path):
    header = tmp_path / "store.h"
    header.write_bytes(b"// caf\xe9\r\nvoid store(global int* p) {\r\n  p[16] = 1; // caf\xe9\r\n}\r\n")
    source = '#include "store.h"\nkernel void k(global int* p) {\n  store(p);\n}'
    [finding] = debug(*launch(source, options="-I."), cwd=tmp_path).findings
    assert finding["file"].endswith("store.h")
    assert (finding["line"], finding["source"]) == (3, "  p[16] = 1; // caf\ufffd")
    assert [(caller["file"], caller["line"]) for caller in finding["callers"]] == [("program.cl", 3)]


def test_linked_sources_keep_their_own_text(debug, launch):
    caller = "void store(global int* p);\nkernel void k(global int* p) { store(p); }"
    [finding] = debug(*launch(caller, "void store(global int* p) {\n  p[-1] = 1;\n}")).findings
    assert (finding["file"], finding["line"], finding["source"]) == ("program-2.cl", 2, "  p[-1] = 1;")
    assert finding["callers"][0]["file"] == "program-1.cl"


def test_line_directives_are_followed(debug, launch):
    [finding] = debug(*launch('#define N 2\n#line 40 "mine.cl"\n' + OVERRUN)).findings
    assert (finding["file"], finding["line"], finding["source"]) == ("mine.cl", 41, "  p[get_global_id(0) + 2] = 1;")


@pytest.mark.parametrize(
    ("variable", "value", "is_reported"),
    [
        ("CHECKS", "out-of-bounds", True),
        ("CHECKS", "race, leak", False),
        ("CHECKS", "-leak", True),
        ("CHECKS", "all,-out-of-bounds", False),
        ("CHECKS", "bounds", True),
        ("CHECK_KERNELS", "other,k*", True),
        ("CHECK_KERNELS", "other", False),
        ("CHECK_KERNELS", "-k", False),
        ("SUPPRESS", "program.cl:2", False),
        ("SUPPRESS", "out-of-bounds:program.cl:2", False),
        ("SUPPRESS", "race:program.cl:2,program.cl:1,gram.cl:2", True),
    ],
)
def test_checks_are_chosen(debug, launch, variable, value, is_reported):
    result = debug(
        *launch(
            OVERRUN.replace("p[get_global_id(0) + 2] = 1", "*p = p[16]").replace(
                "{\n", "{ if (get_global_id(0)) return;\n"
            )
        ),
        **{f"PLUMBCL_{variable}": value},
    )
    assert [finding["line"] for finding in result.findings] == [2] * is_reported


@pytest.mark.parametrize(("kinds", "is_reported"), [("", False), ("race, out-of-bounds", False), ("race", True)])
def test_comment_suppresses_its_line(debug, launch, kinds, is_reported):
    result = debug(*launch(OVERRUN.replace(";", f"; /* plumbcl: ignore {kinds} */")))
    assert len(result.findings) == is_reported


def test_processes_append_whole_lines(debug, mistakes):
    result = debug("sh", "-c", 'for i in 1 2 3 4 5 6; do "$0" buffers_leak bug & done; wait', mistakes)
    assert [finding["count"] for finding in result.findings] == [3] * 6


def test_cpu_device_reports_nothing_beside_a_debug_one(debug, mistakes):
    assert debug(mistakes, "buffers_leak", "bug", PLUMBCL_DEVICES="cpu,debug").findings == []
    assert len(debug(mistakes, "buffers_leak", "bug", PLUMBCL_DEVICES="debug,cpu").findings) == 1


@pytest.fixture
def check(build, run):
    return lambda *words, **environment: run(build / "bin/plumbcl", "check", *words, **environment)


def test_check_sums_up(check, launch, tmp_path):
    result = check("--report", "found.jsonl", "--", *launch(OVERRUN), cwd=tmp_path)
    assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "plumbcl: 1 finding: 1 out-of-bounds")
    assert json.loads((tmp_path / "found.jsonl").read_text())["line"] == 2

    result = check("--", *launch(OVERRUN.replace(" + 2", "")))
    assert (result.returncode, result.stdout, result.stderr) == (0, "1 " * 15 + "1\n", "plumbcl: no findings\n")
    assert check("--suppress", "program.cl:2", "--", *launch(OVERRUN)).returncode == 0


def test_check_keeps_findings_when_the_program_then_crashes(check, mistakes):
    result = check("--", "sh", "-c", '"$0" underrun bug; kill -KILL $$', mistakes)
    assert result.returncode == 1
    assert "signal 9" in result.stderr


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["--", "true"], "never used the debug device"),
        (["--", "/no/such/program"], "cannot run"),
        (["--", "sh", "-c", '"$0" underrun; exit 7', "MISTAKES"], "status 7"),
        (["--checks", "bounds", "--", "MISTAKES", "underrun"], "there is no check 'bounds'"),
        (["--kernel", "typo", "--", "MISTAKES", "one_array_goes_there_and_back"], "among those chosen"),
        (["--report", "/no/such/folder/report", "--", "true"], "cannot write"),
    ],
)
def test_check_does_not_call_an_incomplete_run_clean(check, mistakes, words, reason):
    result = check(*(mistakes if word == "MISTAKES" else word for word in words))
    assert result.returncode == 2
    assert reason in result.stderr
    assert "no findings" not in result.stderr


PYOPENCL = """
import numpy, pyopencl as cl, pyopencl.array as array
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
numbers = array.to_device(queue, numpy.arange(100, dtype=numpy.int32))
assert array.sum(numbers * 2).get() == 9900
cl.Program(queue.context, SOURCE).build().k(queue, (100,), None, numbers.data).wait()
"""


def test_pyopencl_is_told_of_its_kernels_bug_and_nothing_else(debug, tmp_path):
    # The second run gets the program from PyOpenCL's cache of binaries.
    for _ in range(2):
        result = debug(sys.executable, "-c", PYOPENCL.replace("SOURCE", repr(OVERRUN)), XDG_CACHE_HOME=tmp_path)
        assert result.returncode == 0, result.stderr
        assert [finding["source"] for finding in result.findings] == ["  p[get_global_id(0) + 2] = 1;"]
