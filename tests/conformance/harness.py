"""What both runners need to start a player."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, TypeAlias

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Json]

HERE = Path(__file__).resolve().parent
FIXTURES = HERE / "fixtures"
REFERENCE = HERE / "reference"
REFERENCE_HOME = os.environ.get("TESTLAB_REFERENCE_HOME", str(Path.home() / ".cache" / "testlab-reference"))


def usable_player(binary: Path) -> Path:
    """The absolute path of `binary`. Exits if it cannot be started, since every check would fail for that reason."""
    if not binary.exists():
        sys.exit(f"error: --bin {binary} does not exist")
    if not binary.is_file() or not os.access(binary, os.X_OK):
        sys.exit(f"error: --bin {binary} is not an executable file")
    if binary.resolve() == REFERENCE:
        install_reference()
    return binary.resolve()


def install_reference() -> None:
    """It installs itself on first use. Cases must not do that side by side, or against their time limit."""
    if subprocess.run([REFERENCE, "--help"], stdout=subprocess.DEVNULL, check=False).returncode:
        sys.exit("error: the reference could not be started; to check another player, name it with --bin")


def clean_environment() -> dict[str, str]:
    """This process's environment without the user's own testlab settings."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TESTLAB_")}
    return kept | {"TESTLAB_REFERENCE_HOME": REFERENCE_HOME, "NO_COLOR": "1"}


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
