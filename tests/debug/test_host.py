"""Each of the host's mistakes in host/ is named by kind and line, and its corrected twin is silent."""

import re
from pathlib import Path

import pytest

CASES = [
    pytest.param(file, name, file.read_text()[: match.start()].count("\n") + 1, match[0], id=name)
    for file in sorted((Path(__file__).parent / "host").glob("*.c"))
    for match in re.finditer(r"^CASE\((\w+)\) \{.*?^\}", file.read_text(), re.MULTILINE | re.DOTALL)
    for name in [match[1]]
]


def lines_of(place, file):
    return {at["line"] for at in [place, *place.get("callers", [])] if Path(at["file"]).name == file.name}


@pytest.mark.parametrize(("file", "name", "first_line", "text"), CASES)
def test_mistake_and_twin(debug, mistakes, file, name, first_line, text):
    twin = debug(mistakes, name)
    assert (twin.returncode, twin.stderr, twin.findings) == (0, "", [])

    marks = [
        (number, *match.groups())
        for number, line in enumerate(text.splitlines(), start=first_line)
        if (match := re.search(r";\s+// ([a-z-]+): (.+)", line))
    ]
    [(line, kind, words)] = [mark for mark in marks if mark[1] != "note"]
    result = debug(mistakes, name, "bug")
    assert result.returncode == 0, result.stderr
    # The call that is refused because of the mistake may be reported as well.
    [finding] = [found for found in result.findings if found["kind"] != "api" or kind == "api"]
    assert finding["kind"] == kind
    assert words in finding["message"]
    assert line in lines_of(finding, file)
    for line, _, words in (mark for mark in marks if mark[1] == "note"):
        assert any(words in note["message"] and line in lines_of(note, file) for note in finding["notes"])
