"""Reads and writes `.case` files. docs/conformance.md describes the format."""

import json
import re
from pathlib import Path

from harness import Json, JsonObject

SETTINGS = "case.toml"
EXPECTED = "expected.json"
SECTION_START = re.compile(r"^-- (\S+) --\n", re.MULTILINE)
DEFAULT_INDEX = """\
kind: tck
syntax: v1-alpha
id: case
metadata: {name: Case, version: "1.0.0"}
extensions: %s
%s
env:
  variables:
    - id: base
      uses: variable/type/string
      with: {source: input, scope: sut}
      returns: {value: {type: string}}
tests:
%s"""
TEST_HEADER = 'kind: test\nsyntax: v1-alpha\nnamespace: case\nid: %s\nmetadata: {name: %s, version: "1.0"}\n'


def read_sections(case: Path) -> dict[str, str]:
    parts = SECTION_START.split(case.read_text(encoding="utf-8"))
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def lay_out(sections: dict[str, str], settings: JsonObject, folder: Path) -> None:
    """Writes the case's files, adding the manifest and test headers that it leaves out."""
    files = {name: text for name, text in sections.items() if name not in (SETTINGS, EXPECTED)}
    tests = [name for name in files if name.startswith("tests/")]
    for name in tests:
        if not re.search(r"^\W?kind:", files[name], re.MULTILINE):
            files[name] = TEST_HEADER % (Path(name).stem, Path(name).stem) + files[name]
    if tests and "index.yaml" not in files:
        entries = "".join(f"  - {{id: {Path(name).name}, name: {Path(name).stem}}}\n" for name in tests)
        extensions = json.dumps(settings.get("extensions", []))
        files["index.yaml"] = DEFAULT_INDEX % (extensions, settings.get("manifest", ""), entries)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def write_expectation(case: Path, expectation: JsonObject) -> None:
    start = f"-- {EXPECTED} --\n"
    before = case.read_text(encoding="utf-8").split(start)[0].removesuffix("\n")
    members = ",\n".join(format_member(key, value) for key, value in expectation.items())
    case.write_text(f"{before}\n{start}{{\n{members}\n}}\n", encoding="utf-8")


def format_member(key: str, value: Json) -> str:
    """One verdict or request a line, so that a diff shows which of them changed."""
    if key == "exits" or not isinstance(value, list) or not value:
        return f' "{key}": {json.dumps(value, ensure_ascii=False)}'
    items = ",\n".join("  " + json.dumps(item, ensure_ascii=False) for item in value)
    return f' "{key}": [\n{items}\n ]'
