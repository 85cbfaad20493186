"""Statuses and kinds, with the names and values that Tractus-X TestLab gives them."""

from enum import Enum

# StrEnum would print `PASSED` where TestLab's programs print `StepStatus.PASSED`.
# ruff: noqa: UP042


class StepStatus(str, Enum):
    PENDING = "PENDING"
    RUNNING = "RUNNING"
    WAITING = "WAITING"
    PASSED = "PASSED"
    FAILED = "FAILED"
    SKIPPED = "SKIPPED"


class TestStatus(str, Enum):
    """Of a test or a whole run. `COMPLETED` is a pass."""

    __test__ = False

    IDLE = "IDLE"
    RUNNING = "RUNNING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    SKIPPED = "SKIPPED"


class JobStatus(str, Enum):
    QUEUED = "QUEUED"
    RUNNING = "RUNNING"
    WAITING = "WAITING"
    PAUSED = "PAUSED"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    TIMED_OUT = "TIMED_OUT"


class StepPhase(str, Enum):
    SETUP = "SETUP"
    EXECUTION = "EXECUTION"
    TEARDOWN = "TEARDOWN"


class AssertionSeverity(str, Enum):
    HARD = "HARD"
    SOFT = "SOFT"


class VariableSource(str, Enum):
    VALUE = "value"
    INPUT = "input"
    GENERATED = "generated"


class VariableScope(str, Enum):
    ENGINE = "engine"
    SUT = "sut"


class EventKind(str, Enum):
    """The `kind` in an event's payload."""

    JOB_STARTED = "job_started"
    JOB_PAUSED = "job_paused"
    JOB_RESUMED = "job_resumed"
    JOB_HELD = "job_held"
    JOB_RESTORED = "job_restored"
    JOB_COMPLETED = "job_completed"
    JOB_FAILED = "job_failed"
    JOB_CANCELLED = "job_cancelled"
    TEST_STARTED = "test_started"
    TEST_COMPLETED = "test_completed"
    TEST_AWAITING = "test_awaiting"
    STEP_STARTED = "step_started"
    STEP_CALL = "step_call"
    STEP_COMPLETED = "step_completed"
    STEP_FAILED = "step_failed"
    STEP_SKIPPED = "step_skipped"
    STEP_LISTENING = "step_listening"
    STEP_WAITING = "step_waiting"
    STEP_SUSPENDED = "step_suspended"
    STEP_RECEIVED = "step_received"
    STEP_SELECTING = "step_selecting"
    STEP_SELECTED = "step_selected"
    STEP_DENIED = "step_denied"
    STEP_LOG = "step_log"
    STEP_EVENT = "step_event"
    ASSERTION_RESULT = "assertion_result"
    CHECKPOINTS_PLANNED = "checkpoints_planned"
    CHECKPOINT_UPDATED = "checkpoint_updated"
