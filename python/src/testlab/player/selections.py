"""The choices that runs wait for."""

from collections.abc import Callable
from dataclasses import dataclass, field

from testlab._protocol import Message


@dataclass(frozen=True)
class OpenQuestion:
    step_id: str | None
    options: tuple[str, ...]
    """Their ids. The event `step.selecting` has their labels and details."""
    test_id: str
    since: str = field(repr=False)


class SelectionBoard:
    def __init__(self, send: Callable[[str, Message], None]) -> None:
        self._send = send
        # By job and test, since tests that run side by side may each ask.
        self._questions: dict[str, dict[str, OpenQuestion]] = {}

    def pending(self, job_id: str) -> OpenQuestion | None:
        """The job's latest open question."""
        return next(iter(self._latest_first(job_id)), None)

    def answer(self, job_id: str, value: str, step_id: str | None = None) -> None:
        """Picks the option with the id `value`, for the latest open question, or for the latest of `step_id`."""
        question = next((it for it in self._latest_first(job_id) if step_id in (None, it.step_id)), None)
        if question is None:
            place = f" at the step {step_id!r}" if step_id else ""
            raise LookupError(f"The job {job_id!r} has no open question{place}")
        if value not in question.options:
            raise ValueError(f"{value!r} is no option. Choose from {list(question.options)}.")
        self._questions.get(job_id, {}).pop(question.test_id, None)
        self._send(job_id, {"command": "select", "value": value, "step_id": question.step_id, "since": question.since})

    def _latest_first(self, job_id: str) -> list[OpenQuestion]:
        return list(self._questions.get(job_id, {}).values())[::-1]

    def _follow(self, job_id: str, event: str, payload: Message) -> None:
        if event in ("step.selecting", "step.selected", "step.completed", "step.failed"):
            self._questions.get(job_id, {}).pop(payload["test_id"], None)
        if event == "step.selecting":
            options = tuple(option["id"] for option in payload["selection"]["options"])
            question = OpenQuestion(payload.get("step_id"), options, payload["test_id"], payload["time"])
            self._questions.setdefault(job_id, {})[question.test_id] = question

    def _withdraw_all(self, job_id: str) -> None:
        self._questions.pop(job_id, None)
