"""What a run can be asked for, beyond its variables."""

import os
from collections.abc import Sequence
from typing import Any, TypedDict

from testlab._binary import StrPath
from testlab._protocol import Message


class RunOptions(TypedDict, total=False):
    """The keywords of `run` and `run_tck`. Each does what the flag of `testlab run` with that name does."""

    only: Sequence[str]
    exact: bool
    jobs: int
    evidence: StrPath | None
    evidence_for: Sequence[StrPath]
    participant: str | None
    """For whom the run was made, as the evidence states it. It has no flag."""


def options_request(options: RunOptions) -> Message:
    if unknown := sorted(options.keys() - RunOptions.__optional_keys__):
        raise TypeError(f"A run has no option {unknown[0]!r}. It has {sorted(RunOptions.__optional_keys__)}.")
    jobs = options.get("jobs", 1)
    if type(jobs) is not int or jobs < 1:
        raise ValueError(f"jobs must be a whole number from 1, not {jobs!r}")
    request: Message = {"only": _texts(options.get("only")), "exact": bool(options.get("exact")), "jobs": jobs}
    readers, participant = _texts(options.get("evidence_for")), options.get("participant")
    if (file := options.get("evidence")) is not None:
        if not isinstance(file, str | os.PathLike):
            raise TypeError(f"evidence must be the path of the file to write, not {file!r}")
        request["evidence"] = {"file": os.fspath(file), "readers": readers, "participant": participant}
    elif readers or participant:
        raise ValueError("evidence_for and participant need evidence=FILE")
    return request


def _texts(one_or_many: Any) -> list[str]:
    is_one = isinstance(one_or_many, str | os.PathLike)
    return [os.fspath(item) for item in ([one_or_many] if is_one else one_or_many or [])]
