"""Runs a corrected kernel of the corpus and prints who last wrote a byte of `out`: last_writer.py FILE KERNEL OFFSET"""

import ctypes
import sys
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

import pyopencl as cl
from launch_corpus import launch

path, name, offset = sys.argv[1:]
platform = cl.get_platforms()[0]
queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
options = "-cl-std=CL3.0 -cl-kernel-arg-info -w -DBUG=0"
program = cl.Program(queue.context, Path(path).read_text()).build(options, cache_dir=False)
arguments = launch(queue, cl.Kernel(program, name))

# Through the dispatch table, since PyOpenCL has a loader of its own.
EXTENSION_FUNCTION_SLOT = 65
table = ctypes.cast(platform.int_ptr, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
address = ctypes.CFUNCTYPE(c_void_p, c_char_p)(table[EXTENSION_FUNCTION_SLOT])(b"clGetLastWriterPLUMBCL")
last_writer = ctypes.CFUNCTYPE(c_int, c_void_p, c_size_t, c_size_t, c_char_p, c_void_p)(address)
text = ctypes.create_string_buffer(b"null", 1024)
code = last_writer(arguments.output.int_ptr, int(offset), len(text), text, None)
assert code in (cl.status_code.SUCCESS, cl.status_code.INVALID_OPERATION)
print(text.value.decode())
