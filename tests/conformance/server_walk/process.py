"""Starts and stops the server under test."""

import contextlib
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import FIXTURES, clean_environment, free_port

from server_walk.client import Client, eventually

UPLOAD_LIMIT = 65536


def answers(api: Client) -> bool:
    try:
        return api.get("/testlab/health").status == 200
    except OSError:
        return False


@contextlib.contextmanager
def serving(binary: Path, folder: Path) -> Iterator[Client]:
    """Runs the server with every directory inside `folder`, and stops that one process afterwards."""
    api = Client(free_port())
    (folder / "trusted").mkdir()
    shutil.copy(FIXTURES / "keys/compiler/signing.pub", folder / "trusted")
    (folder / "testlab.config.yaml").write_text("{}\n")  # Found first, so the user's own file is not read.
    settings = {
        "STORAGE_DIR": folder / "store",
        "LOGS_DIR": folder / "logs",
        "DATA_DIR": folder / "data",
        "TRUST_STORE_DIR": folder / "trusted",
        "KEYS_DIR": FIXTURES / "keys/player",
        "SERVER_PORT": api.port,
        "MAX_UPLOAD_BYTES": UPLOAD_LIMIT,
    }
    env = clean_environment() | {"TMPDIR": str(folder)}
    env |= {f"TESTLAB_{name}": str(value) for name, value in settings.items()}
    with open(folder / "console.txt", "wb") as console:
        command = [str(binary), "serve", "--host", "127.0.0.1", "--port", str(api.port)]
        server = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=console, stderr=console
        )
    try:
        eventually(lambda: server.poll() is not None or answers(api), 120)
        if not answers(api):
            raise ConnectionError("the server did not start:\n" + (folder / "console.txt").read_text()[-2000:])
        yield api
    finally:
        server.terminate()
        try:
            server.wait(5)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()
