"""Where the binary finds a TCK, and the keys that open it."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from testlab._binary import StrPath
from testlab.models.primitives.exceptions import PackageError


@dataclass(frozen=True)
class Kit:
    path: Path
    package: bytes | None = field(default=None, repr=False)
    """The content of `path`, if it is to be used in place of the file."""
    player_keys: dict[str, bytes] = field(default_factory=dict, repr=False)
    """By the name that each has in an identity's folder."""
    compiler_pub: bytes | None = field(default=None, repr=False)

    @contextlib.contextmanager
    def on_disk(self, keys_dir: Path) -> Iterator[dict[str, str]]:
        """Gives the members of a request. What is only in memory is put in a private folder for the time."""
        with tempfile.TemporaryDirectory(prefix="testlab-") as name:
            folder, paths = Path(name), {"path": self.path}
            if self.package is not None:
                paths["path"] = _write(folder / self.path.name, self.package)
            if self.compiler_pub is not None:
                paths["compiler_pub"] = _write(folder / "signing.pub", self.compiler_pub)
            if self.player_keys:
                paths["player_keys"] = folder
                for file, pem in self.player_keys.items():
                    _write(folder / file, pem)
                # The identity that opens a package also signs the evidence.
                if (signing := Path(keys_dir).expanduser() / "signing.pem").exists():
                    (folder / signing.name).symlink_to(signing.absolute())
            yield {member: str(path) for member, path in paths.items()}


def existing(path: StrPath) -> Path:
    found = Path(path).expanduser().absolute()
    needed = found / "index.yaml" if found.is_dir() else found
    if not needed.exists():
        raise PackageError(f"{needed} does not exist. Give a .tck package, a manifest, or the folder of an index.yaml.")
    return found


def is_package(path: Path) -> bool:
    return path.suffix == ".tck" and path.is_file()


def _write(path: Path, content: bytes) -> Path:
    path.write_bytes(content)
    return path
