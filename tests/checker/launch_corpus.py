"""Runs every kernel of a corpus file on the first device: launch_corpus.py FILE OPTIONS [KERNEL...]

A launch is two groups of 64, in as many dimensions as the end of the kernel's name says; see `SHAPES`. A parameter's
name says what it is given; see `Arguments`.
"""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl

ITEMS = 128
GROUP = 64
FLAGS = cl.mem_flags
SHAPES = {"_2d": ((16, 8), (8, 8)), "_3d": ((4, 4, 8), (4, 4, 4))}


class Arguments:
    """Those of one launch. Buffers hold ITEMS ints unless it says otherwise."""

    def __init__(self, queue):
        self.queue = queue
        self.context = queue.context
        self.kept = []
        self.output = self.holding(np.zeros(ITEMS))

    def holding(self, values, flags=FLAGS.READ_WRITE):
        return cl.Buffer(self.context, flags | FLAGS.COPY_HOST_PTR, hostbuf=np.asarray(values, np.int32))

    def shared(self, count, written, dtype=np.int32):
        array = cl.fsvm_empty(self.context, count, dtype)
        array[: len(written)] = written
        self.kept.append(array)
        return array

    def image(self, pixels):
        flags = FLAGS.READ_WRITE | (0 if pixels is None else FLAGS.COPY_HOST_PTR)
        form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
        return cl.create_image(self.context, flags, form, (8, 8), hostbuf=pixels)

    def half_written(self, how):
        buffer = cl.Buffer(self.context, FLAGS.READ_WRITE, 4 * ITEMS)
        half = np.arange(ITEMS // 2, dtype=np.int32)
        if how == "transferred":
            cl.enqueue_copy(self.queue, buffer, half)
        elif how == "copied":
            cl.enqueue_copy(self.queue, buffer, self.half_written("transferred"))
        else:
            view, _ = cl.enqueue_map_buffer(self.queue, buffer, cl.map_flags.WRITE, 0, ITEMS, np.int32)
            view[: len(half)] = half
            view.base.release(self.queue)
        return buffer

    def rows(self):
        """Pointers to three rows of 16 ints, of which the last has been freed."""
        rows = [self.shared(16, range(16)) for _ in range(3)]
        table = self.shared(3, [row.ctypes.data for row in rows], np.uint64)
        rows[-1].base.release()
        return cl.SVM(table)

    def set(self, kernel, index, name):
        if name == "freed":
            array = self.shared(16, range(16))
            kernel.set_arg(index, cl.SVM(array))
            array.base.release()
            return
        makers = {
            "out": lambda: self.output,
            "alias": lambda: self.output,
            "spare": lambda: self.holding(np.zeros(ITEMS)),
            "in": lambda: self.holding(range(ITEMS), FLAGS.READ_ONLY),
            "small": lambda: self.holding(range(4)),
            "middle": lambda: self.holding(range(ITEMS)).get_sub_region(128, 128),
            "none": lambda: None,
            "n": lambda: np.int32(ITEMS),
            "scratch": lambda: cl.LocalMemory(4 * GROUP),
            "fresh": lambda: cl.Buffer(self.context, FLAGS.READ_WRITE, 4 * ITEMS),
            "svm": lambda: cl.SVM(self.shared(ITEMS, range(ITEMS // 2))),
            "rows": self.rows,
            "picture": lambda: self.image(np.ones((8, 8), np.float32)),
            "canvas": lambda: self.image(None),
            "channel": lambda: cl.Pipe(self.context, FLAGS.READ_WRITE, 4, ITEMS, ()),
        }
        value = self.half_written(name) if name in ("transferred", "copied", "mapped") else makers[name]()
        self.kept.append(value)
        kernel.set_arg(index, value)


def launch(queue, kernel):
    """Returns the arguments, when it has finished."""
    arguments = Arguments(queue)
    for index in range(kernel.num_args):
        arguments.set(kernel, index, kernel.get_arg_info(index, cl.kernel_arg_info.NAME))
    cl.enqueue_nd_range_kernel(queue, kernel, *SHAPES.get(kernel.function_name[-3:], ((ITEMS,), (GROUP,)))).wait()
    return arguments


def main(path, options, *names):
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    on_device = cl.command_queue_properties
    properties = on_device.OUT_OF_ORDER_EXEC_MODE_ENABLE | on_device.ON_DEVICE | on_device.ON_DEVICE_DEFAULT
    _default_queue = cl.CommandQueue(queue.context, properties=properties)
    program = cl.Program(queue.context, Path(path).read_text())
    for kernel in program.build(f"-cl-std=CL3.0 -cl-kernel-arg-info -w {options}", cache_dir=False).all_kernels():
        if not names or kernel.function_name in names:
            output = np.empty(ITEMS, np.int32)
            cl.enqueue_copy(queue, output, launch(queue, kernel).output)
            print(kernel.function_name, *output)


if __name__ == "__main__":
    main(*sys.argv[1:])
