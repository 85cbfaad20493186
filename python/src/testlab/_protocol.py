"""The JSON lines of `testlab embed`. They are private, since the module and the binary ship together."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, SecretStr
from pydantic_core import to_jsonable_python

from testlab import _binary
from testlab._refusals import exception_for
from testlab.models.primitives.exceptions import EngineError

Message: TypeAlias = dict[str, Any]


def encode(message: Message) -> bytes:
    return json.dumps({name: value for name, value in message.items() if value is not None}).encode() + b"\n"


def as_json(values: Mapping[str, Any] | None, argument: str) -> Message:
    """A caller's mapping in JSON's types. An error names the entry but not its value, which may be a secret."""
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise TypeError(f"{argument} must be a dict of names and values, not a {type(values).__name__}")
    converted = {}
    for name, value in values.items():
        try:
            converted[name] = json.loads(
                json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False).encode()
            )
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"{argument}[{name!r}] has no JSON form ({error}). "
                "Give text, a number, a boolean, None, or a list or dict of those."
            ) from None
    return converted


def ask(request: Message, environment: Mapping[str, str] | None = None, kit: Path | None = None) -> Message:
    """Sends a request that has a single answer."""
    done = _binary.call("embed", stdin=encode(request), environment=environment)
    if not done.stdout.endswith(b"\n"):
        raise crash(done.returncode, done.stderr)
    answer: Message = json.loads(done.stdout)
    if answer["type"] == "error":
        raise exception_for(answer, kit)
    return answer


def crash(exit_code: int, stderr: bytes) -> EngineError:
    ending = f"was ended by signal {-exit_code}" if exit_code < 0 else f"exited with {exit_code}"
    return EngineError(f"The testlab process {ending} and gave no result. {_binary.complaint(stderr)}".strip())


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    if isinstance(value, BaseModel):
        # A default must not replace what the settings file says.
        return value.model_dump(exclude_unset=True)
    if isinstance(value, Mapping):
        return dict(value)
    return to_jsonable_python(value)
