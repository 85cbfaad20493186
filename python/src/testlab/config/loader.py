"""Reads the settings as the command line does."""

from collections.abc import Mapping
from typing import Any

from testlab import _protocol
from testlab._binary import StrPath
from testlab.config.settings import TestlabConfig


class ConfigLoader:
    @staticmethod
    def load(config_path: StrPath | None = None, cli_overrides: Mapping[str, Any] | None = None) -> TestlabConfig:
        """The settings file, then the `TESTLAB_*` variables, then each of `cli_overrides` that is not None."""
        if isinstance(config_path, Mapping):
            raise TypeError("The first argument is the path of a settings file. Pass a dict as cli_overrides=...")
        overrides = _protocol.as_json(cli_overrides, "cli_overrides")
        return TestlabConfig(config_path, **{name: value for name, value in overrides.items() if value is not None})
