"""A run that stays open, and plays each test when it is asked to."""

import asyncio
from collections import Counter
from datetime import UTC, datetime
from typing import Self

from testlab._protocol import Message
from testlab.authoring.test import Test, tests_of
from testlab.models.primitives.exceptions import RunRefusedError
from testlab.models.runtime.results import TckResult, TestResult
from testlab.player.execution._run import Run


class SessionClosedError(RuntimeError):
    """The session has ended, and plays no more tests."""


class TckSession:
    """What `TestlabPlayer.open_session` gives. Variables and mocks last until `close`, which `async with` calls.

    Tests are played one at a time, in the order of the requests. A test is named by its file or by its `id`.
    """

    def __init__(self, run: Run) -> None:
        self.job_id = run.job.job_id
        self.tests = tests_of(run.tck)
        self.on_demand = [test for test in self.tests if test.on_demand]
        self._order = [test["id"] for test in run.tck["tests"]]
        self._run = run
        self._is_closing = False
        self._announcements: Counter[str] = Counter()

    @property
    def closed(self) -> bool:
        return self._is_closing or self._run.ended.done()

    def attempts(self, test_id: str) -> int:
        return self._run.attempts[self._find(test_id).id]

    def latest(self, test_id: str) -> TestResult | None:
        event = self._run.latest.get(self._find(test_id).id)
        return TestResult.model_validate(event["result"]) if event else None

    async def run_all(self) -> list[TestResult]:
        return await self._play({"command": "run_all"})

    async def run_scheduled(self) -> list[TestResult]:
        """Plays the tests that are not on demand. Each of the others that has not run gets a `test.awaiting`."""
        results = await self._play({"command": "run_scheduled"})
        for test in self.on_demand:
            if test.id not in self._run.latest:
                self._announce(test)
        return results

    async def run_test(self, test_id: str) -> TestResult:
        """Plays a test, even if it ran before or `skip_tests` lists it. Its latest attempt counts."""
        return (await self._play({"command": "run_test", "test": self._find(test_id).test_id}))[-1]

    async def close(self) -> TckResult:
        """Skips the tests that never ran, and gives the verdict. A second call gives it again."""
        self._require_own_loop()
        if not self.closed:
            self._is_closing = True
            self._run.process.send({"command": "close"})
        return await self._run.result()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _play(self, request: Message) -> list[TestResult]:
        self._require_own_loop()
        if not self.closed:
            reply = self._run.ask(request)
            await self._run.wait_for(reply)
            if reply.done():
                if error := reply.result()["error"]:
                    raise RunRefusedError(error)
                return [TestResult.model_validate(result) for result in reply.result()["tests"]]
            # If the process has crashed, this raises that.
            await self._run.result()
        raise SessionClosedError(f"The session {self.job_id} is closed. Open another to play more tests.")

    def _require_own_loop(self) -> None:
        if asyncio.get_running_loop() is not self._run.ended.get_loop():
            raise SessionClosedError(
                "A session lives on the event loop that opened it. Open, use and close it within one asyncio.run()."
            )

    def _announce(self, test: Test) -> None:
        self._announcements[test.id] += 1
        payload = {
            "kind": "test_awaiting",
            "job_id": self.job_id,
            "time": datetime.now(UTC).isoformat().replace("+00:00", "Z"),
            "test_id": test.id,
            "index": self._order.index(test.id),
            "occurrence": self._announcements[test.id],
        }
        self._run.monitor._publish("test.awaiting", payload)

    def _find(self, name: str) -> Test:
        found = next((test for test in self.tests if name in (test.test_id, test.id)), None)
        if found is None:
            raise KeyError(f"There is no test {name!r}. Choose from {[test.test_id for test in self.tests]}.")
        return found
