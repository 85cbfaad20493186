"""Puts the native binary into the wheel, as its `testlab` command."""

import os
import platform
import re
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class BinaryHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        binary = prebuilt_binary() or release_binary(Path(self.root))
        build_data["shared_scripts"][str(binary)] = "testlab"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_of(binary)}"


def prebuilt_binary() -> Path | None:
    named = os.environ.get("PREBUILT_TESTLAB")
    if not named:
        return None
    binary = Path(named).resolve()
    if not binary.is_file():
        raise SystemExit(f"PREBUILT_TESTLAB names {binary}, which is no file. Unset it to build the binary.")
    return binary


def release_binary(root: Path) -> Path:
    # The user's cargo settings may name another folder.
    environment = os.environ | {"CARGO_TARGET_DIR": str(root / "target")}
    try:
        subprocess.run(["make", "release"], cwd=root, env=environment, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(
            f"Cannot build the testlab binary: {error}\nIt needs make, a C compiler, and either rustup or micromamba."
        ) from None
    return root / "target/release/testlab"


def platform_of(binary: Path) -> str:
    """The oldest glibc that has every symbol which the binary asks for, or else the platform of this machine."""
    minors = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", binary.read_bytes())]
    return f"manylinux_2_{max(minors)}_{platform.machine()}" if minors else next(iter(platform_tags()))
