"""The man page, as man shows it."""

import re


def test_the_man_page_has_all_of_the_commands_help(run, build):
    shown = run("man", "--warnings", "--local-file", build / "share/man/man1/plumbcl.1", MANWIDTH=1000, LC_ALL="C")
    assert (shown.returncode, shown.stderr) == (0, "")
    sections = dict(re.findall(r"^   plumbcl (.+)\n((?: {7}.*\n|\n)*)", shown.stdout, re.MULTILINE))

    overview = run(build / "bin/plumbcl", "--help").stdout
    commands = re.findall(r"^  (\w+) +(.*)", overview.partition("Subcommands:")[2], re.MULTILINE)
    assert {"doctor", "run", "build", "cache"} <= {name for name, _ in commands}
    for name, description in commands:
        assert description in sections[name]
        options = re.findall(r"^  (-\S+)", run(build / "bin/plumbcl", name, "--help").stdout, re.MULTILINE)
        assert set(options) - {"-h,--help"} <= set(sections[name].split())
