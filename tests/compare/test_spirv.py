"""Programs of SPIR-V on unified shared memory, which is what SYCL comes to. tests/sycl has a real one."""

from pathlib import Path

import pytest
from scenarios import BUG, DIFFERS, IDENTICAL, ROUNDING


@pytest.fixture
def compare(plumbcl, build, run, tmp_path):
    if "SPIR-V" not in run("clinfo", "--prop", "CL_DEVICE_IL_VERSION").stdout:
        pytest.skip("there is no SPIR-V translator")

    def module(name, kernel, options=(), **faults):
        macros = [
            f"-D{macro}={faults.get(macro.lower(), 0)}" for macro in ("OVERRUN", "ULPS", "MISCOUNT", "RECIPROCAL")
        ]
        source = Path(__file__).with_name("like_sycl.cl")
        clang = "clang-22", "--target=spirv64", "-cl-std=CL3.0", "-O2", "-c"
        made = run(*clang, *options, *macros, source, "-o", tmp_path / name)
        assert made.returncode == 0, made.stderr
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes().replace(b"lambda", kernel.encode()))
        return tmp_path / name

    def compare(written, compiled, *options, kernel="lambda"):
        program = [build / "tests/bin/like_sycl", module("written.spv", kernel, **written)]
        vendors = str(module("compiled.spv", kernel, **compiled))
        return plumbcl("compare", *options, program=program, MOCK_MODULE=vendors).of(kernel)

    return compare


def test_a_faithful_vendor(compare):
    assert compare({}, {})["verdict"] == IDENTICAL


@pytest.mark.parametrize("ulps, verdict", [(2, ROUNDING), (9, DIFFERS)])
def test_floats_are_known_by_their_stores(compare, ulps, verdict):
    launch = compare({}, {"ulps": ulps})
    (difference,) = launch["differences"]
    assert (launch["verdict"], difference["type"], difference["max_ulps"]) == (verdict, "float*", ulps)


def test_so_are_the_members_of_structs(compare):
    launch = compare({}, {"miscount": 1})
    (difference,) = launch["differences"]
    assert launch["verdict"] == DIFFERS
    assert difference["first"] == [{"index": 77, "field": "+8", "vendor": "-2", "expected": "-1", "ulps": None}]
    assert difference["writer"]["global_id"] == [77]


def test_a_module_may_allow_rearranging_and_no_more(compare):
    marked = {"options": ["-freciprocal-math"]}
    assert compare({}, {"reciprocal": 1})["verdict"] == DIFFERS
    assert compare(marked, {"reciprocal": 1})["verdict"] == ROUNDING
    assert compare(marked, {"ulps": 9})["verdict"] == DIFFERS


def test_a_kernels_name_stays_text(compare, tmp_path):
    """Unlike source, a module can give it any characters."""
    assert compare({}, {"miscount": 1}, "--html", tmp_path / "page", kernel="<q>&lt")["verdict"] == DIFFERS
    page = (tmp_path / "page").read_text()
    assert "&lt;q&gt;&amp;lt" in page
    assert "<q>" not in page


def test_an_overrun_of_an_allocation(compare):
    launch = compare({"overrun": 1}, {})
    assert (launch["verdict"], launch["findings"][0]["kind"]) == (BUG, "out-of-bounds")
