"""Runs kernels that were not written for the checker, on the first device: launch_real.py cases|pyopencl"""

import re
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array

CASES = Path(__file__).parent.parent / "cases" / "kernels"


def run_case(queue, source):
    def header(key):
        line = re.search(rf"^// {key}:(.*)", source, re.MULTILINE)
        return line[1].split() if line else []

    def numbers(key):
        return tuple(map(int, header(key))) or None

    counting = cl.array.arange(queue, 4096, dtype=np.int32)
    out = cl.array.zeros(queue, 4096, np.int32)
    kernel = cl.Program(queue.context, source).build(["-w", *header("options")], cache_dir=False).test
    kernel(queue, numbers("global"), numbers("local"), out.data, counting.data, global_offset=numbers("offset"))
    assert tuple(out.get()[: len(numbers("expect"))]) == numbers("expect"), source


def run_pyopencl(queue):
    values = np.random.default_rng(1).integers(0, 1000, 5003, dtype=np.int32)
    array = cl.array.to_device(queue, values)
    assert cl.array.sum(array).get() == values.sum()
    assert cl.array.max(array).get() == values.max()
    assert (cl.array.cumsum(array).get() == values.cumsum()).all()
    kept, count, _ = cl.algorithm.copy_if(array, "ary[i] > 500")
    assert (kept.get()[: count.get()] == values[values > 500]).all()
    (ordered,), _ = cl.algorithm.RadixSort(queue.context, "int *ary", "ary[i]", ["ary"])(array, key_bits=10)
    assert (ordered.get() == np.sort(values)).all()


if __name__ == "__main__":
    first = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    if sys.argv[1] == "pyopencl":
        run_pyopencl(first)
    else:
        for case in sorted(CASES.glob("*.cl")):
            run_case(first, case.read_text())
