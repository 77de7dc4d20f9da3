"""Diffuses heat on a ring of rows that the MPI ranks share out. Usage: halo_exchange.py INPUT.npy STEPS OUTPUT.npy"""

import json
import os
import sys

import numpy as np
import pyopencl as cl
from mpi4py import MPI

SOURCE = """
kernel void diffuse(global const float* from, global float* to, int width) {
  int x = get_global_id(0), row = (get_global_id(1) + 1) * width;
  float sides = from[row + max(x - 1, 0)] + from[row + min(x + 1, width - 1)];
  to[row + x] = 0.25f * (sides + (from[row - width + x] + from[row + width + x]));
}
"""

world = MPI.COMM_WORLD
bound_to = os.sched_getaffinity(0)
threads_before = set(os.listdir("/proc/self/task"))

mine = np.split(np.load(sys.argv[1]), world.size)[world.rank]
rows, width = mine.shape
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
flags = cl.mem_flags.COPY_HOST_PTR
now, later = (cl.Buffer(context, flags, hostbuf=np.pad(mine, ((1, 1), (0, 0)))) for _ in range(2))
world.Barrier()
diffuse = cl.Program(context, SOURCE).build().diffuse


def pass_row(row, direction, halo):
    line = np.empty(width, np.float32)
    cl.enqueue_copy(queue, line, now, src_offset=row * line.nbytes)
    world.Sendrecv_replace(line, (world.rank + direction) % world.size, source=(world.rank - direction) % world.size)
    cl.enqueue_copy(queue, now, line, dst_offset=halo * line.nbytes)


for _ in range(int(sys.argv[2])):
    pass_row(1, -1, halo=rows + 1)
    pass_row(rows, +1, halo=0)
    diffuse(queue, (width, rows), None, now, later, np.int32(width))
    queue.flush()
    now, later = later, now
cl.enqueue_copy(queue, mine, now, src_offset=width * mine.itemsize)

drivers_threads = set(os.listdir("/proc/self/task")) - threads_before
placement = {
    "bound_to": sorted(bound_to),
    "compute_units": context.devices[0].max_compute_units,
    "threads_may_use": sorted(set().union(*(os.sched_getaffinity(int(thread)) for thread in drivers_threads))),
}
parts, placements = world.gather(mine), world.gather(placement)
if world.rank == 0:
    np.save(sys.argv[3], np.concatenate(parts))
    print(json.dumps(placements))
