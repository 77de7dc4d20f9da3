"""A machine of the tests' own making, with no checkout, build folder, compiler, linker or header in it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SYSTEM_LOADER = Path("/usr/lib/x86_64-linux-gnu/libOpenCL.so.1")
# What the archive may count on.
BASE_LIBRARIES = ["libm.so.6", "libgcc_s.so.1", "libz.so.1", "libzstd.so.1", "libudev.so.1"]

IS_ROOT = os.geteuid() == 0
NEW_NAMESPACE = ["unshare", "--mount", *["--map-root-user"] * (not IS_ROOT)]
ENTER = 'mount --rbind /proc "$0/proc" && mount --bind /dev/null "$0/dev/null" && exec chroot "$@"'


def libraries_of(binary, **environment):
    listing = subprocess.check_output(["ldd", binary], text=True, env={**os.environ, **environment})
    return re.findall(r"(/\S+) \(0x", listing)


class Machine:
    """A root folder that starts with the base libraries, a loader and clinfo. Programs run in it unprivileged."""

    def __init__(self, root, loader):
        self.root = root
        for folder in ["proc", "dev", "tmp", "etc", "home/user", "usr/lib"]:
            (root / folder).mkdir(parents=True)
        (root / "lib").symlink_to("usr/lib")
        (root / "dev/null").touch()
        (root / "home/user").chmod(0o777)
        for name in BASE_LIBRARIES:
            self.add(SYSTEM_LOADER.with_name(name))
        self.add(shutil.which("clinfo"))
        self.add_libraries_of(shutil.which("clinfo"))
        shutil.copy(loader, self / SYSTEM_LOADER)
        for library in libraries_of(loader, LD_LIBRARY_PATH=loader.parent):
            shutil.copy(library, self / SYSTEM_LOADER.parent)

    def __truediv__(self, path):
        return self.root / str(path).lstrip("/")

    def add(self, file):
        (self / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, self / file)

    def add_libraries_of(self, binary):
        """Returns the paths of those that were not there yet."""
        lacking = [path for path in libraries_of(binary) if not (self / path).exists()]
        for library in lacking:
            self.add(library)
        return lacking

    def run(self, *command, **environment):
        as_user = ["--userspec=65534:65534"] * IS_ROOT
        return subprocess.run(
            [*NEW_NAMESPACE, "sh", "-c", ENTER, self.root, *as_user, self.root, *command],
            env={"PATH": "/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin", "HOME": "/home/user", **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def dpkg(self, *arguments):
        for folder in "info", "updates":
            (self / "var/lib/dpkg" / folder).mkdir(parents=True, exist_ok=True)
        (self / "var/lib/dpkg/status").touch()
        # The machine's libraries were copied in, so dpkg does not know of them.
        options = [f"--root={self.root}", "--log=/dev/null", "--force-depends,bad-path"]
        subprocess.run([*NEW_NAMESPACE, "dpkg", *options, *arguments], check=True)

    def platforms(self, *launcher, **environment):
        return re.findall(r"Platform #\d+: (.*)", self.run(*launcher, "clinfo", "--list", **environment).stdout)

    def files(self):
        return {f"/{path.relative_to(self.root)}" for path in self.root.rglob("*") if not path.is_dir()}


@pytest.fixture
def system_loader():
    return SYSTEM_LOADER


@pytest.fixture
def loader():
    return SYSTEM_LOADER


@pytest.fixture
def new_namespace():
    if subprocess.run([*NEW_NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system does not allow a mount namespace")
    return NEW_NAMESPACE


@pytest.fixture
def machine(tmp_path, loader, new_namespace):
    yield Machine(tmp_path / "root", loader)
    # Each holds a copy of the compiler.
    shutil.rmtree(tmp_path / "root")
