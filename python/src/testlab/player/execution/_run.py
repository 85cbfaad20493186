"""Follows one job, from the lines of its process to its result."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from testlab._kit import Kit
from testlab._protocol import Message
from testlab._refusals import exception_for
from testlab.authoring.test import release_of
from testlab.models.primitives.enums import JobStatus
from testlab.models.primitives.exceptions import EvidenceError
from testlab.models.runtime.results import TckResult
from testlab.player.execution._process import Process
from testlab.player.execution.monitor import ExecutionMonitor
from testlab.player.jobs import JobManager

_JOB_ENDS = {
    "job.completed": JobStatus.COMPLETED,
    "job.failed": JobStatus.FAILED,
    "job.cancelled": JobStatus.CANCELLED,
}


class Run:
    def __init__(
        self,
        request: Message,
        kit: Kit,
        keys_dir: Path,
        jobs: JobManager,
        monitor: ExecutionMonitor,
        on_loaded: Callable[[], None] = lambda: None,
    ) -> None:
        self.process = Process()
        self.job = jobs._begin(request.get("run_id"), self.process.send)
        self.tck: Message = {}
        self.attempts: Counter[str] = Counter()
        self.latest: dict[str, Message] = {}
        """The `test.completed` events, by the test's id."""
        self.monitor = monitor
        self._jobs, self._on_loaded = jobs, on_loaded
        self._is_session = request["command"] == "session"
        self._needs_files_at_end = "evidence" in request
        self._files = contextlib.ExitStack()
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._end_event: tuple[str, Message] | None = None
        self.opened: asyncio.Future[Message] = asyncio.get_running_loop().create_future()
        self.ended = asyncio.create_task(self._play({**request, "run_id": self.job.job_id}, kit, keys_dir))

    def ask(self, request: Message) -> asyncio.Future[Message]:
        """Gives the reply, in which `tests` are the results of the tests that were played."""
        reply = self._replies[self.process.send(request)] = asyncio.get_running_loop().create_future()
        return reply

    async def wait_for(self, wanted: asyncio.Future[Any]) -> None:
        """Returns when `wanted` is done or the run has ended. Cancelling it cancels the run, and awaits teardown."""
        try:
            await asyncio.wait((wanted, self.ended), return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            await self._stop()
            raise

    async def result(self) -> TckResult:
        await self.wait_for(self.ended)
        return self.ended.result()

    async def _stop(self) -> None:
        self._jobs.cancel(self.job.job_id)
        if self._is_session:
            self.process.send({"command": "close"})
        # The cancellation is what the caller gets, so an error of the run would go unread, and asyncio would log it.
        self.ended.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        try:
            await asyncio.wait((self.ended,))
        except asyncio.CancelledError:
            self.process.abandon()
            raise

    async def _play(self, request: Message, kit: Kit, keys_dir: Path) -> TckResult:
        try:
            with self._files:
                paths = self._files.enter_context(kit.on_disk(keys_dir))
                last = await self.process.talk(request | paths, self._receive)
            if last["type"] == "error":
                raise exception_for(last, kit.path, self.tck)
            result = self.job.result = _result_of(last, self.tck)
        except asyncio.CancelledError:
            self._end(JobStatus.CANCELLED, None)
            raise
        except Exception as error:
            self._end(JobStatus.FAILED, str(error))
            raise
        self._end(JobStatus(result.status.value), result.error)
        if last["evidence_error"]:
            raise EvidenceError(last["evidence_error"], result)
        return result

    def _end(self, status: JobStatus, error: str | None) -> None:
        self._jobs._end(self.job, status, error)
        if self._end_event:
            self.monitor._publish(*self._end_event)

    def _receive(self, line: Message) -> None:
        match line["type"]:
            case "loaded":
                self.tck, self.job.tck_id = line["tck"], line["tck"]["id"]
                if not self._needs_files_at_end:
                    self._files.close()
                self._on_loaded()
            case "opened":
                self.opened.set_result(line)
            case "reply" if line["id"] in self._replies:
                by_index = {event["index"]: event["result"] for event in self.latest.values()}
                self._replies.pop(line["id"]).set_result(line | {"tests": [by_index[it] for it in line["tests"]]})
            case "event" if line["event"] in _JOB_ENDS:
                # It is held back, so that a callback finds the result on the job.
                self._end_event = line["event"], line["data"]
            case "event":
                self._follow(line["event"], line["data"])
                self.monitor._publish(line["event"], line["data"])

    def _follow(self, event: str, payload: Message) -> None:
        self._jobs.selections._follow(self.job.job_id, event, payload)
        if event == "step.started":
            self.job.current_step = payload["step_name"]
        elif event == "test.started":
            test_id = payload["test_id"]
            payload["attempt"] = self.attempts[test_id] + 1
            self.job.current_test = next(test["name"] for test in self.tck["tests"] if test["id"] == test_id)
        elif event == "test.completed":
            test_id = payload["result"]["test_id"]
            payload["result"]["dataspace_version"] = release_of(payload["result"], self.tck)
            payload["attempt"] = self.attempts[test_id] + 1
            self.attempts[test_id] += payload["result"]["status"] != "SKIPPED"
            self.latest[test_id] = dict(payload)


def _result_of(line: Message, tck: Message) -> TckResult:
    for test in line["result"]["tests"]:
        test["dataspace_version"] = release_of(test, tck)
    ours = {name: line[name] for name in ("run_id", "error", "caveats", "trace", "transcript", "evidence")}
    return TckResult.model_validate(line["result"] | ours)
