"""Verifies the evidence of a run."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from testlab import _binary
from testlab._binary import StrPath
from testlab.models.runtime.results import Caveat


class SignerFinding(BaseModel):
    fingerprint: str | None
    trusted: bool


class KitFinding(BaseModel):
    id: str | None
    digest: str | None
    trusted: bool


class TestFinding(BaseModel):
    __test__ = False

    id: str
    status: str | None
    reproduced: bool
    reason: str | None


class Verification(BaseModel):
    """The members of `testlab verify --json`, with None for what could not be learnt. It is true if `verified` is."""

    verified: bool
    """Intact, by that signer, of that kit, reproduced, and a pass with no caveat but those accepted."""
    problems: list[str]
    """Why the evidence is rejected, or cannot be verified."""
    reservations: list[str]
    """Why evidence that is sound is no proof of a clean pass."""
    intact: bool | None
    reproduced: bool | None
    signer: SignerFinding
    kit: KitFinding
    status: str | None
    claimed_status: str | None
    caveats: list[Caveat] | None
    tests: list[TestFinding] | None
    inputs: dict[str, Any] | None
    bindings: dict[str, Any] | None
    origins: list[dict[str, Any]] | None
    attested: list[dict[str, Any]] | None
    started_at: datetime | None
    participant: str | None
    player: str | None

    def __bool__(self) -> bool:
        return self.verified


def verify(
    evidence: StrPath,
    *,
    signer_pub: StrPath | None = None,
    kit: StrPath | None = None,
    kit_digest: str | None = None,
    expect: Mapping[str, str] | None = None,
    accept: Iterable[str] = (),
    player_keys: StrPath | None = None,
    compiler_pub: StrPath | None = None,
) -> Verification:
    """Does what `testlab verify` does with these flags, and blocks. Bad evidence is a finding, and raises nothing."""
    done = _binary.call(
        "verify",
        "--json",
        *_binary.flags(
            signer_pub=signer_pub, kit=kit, kit_digest=kit_digest, player_keys=player_keys, compiler_pub=compiler_pub
        ),
        *(f"--expect={name}={value}" for name, value in (expect or {}).items()),
        *(f"--accept={kind}" for kind in ([accept] if isinstance(accept, str) else accept)),
        "--",
        os.fspath(evidence),
    )
    if not done.stdout:
        raise ValueError(_binary.complaint(done.stderr))
    return Verification(verified=done.returncode == 0, **json.loads(done.stdout))
