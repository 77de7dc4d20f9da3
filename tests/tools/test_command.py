"""The plumbcl command and the demo, as users run them."""

import re
import shutil

import pyopencl as cl
import pytest

SAXPY = """\
// y = a x + y
kernel void saxpy(global float* y, global const float* x, float a) {
  size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  y[i] += a * x[i];
}
"""

WAITER = """\
kernel void waiter(volatile global int* flag) {
  if (get_global_id(0) == 0) atomic_xchg(flag, 1);
  while (atomic_add(flag, 0) == 0) {}
}
"""

BROKEN = "kernel void broken(global int* out) {\n\n  out[0] = missing;\n}\n"


@pytest.fixture
def plumbcl(run, build, tmp_path):
    def plumbcl(*arguments, **environment):
        return run(build / "bin/plumbcl", *arguments, cwd=tmp_path, OCL_ICD_VENDORS="/nonexistent", **environment)

    return plumbcl


@pytest.fixture
def compile_text(plumbcl, tmp_path):
    def compile_text(source, *arguments, **environment):
        (tmp_path / "k.cl").write_bytes(source if isinstance(source, bytes) else source.encode())
        return plumbcl("build", "k.cl", *arguments, **environment)

    return compile_text


def test_version(plumbcl):
    assert re.fullmatch(r"plumbcl \d+\.\d+\.\d+\n", plumbcl("--version").stdout)


@pytest.mark.parametrize(
    ("command", "word"), [([], "cache"), (["run"], "PROGRAM"), (["build"], "--local-size"), (["cache"], "clear")]
)
def test_help(plumbcl, command, word):
    result = plumbcl(*command, "--help")
    assert result.returncode == 0
    assert word in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Usage"),
        (["frobnicate"], "frobnicate"),
        (["run"], "PROGRAM"),
        (["run", "--"], "PROGRAM"),
        (["build"], "FILE"),
        (["build", "absent.cl"], "absent.cl"),
        (["build", "."], "directory"),
        (["cache", "burn"], "burn"),
    ],
)
def test_misuse_is_named(plumbcl, arguments, message):
    result = plumbcl(*arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_run_shows_only_this_driver(plumbcl):
    assert re.findall(r"Platform #\d+: (.*)", plumbcl("run", "--", "clinfo", "--list").stdout) == ["PlumbCL"]


@pytest.mark.parametrize("separator", [["--"], []])
def test_run_passes_words_untouched(plumbcl, separator):
    words = ["--help", "a b", "", "--", "[1,2]", "++", "build", "$HOME"]
    assert plumbcl("run", *separator, "printf", "%s\n", *words).stdout.splitlines() == words


def test_run_has_the_programs_status(plumbcl):
    assert plumbcl("run", "--", "sh", "-c", "exit 42").returncode == 42
    result = plumbcl("run", "--", "./absent")
    assert (result.returncode, result.stderr) == (127, "plumbcl: cannot run ./absent: No such file or directory\n")


def test_a_moved_command_misses_its_driver(run, build, tmp_path):
    (tmp_path / "bin").mkdir()
    result = run(shutil.copy(build / "bin/plumbcl", tmp_path / "bin"), "run", "true")
    assert result.returncode == 2
    assert "the driver is missing" in result.stderr


def test_build_gives_each_kernels_width(compile_text):
    result = compile_text(SAXPY + WAITER, "--local-size", "64")
    assert (result.returncode, result.stderr) == (0, "")
    widths = dict(re.findall(r"^(\w+): width (\d+), for groups of ", result.stdout, re.MULTILINE))
    assert int(widths["saxpy"]) >= 4
    assert widths["waiter"] == "1"


def test_build_says_what_stood_in_the_way(compile_text):
    assert re.search(r"^  k.cl:3: missed: .*wait", compile_text(WAITER).stdout, re.MULTILINE)


def test_build_lists_what_was_applied_on_request(compile_text):
    assert "applied:" not in compile_text(SAXPY).stdout
    assert "applied:" in compile_text(SAXPY, "--verbose").stdout


def test_build_takes_a_kernel_a_size_and_options(compile_text):
    result = compile_text(SAXPY + WAITER, "-k", "saxpy", "-l", "16x4", "--options", "-cl-mad-enable -plumbcl-width=4")
    assert re.findall(r"^\w.*", result.stdout, re.MULTILINE) == ["saxpy: width 4, for groups of 16x4"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kernel", "absent"], "absent"),
        (["--options", "-cl-nonsense"], "-cl-nonsense"),
        (["-l", "0"], "local-size"),
        (["-l", "big"], "local-size"),
        (["-l", "1000000"], "size"),
        (["-l", "2x2x2x2"], "dim"),
        (["-o", "absent/k.bin"], "cannot write absent/k.bin"),
        (["-o", "./k.cl"], "overwrite the source"),
    ],
)
def test_build_refuses_with_the_cause(compile_text, arguments, message):
    result = compile_text(SAXPY, *arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_build_reports_errors_like_a_compiler(compile_text, tmp_path):
    result = compile_text(BROKEN, "-o", "k.bin")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("k.cl:3:12: error: use of undeclared identifier 'missing'")
    assert not (tmp_path / "k.bin").exists()


def test_build_keeps_macros_and_folders_as_text(plumbcl, tmp_path):
    own, other = tmp_path / 'it\'s "here" -w', tmp_path / "back\\slash (2)"
    own.mkdir()
    other.mkdir()
    (own / "own.h").write_text("#define OWN 1\n")
    (other / "other.h").write_text("#define OTHER 2\n")
    (own / "k.cl").write_text(
        '#include "own.h"\n#include <other.h>\n'
        "typedef char check[OWN + OTHER == SUM && sizeof(TEXT) == 5 && FLAG ? 1 : -1];\n" + SAXPY
    )
    result = plumbcl("build", "-I", other, "-DSUM=1 + 2", "-D", 'TEXT="a\\" b"', "-DFLAG", own / "k.cl")
    assert (result.returncode, result.stderr) == (0, "")


SAVED_FORMS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing NUL": lambda text: text.encode() + b"\0",
    "Latin-1 comment": lambda text: (text + "// Müller\n").encode("latin-1"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_build_reads_files_as_people_save_them(compile_text, form):
    clean, saved = compile_text(WAITER), compile_text(SAVED_FORMS[form](WAITER))
    assert (saved.returncode, saved.stdout, saved.stderr) == (0, clean.stdout, "")


def test_build_names_utf_16(compile_text):
    result = compile_text(SAXPY.encode("utf-16"))
    assert result.returncode == 1
    assert "UTF-16" in result.stderr


def test_build_of_an_empty_file_says_so(compile_text):
    assert compile_text("").stdout == "k.cl has no kernels\n"


def test_build_writes_a_binary_that_programs_load(compile_text, tmp_path):
    assert compile_text(SAXPY, "-o", "k.bin").returncode == 0
    context = cl.create_some_context(interactive=False)
    assert cl.Program(context, context.devices, [(tmp_path / "k.bin").read_bytes()]).build().kernel_names == "saxpy"


def test_cache_shows_and_clears_only_its_own_files(plumbcl, compile_text, tmp_path):
    folder = tmp_path / "cache"
    assert plumbcl("cache", PLUMBCL_CACHE_DIR=folder).stdout == f"{folder}: 0 entries, 0.0 MiB\n"
    compile_text(SAXPY, PLUMBCL_CACHE_DIR=folder)
    (folder / "notes.txt").write_text("mine")
    assert re.search(r": [1-9]\d* entries", plumbcl("cache", "show", PLUMBCL_CACHE_DIR=folder).stdout)
    assert re.search(r": removed [1-9]\d* entries", plumbcl("cache", "clear", PLUMBCL_CACHE_DIR=folder).stdout)
    assert ": 0 entries" in plumbcl("cache", PLUMBCL_CACHE_DIR=folder).stdout
    assert (folder / "notes.txt").read_text() == "mine"


def test_cache_defaults_to_the_xdg_folder(plumbcl, tmp_path):
    assert plumbcl("cache", PLUMBCL_CACHE_DIR="", XDG_CACHE_HOME=tmp_path).stdout.startswith(f"{tmp_path}/plumbcl:")


def test_demo_checks_both_executors(plumbcl, build):
    result = plumbcl("run", "--", build / "bin/plumbcl-demo")
    assert result.returncode == 0
    assert result.stdout.startswith("PlumbCL on ")
    assert result.stdout.count("matches the host") == 2
