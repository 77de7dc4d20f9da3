"""Each diagnosis of plumbcl doctor, on an installation that the test damages. A remedy that is a command must work."""

import re
import shutil
from collections import namedtuple

import pytest

Row = namedtuple("Row", "label finding remedy")


def rows(result):
    """By the name of the check. The status must agree with them."""
    found = {}
    for label, name, text in re.findall(r"^(\w+) +(\S+) +(.*\n(?: .*\n)*)", result.stdout, re.MULTILINE):
        finding, _, remedy = re.sub(r"\n +", "\n", text).partition("to fix:")
        found[name] = Row(label, finding.strip(), remedy.strip())
    assert result.returncode == any(row.label == "PROBLEM" for row in found.values()), result.stdout + result.stderr
    return found


def expect(row, label, finding, remedy=""):
    assert (row.label, finding in row.finding, remedy in row.remedy) == (label, True, True), row


@pytest.fixture
def prefix(build, tmp_path):
    prefix = tmp_path / "it's $HOME; here"
    for folder in "bin", "lib/plumbcl", "vendors":
        (prefix / folder).mkdir(parents=True)
    for file in "bin/plumbcl", "lib/plumbcl/libplumbcl.so":
        shutil.copy(build / file, prefix / file)
    (prefix / "lib/plumbcl/plumbcl-compiler").symlink_to(build / "lib/plumbcl/plumbcl-compiler")
    (prefix / "vendors/plumbcl.icd").write_text(f"{prefix}/lib/plumbcl/libplumbcl.so\n")
    return prefix


@pytest.fixture
def doctor(run, prefix, tmp_path):
    def doctor(*launcher, cwd=None, **environment):
        usual = {"OCL_ICD_VENDORS": prefix / "vendors", "PLUMBCL_CACHE_DIR": tmp_path / "cache", "CONDA_PREFIX": ""}
        return rows(run(*launcher, prefix / "bin/plumbcl", "doctor", cwd=cwd, **{**usual, **environment}))

    return doctor


@pytest.fixture
def follow(run):
    def follow(remedy):
        assert run("sh", "-c", remedy.splitlines()[0]).returncode == 0

    return follow


@pytest.fixture
def altered_loader(system_loader):
    """Writes a copy of the system's loader that reads other variables, or another folder."""

    def altered_loader(folder, ignores=(), vendors=b"/etc/OpenCL/nowhere"):
        code = system_loader.read_bytes().replace(b"/etc/OpenCL/vendors", vendors)
        for variable in ignores:
            code = code.replace(variable.encode(), b"X" * len(variable))
        folder.mkdir(parents=True)
        (folder / "libOpenCL.so.1").write_bytes(code)
        return folder

    return altered_loader


def test_a_sound_installation(doctor):
    found = doctor("env", "--ignore-signal=CHLD")
    for check in "driver", "helper", "cache", "loader", "settings":
        assert found[check].label == "ok"
    expect(found["registration"], "ok", "programs see PlumbCL")
    expect(found["kernel"], "ok", "right answer")
    assert "conda" not in found


# The bits are those of the compiler's __cpu_model, which __builtin_cpu_supports reads.
@pytest.mark.parametrize(("bit", "label", "finding"), [(8, "PROBLEM", "SSE4.2"), (10, "warning", "AVX2")])
def test_an_old_processor(doctor, run, build, bit, label, finding):
    # By its distance from main, since gdb would take the name for libgcc's copy.
    symbols = run("nm", build / "bin/plumbcl").stdout
    main, model = (int(re.search(rf"(\w+) \w {name}\n", symbols)[1], 16) for name in ("main", "__cpu_model"))
    steps = ["break main", "run", f"set ((int*)((char*)main + {model - main}))[3] &= ~(1 << {bit})", "continue"]
    gdb = ["gdb", "-batch-silent", "-nx", "-return-child-result", *(f"-ex={step}" for step in steps), "--args"]
    expect(doctor(*gdb)["processor"], label, finding, "virtual machine")


@pytest.mark.parametrize(("check", "file"), [("driver", "libplumbcl.so"), ("helper", "plumbcl-compiler")])
def test_a_missing_or_truncated_file(doctor, prefix, check, file):
    path = prefix / "lib/plumbcl" / file
    with path.open("rb") as whole:
        start = whole.read(32)
    path.unlink()
    found = doctor()
    expect(found[check], "PROBLEM", f"there is no {path}", "Install PlumbCL again")
    assert found["kernel"].label == "skipped"

    path.write_bytes(start)
    path.chmod(0o755)
    expect(doctor()[check], "PROBLEM", "does not work", "Install PlumbCL again")


def test_a_helper_that_is_not_executable(doctor, prefix, follow):
    helper = prefix / "lib/plumbcl/plumbcl-compiler"
    helper.unlink()
    helper.write_text("#!/bin/sh\n")
    row = doctor()["helper"]
    expect(row, "PROBLEM", "not executable", "chmod")
    follow(row.remedy)
    # It starts now, but is no compiler.
    found = doctor()
    assert found["helper"].label == "ok"
    expect(found["kernel"], "PROBLEM", "without answering")


def test_a_noexec_mount(doctor, prefix, new_namespace):
    remount = 'mount --bind -o noexec "$0" "$0" && exec "$@"'
    expect(doctor(*new_namespace, "sh", "-c", remount, prefix / "lib")["driver"], "PROBLEM", "noexec", "somewhere else")


def test_a_machine_that_lacks_a_library_then_a_registration_then_a_loader(machine, prefix, build, system_loader):
    shutil.copytree(prefix, machine / "opt")
    machine.add_libraries_of(build / "bin/plumbcl")
    expect(rows(machine.run("/opt/bin/plumbcl", "doctor"))["driver"], "PROBLEM", "libhwloc", "Install the package")

    machine.add_libraries_of(build / "lib/plumbcl/libplumbcl.so")
    row = rows(machine.run("/opt/bin/plumbcl", "doctor"))["registration"]
    expect(row, "PROBLEM", "there is no /etc/OpenCL/vendors/plumbcl.icd", "plumbcl run")
    command = (
        "mkdir -p /etc/OpenCL/vendors && echo /opt/lib/plumbcl/libplumbcl.so | tee /etc/OpenCL/vendors/plumbcl.icd"
    )
    assert row.remedy.replace("sudo ", "").startswith(command)

    (machine / system_loader).unlink()
    expect(rows(machine.run("/opt/bin/plumbcl", "doctor"))["loader"], "PROBLEM", "libOpenCL.so.1", "ocl-icd")
    result = machine.run("/opt/bin/plumbcl", "build", "/opt/vendors/plumbcl.icd")
    assert (result.returncode, "there is no OpenCL loader" in result.stderr) == (2, True)


def test_a_cache_that_cannot_be_used(doctor, tmp_path):
    expect(doctor(PLUMBCL_CACHE_DIR="", XDG_CACHE_HOME="", HOME="")["cache"], "warning", "no home", "HOME")
    expect(doctor(PLUMBCL_CACHE_DIR="/dev/null/cache")["cache"], "warning", "Not a directory", "PLUMBCL_CACHE_DIR")
    assert doctor()["cache"].label == "ok"
    for folder in (tmp_path / "cache").iterdir():
        folder.chmod(0o777)
    expect(doctor()["cache"], "warning", "another user", "Delete it")


def test_the_cuda_toolkits_loader(doctor, prefix, tmp_path, altered_loader, system_loader):
    folder = altered_loader(tmp_path / "cuda-12/lib64", ignores=["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"])
    row = doctor(LD_LIBRARY_PATH=folder)["loader"]
    expect(row, "PROBLEM", "the CUDA toolkit's, hides the system's loader", f"export LD_PRELOAD={system_loader}")
    assert doctor(LD_LIBRARY_PATH=folder, LD_PRELOAD=system_loader)["kernel"].label == "ok"

    registered = doctor(LD_LIBRARY_PATH=folder, OPENCL_VENDOR_PATH=prefix / "vendors")
    expect(registered["loader"], "warning", "cannot be told which driver")
    assert registered["kernel"].label == "ok"


def test_a_loader_without_layers(doctor, tmp_path, altered_loader):
    folder = altered_loader(tmp_path / "old", ignores=["OPENCL_LAYERS"])
    expect(doctor(LD_LIBRARY_PATH=folder)["loader"], "warning", "no layers", "LD_PRELOAD")


def test_a_loader_that_lacks_functions(doctor, run, prefix, tmp_path):
    (tmp_path / "stub.c").write_text('const char variable[] = "OCL_ICD_VENDORS";')
    assert run("gcc", "-shared", "stub.c", "-o", "libOpenCL.so.1", cwd=tmp_path).returncode == 0
    expect(doctor(LD_LIBRARY_PATH=tmp_path)["loader"], "PROBLEM", "does not load the driver", "LD_PRELOAD")
    result = run(prefix / "bin/plumbcl", "build", tmp_path / "stub.c", LD_LIBRARY_PATH=tmp_path)
    assert (result.returncode, "too old to have cl" in result.stderr) == (2, True)


def test_condas_own_loader_and_folder(doctor, tmp_path, altered_loader, follow):
    conda = altered_loader(tmp_path / "conda/lib", vendors=b"etc/OpenCL/vendors/").parent
    (conda / "conda-meta").mkdir()
    row = doctor(cwd=conda, CONDA_PREFIX=conda, OCL_ICD_VENDORS="")["conda"]
    expect(row, "PROBLEM", f"there is no {conda}/etc/OpenCL/vendors/plumbcl.icd", f"mkdir -p {conda}/etc")
    follow(row.remedy)
    expect(doctor(cwd=conda, CONDA_PREFIX=conda, OCL_ICD_VENDORS="")["conda"], "ok", "programs see PlumbCL")

    (conda / "lib/libOpenCL.so.1").write_bytes(b"")
    expect(doctor(CONDA_PREFIX=conda)["conda"], "PROBLEM", "libOpenCL.so.1", "conda install")


BAD_REGISTRATIONS = {
    "there is no": lambda file: file.unlink(),
    "cannot be read": lambda file: (file.unlink(), file.mkdir()),
    "is empty": lambda file: file.write_text("\n"),
    "/gone/libplumbcl.so, which does not exist": lambda file: file.write_text("/gone/libplumbcl.so\n"),
    "which is not loaded": lambda file: file.write_text(str(file)),
    "Windows line end": lambda file: file.write_text(file.read_text(), newline="\r\n"),
    "a blank": lambda file: file.write_text(file.read_text().replace("\n", " \n")),
    "byte-order mark": lambda file: file.write_text(file.read_text(), "utf-8-sig"),
    "UTF-16": lambda file: file.write_text(file.read_text(), "utf-16"),
}


@pytest.mark.parametrize("finding", BAD_REGISTRATIONS)
def test_a_bad_registration(doctor, prefix, follow, finding):
    file = prefix / "vendors/plumbcl.icd"
    good = file.read_bytes()
    BAD_REGISTRATIONS[finding](file)
    row = doctor()["registration"]
    expect(row, "PROBLEM", finding, f"| tee '{prefix.parent}/")
    if not file.is_dir():
        follow(row.remedy)
        assert file.read_bytes() == good


def test_a_variable_that_names_another_driver(doctor):
    expect(doctor(OCL_ICD_VENDORS="nvidia.icd")["registration"], "PROBLEM", "=nvidia.icd", "unset OCL_ICD_VENDORS")


def test_another_copy_is_registered(doctor, build):
    row = doctor(OCL_ICD_VENDORS=build / "vendors")["registration"]
    expect(row, "warning", f"another copy of PlumbCL, {build}/lib/plumbcl", "remove the .icd file")


@pytest.mark.parametrize(
    ("end", "finding"), [("raise(SIGKILL)", "crashed"), ("raise(SIGALRM)", "hung"), ("_exit(0)", "exited")]
)
def test_a_broken_driver_beside_ours(doctor, run, prefix, tmp_path, end, finding):
    (tmp_path / "broken.c").write_text(
        f"#include <signal.h>\n#include <unistd.h>\n__attribute__((constructor)) void start() {{ {end}; }}"
    )
    assert run("gcc", "-shared", "-fPIC", "broken.c", "-o", "broken.so", cwd=tmp_path).returncode == 0
    (prefix / "vendors/broken.icd").write_text(f"{tmp_path}/broken.so\n")
    found = doctor()
    expect(found["registration"], "PROBLEM", finding, "other .icd files")
    assert found["kernel"].label == "ok"


def test_a_setting_that_makes_no_sense(doctor):
    expect(doctor(PLUMBCL_THREADS="many")["settings"], "warning", "PLUMBCL_THREADS=many", "unset")


@pytest.mark.parametrize(("options", "finding"), [("-cl-nonsense", "-cl-nonsense"), ("-Dget_local_id(d)=0", "wrong")])
def test_a_kernel_that_fails(doctor, options, finding):
    expect(doctor(PLUMBCL_OPTIONS=options)["kernel"], "PROBLEM", finding, "PLUMBCL_OPTIONS")
