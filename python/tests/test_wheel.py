import importlib.metadata
import importlib.resources
import subprocess
import sys
from pathlib import Path

from support import command


def test_the_command_is_the_native_binary_of_the_same_version():
    binary = Path(sys.executable).with_name("testlab")
    with binary.open("rb") as file:
        assert file.read(2) != b"#!"
    version = subprocess.check_output([binary, "--version"], text=True, env={})
    assert version == command("--version").stdout == f"testlab {importlib.metadata.version('testlab')}\n"


def test_the_wheel_is_typed_and_names_its_platform():
    assert (importlib.resources.files("testlab") / "py.typed").is_file()
    assert "Tag: py3-none-any" not in importlib.metadata.distribution("testlab").read_text("WHEEL")


def test_pytest_collects_no_class_of_the_module(pytester):
    pytester.makepyfile("from testlab import *\nfrom testlab.models import *\nfrom testlab.evidence import *")
    outcome = pytester.runpytest_subprocess()
    assert (outcome.ret, outcome.parseoutcomes()) == (5, {})
