"""Why there is no result. A test that fails is a result, and raises nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from testlab.models.runtime.results import TckResult


class TestLabError(Exception):
    __test__ = False

    code: str | None = None
    origin: str = "sut"
    diagnostics: dict[str, Any] | None = None


class EngineError(TestLabError):
    """The binary is missing, or it crashed."""

    origin = "engine"


class RecordsError(EngineError):
    """A trace, a transcript or a report cannot be written or read."""


class EvidenceError(EngineError):
    """The evidence cannot be made. If the run took place all the same, `result` has its outcome."""

    def __init__(self, message: str, result: "TckResult | None" = None) -> None:
        super().__init__(message)
        self.result = result


class AuthoringError(TestLabError):
    """The TCK or the set-up is at fault, and no test ran."""

    code: str | None = "AUTHORING_ERROR"
    origin = "authoring"


class SettingsError(AuthoringError, ValueError):
    """A setting is unknown or has a bad value."""


class PackageError(AuthoringError, ValueError):
    """The TCK cannot be read, decrypted or trusted."""


class InvalidTckError(PackageError):
    """The TCK does not compile. `findings` lists the diagnostics as `testlab validate --json` does."""

    def __init__(self, message: str, findings: Sequence[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.findings = list(findings)


class RunRefusedError(AuthoringError):
    """The run cannot start as it was asked for, as when the port of its mocks is taken."""


class SkipNotAllowedError(RunRefusedError):
    """`skip_tests` names the tests in `test_ids`, which are unknown or not skippable."""

    def __init__(self, message: str, test_ids: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.test_ids = list(test_ids)
