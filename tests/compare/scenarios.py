"""Launches for a mock vendor, each with the verdict that it deserves. Run it to make those that its arguments name.

VENDOR(written, compiled) is where the vendor's compiler departs from the source: see mock_vendor.cpp. In every kernel
`i` is the global id, `x` and `y` are floats from 0.1 to 3, and `n` holds integers from 0 to 999.
"""

import os
import sys
from dataclasses import dataclass

IDENTICAL, ROUNDING, ORDER = "identical", "within rounding", "depends on order"
BUG, DIFFERS, UNCHECKED = "kernel bug", "the vendor differs", "unchecked"
ITEMS = 2048
GROUP = 64
# Of a kernel's body in its source.
FIRST_LINE = 6


@dataclass
class Scenario:
    verdict: str
    # Of `out`, which has 32 bytes for each work-item and starts as zeros.
    type: str
    body: str
    before: str = ""
    options: str = ""
    launches: int = 1
    # Nothing has been written to `out`.
    fresh: bool = False
    # In x[3].
    has_nan: bool = False

    def source(self, name):
        return (
            "#define VENDOR(written, compiled) written\n"
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
            f"{self.before}\n"
            f"kernel void {name}(global {self.type}* out, global const float* x, global const float* y,"
            " global const int* n, global int* counter) {\n"
            f"  const int i = get_global_id(0);\n{self.body}\n}}\n"
        )


# The work-item whose job the vendor's work-item does, which amounts to running them in another order.
SCRAMBLED = f"const int j = VENDOR(i, (i * 677 + 5) % {ITEMS});"
APART = "float apart(float a, float b, float c) { volatile float p = a * b; return p + c; }"
ADD_FLOAT = (
    "void add(volatile global float* p, float v) { int old; do old = atomic_or((volatile global int*)p, 0);"
    " while (atomic_cmpxchg((volatile global int*)p, old, as_int(as_float(old) + v)) != old); }"
)
ESCAPE = """float re = 0, im = 0, a = -0.7436f + x[i] * 0.004f, b = 0.1318f + y[i] * 0.004f; int k = 0;
  for (; k < 300 && re * re + im * im < 4; ++k) {
    float t = VENDOR(re * re - im * im, fma(-im, im, re * re)) + a;
    im = VENDOR(2 * re * im + b, apart(2 * re, im, b)); re = t; }"""
PARTICLE = "typedef float real; typedef struct { char tag; real weight[2]; float3 at; long id; } Particle;"
FILL = "if (i >= 1024) return; global Particle* p = out + i; p->tag = i; p->at = x[i]; p->id = -i; p->weight[0] = 1;"

UNCONTRACTED = "#pragma OPENCL FP_CONTRACT OFF"
# Bytes that hold a float and an integer in turn.
MIXED = """global float* f = (global float*)out + 2 * i; global int* k = (global int*)f + 1;
  *f = VENDOR(exp(x[i]), exp((double)x[i]));"""

SCENARIOS = {
    "same": Scenario(IDENTICAL, "float", "out[i] = sin(x[i]) * y[i] + n[i];"),
    "padding": Scenario(
        IDENTICAL,
        "Particle",
        FILL + "((global char*)p)[1] = VENDOR(0, 9); ((global int*)p)[7] = VENDOR(0, i);",
        PARTICLE,
    ),
    "partly_written": Scenario(IDENTICAL, "uchar", "out[3 * i] = i;", fresh=True),
    # Vendors that are right.
    "unfused": Scenario(ROUNDING, "float", "out[i] = VENDOR(x[i] * y[i] + 1, apart(x[i], y[i], 1));", APART),
    "fused_later": Scenario(
        ROUNDING,
        "float",
        "float p = times(x[i], y[i]); out[i] = VENDOR(p - 2, fma(x[i], y[i], -2));",
        "float times(float a, float b) { return a * b; }",
    ),
    "sine_at_its_limit": Scenario(
        ROUNDING, "float", "out[i] = VENDOR(sin(x[i]), as_float(as_int((float)sin((double)x[i])) + i % 7 - 3));"
    ),
    "cancellation": Scenario(
        ROUNDING,
        "float",
        "float c = cos(x[i] * 0x1p-9f); out[i] = (1 - VENDOR(c, as_float(as_int(c) - 2))) * 1e6f;",
    ),
    "biased_sum": Scenario(
        ROUNDING,
        "float",
        "if (i >= 64) return; float s = 0; for (int k = 0; k < 500; ++k) {"
        " float e = exp(x[i + k]); s += VENDOR(e, as_float(as_int(e) + 2)) - 6; } out[i] = s;",
    ),
    "quotient_to_integer": Scenario(
        ROUNDING, "int", "float d = n[i] + 1; out[i] = VENDOR(7 * d / d, 7 * d * (1 / d));"
    ),
    "escape_time": Scenario(ROUNDING, "int", ESCAPE + "out[i] = k;", APART),
    "native": Scenario(
        ROUNDING, "float2", "out[i] = VENDOR(native_sin((float2)(x[i], y[i])), sin((float2)(x[i], y[i])));"
    ),
    "flushed": Scenario(ROUNDING, "float", "out[i] = VENDOR(x[i] * 1e-20f * 1e-20f, 0) * 1e30f;"),
    "nan_payload": Scenario(ROUNDING, "float", "out[i] = VENDOR(sqrt(-x[i]), as_float(0x7fffffff));"),
    "sign_of_zero": Scenario(ROUNDING, "float", "out[i] = VENDOR(fmin(0.0f * x[i], -0.0f), i % 2 ? 0.0f : -0.0f);"),
    "floats_as_bytes": Scenario(ROUNDING, "uchar", MIXED + "*k = -1; if (i == 5) *f = VENDOR(NAN, -NAN);"),
    "mad_uncontracted": Scenario(
        ROUNDING, "float", "out[i] = VENDOR(mad(x[i], y[i], 1), x[i] * y[i] + 1);", UNCONTRACTED
    ),
    "half_in_float": Scenario(
        ROUNDING, "half", "half a = x[i], b = y[i]; half p = a * b; out[i] = VENDOR(p * a - b, (float)a * b * a - b);"
    ),
    "reassociated": Scenario(
        ROUNDING,
        "float",
        "if (i >= 64) return; float s = 0; for (int k = 0; k < 500; ++k) s += x[i + VENDOR(k, 499 - k)]; out[i] = s;",
        options="-cl-fast-relaxed-math",
    ),
    "relaxed_root": Scenario(
        ROUNDING, "float", "out[i] = cbrt(x[i]) * VENDOR(1, 1.0001f);", options="-cl-unsafe-math-optimizations"
    ),
    "collective": Scenario(
        ROUNDING,
        "float",
        f"out[i] = work_group_reduce_add(x[VENDOR(i, i ^ (i % {GROUP} / 8))] - 1.5f);",
        options="-cl-std=CL3.0",
    ),
    "float_atomics": Scenario(ORDER, "float", SCRAMBLED + "add(out + n[j] % 300, x[j] - y[j]);", ADD_FLOAT),
    "compaction": Scenario(ORDER, "int", SCRAMBLED + "if (n[j] > 300) out[atomic_inc(counter)] = j;"),
    "rounded_compaction": Scenario(
        ORDER,
        "float",
        SCRAMBLED + "if (n[j] > 900) out[atomic_inc(counter)] = VENDOR(exp(x[j]), exp((double)x[j]));",
    ),
    "linked_lists": Scenario(ORDER, "int", SCRAMBLED + f"out[j] = atomic_xchg(out + {ITEMS} + n[j] % 50, j);"),
    "record_holders": Scenario(ORDER, "int", SCRAMBLED + "out[j] = atomic_max(counter, n[j]) < n[j];"),
    "work_queue": Scenario(
        ORDER, "int", f"VENDOR(while, if) (atomic_inc(counter) < {ITEMS}) ++out[i]; VENDOR(, atomic_inc(counter));"
    ),
    # Vendors that are wrong.
    "truncated_product": Scenario(DIFFERS, "long", "long p = (long)INT_MAX * (i + 100);\nout[i] = VENDOR(p, (uint)p);"),
    "one_integer": Scenario(DIFFERS, "int", "out[i] = n[i] * 3 + VENDOR(0, (i == 777));"),
    "one_ulp_of_a_sum": Scenario(
        DIFFERS, "float", "out[i] = as_float(as_int((x[i] + y[i]) * y[i]) + VENDOR(0, (i == 777)));"
    ),
    "one_sine": Scenario(
        DIFFERS, "float", "out[i] = VENDOR(sin(x[i]), as_float(as_int((float)sin((double)x[i])) + (i == 777) * 24));"
    ),
    "every_sine": Scenario(
        DIFFERS, "float", "out[i] = VENDOR(sin(x[i]), as_float(as_int((float)sin((double)x[i])) + 7));"
    ),
    "fused_regardless": Scenario(
        DIFFERS, "float", "out[i] = VENDOR(x[i] * y[i] + 1, fma(x[i], y[i], 1));", UNCONTRACTED
    ),
    "reordered_sum": Scenario(
        DIFFERS, "float", "if (i < 64) for (int k = 0; k < 500; ++k) out[i] += x[i + VENDOR(k, 499 - k)];"
    ),
    "near_overflow": Scenario(DIFFERS, "float", "out[i] = VENDOR(exp(0 * x[i]) * FLT_MAX, 1);"),
    "integer_among_floats": Scenario(DIFFERS, "uchar", MIXED + "*k = i == 777 ? VENDOR(-1, -2) : -1;"),
    "narrow_factors": Scenario(DIFFERS, "int", "out[i] = mad24(n[i], -n[i], 1) + VENDOR(0, (i == 777));"),
    "one_escape_time": Scenario(DIFFERS, "int", ESCAPE + "out[i] = i == 777 ? VENDOR(5, 6) : k;", APART),
    "one_atomic_sum": Scenario(
        DIFFERS,
        "float",
        SCRAMBLED + "add(out + n[j] % 30, x[j]); if (VENDOR(0, i == 0)) add(out + 7, 0.01f);",
        ADD_FLOAT,
    ),
    "one_compacted": Scenario(
        DIFFERS,
        "int",
        SCRAMBLED + "if (n[j] > 300 || j == 777) out[atomic_inc(counter)] = 2 * j + VENDOR(0, (j == 777) * 401);",
    ),
    "one_count": Scenario(DIFFERS, "uint", SCRAMBLED + "if (VENDOR(1, j != 777)) atomic_inc(out + n[j] % 16);"),
    "one_field": Scenario(DIFFERS, "Particle", FILL + "p->weight[1] = VENDOR(2, i == 777 ? -2 : 2);", PARTICLE),
    "double_as_float": Scenario(DIFFERS, "double", "out[i] = VENDOR(x[i] / 3.0, x[i] / 3.0f);"),
    "unwritten_tail": Scenario(DIFFERS, "short", f"if (VENDOR(1, i < {ITEMS - GROUP})) out[i] = i + 1;"),
    "rough_division": Scenario(
        DIFFERS,
        "float",
        "out[i] = VENDOR(x[i] / y[i], x[i] * (1 / y[i]));",
        options="-cl-fp32-correctly-rounded-divide-sqrt",
    ),
    # Kernels that are wrong, whatever the vendor gave.
    "overrun": Scenario(BUG, "int", "out[i] = 0 * VENDOR(n[i + 1], 0);"),
    "lockstep": Scenario(BUG, "int", f"local int s[{GROUP}]; s[i % {GROUP}] = n[i]; out[i] = s[(i + 1) % {GROUP}];"),
    "uninitialised": Scenario(BUG, "int", f"local int s[{GROUP}]; out[i] = s[i % {GROUP}] + 1;"),
    "never_cleared": Scenario(BUG, "int", "if (out[i] < n[i]) out[i] = n[i];", fresh=True),
    "wild_pointer": Scenario(BUG, "int", "out[VENDOR(i + (1L << 40), i)] = 1;"),
    # Nobody can be blamed.
    "unset_member": Scenario(
        UNCHECKED,
        "Hit",
        "Hit hit; hit.found = n[i] > 500; if (VENDOR(hit.found, 1)) hit.path[0] = x[i]; out[i] = hit;",
        "typedef struct { int found; float path[1]; } Hit;",
    ),
    "wide_factors": Scenario(
        UNCHECKED, "uint", "uint big = (uint)n[i] << 20; out[i] = mul24(VENDOR(big, big & 0xffffff), 3u);"
    ),
    "address": Scenario(UNCHECKED, "ulong", "out[i] = (ulong)(x + i);"),
}

# These are run apart from the others.
SPECIAL = {
    "endless": Scenario(UNCHECKED, "int", "while (VENDOR(atomic_or(counter, 0) == 0, 0)) {} out[i] = 1;"),
    "crash": Scenario(UNCHECKED, "int", "*VENDOR((global int*)(4L * n[i]), &out[i]) = 1;"),
    "variables": Scenario(
        UNCHECKED, "int", "out[i] = ++calls[i];", f"global int calls[{ITEMS}];", "-cl-std=CL3.0", launches=2
    ),
    "sees_the_vendor": Scenario(
        IDENTICAL,
        "int",
        "#if defined(MOCK_VENDOR) && !defined(cl_intel_subgroups)\n"
        "out[i] = MOCK_VENDOR + __OPENCL_C_VERSION__ + get_sub_group_size();\n#endif",
    ),
    "promised_no_nan": Scenario(
        UNCHECKED,
        "int",
        "out[i] = VENDOR(as_uint(x[i]) > 0x7f800000, 0);",
        options="-cl-fast-relaxed-math",
        has_nan=True,
    ),
    "blind_to_sub_groups": Scenario(
        DIFFERS, "int", "out[i] = VENDOR(1, 2);", "int lanes() { return get_sub_group_size(); }", "-cl-std=CL3.0"
    ),
    "sees_sub_groups": Scenario(UNCHECKED, "int", "out[i] = VENDOR(get_sub_group_size(), 64);", "", "-cl-std=CL3.0"),
    "no_doubles": Scenario(IDENTICAL, "float", "out[i] = x[i] * VENDOR(0.1, 0.1f);"),
    "repeated": Scenario(DIFFERS, "int", "out[i] = VENDOR(1, 2);", launches=3),
    "markup": Scenario(
        DIFFERS, "int", 'out[i] = VENDOR(1, 2); // </pre><script>document.title = "\x1b[2J"</script><img src=x>'
    ),
}

PICTURE = """#define VENDOR(written, compiled) written
kernel void NAME(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 exact = convert_float2(at) * 0.77f;
  const float4 colour = read_imagef(in, sampler, VENDOR(exact, rint(exact * 256) / 256));
  write_imagef(out, at, colour + (float4)(0, VENDOR(0, FAULT), 0, 0));
}"""
PICTURES = {"filtered": (ROUNDING, "0"), "one_pixel": (DIFFERS, "at.x == 5 && at.y == 3 ? 0.1f : 0")}

# In the middle of four pixels of a chessboard no coordinate moves the result, but a rounded weight does.
SADDLE = """#define VENDOR(written, compiled) written
constant sampler_t kLinear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
kernel void saddle(read_only image2d_t in, global float* out) {
  *out = read_imagef(in, kLinear, (float2)1).x + VENDOR(0, 0x1p-9f * 4);
}"""

LIST = """#define VENDOR(written, compiled) written
typedef struct Node { global struct Node* next; int value; } Node;
kernel void pointers(global Node* head) { head->next->value += VENDOR(1, 2); head->next->next = head; }"""

LINKED = [
    "#define VENDOR(written, compiled) written\nint twice(int v) { return 2 * v + VENDOR(0, (v == 9)); }",
    "int twice(int); kernel void linked(global int* part) { part[get_global_id(0)] = twice(get_global_id(0)); }",
]


# The vendor's kernel stands in for a transfer that happens to run at the same time.
OVERLAPPED = """#define VENDOR(written, compiled) written
kernel void overlapped(global int* a) { a[0] = 1; VENDOR(, a[100] = -1); }"""


def overlap(cl, queue, buffer):
    """Launches twice, and the first time while a user event keeps the layer from holding other commands back."""
    kernel = cl.Kernel(cl.Program(queue.context, OVERLAPPED).build(), "overlapped")
    start = cl.UserEvent(queue.context)
    kernel(queue, (1,), None, buffer, wait_for=[start])
    start.set_status(cl.command_execution_status.COMPLETE)
    cl.enqueue_copy(queue, buffer, bytes(buffer.size))
    kernel(queue, (1,), None, buffer)


def main(names):
    os.environ["PYOPENCL_NO_CACHE"] = "1"
    import numpy as np
    import pyopencl as cl

    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    random = np.random.default_rng(1)
    x, y = random.uniform(0.1, 3, (2, ITEMS)).astype(np.float32)
    n = random.integers(0, 1000, ITEMS, np.int32)
    pixels = random.integers(0, 200, (32, 48, 4), np.uint8)
    copied = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR

    for name in names:
        if name in PICTURES:
            source = PICTURE.replace("NAME", name).replace("FAULT", PICTURES[name][1])
            rgba = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
            images = [cl.create_image(context, copied, rgba, (48, 32), hostbuf=pixels) for _ in range(2)]
            sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.LINEAR)
            cl.Kernel(cl.Program(context, source).build(), name)(queue, (48, 32), None, *images, sampler)
        elif name == "saddle":
            red = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
            board = cl.create_image(context, copied, red, (2, 2), hostbuf=np.float32([1, -1, -1, 1]))
            out = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4)
            cl.Kernel(cl.Program(context, SADDLE).build(), name)(queue, (1,), None, board, out)
        elif name == "pointers":
            head, tail = (cl.fsvm_empty(context, 2, np.uint64) for _ in range(2))
            head[:], tail[:] = (tail.ctypes.data, 0), (0, 40)
            kernel = cl.Kernel(cl.Program(context, LIST).build(), name)
            kernel(queue, (1,), None, cl.SVM(head))
        elif name == "overlapped":
            overlap(cl, queue, cl.Buffer(context, copied, hostbuf=n))
        elif name == "printer":
            cl.Kernel(cl.Program(context, 'kernel void printer() { printf(""); }').build(), name)(queue, (1,), None)
        elif name == "linked":
            program = cl.link_program(context, [cl.Program(context, source).compile() for source in LINKED])
            part = cl.Buffer(context, copied, hostbuf=n).get_sub_region(1024, 256)
            cl.Kernel(program, name)(queue, (32,), None, part, global_offset=(4,))
        else:
            scenario = (SCENARIOS | SPECIAL)[name]
            kernel = cl.Kernel(cl.Program(context, scenario.source(name)).build(scenario.options), name)
            first = np.where(np.arange(ITEMS) == 3, np.float32("nan"), x) if scenario.has_nan else x
            arrays = np.zeros(32 * ITEMS, np.uint8), first, y, n, np.zeros(1, np.int32)
            buffers = [cl.Buffer(context, copied, hostbuf=array) for array in arrays]
            if scenario.fresh:
                buffers[0] = cl.Buffer(context, cl.mem_flags.READ_WRITE, 32 * ITEMS)
            for _ in range(scenario.launches):
                kernel(queue, (ITEMS,), (GROUP,), *buffers)
        queue.finish()


if __name__ == "__main__":
    main(sys.argv[1:])
