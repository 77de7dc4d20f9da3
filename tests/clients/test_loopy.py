"""Kernels that loopy generates and runs through PyOpenCL."""

import loopy as lp
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("error::pyopencl.CompilerWarning")


@pytest.fixture(autouse=True)
def no_loopy_cache():
    with lp.CacheMode(False):
        yield


def test_a_loop_split_by_128(queue):
    kernel = lp.make_kernel("{[i]: 0 <= i < n}", "out[i] = 2 * a[i]", lang_version=(2018, 2))
    double = lp.split_iname(kernel, "i", 128, outer_tag="g.0", inner_tag="l.0").executor(queue.context)
    for size in [1, 127, 128, 129, 100_003]:
        host = np.random.default_rng(size).random(size, np.float32)
        _, (out,) = double(queue, a=host)
        np.testing.assert_array_equal(out, 2 * host)


def test_a_sum_through_local_memory(queue):
    # Its work-items all store the same sum, which loopy would warn of.
    domain = "{[i, j]: 0 <= i < n and 0 <= j < 128}"
    kernel = lp.make_kernel(domain, "out[i] = sum(j, a[i, j])", silenced_warnings="write_race*", lang_version=(2018, 2))
    host = np.random.default_rng(0).integers(-1000, 1000, (37, 128), np.int32)
    _, (out,) = lp.tag_inames(kernel, {"i": "g.0", "j": "l.0"}).executor(queue.context)(queue, a=host)
    np.testing.assert_array_equal(out, host.sum(axis=1))
