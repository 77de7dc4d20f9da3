"""Prints the debug device's shadow memory as a multiple of a launch's buffers, for several patterns of access.

It is the growth of the process's peak resident memory over that on the cpu device.
"""

import os
import resource
import subprocess
import sys

import numpy as np
import pyopencl as cl

BYTES = 16 << 20
# The element type, and what work-item i does with the buffers a and b.
PATTERNS = {
    "Words, from one buffer to another": ("int", "b[i] = a[i] + 1;"),
    "Words, in place": ("int", "a[i] += 1; b[i] += 1;"),
    "Words, in place and read by others": ("int", "int v = a[i] + a[i ^ 1]; SYNC; a[i] = v; b[i] = v;"),
    "Words, updated atomically": ("int", "atomic_add(&b[i], a[i]);"),
    "Vectors of four words, in place": ("int4", "a[i] += 1; b[i] += 1;"),
    "Bytes, from one buffer to another": ("char", "b[i] = a[i] + 1;"),
    "Bytes, in place": ("char", "a[i] += 1; b[i] += 1;"),
}
ELEMENT_BYTES = {"char": 1, "int": 4, "int4": 16}


def launch(element: str, body: str) -> None:
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    source = f"kernel void k(global {element}* a, global {element}* b) {{ size_t i = get_global_id(0); {body} }}"
    kernel = cl.Program(queue.context, source).build("-DSYNC=barrier(CLK_GLOBAL_MEM_FENCE)").k
    buffers = [cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, BYTES) for _ in range(2)]
    for buffer in buffers:
        cl.enqueue_fill_buffer(queue, buffer, np.ones(1, np.int32), 0, BYTES)
    kernel(queue, (BYTES // ELEMENT_BYTES[element],), (64,), *buffers).wait()


def peak_bytes(device: str, pattern: str) -> int:
    return int(
        subprocess.check_output([sys.executable, __file__, pattern], env=os.environ | {"PLUMBCL_DEVICES": device})
    )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        launch(*PATTERNS[sys.argv[1]])
        print(1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    else:
        for name in PATTERNS:
            print(f"| {name} | {(peak_bytes('debug', name) - peak_bytes('cpu', name)) / (2 * BYTES):.1f} |")
