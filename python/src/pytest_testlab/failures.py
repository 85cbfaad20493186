"""The text of a failed test."""

import json
from collections.abc import Iterator

from testlab import AssertionResult, AssertionSeverity, StepResult, StepStatus, TestResult


def explain(result: TestResult) -> str:
    """The first line is the first cause, as pytest's short summary shows only that."""
    lines = [line for step in result.execution if step.status is StepStatus.FAILED for line in _of_step(step)]
    return "\n".join(lines) or f"The test ended {result.status.value}, as its run was stopped."


def _of_step(step: StepResult) -> Iterator[str]:
    failed = [check for check in step.assertions if not check.passed and check.severity is AssertionSeverity.HARD]
    for check in failed:
        yield from _of_check(check, step)
    if step.error and (step.error_source or not failed):
        yield f"{step.error_code}: {step.error}"
        yield _place(step, step.error_source)
    if step.request:
        yield f"  the request was {step.request.method} {step.request.url}"


def _of_check(check: AssertionResult, step: StepResult) -> Iterator[str]:
    yield ": ".join(filter(None, [*check.step_path, check.assertion.name, check.message]))
    yield _place(step, check.source)
    if check.round:
        yield f"  in round {check.round['index']}, of the item {_one_line(check.round['item'])}"
    if check.reply:
        yield f"  the reply was {check.reply['status_code']} {_one_line(check.reply['body'])}"


def _place(step: StepResult, source: object) -> str:
    return f"  at {source}, in {step.step_name}" if source else f"  in {step.step_name}"


def _one_line(value: object) -> str:
    return " ".join(value.split()) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
