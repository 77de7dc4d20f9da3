"""Programs of SPIR-V on unified shared memory, which is what SYCL comes to. tests/sycl has a real one."""

from pathlib import Path

import pytest
from scenarios import BUG, DIFFERS, IDENTICAL, ROUNDING


@pytest.fixture
def compare(plumbcl, build, run, tmp_path):
    if "SPIR-V" not in run("clinfo", "--prop", "CL_DEVICE_IL_VERSION").stdout:
        pytest.skip("there is no SPIR-V translator")

    def module(name, **faults):
        macros = [f"-D{macro}={faults.get(macro.lower(), 0)}" for macro in ("OVERRUN", "ULPS", "MISCOUNT")]
        source = Path(__file__).with_name("like_sycl.cl")
        made = run("clang-22", "--target=spirv64", "-cl-std=CL3.0", "-O2", "-c", *macros, source, "-o", tmp_path / name)
        assert made.returncode == 0, made.stderr
        return tmp_path / name

    def compare(written, compiled):
        program = [build / "tests/bin/like_sycl", module("written.spv", **written)]
        return plumbcl("compare", program=program, MOCK_MODULE=str(module("compiled.spv", **compiled))).of("lambda")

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


def test_an_overrun_of_an_allocation(compare):
    launch = compare({"overrun": 1}, {})
    assert (launch["verdict"], launch["findings"][0]["kind"]) == (BUG, "out-of-bounds")
