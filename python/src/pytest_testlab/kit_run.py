"""Plays a TCK's tests in one session, as pytest asks for them."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

import pytest
from testlab import Tck, TckSession, Test, TestLabError, TestlabPlayer, TestResult, TestStatus

from pytest_testlab.failures import explain
from pytest_testlab.options import Options


class KitRun:
    def __init__(
        self, tck: Tck, options: Options, notify: Callable[[str], None], sum_up: Callable[[str], None]
    ) -> None:
        self._tck, self._options, self._notify, self._sum_up = tck, options, notify, sum_up
        self._player = TestlabPlayer(options.settings)
        self._player.monitor.add_callback(self._attend)
        self._open: tuple[asyncio.Runner, TckSession] | None = None
        self._variables: dict[str, Any] = {}
        self._preconditions: TestResult | None = None
        self._unanswered: str | None = None

    def play(self, test: Test, variables: Mapping[str, Any]) -> None:
        """Fails or skips pytest's test, unless the TCK's test passes."""
        try:
            failure = self._failure_of(test, {**variables, **self._options.variables})
        except TestLabError as error:
            failure = f"{error}\n(Run variables come from --testlab-var NAME=VALUE and the fixture testlab_variables.)"
        if failure:
            pytest.fail(failure, pytrace=False)

    def close(self) -> None:
        if self._open is None:
            return
        (runner, session), self._open = self._open, None
        with runner:
            result = runner.run(session.close())
        self._sum_up(f"{self._tck.id}: the trace is {result.trace}")
        for test in result.tests:
            if count := test.assertion_summary.failed_soft:
                self._sum_up(f"  {test.test_id}: {count} of its soft checks failed")
        for caveat in result.caveats:
            self._sum_up(f"  {caveat.kind}: {caveat.text}")
        if result.status is TestStatus.FAILED and all(test.status is not TestStatus.FAILED for test in result.tests):
            pytest.fail(f"The run failed as a whole: {result.error}", pytrace=False)

    def _failure_of(self, test: Test, variables: dict[str, Any]) -> str | None:
        runner, session = self._session_for(variables)
        if test.test_id in _skipped(variables):
            pytest.skip("skip_tests lists it")
        self._unanswered = None
        try:
            result = runner.run(session.run_test(test.test_id))
        except BaseException:
            # A timeout plugin raises from a signal handler, and leaves the test under way.
            self._player.jobs.cancel(session.job_id)
            raise
        if result.status is TestStatus.COMPLETED:
            return None
        if self._preconditions and self._preconditions.status is not TestStatus.COMPLETED:
            return f"The TCK's preconditions failed.\n{explain(self._preconditions)}"
        return self._unanswered or explain(result)

    def _session_for(self, variables: dict[str, Any]) -> tuple[asyncio.Runner, TckSession]:
        if self._open and (variables != self._variables or self._player.jobs.is_cancelled(self._open[1].job_id)):
            self.close()
        if self._open is None:
            # With a factory, the runner leaves the thread's current loop to other plugins.
            runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
            try:
                session = runner.run(self._player.open_session(self._tck, variables, exact=self._options.exact))
            except BaseException:
                runner.close()
                raise
            self._open, self._variables, self._preconditions = (runner, session), variables, None
        return self._open

    def _attend(self, event: str, payload: dict[str, Any]) -> None:
        if event == "step.selecting":
            self._choose(payload)
        elif event == "step.waiting":
            listener = payload["listener"]
            self._notify(
                f"{payload['test_id']} waits up to {payload['timeout_s']:g} s for {listener['method']} {listener['url']}"
            )
        elif event == "test.completed" and all(test.id != payload["result"]["test_id"] for test in self._tck.tests):
            self._preconditions = TestResult.model_validate(payload["result"])

    def _choose(self, question: dict[str, Any]) -> None:
        step, jobs = question["step_id"] or question["step_type"], self._player.jobs
        ids = [option["id"] for option in question["selection"]["options"]]
        by_name = {str(position): id for position, id in enumerate(ids, 1)} | {id: id for id in ids}
        if (chosen := by_name.get(self._options.choices.get(step, ""))) is not None:
            jobs.selections.answer(question["job_id"], chosen, question["step_id"])
        else:
            self._unanswered = (
                f"The step `{step}` needs an answer. Pass --testlab-choose {step}=OPTION, with one of {ids}."
            )
            jobs.cancel(question["job_id"])


def _skipped(variables: Mapping[str, Any]) -> list[str]:
    listed = variables.get("skip_tests") or []
    return [name.strip() for name in (listed.split(",") if isinstance(listed, str) else listed)]
