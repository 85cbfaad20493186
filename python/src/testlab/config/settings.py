"""The settings of a player."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from testlab import _protocol
from testlab._binary import StrPath
from testlab.models.domain.infrastructure import Infrastructure


class TestlabConfig(BaseModel):
    """The settings, as they were when it was made. Each one is an attribute, whether or not it is declared here.

    `TestlabConfig(**settings)` reads the `TESTLAB_*` variables and no file. `ConfigLoader.load` reads the file too.
    """

    __test__ = False
    model_config = ConfigDict(extra="allow")

    keys_dir: Path
    trust_store_dir: Path
    storage_dir: Path
    logs_dir: Path
    data_dir: Path
    require_signature: bool
    require_pq_encryption: bool
    default_timeout_s: float
    network: Literal["open", "strict"] | None
    allow: list[str]
    deny: list[str]
    server_port: int
    mock_public_url: str | None
    server_mode: Literal["full", "mock"] | None
    max_upload_bytes: int
    infrastructure: Infrastructure
    credential_release: frozenset[Literal["engine", "sut"]]
    binding_overrides: frozenset[Literal["engine", "sut"]]
    limits: dict[str, Any]
    library_path: Path | None
    api_token: str | None = Field(repr=False)
    vault: dict[str, Any] | None = Field(repr=False)

    def __init__(self, _file: StrPath | None = os.devnull, /, **settings: Any) -> None:
        # The binary has the defaults and judges the values, so Python and the command line cannot disagree.
        request = {
            "command": "settings",
            "settings_file": None if _file is None else os.fspath(_file),
            "overrides": _protocol.as_json(settings, "settings"),
        }
        answer = _protocol.ask(request)
        super().__init__(**answer["settings"])
        if not answer["server_port_is_set"]:
            self.model_fields_set.discard("server_port")

    @property
    def mock_base_url(self) -> str:
        return self.mock_public_url or f"http://localhost:{self.server_port}"


def checked(config: object) -> TestlabConfig:
    if not isinstance(config, TestlabConfig):
        raise TypeError(
            f"config must be a TestlabConfig, not a {type(config).__name__}. "
            "Make one with ConfigLoader.load(cli_overrides={...})."
        )
    return config


def settings_request(config: TestlabConfig, **changes: Any) -> _protocol.Message:
    """The members of a request that put `config` in force."""
    # A TCK may choose the port of its mocks, unless the user has.
    left_out = {"server_port"} - config.model_fields_set
    settings = config.model_copy(update=changes).model_dump(exclude=left_out, warnings=False)
    return {"settings_file": os.devnull, "overrides": _protocol.as_json(settings, "config")}
