"""valgrind, gdb and perf, each the real one, and printf."""

import os
import re
import select
import subprocess

import pytest

VALGRIND = ["valgrind", "--quiet", "--default-suppressions=no", "--leak-check=full", "--show-possibly-lost=no"]

SQUARES = """int square(int x) {
  int result = x * x;
  return result;
}
kernel void k(global int* p) {
  int id = get_global_id(0);
  int value = square(id);
  barrier(CLK_GLOBAL_MEM_FENCE);
  p[id] = value;
}
"""


@pytest.mark.parametrize("device", ["cpu", "debug"])
def test_valgrind_finds_nothing_in_the_driver(run, launch, device):
    result = run(*VALGRIND, *launch(SQUARES), PLUMBCL_DEVICES=device)
    assert (result.stdout.split(), result.stderr) == ([str(i * i) for i in range(16)], "")


def test_valgrind_names_the_kernels_line_and_the_buffers_size(run, launch):
    source = "kernel void k(global int* p) {\n  if (get_global_id(0) == 3)\n    p[16] = 1;\n}"
    errors = run(*VALGRIND, *launch(source)).stderr
    assert re.search(r"Invalid write of size 4\n.* k \(program\.cl:3\)", errors)
    assert "0 bytes after a block of size 64" in errors


def test_valgrind_names_the_hosts_write_to_a_red_zone(debug, mistakes):
    result = debug(*VALGRIND, mistakes, "table_of_rows_is_half_the_size", "bug")
    assert re.search(r"Invalid write of size 8\n.* table_of_rows_is_half_the_size \(.*svm\.c:\d+\)", result.stderr)
    assert "0 bytes after a block of size 160,000" in result.stderr
    assert result.stderr.count("Invalid") == 1
    assert [finding["object_size"] for finding in result.findings] == [160000]


@pytest.mark.parametrize("device", ["cpu", "debug"])
def test_gdb_breaks_steps_and_prints(run, launch, device):
    commands = [
        "set breakpoint pending on",
        "break program.cl:7 if work_item.global_id[0] == 11",
        *["run", "print id", "print work_item.local_id", "print work_item.group_id[0]"],
        *["step", "next", "print result", "finish", "next", "next", "print value", "continue"],
    ]
    gdb = ["gdb", "-nx", "-batch", *(word for command in commands for word in ("-ex", command))]
    result = run(
        *gdb, "--args", *launch(SQUARES, options="-g -cl-opt-disable"), PLUMBCL_DEVICES=device, PLUMBCL_THREADS=1
    )
    assert re.findall(r"\$\d = (.*)", result.stdout)[:4] == ["11", "{3, 0, 0}", "1", "121"], result.stdout
    assert re.search(r"^9\s+p\[id\] = value;\n\$\d = 121$", result.stdout, re.MULTILINE), result.stdout
    assert "square (x=11)" in result.stdout


def test_perf_shows_the_kernels_name(run, launch, tmp_path):
    record = ["perf", "record", "--quiet", "--no-buildid", "-e", "cpu-clock:u", "-o", tmp_path / "perf.data", "--"]
    if run(*record, "true").returncode != 0:
        pytest.skip("this system does not let perf record")
    source = "kernel void k(global int* p) { uint x = *p; for (int i = 0; i < 1 << 24; ++i) x = x * x + 1; *p = x; }"
    assert run(*record, *launch(source)).returncode == 0
    report = run("perf", "report", "--stdio", "--sort", "symbol", "-i", tmp_path / "perf.data").stdout
    assert re.search(r"\[\.\] k\s", report), report


def test_printf_is_out_before_the_kernel_ends(launch):
    source = 'kernel void k(volatile global int* p) { printf("started\\n"); while (*p == 0) {} }'
    with subprocess.Popen(
        launch(source), env={**os.environ, "PLUMBCL_DEVICES": "debug"}, stdout=subprocess.PIPE
    ) as host:
        try:
            assert select.select([host.stdout], [], [], 120)[0]
            assert host.stdout.readline() == b"started\n"
        finally:
            host.kill()
