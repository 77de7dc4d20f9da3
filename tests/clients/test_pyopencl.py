"""PyOpenCL against NumPy. A compiler warning is a failure, since PyOpenCL shows it to users."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array as cl_array
import pyopencl.bitonic_sort
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.scan
import pyopencl.tools
import pytest

pytestmark = pytest.mark.filterwarnings("error::pyopencl.CompilerWarning")

SIZES = [1, 7, 256, 1000, 100_003]


def whole_numbers(size, dtype, limit=10):
    """So small that sums are exact in any order, even as floats."""
    return np.random.default_rng(size).integers(-limit, limit, size).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int64, np.float32, np.complex128])
def test_array_arithmetic(queue, dtype):
    for size in SIZES:
        a, b = whole_numbers(size, dtype), whole_numbers(size + 1, dtype)[1:]
        if dtype == np.complex128:
            a = a + 1j * b
        x, y = cl_array.to_device(queue, a), cl_array.to_device(queue, b)
        np.testing.assert_array_equal((x * y + 2 * x).get(), a * b + 2 * a)


def test_array_indexing_and_selection(queue):
    host = whole_numbers(1000, np.float32)
    device = cl_array.to_device(queue, host)
    indices = np.random.default_rng(0).integers(0, 1000, 333).astype(np.int32)
    np.testing.assert_array_equal(device[cl_array.to_device(queue, indices)].get(), host[indices])
    np.testing.assert_array_equal(cl_array.if_positive(device, device, -device).get(), np.abs(host))
    device[3:500] = device[503:].astype(np.float32)
    host[3:500] = host[503:]
    np.testing.assert_array_equal(device.get(), host)


@pytest.mark.parametrize(
    ("name", "low", "high", "dtype"),
    [
        ("exp", -80, 80, np.float32),
        ("sin", -1e4, 1e4, np.float32),
        ("tanh", -10, 10, np.float32),
        ("log", 1e-300, 1e3, np.float64),
        ("cos", -1e9, 1e9, np.float64),
    ],
)
def test_maths(queue, name, low, high, dtype):
    host = np.linspace(low, high, 10_001, dtype=dtype)
    result = getattr(cl.clmath, name)(cl_array.to_device(queue, host)).get()
    np.testing.assert_array_max_ulp(result, getattr(np, name)(host.astype(np.longdouble)).astype(dtype), maxulp=5)


@pytest.mark.parametrize(("generator", "dtype"), [("Philox", np.float32), ("Threefry", np.float64)])
def test_random_numbers(queue, generator, dtype):
    def draw(distribution, seed):
        source = getattr(cl.clrandom, f"{generator}Generator")(queue.context, seed=seed)
        return getattr(source, distribution)(queue, 100_003, dtype).get()

    uniform, normal = draw("uniform", 1), draw("normal", 1)
    # Each bound is about five standard errors.
    np.testing.assert_allclose(np.histogram(uniform, 10, (0, 1))[0], 10_000, atol=500)
    np.testing.assert_allclose([normal.mean(), normal.std()], [0, 1], atol=0.016)
    np.testing.assert_array_equal(draw("uniform", 1), uniform)
    assert abs(np.corrcoef(draw("uniform", 2), uniform)[0, 1]) < 0.016


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.float64])
def test_reduction(queue, dtype):
    for size in SIZES:
        host = whole_numbers(size, dtype)
        device = cl_array.to_device(queue, host)
        assert cl_array.sum(device).get() == host.sum()
        assert cl_array.dot(device, device).get() == host.dot(host)
        assert cl_array.max(device).get() == host.max()


@pytest.mark.parametrize(("kind", "dtype"), [("Inclusive", np.int32), ("Exclusive", np.float64)])
def test_scan(queue, kind, dtype):
    scan = getattr(cl.scan, f"{kind}ScanKernel")(queue.context, dtype, "a + b", "0")
    for size in SIZES:
        host = whole_numbers(size, dtype)
        expected = host.cumsum() - (host if kind == "Exclusive" else 0)
        np.testing.assert_array_equal(scan(cl_array.to_device(queue, host)).get(), expected)


def test_stream_compaction(queue):
    for size in SIZES:
        host = whole_numbers(size, np.int32)
        kept, count, _ = cl.algorithm.copy_if(cl_array.to_device(queue, host), "ary[i] > 3")
        np.testing.assert_array_equal(kept.get()[: count.get()], host[host > 3])


def test_radix_sort_is_stable(queue):
    sort = cl.algorithm.RadixSort(queue.context, "uint *keys, int *order", "keys[i]", ["keys", "order"])
    for size in SIZES:
        host = np.abs(whole_numbers(size, np.int32, limit=5000)).astype(np.uint32)
        (keys, order), _ = sort(
            cl_array.to_device(queue, host), cl_array.arange(queue, size, dtype=np.int32), key_bits=14
        )
        np.testing.assert_array_equal(keys.get(), np.sort(host))
        np.testing.assert_array_equal(order.get(), np.argsort(host, kind="stable"))


def test_bitonic_sort(queue):
    host = np.random.default_rng(1).normal(size=(3, 512)).astype(np.float32)
    result, _ = cl.bitonic_sort.BitonicSort(queue.context)(cl_array.to_device(queue, host), axis=1)
    np.testing.assert_array_equal(result.get(), np.sort(host, axis=1))


def test_svm_of_every_kind(queue):
    twice = cl.Program(queue.context, "kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }").build().twice
    host = whole_numbers(1000, np.int32)

    coarse = cl.SVM(cl.csvm_empty_like(queue.context, host))
    with coarse.map_rw(queue) as mapped:
        mapped[:] = host
    twice(queue, host.shape, None, coarse)
    with coarse.map_ro(queue) as mapped:
        np.testing.assert_array_equal(mapped, 2 * host)

    for shared in cl.fsvm_empty_like(queue.context, host), np.empty_like(host):
        shared[:] = host
        twice(queue, host.shape, None, cl.SVM(shared)).wait()
        np.testing.assert_array_equal(shared, 2 * host)


def test_arrays_in_a_pool_of_svm(queue):
    pool = cl.tools.SVMPool(cl.tools.SVMAllocator(queue.context, queue=queue))
    for size in SIZES:
        host = whole_numbers(size, np.float32)
        device = cl_array.to_device(queue, host, allocator=pool)
        assert cl_array.sum(device * device).get() == (host * host).sum()


SQUARES = """
import logging, pyopencl as cl, pyopencl.array
logging.basicConfig(level=logging.DEBUG)
numbers = cl.array.arange(cl.CommandQueue(cl.create_some_context(interactive=False)), 4, dtype="int32")
print((numbers * numbers).get())
"""


def test_a_second_run_comes_through_pyopencls_cache_to_ours(run, tmp_path):
    caches = {"XDG_CACHE_HOME": tmp_path, "PLUMBCL_CACHE_DIR": ""}
    first, second = (run(sys.executable, "-c", SQUARES, PLUMBCL_LOG="info", **caches) for _ in range(2))
    assert first.stdout == second.stdout == "[0 1 4 9]\n"
    assert first.stderr.count("plumbcl: compiled kernel") == second.stderr.count("plumbcl: cache hit for kernel") == 2
    assert "binary cache hit" in second.stderr
    assert "binary cache miss" not in second.stderr
    assert "plumbcl: compiled" not in second.stderr
