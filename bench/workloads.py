"""Whole programs that others wrote, and large builds. `workloads.py NAME SIZE` prints the seconds that one takes on
the only platform that the loader finds, after checking its answer."""

import ctypes
import sys
import time
from collections.abc import Callable

import numpy as np
import pyopencl as cl
from pyopencl import algorithm, array, scan

ROW_MAJOR, NO_TRANSPOSE = 101, 111


def least_seconds(queue: cl.CommandQueue, run: Callable[[], object]) -> float:
    """Over a second and three runs at least, after the one that compiles."""
    times: list[float] = []
    while len(times) < 4 or sum(times[1:]) < 1:
        start = time.perf_counter()
        run()
        queue.finish()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def clblast_gemm(queue: cl.CommandQueue, n: int) -> float:
    a, b = np.random.default_rng(1).uniform(-1, 1, (2, n, n)).astype(np.float32)
    matrices = [array.to_device(queue, matrix) for matrix in (a, b, np.zeros_like(a))]
    size, pointer = ctypes.c_size_t, ctypes.c_void_p
    left, right, product = ((pointer(cl_buffer(matrix)), size(0), size(n)) for matrix in matrices)
    arguments = [ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, size(n), size(n), size(n), ctypes.c_float(1), *left, *right]
    arguments += [ctypes.c_float(0), *product, ctypes.byref(pointer(queue.int_ptr)), None]
    gemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    seconds = least_seconds(queue, lambda: gemm(*arguments))
    np.testing.assert_allclose(matrices[2].get()[::97], a[::97] @ b, atol=1e-3)
    return seconds


def cl_buffer(values: array.Array) -> int:
    assert isinstance(values.base_data, cl.Buffer)
    return values.base_data.int_ptr


def pyopencl_scan(queue: cl.CommandQueue, n: int) -> float:
    values = np.random.default_rng(1).integers(0, 100, n, dtype=np.int32)
    source, sums = array.to_device(queue, values), array.to_device(queue, values)
    kernel = scan.InclusiveScanKernel(queue.context, np.dtype(np.int32), "a + b", "0")
    seconds = least_seconds(queue, lambda: kernel(source, sums))
    np.testing.assert_array_equal(sums.get(), np.cumsum(values, dtype=np.int32))
    return seconds


def pyopencl_radix_sort(queue: cl.CommandQueue, n: int) -> float:
    values = np.random.default_rng(1).integers(0, 1 << 16, n, dtype=np.int32)
    source = array.to_device(queue, values)
    sort = algorithm.RadixSort(queue.context, "int* keys", key_expr="keys[i]", sort_arg_names=["keys"])
    seconds = least_seconds(queue, lambda: sort(source, key_bits=16))
    np.testing.assert_array_equal(sort(source, key_bits=16)[0][0].get(), np.sort(values))
    return seconds


def build_and_run(queue: cl.CommandQueue, bodies: list[str], added: int) -> float:
    """From source to the results of all its kernels, which between them add `added` to each element's `x`."""
    head = "(global uint* a) { local uint s[64]; size_t l = get_local_id(0); uint x = a[l], y = l;\n"
    source = "".join(f"kernel void k{i}{head}{body}a[l] = x; a[64 + l] = y; }}\n" for i, body in enumerate(bodies))
    values = array.to_device(queue, np.zeros(128, np.uint32))
    start = time.perf_counter()
    for kernel in cl.Program(queue.context, source).build().all_kernels():
        kernel.set_arg(0, values.base_data)
        cl.enqueue_nd_range_kernel(queue, kernel, (64,), (64,))
    queue.finish()
    seconds = time.perf_counter() - start
    np.testing.assert_array_equal(values.get()[:64], added)
    return seconds


def kernels(queue: cl.CommandQueue, n: int) -> float:
    return build_and_run(queue, [f"x += 1; y = y * {2 * i + 3} + x;\n" for i in range(n)], n)


def lines(queue: cl.CommandQueue, n: int) -> float:
    return build_and_run(queue, ["".join(f"y = (y ^ y >> {i % 15 + 1}) * {2 * i + 3} + ++x;\n" for i in range(n))], n)


def barriers(queue: cl.CommandQueue, n: int) -> float:
    meet = "barrier(CLK_LOCAL_MEM_FENCE);"
    steps = (f"s[l] = y + ++x; {meet} y += s[(l + {i + 1}) % 64]; {meet}\n" for i in range(n // 2))
    return build_and_run(queue, ["".join(steps)], n // 2)


WORKLOADS = {
    each.__name__: each for each in (clblast_gemm, pyopencl_scan, pyopencl_radix_sort, kernels, lines, barriers)
}

if __name__ == "__main__":
    (platform,) = cl.get_platforms()
    context = cl.Context(platform.get_devices()[:1])
    print(WORKLOADS[sys.argv[1]](cl.CommandQueue(context), int(sys.argv[2])))
