"""Runs the SYCL benchmark on two drivers in turn, and compares their least times."""

import argparse
import os
import statistics
import subprocess

ROUNDS = 3


def measure(program: str, vendors: str) -> dict[str, float]:
    environment = {**os.environ, "OCL_ICD_VENDORS": vendors, "SYCL_DEVICE_ALLOWLIST": "BackendName:opencl"}
    environment.pop("OCL_ICD_FILENAMES", None)
    lines = subprocess.check_output([program], env=environment, text=True).splitlines()
    return {name: float(milliseconds) for name, milliseconds in map(str.split, lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="kernels.cc, as DPC++ built it")
    parser.add_argument("plumbcl", help="PlumbCL's vendors folder")
    parser.add_argument("peer", help="the other driver's")
    arguments = parser.parse_args()

    rounds = [
        (measure(arguments.program, arguments.plumbcl), measure(arguments.program, arguments.peer))
        for _ in range(ROUNDS)
    ]
    print(f"{'ms':12}{'plumbcl':>10}{'peer':>10}{'ratio':>8}")
    ratios = []
    for name in rounds[0][0]:
        ours, theirs = (min(times[name] for times in turns) for turns in zip(*rounds, strict=True))
        ratios.append(theirs / ours)
        print(f"{name:12}{ours:10.3f}{theirs:10.3f}{ratios[-1]:8.2f}")
    print(f"{'geometric mean':32}{statistics.geometric_mean(ratios):8.2f}")


if __name__ == "__main__":
    main()
