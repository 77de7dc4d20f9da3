"""`cmake --install`, the .deb and the archive, each on a machine that has nothing else of ours."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
ICD = "/etc/OpenCL/vendors/plumbcl.icd"

under_both_loaders = pytest.mark.parametrize("loader", ["ocl-icd", "Khronos"], indirect=True)


@pytest.fixture
def loader(request, build, system_loader):
    if getattr(request, "param", None) != "Khronos":
        return system_loader
    path = Path(os.environ.get("PLUMBCL_TEST_KHRONOS_LOADER") or build / "khronos-loader/libOpenCL.so.1")
    if not path.exists():
        pytest.skip(f"there is no {path}")
    assert b"Khronos OpenCL ICD Loader" in path.read_bytes()
    return path


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def packages(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def deb(packages):
    (file,) = packages.glob("plumbcl_*_amd64.deb")
    return file


@pytest.fixture(scope="module")
def unpacked(packages):
    return unpack(packages)


def unpack(folder):
    (archive,) = folder.glob("plumbcl-*.tar.gz")
    output("tar", "-xf", archive, "-C", folder)
    return folder / archive.name.removesuffix(".tar.gz")


def binaries(prefix):
    return [prefix / "bin/plumbcl", *(file for file in (prefix / "lib/plumbcl").iterdir() if file.is_file())]


def add_dependencies(machine, prefix):
    return [library for binary in binaries(machine / prefix) for library in machine.add_libraries_of(binary)]


def owners(field, files):
    """That field of the Debian packages that the files belong to, under either spelling of a merged /usr."""
    paths = {str(Path(file).resolve()) for file in files}
    spellings = paths | {path.removeprefix("/usr") for path in paths}
    listing = subprocess.run(["dpkg-query", "--search", *spellings], capture_output=True, text=True).stdout
    packages = set(re.findall(r"^([^\s,]+): /", listing, re.MULTILINE))
    return set(output("dpkg-query", "--show", f"--showformat=${{{field}}} ", *packages).split())


def expect_healthy(result):
    assert result.returncode == 0, result.stdout + result.stderr
    for check in "loader", "registration", "cache", "kernel":
        assert re.search(rf"^ok +{check} ", result.stdout, re.MULTILINE), result.stdout


@under_both_loaders
def test_cmake_install_registers_the_driver_and_lists_all_that_it_wrote(machine, build):
    before = machine.files()
    output("cmake", "--install", build, "--prefix", "/usr/local", env={**os.environ, "DESTDIR": machine.root})
    assert machine.files() - before == set((build / "install_manifest.txt").read_text().splitlines())
    assert (machine / ICD).read_text() == "/usr/local/lib/plumbcl/libplumbcl.so\n"

    add_dependencies(machine, "/usr/local")
    assert machine.platforms() == ["PlumbCL"]
    expect_healthy(machine.run("plumbcl", "doctor"))


def test_cmake_install_keeps_within_a_prefix_of_the_users(build, tmp_path):
    prefix = tmp_path / "my $tools"
    environment = {**os.environ, "DESTDIR": tmp_path / "stage"}
    output(
        "cmake",
        "--install",
        build,
        "--component",
        "registration",
        "--prefix",
        f"./{prefix.name}/",
        cwd=tmp_path,
        env=environment,
    )
    written = {file: file.read_text() for file in tmp_path.rglob("*") if file.is_file()}
    assert written == {Path(f"{tmp_path}/stage{prefix}{ICD}"): f"{prefix}/lib/plumbcl/libplumbcl.so\n"}


def check_deb(machine, deb):
    before = machine.files()
    machine.dpkg("--install", deb)
    libraries = add_dependencies(machine, "/usr")
    assert owners("Package", libraries) <= set(re.findall(r"[\w.+-]+", output("dpkg-deb", "--field", deb, "Depends")))
    assert machine.platforms() == ["PlumbCL"]
    expect_healthy(machine.run("plumbcl", "doctor"))

    machine.dpkg("--remove", "plumbcl")
    assert machine.platforms() == []
    left = {file for file in machine.files() - before if not file.startswith(("/var/lib/dpkg/", "/home/"))}
    assert left == {f"/usr{library}" for library in libraries}
    assert not (machine / "etc/OpenCL").exists()
    assert "plumbcl" not in (machine / "var/lib/dpkg/status").read_text()


@under_both_loaders
def test_the_deb_registers_the_driver_and_removes_cleanly(machine, deb):
    check_deb(machine, deb)


def check_archive(machine, unpacked):
    shutil.copytree(unpacked, machine / "home/user/my tools", symlinks=True, copy_function=os.link)
    command = "/home/user/my tools/bin/plumbcl"
    assert machine.platforms() == []
    assert machine.platforms(command, "run") == ["PlumbCL"]
    expect_healthy(machine.run(command, "run", command, "doctor"))

    (machine / "home/user/my tools").rename(machine / "moved")
    (machine / "home/user/plumbcl.icd").write_text("/moved/lib/plumbcl/libplumbcl.so\n")
    assert machine.platforms(OCL_ICD_VENDORS="/home/user") == ["PlumbCL"]
    expect_healthy(machine.run("/moved/bin/plumbcl", "doctor", OCL_ICD_VENDORS="/home/user"))


@under_both_loaders
def test_the_archive_works_anywhere_without_root(machine, unpacked):
    check_archive(machine, unpacked)


def test_the_archive_prefers_the_systems_hwloc(unpacked):
    found = re.search(r"libhwloc\S+ => (\S+)", output("ldd", unpacked / "lib/plumbcl/libplumbcl.so"))[1]
    assert found.startswith("/usr/lib/")


def test_the_packages_hold_all_that_is_built_beside_the_driver(build, deb, unpacked):
    wanted = {f"lib/plumbcl/{file.name}" for file in (build / "lib/plumbcl").iterdir() if not file.is_symlink()}
    wanted |= {"include/CL/cl_plumbcl_tools.h", "share/man/man1/plumbcl.1", "share/doc/plumbcl/notices/hwloc"}
    assert wanted <= set(re.findall(r"root/root .* \./usr/(\S+)", output("dpkg-deb", "--contents", deb)))
    assert wanted <= {str(file.relative_to(unpacked)) for file in unpacked.rglob("*")}
    assert list(unpacked.rglob("*.icd")) == []


def test_every_library_that_is_linked_has_its_notice(build, unpacked):
    commands = output("ninja", "-C", build, "-t", "commands", "plumbcl_installable")
    linked = re.findall(r"/usr/\S+\.(?:a|so[.\d]*)(?=[\s\\\"])", commands)
    projects = owners("source:Package", [*linked, *(unpacked / "lib/plumbcl/bundled").iterdir()])
    assert {"llvm-toolchain-22", "libffi", "hwloc", "gcc-12"} <= projects
    notices = unpacked / "share/doc/plumbcl/notices"
    header_only = {"cli11", "fmtlib", "libkainjow-mustache", "nlohmann-json3", "spirv-headers", "valgrind", "xxhash"}
    assert (projects - {"glibc"}) | header_only <= {file.name for file in notices.iterdir()}
    # It comes with GCC, under terms of its own.
    assert "The libbacktrace library is licensed" in (notices / "gcc-12").read_text()
    assert "Apache License" in (notices / "common-licenses/Apache-2.0").read_text()


@pytest.mark.full
@pytest.mark.parametrize("form", ["deb", "archive"])
def test_a_clone_makes_packages_that_outlive_it(machine, packages_of_a_clone, form):
    if form == "deb":
        check_deb(machine, next(packages_of_a_clone.glob("*.deb")))
    else:
        check_archive(machine, unpack(packages_of_a_clone))


@pytest.fixture(scope="module")
def packages_of_a_clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    output("git", "clone", "--quiet", SOURCE.as_uri(), folder / "plumbcl")
    output(folder / "plumbcl/scripts/package")
    (folder / "plumbcl/build/packages").rename(folder / "packages")
    shutil.rmtree(folder / "plumbcl")
    yield folder / "packages"
    shutil.rmtree(folder)
