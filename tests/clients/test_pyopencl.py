"""PyOpenCL's generated algorithms against NumPy. A compiler warning is a failure, since PyOpenCL shows it to users."""

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array as cl_array
import pyopencl.bitonic_sort
import pyopencl.scan
import pytest

pytestmark = pytest.mark.filterwarnings("error::pyopencl.CompilerWarning")

SIZES = [1, 7, 256, 1000, 100_003]


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    (platform,) = cl.get_platforms()
    assert platform.name == "PlumbCL"
    # Binaries that PyOpenCL kept from an earlier build would leave this one's front end untested.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("pyopencl")))
        yield cl.CommandQueue(cl.Context(platform.get_devices()[:1]))


def whole_numbers(size, dtype, limit=10):
    """So small that sums are exact in any order, even as floats."""
    return np.random.default_rng(size).integers(-limit, limit, size).astype(dtype)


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
