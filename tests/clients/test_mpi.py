"""PyOpenCL and mpi4py under Open MPI, with all the ranks on this machine."""

import json
import os
import sys
from pathlib import Path

import numpy as np

STEPS = 5
THIS_MACHINE_ONLY = "--mca plm isolated --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"


def diffuse(heat):
    for _ in range(STEPS):
        padded = np.pad(heat, ((0, 0), (1, 1)), mode="edge")
        heat = 0.25 * ((padded[:, :-2] + padded[:, 2:]) + (np.roll(heat, 1, 0) + np.roll(heat, -1, 0)))
    return heat


def test_sixteen_bound_ranks_on_an_empty_cache_give_the_one_rank_answer(run, tmp_path):
    start = np.random.default_rng(0).random((1024, 1024), np.float32)
    np.save(tmp_path / "start.npy", start)

    def mpirun(ranks, binding):
        result = run(
            *("mpirun", *THIS_MACHINE_ONLY.split(), *["--allow-run-as-root"] * (os.geteuid() == 0)),
            *("--timeout", 600, "--oversubscribe", "-n", ranks, "--bind-to", binding),
            *(sys.executable, Path(__file__).with_name("halo_exchange.py"), "start.npy", STEPS, "end.npy"),
            cwd=tmp_path,
            PLUMBCL_LOG="info",
            PLUMBCL_CACHE_DIR=tmp_path / "cache",
            # PyOpenCL would give each rank a source of its own, and they would not race for the same entries.
            PYOPENCL_NO_CACHE=1,
        )
        assert result.returncode == 0, result.stderr
        return np.load(tmp_path / "end.npy"), json.loads(result.stdout), result.stderr

    shared_out, placements, log = mpirun(16, "hwthread:overload-allowed")
    assert "compiled kernel diffuse" in log
    assert "cannot store" not in log
    assert len(placements) == 16
    for rank in placements:
        assert len(rank["bound_to"]) == rank["compute_units"] == 1
        assert rank["threads_may_use"] == rank["bound_to"]

    alone, _, log = mpirun(1, "none")
    assert "cache hit" in log
    assert "compiled" not in log
    np.testing.assert_array_equal(shared_out, alone)
    np.testing.assert_array_equal(alone, diffuse(start))
