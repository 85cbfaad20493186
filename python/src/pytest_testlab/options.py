"""The plugin's command-line options, checked."""

from dataclasses import dataclass
from typing import Self

import pytest
from testlab import ConfigLoader, TestlabConfig, TestLabError


@dataclass(frozen=True)
class Options:
    settings: TestlabConfig
    variables: dict[str, str]
    choices: dict[str, str]
    exact: bool

    @classmethod
    def of(cls, config: pytest.Config) -> Self:
        try:
            settings = ConfigLoader.load(config.getoption("--testlab-settings"))
        except TestLabError as error:
            raise pytest.UsageError(str(error)) from None
        variables, choices = _pairs(config, "--testlab-var"), _pairs(config, "--testlab-choose")
        return cls(settings, variables, choices, config.getoption("--testlab-exact"))


def _pairs(config: pytest.Config, flag: str) -> dict[str, str]:
    pairs = [given.partition("=") for given in config.getoption(flag)]
    if not all(name and equals for name, equals, _ in pairs):
        raise pytest.UsageError(f"Each {flag} needs a name, `=` and a value")
    return {name: value for name, _, value in pairs}
