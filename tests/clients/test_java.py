"""JOCL and Aparapi on HotSpot, without libjsig. The programs are in java/."""

import os
import re
import subprocess
from pathlib import Path

import pytest

# The JVM compiles less, and so starts in a fraction of the time.
QUICK_START = "-XX:TieredStopAtLevel=1"


@pytest.fixture(scope="module")
def class_path(build, tmp_path_factory):
    classes, jars = tmp_path_factory.mktemp("classes"), build / "jars/*"
    sources = Path(__file__).parent.glob("java/*.java")
    subprocess.run(["javac", f"-J{QUICK_START}", "-cp", jars, "-d", classes, *sources], check=True)
    return f"{classes}{os.pathsep}{jars}"


@pytest.fixture
def java(run, class_path, tmp_path):
    def java(*arguments, **environment):
        options = [QUICK_START, "-Xmx256m", f"-Djava.io.tmpdir={tmp_path}", "-cp", class_path]
        result = run("java", *options, *arguments, cwd=tmp_path, LD_PRELOAD="", **environment)
        assert result.returncode == 0, result.stdout + result.stderr
        return result

    return java


@pytest.mark.parametrize("mebibytes", [2, pytest.param(256, marks=pytest.mark.full)])
def test_jocl_threads_share_a_queue_while_the_jvm_collects_and_faults(java, mebibytes):
    interpret = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,JoclStress::takeFault"]
    result = java("-Xcheck:jni", *interpret, "JoclStress", 30, mebibytes, 3)
    # -Xcheck:jni would print here that a signal handler has been replaced.
    counts = re.fullmatch(r"90 buffers, (\d+) faults, (\d+) collections\n", result.stdout + result.stderr)
    assert counts, result.stdout + result.stderr
    assert int(counts[1]) > 2 * 90
    assert int(counts[2]) > 0


def test_jocl_gets_its_memory_back_and_dead_events_refused(java):
    result = java("-Xcheck:jni", "JoclLifetimes")
    calls = ["CreateBuffer", "CreateImage", "EnqueueWriteBuffer", "EnqueueWriteBufferRect", "EnqueueWriteImage"]
    assert (result.stdout + result.stderr).splitlines() == [
        *(f"cl{call}: done with the pointer" for call in [*calls, "EnqueueReadBuffer"]),
        "clWaitForEvents: CL_INVALID_EVENT",
    ]


def test_aparapi_widens_as_java_does(java, tmp_path):
    result = java("AparapiWidening", PLUMBCL_LOG="info", PLUMBCL_CACHE_DIR=tmp_path / "cache")
    assert result.stdout.endswith(f"{(2**31 - 1) * 100} on PlumbCL\n")
    assert "compiled kernel run" in result.stderr
    assert "Reverting" not in result.stderr
