"""plumbcl record, as users run it. tests/capture looks inside the captures."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

# Reaches OpenCL as Java does. Its arguments are the loader's name, and code to run after three launches.
GUEST = """
import ctypes, os, sys, time
from ctypes import byref, c_char_p, c_uint64 as word
cl = ctypes.CDLL(sys.argv[1])
def make(name, *arguments):
    getattr(cl, name).restype = word
    return word(getattr(cl, name)(*arguments, None))
platform, device = word(), word()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, word(0xFFFFFFFF), 1, byref(device), None)
context = make("clCreateContext", None, 1, byref(device), None, None)
queue = make("clCreateCommandQueue", context, device, word(0))
program = make("clCreateProgramWithSource", context, 1, byref(c_char_p(b"kernel void a() {} kernel void b() {}")), None)
cl.clBuildProgram(program, 0, None, None, None, None)
for name in (b"a", b"b", b"a"):
    cl.clEnqueueTask(queue, make("clCreateKernel", program, name), 0, None, None)
cl.clFinish(queue)
exec(sys.argv[2])
"""


def guest(then="", loader="libOpenCL.so.1"):
    return [sys.executable, "-S", "-c", GUEST, loader, then]


@pytest.fixture
def record(run, build, tmp_path):
    def record(*arguments, command=build / "bin/plumbcl", **environment):
        return run(command, "record", "-o", "a capture", *arguments, cwd=tmp_path, **environment)

    return record


@pytest.fixture
def old_loader(tmp_path):
    """A folder with a loader that ignores layers, as the CUDA toolkit's does."""
    folder = tmp_path / "cuda"
    folder.mkdir()
    loader = Path("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1").read_bytes()
    (folder / "libOpenCL.so.1").write_bytes(loader.replace(b"OPENCL_LAYERS", b"OPENCL_UNUSED"))
    (folder / "libOpenCL.so").symlink_to("libOpenCL.so.1")
    return folder


def test_leaves_the_program_its_words_output_and_status(record):
    result = record("--", *guest("os.chdir('/'); print(sys.argv[3:]); sys.exit(7)"), "--", "-o", "[a,b]")
    assert (result.returncode, result.stdout) == (7, "['--', '-o', '[a,b]']\n")
    assert "recorded 3 of 3 launches in a capture" in result.stderr


@pytest.mark.parametrize(("options", "count"), [(["-k", "a"], 2), (["-n", "1,3-"], 2), (["-k", "a,c", "-n", "2-3"], 1)])
def test_chooses_launches(record, options, count):
    assert f"recorded {count} of 3 launches" in record(*options, "--", *guest()).stderr


def test_follows_child_processes_and_outlives_a_crash(record):
    result = record("--", "sh", "-c", 'cd / && "$@" && "$@"; kill -KILL $$', "sh", *guest())
    assert result.returncode == 128 + signal.SIGKILL
    assert "was ended by signal 9" in result.stderr
    assert "recorded 6 of 6 launches" in result.stderr


def test_shows_progress_and_passes_on_a_request_to_stop(build, tmp_path):
    command = [build / "bin/plumbcl", "record", "-o", tmp_path / "capture", "--", *guest("time.sleep(200)")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("3 of 3 launches so far" in line for line in process.stderr)
        process.terminate()
        assert "recorded 3 of 3 launches" in process.stderr.read()
    assert process.returncode == 128 + signal.SIGTERM


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--", "true"], "did not call OpenCL"),
        (["--", "clinfo", "-l"], "used OpenCL, but launched no kernel"),
        (["-k", "c", "--", *guest()], "of the 3 that the program enqueued, none"),
        (["--", "./absent"], "cannot run ./absent: No such file"),
        (["-n", "0", "--", "true"], "counted from 1"),
        ([], "PROGRAM"),
    ],
)
def test_never_succeeds_without_a_launch(record, arguments, reason):
    result = record(*arguments)
    assert result.returncode == 2
    assert reason in result.stderr


@pytest.mark.parametrize("how", ["linked", "libOpenCL.so.1", "libOpenCL.so"])
def test_replaces_a_loader_that_ignores_layers(record, build, old_loader, how):
    program = [build / "bin/plumbcl-demo"] if how == "linked" else guest(loader=how)
    result = record("--", *program, LD_LIBRARY_PATH=old_loader)
    assert result.returncode == 0, result.stderr
    assert f"{old_loader}/libOpenCL.so.1 ignores OpenCL layers" in result.stderr


def test_explains_a_loader_that_it_cannot_replace(record, old_loader):
    result = record("--", *guest(loader=old_loader / "libOpenCL.so.1"))
    assert result.returncode == 2
    assert "opens an old loader by its path" in result.stderr


def test_records_pyopencl_again_despite_its_binary_cache(record, run, tmp_path):
    script = (
        "import pyopencl as cl; c = cl.create_some_context(False);"
        "cl.Program(c, 'kernel void k() {}').build().k(cl.CommandQueue(c), (1,), None).wait()"
    )
    assert run(sys.executable, "-c", script, XDG_CACHE_HOME=tmp_path).returncode == 0
    result = record("--", sys.executable, "-c", script, XDG_CACHE_HOME=tmp_path)
    assert "recorded 1 of 1 launch" in result.stderr
    assert "cannot be checked" not in result.stderr


def test_needs_two_files_and_the_c_library(record, run, build, tmp_path):
    for name in ("bin/plumbcl", "lib/plumbcl/libplumbcl-capture.so"):
        copy = tmp_path / "else where" / name
        copy.parent.mkdir(parents=True)
        shutil.copy(build / name, copy)
        needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "--private-headers", copy).stdout)
        assert {"libc.so.6"} <= set(needed) <= {"libc.so.6", "libm.so.6", "ld-linux-x86-64.so.2"}
    exports = run("nm", "--dynamic", "--defined-only", "--just-symbols", copy).stdout.split()
    assert exports == ["clDeinitLayer", "clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties"]
    assert record("--", *guest(), command=tmp_path / "else where/bin/plumbcl").returncode == 0
