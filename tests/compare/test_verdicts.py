"""A vendor that is right is never blamed, and one that is wrong in a single element is never excused."""

from pathlib import Path

import pytest
from scenarios import (
    BUG,
    DIFFERS,
    FIRST_LINE,
    GROUP,
    IDENTICAL,
    ITEMS,
    LINKED,
    PICTURES,
    ROUNDING,
    SCENARIOS,
    UNCHECKED,
)

EXPECTED = (
    {name: scenario.verdict for name, scenario in SCENARIOS.items()}
    | {name: verdict for name, (verdict, _) in PICTURES.items()}
    | {"saddle": ROUNDING, "pointers": DIFFERS, "linked": DIFFERS}
)


@pytest.fixture(scope="module")
def everything(plumbcl):
    return plumbcl("compare", "--timeout", "600", scenarios=EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_verdict(everything, name):
    assert everything.of(name)["verdict"] == EXPECTED[name], everything.of(name)


def test_the_first_divergence_is_named(everything):
    first = everything.of("truncated_product")["number"]
    assert everything.status == 1
    assert everything.report["first_divergence"] == first
    assert f"The first launch that diverges is launch {first}, of truncated_product: {DIFFERS}." in everything.text
    assert everything.report["counts"][BUG] == list(EXPECTED.values()).count(BUG)


def test_a_truncated_product_is_shown_in_full(everything):
    assert "out[0]: the vendor gave 4294967196, PlumbCL gives 214748364700" in everything.text
    assert f"argument 0, long* out: {ITEMS} of {4 * ITEMS} elements differ" in everything.text
    assert f"out[0] is written by work-item 0 at program.cl:{FIRST_LINE + 1}" in everything.text
    assert "| out[i] = VENDOR(p, (uint)p);" in everything.text


@pytest.mark.parametrize(
    "name, index, field",
    [
        ("one_integer", 777, ""),
        ("one_ulp_of_a_sum", 777, ""),
        ("one_sine", 777, ""),
        ("one_escape_time", 777, ""),
        ("one_field", 777, ".weight[1]"),
        ("one_atomic_sum", 7, ""),
        ("one_pixel", 3 * 48 + 5, ".y"),
        ("integer_among_floats", 777, "+4"),
        ("pointers", 2, ""),
        ("linked", 9, ""),
    ],
)
def test_only_the_wrong_element_is_blamed(everything, name, index, field):
    (blamed,) = [difference for difference in everything.of(name)["differences"] if difference["unexplained"]]
    assert [(wrong["index"], wrong["field"]) for wrong in blamed["first"]] == [(index, field)]


def test_the_stranger_in_a_permutation_is_found(everything):
    (wrong,) = everything.of("one_compacted")["differences"][0]["first"]
    assert (wrong["vendor"], wrong["expected"]) == ("1955", "1554")


@pytest.mark.parametrize("name, item", [("one_integer", [777]), ("one_pixel", [5, 3])])
def test_the_writer_is_named(everything, name, item):
    writer = everything.of(name)["differences"][0]["writer"]
    assert (writer["global_id"], writer["line"]) == (item, FIRST_LINE)


@pytest.mark.parametrize(
    "name, pattern",
    [
        ("truncated_product", "cut to 32 bits"),
        ("double_as_float", "precision of a float"),
        ("unwritten_tail", "as if it had not written"),
        ("unwritten_tail", f"consecutive, from {ITEMS - GROUP} to {ITEMS - 1}"),
        ("one_field", "sign is reversed"),
        ("one_integer", "a single element"),
    ],
)
def test_patterns(everything, name, pattern):
    assert any(pattern in found for found in everything.of(name)["differences"][0]["patterns"])


@pytest.mark.parametrize(
    "name, kind",
    [
        ("overrun", "out-of-bounds"),
        ("wild_pointer", "out-of-bounds"),
        ("lockstep", "race"),
        ("uninitialised", "uninitialized"),
        ("never_cleared", "uninitialized"),
    ],
)
def test_a_bug_comes_with_its_finding(everything, name, kind):
    first = everything.of(name)["findings"][0]
    assert (first["kind"], first["line"]) == (kind, FIRST_LINE)
    assert not any(difference["patterns"] for difference in everything.of(name)["differences"])


def test_a_bug_counts_though_the_bytes_agree(everything):
    assert everything.of("overrun")["differences"] == []
    assert "same as ours" in everything.of("overrun")["notes"][0]


def test_the_parts_of_a_linked_program_are_told_apart(everything):
    writer = everything.of("linked")["differences"][0]["writer"]
    assert (writer["file"], writer["line"], writer["source"]) == ("program2.cl", 1, LINKED[1])


@pytest.mark.parametrize("name, reason", [("unset_member", "not initialised"), ("wide_factors", "more than 24 bits")])
def test_what_the_specification_leaves_open_is_named(everything, name, reason):
    assert reason in everything.of(name)["reason"]


@pytest.mark.parametrize("name, note", [("sign_of_zero", "zeros of the other sign"), ("nan_payload", "other NaNs")])
def test_what_is_no_distance_is_still_noted(everything, name, note):
    assert note in everything.of(name)["notes"][0]


def test_a_launch_that_proves_nothing_is_unchecked(plumbcl):
    outcome = plumbcl("compare", scenarios=["promised_no_nan", "printer", "overlapped"])
    assert outcome.verdicts == [UNCHECKED, UNCHECKED, UNCHECKED, DIFFERS]
    assert "promise none" in outcome.of("promised_no_nan")["reason"]
    assert "prints" in outcome.of("printer")["reason"]
    assert "another command" in outcome.of("overlapped")["reason"]


def test_a_repeated_launch_keeps_its_own_number(plumbcl):
    """The second starts from the first one's result, and the third is the same as the second."""
    launches = plumbcl("compare", scenarios=["repeated"]).report["launches"]
    assert [(launch["number"], launch["verdict"]) for launch in launches] == [(n, DIFFERS) for n in (1, 2, 3)]


def test_sub_groups_of_another_size_matter_only_to_a_kernel_that_sees_them(plumbcl):
    outcome = plumbcl("compare", scenarios=["blind_to_sub_groups", "sees_sub_groups"], MOCK_SUB_GROUP_SIZE="64")
    assert outcome.verdicts == [DIFFERS, UNCHECKED]
    assert "no sub-groups of 64" in outcome.of("sees_sub_groups")["reason"]


def test_flushing_that_the_device_denies_is_noted(everything):
    assert "flushes subnormal" in everything.of("flushed")["notes"][0]


def test_the_kernel_sees_what_it_saw_of_the_vendor(plumbcl):
    vendor = "-DMOCK_VENDOR=7 -Ucl_intel_subgroups -cl-std=CL3.0 -plumbcl-sub-group-size=32"
    outcome = plumbcl("compare", scenarios=["sees_the_vendor"], PLUMBCL_OPTIONS=vendor)
    assert (outcome.status, outcome.verdicts) == (0, [IDENTICAL]), outcome.text


def test_constants_are_floats_on_a_vendor_without_doubles(plumbcl):
    assert plumbcl("compare", scenarios=["no_doubles"], MOCK_BARE="1").verdicts == [IDENTICAL]


def test_a_capture_from_a_real_gpu(plumbcl):
    """An NVIDIA H200 ran three kernels with planted bugs, and two without."""
    outcome = plumbcl("replay", Path(__file__).parents[1] / "capture/fixtures/nvidia.capture")
    assert outcome.verdicts == [BUG, BUG, BUG, IDENTICAL, ROUNDING]
    found = [
        (launch["findings"][0]["kind"], launch["findings"][0]["line"]) for launch in outcome.report["launches"][:3]
    ]
    assert found == [("race", 7), ("uninitialized", 15), ("out-of-bounds", 20)]
    assert "20 | out[i] = in[i + 1] - in[i];" in outcome.text


def test_a_crash_or_a_hang_hides_no_other_launch(plumbcl):
    outcome = plumbcl("compare", "--device", "cpu", "--timeout", "10", scenarios=["endless", "crash", "same"])
    assert outcome.verdicts == [UNCHECKED, UNCHECKED, IDENTICAL]
    assert "did not finish in 10 s" in outcome.of("endless")["reason"]
    assert "crashed" in outcome.of("crash")["reason"]
    assert outcome.status == 2
    assert "agrees" not in outcome.text


def test_program_scope_variables_are_not_held_against_the_vendor(plumbcl):
    outcome = plumbcl("compare", scenarios=["variables"])
    assert outcome.verdicts == [IDENTICAL, UNCHECKED]
    assert "program-scope variables" in outcome.report["launches"][1]["reason"]
