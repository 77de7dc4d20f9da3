"""What the Python tests share. CTest points OCL_ICD_VENDORS into the build folder under test."""

import os
import subprocess
from pathlib import Path

import pytest


def pytest_collection_modifyitems(items):
    """Like the long sweeps of the C++ tests, those marked `full` exist only when PLUMBCL_TEST_FULL is set."""
    if os.environ.get("PLUMBCL_TEST_FULL") != "1":
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["OCL_ICD_VENDORS"]).parent


@pytest.fixture
def run():
    def run(*command, cwd=None, **environment):
        return subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            env={**os.environ, **{name: str(value) for name, value in environment.items()}},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )

    return run
