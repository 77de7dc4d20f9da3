"""PLUMBCL_GPUS, and the default size of sub-groups."""

import sys

import pytest

LIMITS = """
import pyopencl as cl
platform = cl.get_platforms()[0]
devices = platform.get_devices(cl.device_type.GPU)
assert len(devices) == 3 and platform.get_devices(cl.device_type.CPU) == []
limits = {(d.type, d.max_work_group_size, tuple(d.max_work_item_sizes), d.local_mem_size) for d in devices}
assert limits == {(cl.device_type.GPU, 1024, (1024, 1024, 64), 49152)}

context = cl.Context(devices)
queue = cl.CommandQueue(context, devices[2])
kernel = cl.Program(context, "kernel void k(local int* s) { barrier(CLK_LOCAL_MEM_FENCE); }").build().k

def status(size, local_size, local_bytes=4):
    try:
        kernel(queue, size, local_size, cl.LocalMemory(local_bytes)).wait()
    except cl.Error as error:
        return error.code

assert status((1024,), (1024,), 49152) is None
assert status((1, 1, 256), None) is None
assert status((64, 32), (64, 32)) == cl.status_code.INVALID_WORK_GROUP_SIZE
assert status((1, 1, 128), (1, 1, 128)) == cl.status_code.INVALID_WORK_ITEM_SIZE
assert status((1,), (1,), 49156) == cl.status_code.OUT_OF_RESOURCES
"""

SUB_GROUPS = """kernel void k(global int* p) {
  p[get_global_id(0)] = 100 * get_max_sub_group_size() + sub_group_scan_inclusive_add(1);
}"""


def expected(size):
    return [str(100 * size + index % 8 % size + 1) for index in range(16)]


@pytest.mark.parametrize("device", ["cpu", "debug"])
def test_gpus_have_and_enforce_a_gpus_limits(run, device):
    result = run(sys.executable, "-c", LIMITS, PLUMBCL_DEVICES=device, PLUMBCL_GPUS=3, PYOPENCL_NO_CACHE=1)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("device", ["cpu", "debug"])
def test_gpus_have_sub_groups_of_32(run, launch, device):
    result = run(*launch(SUB_GROUPS, options="-cl-std=CL3.0"), PLUMBCL_DEVICES=device, PLUMBCL_GPUS=1)
    assert result.stdout.split() == expected(32)


@pytest.mark.parametrize("executor", ["", "-plumbcl-reference"])
@pytest.mark.parametrize("size", [1, 2, 4, 16])
def test_option_sets_the_default_sub_group_size(run, launch, size, executor):
    command = launch(SUB_GROUPS, options=f"-cl-std=CL3.0 -plumbcl-sub-group-size={size} {executor}")
    assert run(*command, PLUMBCL_GPUS=1).stdout.split() == expected(size)


def test_required_sub_group_size_wins(run, launch):
    source = "__attribute__((intel_reqd_sub_group_size(16))) " + SUB_GROUPS
    assert run(*launch(source, options="-cl-std=CL3.0 -plumbcl-sub-group-size=2")).stdout.split() == expected(16)
