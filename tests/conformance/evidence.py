"""Holds the evidence of a case's run to what it promises: it reproduces the run, sends nothing and holds no secret."""

import json
import re
import subprocess
import zipfile
from pathlib import Path

from sut import Sut

FILE = "run.evidence"
SOUND = 5
KEY_FLAG = re.compile(r"(-k|--player-keys|--compiler-pub) (\S+)")


def asking_for_evidence(command: str) -> str:
    return f"{command} --evidence {FILE}" if command.startswith("run ") else command


def faults(binary: Path, folder: Path, env: dict[str, str], sut: Sut, command: str, secrets: list[str]) -> list[str]:
    """Judges and removes the evidence that `command` has just written, if any."""
    file = folder / FILE
    if not file.exists():
        return []
    keys = [word for flag in KEY_FLAG.findall(command) for word in flag]
    requests = len(sut.requests)
    done = subprocess.run(
        [binary, "verify", FILE, "--json", *keys], cwd=folder, env=env, capture_output=True, check=False, timeout=120
    )
    found = [] if done.returncode == SOUND else [f"the evidence is rejected: {json.loads(done.stdout)['problems']}"]
    found += ["verifying sent a request"] * (len(sut.requests) != requests)
    with zipfile.ZipFile(file) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    file.unlink()
    return found + [f"the evidence holds {text!r}" for text in secrets if text.encode() in content]
