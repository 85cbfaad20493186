"""Finds and calls the native binary that came in the wheel."""

import functools
import os
import subprocess
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import TypeAlias

from testlab.models.primitives.exceptions import EngineError

StrPath: TypeAlias = str | os.PathLike[str]


@functools.cache
def find_binary() -> Path:
    """The wheel's own `testlab` command. PATH may have another one, or none."""
    recorded = [Path(file.locate()) for file in metadata.files("testlab") or [] if file.name == "testlab"]
    # `pip install --target` moves the scripts after it has recorded them.
    for path in [*recorded, Path(__file__).parent.parent / "bin/testlab"]:
        if path.is_file() and not _is_script(path):
            return path.resolve()
    raise EngineError(
        "The `testlab` command of this package is gone. Installing or removing tractusx-testlab does that, as its "
        "command has the same name. Install the wheel again with `pip install --force-reinstall`."
    )


def call(
    *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([find_binary(), *arguments], input=stdin, env=environment, capture_output=True, check=False)


def environment_without_settings() -> dict[str, str]:
    """For a request that brings all its settings. A variable would show through those that are None."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith("TESTLAB_")}


def flags(**values: StrPath | None) -> list[str]:
    return [f"--{name.replace('_', '-')}={os.fspath(value)}" for name, value in values.items() if value is not None]


def complaint(stderr: bytes) -> str:
    return stderr.decode(errors="replace").strip().removeprefix("error: ")


def _is_script(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"#!"
