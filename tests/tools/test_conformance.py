"""scripts/conformance, on a mock suite whose sub-tests do what their names say."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/conformance"

MOCK = r"""#!/bin/bash
here=$(dirname "$0")
[[ $1 == --list ]] && exec sed 's/^/\t/' "$here/names"
echo "$*" >> "$here/calls"
status=0 results=
for name; do
  verdict=pass
  case $name in
    --*) continue ;;
    skips) verdict=skip ;;
    fails) verdict=fail status=1 ;;
    flaky) [[ -e $here/mended ]] || verdict=fail status=1 ;;
    crashes) kill -SEGV $$ ;;
    hangs) [[ -e $here/mended ]] || { echo $$ > "$here/pid"; sleep 600; } ;;
    quits) exit 0 ;;
    lies) status=3 ;;
    *_sat*) continue ;;
    half_* | *_half) name=conversions ;;
    *_*) name=conversions; echo Testing... ;;
  esac
  results+="${results:+,}\"$name\": \"$verdict\""
done
echo "{\"results\": {$results}}" > "$CL_CONFORMANCE_RESULTS_FILENAME"
exit $status
"""


@pytest.fixture
def suite(tmp_path):
    def suite(name, *sub_tests):
        folder = tmp_path / "cts build/test_conformance" / name
        folder.mkdir(parents=True)
        (folder / "names").write_text("".join(f"{sub_test}\n" for sub_test in sub_tests))
        (folder / "test_mock").write_text(MOCK)
        (folder / "test_mock").chmod(0o755)
        return folder

    return suite


@pytest.fixture
def command(build, tmp_path):
    return [SCRIPT, tmp_path / "cts build", "--results", tmp_path / "results", "--vendors", build / "vendors"]


@pytest.fixture
def conformance(run, command):
    return lambda *arguments: run(*command, *arguments)


def outcomes(conformance):
    return dict(line.split("\t") for line in conformance("--list").stdout.splitlines())


def calls(folder):
    return (folder / "calls").read_text().splitlines()


@pytest.mark.parametrize("grouping", [["--jobs", "4"], ["--batch", "3", "--jobs", "2"]])
def test_tells_outcomes_apart(suite, conformance, grouping):
    suite("api", "passes", "crashes", "skips", "fails", "quits", "lies", "hangs")
    suite("images/fill", "passes")
    assert conformance("api", "--time-limit", "3", *grouping).returncode == 1
    assert outcomes(conformance) == {
        "api/passes": "passed",
        "api/crashes": "crashed",
        "api/skips": "skipped",
        "api/fails": "failed",
        "api/quits": "failed",
        "api/lies": "failed",
        "api/hangs": "timed out",
        "images/fill/passes": "not run",
    }


def test_batches_share_a_process(suite, conformance):
    folder = suite("api", "a", "b", "skips", "c")
    assert conformance("--batch", "3").returncode == 0
    assert calls(folder) == ["a b skips", "c"]


def test_reruns_only_on_request(suite, conformance):
    folder = suite("api", "passes", "flaky")
    assert conformance().returncode == 1
    (folder / "mended").touch()
    assert conformance().returncode == 1
    assert conformance("--rerun", "failed").returncode == 0
    assert conformance("api/p*", "--rerun", "all").returncode == 0
    assert calls(folder) == ["passes", "flaky", "flaky", "passes"]


def test_resumes_after_an_interruption(suite, conformance, command, tmp_path):
    folder = suite("api", "first", "hangs", "last")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert "first passed" in process.stdout.readline()
        while not (folder / "pid").exists() or not (folder / "pid").read_text():
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int((folder / "pid").read_text()), 0)

    with (tmp_path / "results/journal.jsonl").open("a") as journal:
        journal.write('\n{"suite": "api", "sub_te')
    assert outcomes(conformance) == {"api/first": "passed", "api/hangs": "not run", "api/last": "not run"}
    (folder / "mended").touch()
    assert conformance().returncode == 0
    assert calls(folder) == ["first", "hangs", "hangs", "last"]
    assert set(outcomes(conformance).values()) == {"passed"}


def test_a_quick_result_is_not_a_full_one(suite, conformance):
    exhaustive, plain = suite("half", "a"), suite("api", "a")
    conformance("--quick")
    conformance()
    assert (calls(exhaustive), calls(plain)) == (["--wimpy a", "a"], ["a"])


def test_conversions_run_by_pair_of_types(suite, conformance):
    folder = suite("conversions", "conversions")
    conformance("conversions/int_to_float", "conversions/int_to_half")
    assert calls(folder)[1] == "float_int float_rte_int float_rtp_int float_rtn_int float_rtz_int"
    found = outcomes(conformance)
    assert (len(found), found["conversions/int_to_float"], found["conversions/int_to_half"]) == (
        121,
        "passed",
        "skipped",
    )


def test_writes_the_table_into_a_page(suite, conformance, tmp_path):
    suite("api", "passes", "skips", "fails", "later")
    suite("half", "passes")
    page = tmp_path / "conformance.md"
    assert "--commit" in conformance("--table", page).stderr
    conformance("--table", page, "--commit", "old")
    page.write_text(page.read_text() + "\nOur own words.\n")

    conformance("half", "api/*s", "--quick")
    conformance("--table", page, "--commit", "abc123")
    text = page.read_text()
    assert "| Suite | Mode | Passed | Skipped | Failed | Crashed | Timed out | Not run |" in text
    assert "| api | default | 1 | 1 | 1 | 0 | 0 | 1 |\n| half | `--wimpy` | 1 | 0 | 0 | 0 | 0 | 0 |" in text
    for words in ("no Khronos certification", "`abc123`", "- api/fails failed", "Our own words."):
        assert text.count(words) == 1
    assert "`old`" not in text


def test_refuses_what_would_run_nothing(suite, conformance):
    assert "holds no test_* programs" in conformance().stderr
    suite("api", "a")
    result = conformance("apj")
    assert result.returncode == 2
    assert "no sub-test matches apj" in result.stderr
