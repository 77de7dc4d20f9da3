"""The options of replay and compare, their failures, and the page."""

import os
import subprocess
from html.parser import HTMLParser

import pytest
from scenarios import DIFFERS, IDENTICAL, ROUNDING


@pytest.fixture(scope="module")
def capture(plumbcl, tmp_path_factory):
    path = tmp_path_factory.mktemp("capture") / "mock.capture"
    assert plumbcl("record", "-o", path, scenarios=["same", "unfused", "one_sine", "markup"]).status == 0
    return path


def test_agreement_is_status_0(plumbcl, capture):
    outcome = plumbcl("replay", capture, "--launch", "1-2")
    assert (outcome.status, outcome.verdicts) == (0, [IDENTICAL, ROUNDING])
    assert "2 other launches were not selected" in outcome.text


@pytest.mark.parametrize(
    "kernel, tolerance, verdict",
    [
        ("unfused", ["--ulp", "0"], DIFFERS),
        ("one_sine", ["--ulp", "20"], DIFFERS),
        ("one_sine", ["--ulp", "30"], ROUNDING),
        ("one_sine", ["--rtol", "1e-5"], ROUNDING),
        ("one_sine", ["--atol", "1e-9"], DIFFERS),
        ("one_sine", ["--atol", "1e-5"], ROUNDING),
        ("markup", ["--atol", "5"], DIFFERS),
    ],
)
def test_a_tolerance_replaces_the_derived_one_for_reals(plumbcl, capture, kernel, tolerance, verdict):
    assert plumbcl("replay", capture, "--kernel", kernel, *tolerance).verdicts == [verdict]


@pytest.mark.parametrize(
    "options, complaint",
    [
        (["--kernel", "absent"], "no launch in the capture is selected"),
        (["--device", "absent"], "no device is named like 'absent'"),
        (["--extract", "9"], "has no launch 9"),
        (["--ulp", "-1"], "--ulp"),
        (["--rtol", "nan"], "--rtol"),
        (["--html", "/absent/report.html"], "cannot write /absent/report.html"),
    ],
)
def test_a_job_that_cannot_be_done_is_status_2(plumbcl, capture, options, complaint):
    outcome = plumbcl("replay", capture, *options)
    assert (outcome.status, outcome.text) == (2, "")
    assert complaint in outcome.errors


def test_a_program_without_launches_does_not_agree(plumbcl):
    outcome = plumbcl("compare", "--json", os.devnull, "--", "true")
    assert (outcome.status, outcome.text) == (2, "")


def test_a_report_does_not_overwrite_the_capture(plumbcl, capture):
    size = capture.stat().st_size
    assert plumbcl("replay", capture, "--json", capture).status == 2
    assert capture.stat().st_size == size


def test_damage_is_no_agreement(plumbcl, capture, tmp_path):
    damaged = bytearray(capture.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "damaged").write_bytes(damaged)
    outcome = plumbcl("replay", tmp_path / "damaged")
    assert outcome.status == 2
    assert "damaged" in outcome.errors
    assert "agrees" not in outcome.text


def test_another_device_stands_as_the_vendor(plumbcl, tmp_path):
    faithful = tmp_path / "faithful.capture"
    assert plumbcl("compare", "-o", faithful, scenarios=["one_integer"], OPENCL_LAYERS="").verdicts == [IDENTICAL]
    launch = plumbcl("replay", faithful, "--device", "mock").of("one_integer")
    assert (launch["device"], launch["verdict"]) == ("Mock vendor", DIFFERS)


def test_a_part_of_the_processors_name_does_not_choose_our_reference(plumbcl, capture, run):
    """`--device AMD` on an AMD processor means the GPU. Here the only device is the mock."""
    maker = run("clinfo", "--list").stdout.split("Device #0: ")[1].split()[0]
    outcome = plumbcl("replay", capture, "--device", maker)
    assert outcome.status == 2
    assert "no device is named like" in outcome.errors


def test_an_extracted_launch_fails_on_the_vendor_alone(plumbcl, capture, build, run, tmp_path):
    outcome = plumbcl("replay", capture, "--extract", "3", "-o", tmp_path)
    assert outcome.status == 0
    assert DIFFERS in outcome.text
    assert run("cc", "main.c", "-lOpenCL", cwd=tmp_path).returncode == 0
    wrong = run("./a.out", cwd=tmp_path, OPENCL_LAYERS=build / "tests/lib/libmock_vendor.so")
    assert wrong.returncode == 1, wrong.stdout


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_page_in_a_browser(plumbcl, capture, tmp_path):
    outcome = plumbcl("replay", capture, "--html", tmp_path / "report.html")
    assert "\x1b" not in outcome.text
    quiet = "gpu", "quic", "background-networking", "component-update", "sync"
    browser = ["chromium", "--headless", "--no-first-run", f"--user-data-dir={tmp_path}/profile"]
    browser += [f"--disable-{feature}" for feature in quiet] + (["--no-sandbox"] if os.geteuid() == 0 else [])
    dump = [*browser, "--dump-dom", (tmp_path / "report.html").as_uri()]
    page = Page(subprocess.run(dump, capture_output=True, text=True, check=True).stdout)

    assert "</pre><script>document.title" in page.text
    assert not {"script", "img", "link", "iframe"} & {tag for tag, _ in page.tags}
    assert all(attributes.get("href", "#").startswith("#") for _, attributes in page.tags)
    assert all(kernel in page.text for kernel in ("same", "unfused", "one_sine", "markup"))
    # Element 777 of 16,384 floats, with 8 in a cell and 64 cells in a row.
    assert ("rect", {"class": "unexplained", "x": "33", "y": "1", "width": "1", "height": "1"}) in page.tags
