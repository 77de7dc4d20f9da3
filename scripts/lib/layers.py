"""Checks that includes point down the layers, and that the driver stays a polite guest in its host's process."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

BELOW_RUNTIME = ("scheduler/", "cache/", "compiler/protocol/", "kernel-lib/abi/")
LLVM = ("llvm/", "llvm-c/", "clang/", "lld/")
OPENCL = ("CL/",)
EXTENSION = "icd/cl_plumbcl_tools.h"

# What each folder may include besides itself, of the project's headers and those in LLVM and OPENCL.
MAY_INCLUDE = {
    "icd/": ("runtime/", *BELOW_RUNTIME, *OPENCL),
    "runtime/": (*BELOW_RUNTIME, *OPENCL),
    "scheduler/": (),
    "cache/": (),
    "compiler/": ("cache/", "kernel-lib/", *LLVM),
    "compiler/protocol/": ("cache/", "kernel-lib/abi/"),
    "kernel-lib/": (),
    "tools/": ("cache/", *OPENCL, EXTENSION),
    "bench/": (*OPENCL, EXTENSION),
}

# All that an ICD loader looks up by name.
MAY_EXPORT = {
    "clIcdGetPlatformIDsKHR",
    "clGetPlatformInfo",
    "clGetExtensionFunctionAddress",
    "clGetExtensionFunctionAddressForPlatform",
}
MUST_NOT_LOAD = ("libstdc++", "libLLVM", "libclang", "libOpenCL")

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')


def includes(file: Path) -> Iterator[tuple[int, str]]:
    """The line and the name of each header that the file includes."""
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), start=1):
        if match := INCLUDE.match(line):
            yield number, match[1]


def check_includes(file: Path) -> Iterator[str]:
    layer = max((folder for folder in MAY_INCLUDE if file.as_posix().startswith(folder)), key=len, default=None)
    if layer is None:
        return
    for line, header in includes(file):
        is_layered = header.startswith((*MAY_INCLUDE, *LLVM, *OPENCL, "tests/", "../"))
        if is_layered and not header.startswith((layer, *MAY_INCLUDE[layer])):
            yield f"{file}:{line}: {layer} may not include {header}"


def check_driver(library: Path) -> Iterator[str]:
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--just-symbols", library], text=True)
    for symbol in sorted({name.partition("@")[0] for name in symbols.split()} - MAY_EXPORT):
        yield f"{library} exports {symbol}"
    headers = subprocess.check_output(["objdump", "--private-headers", library], text=True)
    for needed in re.findall(r"NEEDED\s+(\S+)", headers):
        if needed.startswith(MUST_NOT_LOAD):
            yield f"{library} loads {needed} into its host"
