"""Each kernel in corpus/ has one bug when BUG is 1, and none when it is 0.

A comment names the kind at the line to blame, which is in the kernel or in a helper just above it. A race has two.
"""

import functools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BOUNDS_ALONE = "out-of-bounds,use-after-free"
FOR_DEBUGGER = "-g -cl-opt-disable"


def expectations(file):
    """The kind and lines of each kernel's bug."""
    kernels, marks, name = {}, set(), None
    for number, line in enumerate((HERE / "corpus" / file).read_text().splitlines(), start=1):
        if start := re.match(r"kernel void (\w+)", line):
            name = start[1]
        if mark := re.search(r"\S  // ([a-z-]+)$", line):
            marks.add((mark[1], number))
        if name and line.endswith("}") and not line.startswith(" "):
            kernels[name], marks, name = marks, set(), None
    return kernels


@functools.cache
def run(file, options, checks="", device="debug"):
    """The findings, and each kernel's output."""
    with tempfile.NamedTemporaryFile("r") as report:
        variables = {"PLUMBCL_DEVICES": device, "PLUMBCL_REPORT": report.name, "PLUMBCL_CHECKS": checks}
        command = [sys.executable, HERE / "launch_corpus.py", HERE / "corpus" / file, options]
        done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        assert "could not be compiled" not in done.stderr
        findings = [json.loads(line) for line in report]
    outputs = {words[0]: list(map(int, words[1:])) for words in map(str.split, done.stdout.splitlines())}
    return findings, outputs


def findings_of(file, kernel, options, checks=""):
    findings, outputs = run(file, options, checks)
    assert kernel in outputs
    return [finding for finding in findings if finding["kernel"] in (kernel, f"__{kernel}_block_invoke_kernel")]


def blamed(findings):
    places = {(finding["kind"], finding["line"]) for finding in findings}
    races = (finding for finding in findings if finding["kind"] == "race")
    return places | {("race", note["line"]) for race in races for note in race.get("notes", [])}


def cases(*files):
    return [
        pytest.param(file, kernel, marks, id=f"{file[:-3]}-{kernel}")
        for file in files
        for kernel, marks in expectations(file).items()
    ]


PLANTED = cases(*sorted(file.name for file in (HERE / "corpus").glob("*.cl") if file.name != "correct.cl"))
OPTIONS = ["", pytest.param(FOR_DEBUGGER, marks=pytest.mark.full)]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize(("file", "kernel", "marks"), PLANTED)
def test_a_bug_is_named_and_its_twin_is_silent(file, kernel, marks, options):
    assert marks
    assert blamed(findings_of(file, kernel, f"-DBUG=1 {options}")) == marks
    assert findings_of(file, kernel, f"-DBUG=0 {options}") == []


@pytest.mark.parametrize(("file", "kernel", "marks"), cases("bounds.cl"))
def test_bounds_alone_name_the_same_bugs(file, kernel, marks):
    assert blamed(findings_of(file, kernel, "-DBUG=1", BOUNDS_ALONE)) == marks
    assert run(file, "-DBUG=1", BOUNDS_ALONE)[1][kernel] == run(file, "-DBUG=1 ")[1][kernel]


@pytest.mark.parametrize(("options", "checks"), [("", ""), ("", BOUNDS_ALONE), (FOR_DEBUGGER, "")])
def test_correct_kernels_are_silent_and_compute_as_on_the_cpu_device(options, checks):
    findings, outputs = run("correct.cl", options, checks)
    assert [finding for finding in findings if finding.get("kernel")] == []
    assert outputs.keys() == expectations("correct.cl").keys()
    assert outputs == run("correct.cl", "", device="cpu")[1]


def test_a_report_is_exact_to_the_byte():
    first, *_ = findings_of("bounds.cl", "last_byte", "-DBUG=1 ")
    assert (first["argument"], first["offset"], first["size"], first["object_size"]) == ("in", 509, 4, 512)


def test_a_report_has_the_work_item_and_the_calls():
    (finding,) = findings_of("bounds.cl", "through_helpers", "-DBUG=1 ")
    assert (finding["global_id"][0], finding["local_id"][0], finding["group_id"][0]) == (127, 63, 1)
    assert [place["function"] for place in [finding, *finding["callers"]]] == ["element", "pair", "through_helpers"]


def test_a_bad_access_is_not_performed_and_the_kernel_goes_on():
    assert run("bounds.cl", "-DBUG=1 ")[1]["before_the_start"] == [0, *range(127)]
    assert run("bounds.cl", "-DBUG=1 ")[1]["local_array"] == [*range(64)] * 2


def test_a_subscript_outside_its_array_is_exact_and_not_performed():
    (finding,) = findings_of("subscripts.cl", "private_matrix", "-DBUG=1 ")
    assert (finding["argument"], finding["offset"], finding["size"], finding["object_size"]) == ("m", 12, 4, 36)
    assert run("subscripts.cl", "-DBUG=1 ")[1]["private_matrix"][:3] == [128, 128, 0]
    assert run("subscripts.cl", "-DBUG=1 ")[1]["vector_subscript"][:5] == [0, 1, 2, 3, 0]


def test_a_misaligned_access_is_only_performed_when_it_is_not_checked():
    assert run("accesses.cl", "-DBUG=1 ")[1]["vector_at_an_odd_offset"] == [0] * 128
    assert run("accesses.cl", "-DBUG=1 ", "-misaligned")[1]["vector_at_an_odd_offset"] == [5] * 128


@pytest.mark.parametrize(
    ("kernel", "declaration"),
    [
        ("accumulator", "int sum;"),
        ("part_of_an_array", "int values[8];"),
        ("member_by_way_of_a_buffer", "Item item;"),
        ("from_another_lane", "int value;"),
    ],
)
def test_an_uninitialised_value_leads_to_its_declaration(kernel, declaration):
    line = findings_of("uninitialised.cl", kernel, "-DBUG=1 ")[0]["notes"][-1]["line"]
    assert (HERE / "corpus" / "uninitialised.cl").read_text().splitlines()[line - 1].strip() == declaration


@pytest.mark.parametrize(("kernel", "source"), [("halo_of_a_tile", "tile"), ("buffer_half_mapped", "mapped")])
def test_uninitialised_memory_is_named(kernel, source):
    assert findings_of("uninitialised.cl", kernel, "-DBUG=1 ")[0]["argument"] == source


def test_divergence_says_who_came_and_who_did_not():
    finding = findings_of("barriers.cl", "after_an_early_return", "-DBUG=1 ")[0]
    assert "36 work-items (local linear id 0-35)" in finding["message"]
    assert "28 work-items (local linear id 36-63)" in finding["notes"][0]["message"]


def test_writes_of_one_value_can_be_asked_for():
    findings = findings_of("correct.cl", "the_same_value", "", "same-value-race")
    assert findings and all(finding["same_value"] for finding in findings)


def launch_real(what):
    with tempfile.NamedTemporaryFile("r") as report:
        variables = {"PLUMBCL_DEVICES": "debug", "PLUMBCL_REPORT": report.name}
        subprocess.run([sys.executable, HERE / "launch_real.py", what], env=os.environ | variables, check=True)
        return [finding for finding in map(json.loads, report) if finding.get("kernel")]


def test_the_cases_give_their_answers_and_only_the_division_on_purpose_is_found():
    assert {(finding["kind"], finding["line"]) for finding in launch_real("cases")} == {
        ("division-by-zero", 8),
        ("signed-overflow", 8),
    }


@pytest.mark.full
def test_pyopencl_has_only_its_known_race():
    """Its scan hands global memory from one work-item to another across a barrier that fences only local memory."""
    found = {(finding["kind"], finding["argument"]) for finding in launch_real("pyopencl")}
    assert found <= {("race", "psc_partial_scan_buffer")}


def test_the_last_writer_of_a_byte_is_known():
    def writer(kernel, offset):
        command = [sys.executable, HERE / "last_writer.py", HERE / "corpus" / "races.cl", kernel, str(offset)]
        return json.loads(subprocess.check_output(command, env=os.environ | {"PLUMBCL_DEVICES": "debug"}))

    ((_, line),) = expectations("races.cl")["two_writers"]
    plain = writer("two_writers", 4 * 70 + 3)
    assert (plain["kernel"], plain["line"], plain["atomic"]) == ("two_writers", line, False)
    assert (plain["global_id"], plain["local_id"], plain["group_id"]) == ([70, 0, 0], [6, 0, 0], [1, 0, 0])
    assert writer("lost_update", 0)["atomic"]
    assert writer("lost_update", 16) is None
