import json

import pytest


@pytest.fixture
def debug(run, tmp_path):
    """Runs a command on the debug device. The result also has the `findings` of PLUMBCL_REPORT."""
    report = tmp_path / "report.jsonl"

    def debug(*command, **environment):
        report.write_text("")
        result = run(*command, **{"PLUMBCL_DEVICES": "debug", "PLUMBCL_REPORT": report, **environment})
        result.findings = [json.loads(line) for line in report.read_text().splitlines()]
        return result

    return debug


@pytest.fixture
def mistakes(build):
    return build / "tests/helpers/host_mistakes"


@pytest.fixture
def launch(build, tmp_path):
    """The command that builds these sources as one program and launches its kernel k."""

    def launch(*sources, options=""):
        paths = [tmp_path / f"source{index}.cl" for index in range(len(sources))]
        for path, source in zip(paths, sources, strict=True):
            path.write_bytes(source.encode())
        return [build / "tests/helpers/launch_source", options, *paths]

    return launch
