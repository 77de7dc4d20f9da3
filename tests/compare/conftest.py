"""Runs the scenarios on the mock vendor."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Outcome:
    status: int
    text: str
    errors: str
    report: dict | None

    def of(self, kernel):
        return next(launch for launch in self.report["launches"] if launch["kernel"] == kernel)

    @property
    def verdicts(self):
        return [launch["verdict"] for launch in self.report["launches"]]


@pytest.fixture(scope="session")
def plumbcl(build, tmp_path_factory):
    def plumbcl(subcommand, *options, scenarios=(), program=(), **environment):
        report = tmp_path_factory.mktemp(subcommand) / "report.json"
        words = [build / "bin/plumbcl", subcommand, *options]
        if subcommand != "record" and not {"--json", "--extract"} & set(options):
            words += ["--json", report]
        if scenarios:
            program = [sys.executable, Path(__file__).with_name("scenarios.py"), *scenarios]
        if program:
            words += ["--", *program]
        mock = {"OPENCL_LAYERS": str(build / "tests/lib/libmock_vendor.so")}
        done = subprocess.run(words, env=os.environ | mock | environment, capture_output=True, text=True)
        written = report.read_text() if report.exists() else ""
        return Outcome(done.returncode, done.stdout, done.stderr, json.loads(written) if written else None)

    return plumbcl
