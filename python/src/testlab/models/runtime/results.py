"""The results of steps, tests and runs. Secrets in them are masked."""

from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from testlab.models.authoring.definitions import Assertion
from testlab.models.primitives.enums import AssertionSeverity, StepPhase, StepStatus, TestStatus


class Source(BaseModel):
    """A place in the TCK."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class HttpRequest(BaseModel):
    method: str
    url: str
    headers: dict[str, Any] | None = None
    params: dict[str, Any] | None = None
    body: Any = None


class HttpResponse(BaseModel):
    status_code: int
    headers: dict[str, Any] | None = None
    body: Any = None
    duration_ms: float = 0.0


class HttpExchange(BaseModel):
    request: HttpRequest
    response: HttpResponse | None = None
    error: str | None = None
    context: str | None = None
    """The component that made the call."""
    started_at: datetime | None = None


class AssertionResult(BaseModel):
    assertion: Assertion
    passed: bool
    expected: Any = None
    actual: Any = None
    message: str = ""
    severity: AssertionSeverity = AssertionSeverity.HARD
    step_path: list[str] = []
    """The nested steps that lead to the check."""
    step_cac: list[str] = []
    source: Source | None = None
    doubt: str | None = None
    """Why its pass may be an accident."""
    round: dict[str, Any] | None = None
    """In a loop, `index` and `item`."""
    reply: dict[str, Any] | None = None
    """If it failed or is doubtful, `status_code` and `body` of the reply that it judged."""


class StepResult(BaseModel):
    step_name: str
    step_type: str = ""
    cac: list[str] = []
    phase: StepPhase = StepPhase.EXECUTION
    status: StepStatus = StepStatus.PENDING
    started_at: datetime | None = None
    finished_at: datetime | None = None
    duration_s: float | None = None
    inputs: dict[str, Any] | None = None
    request: HttpRequest | None = None
    response: HttpResponse | None = None
    exchanges: list[HttpExchange] = []
    error: str | None = None
    error_code: str | None = None
    error_origin: str | None = None
    error_context: Any = None
    error_traceback: str | None = None
    error_source: Source | None = None
    output: Any = None
    assertions: list[AssertionResult] = []
    nested_declared: int = 0
    doubts: list[dict[str, Any]] = []


class AssertionSummary(BaseModel):
    declared: int = 0
    total: int = 0
    passed: int = 0
    failed_hard: int = 0
    failed_soft: int = 0

    @property
    def verified_nothing(self) -> bool:
        return not self.total

    @property
    def unevaluated(self) -> int:
        return max(self.declared - self.total, 0)


class TestResult(BaseModel):
    __test__ = False

    test_id: str = ""
    """The `id` inside the test's file."""
    test_name: str = ""
    dataspace_version: str = ""
    status: TestStatus = TestStatus.IDLE
    execution: list[StepResult] = []
    """The steps of setup, execution and teardown."""
    started_at: datetime | None = None
    finished_at: datetime | None = None
    total_duration_s: float | None = None
    metadata: dict[str, Any] | None = None
    assertion_summary: AssertionSummary = AssertionSummary()
    callback_results: list[Any] = []
    error: str | None = None


class Caveat(BaseModel):
    """A reason why a pass is not a clean one."""

    kind: str
    names: list[str]
    text: str


class Criterion(BaseModel):
    key: str
    id: str
    status: str
    reasons: list[Any]


class WrittenEvidence(BaseModel):
    file: Path
    signer: str | None
    """The fingerprint of the key, or None if the evidence is unsigned."""
    difference: str | None
    """Where its replay first differs from the run. Such evidence will not verify."""


class TckResult(BaseModel):
    tck_id: str = ""
    """The TCK's name, as in Tractus-X TestLab."""
    package_name: str = ""
    status: TestStatus = TestStatus.IDLE
    tests: list[TestResult] = []
    started_at: datetime | None = None
    finished_at: datetime | None = None
    run_id: str = ""
    error: str | None = None
    caveats: list[Caveat] = []
    criteria: list[Criterion] = []
    trace: Path | None = None
    transcript: Path | None = None
    evidence: WrittenEvidence | None = None

    @property
    def tck_name(self) -> str:
        return self.tck_id

    @property
    def duration_ms(self) -> float | None:
        if self.started_at is None or self.finished_at is None:
            return None
        return 1000 * (self.finished_at - self.started_at).total_seconds()

    @property
    def steps_total(self) -> int:
        return len(self._step_statuses())

    @property
    def steps_passed(self) -> int:
        return self._step_statuses().count(StepStatus.PASSED)

    def _step_statuses(self) -> list[StepStatus]:
        return [step.status for test in self.tests for step in test.execution]
