"""A player's jobs, and the means to steer them."""

import uuid
from collections.abc import Callable
from datetime import UTC, datetime

from testlab._protocol import Message
from testlab.models.primitives.enums import JobStatus
from testlab.models.runtime.jobs import Job
from testlab.player.selections import SelectionBoard

_UNDER_WAY = (JobStatus.RUNNING, JobStatus.PAUSED)


class JobManager:
    """Its methods return at once, and may be called from a callback or from another thread."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._senders: dict[str, Callable[[Message], object]] = {}
        self.selections = SelectionBoard(self._send)

    def create(self, tck_id: str | None, package_name: str | None = None, job_id: str | None = None) -> Job:
        """Queues a job. A run that is given its `job_id` takes it over."""
        job = Job(job_id=job_id or uuid.uuid4().hex, tck_id=tck_id, package_name=package_name)
        self._refuse_second_run(job.job_id)
        self._jobs[job.job_id] = job
        return job

    def get(self, job_id: str) -> Job | None:
        return self._jobs.get(job_id)

    def list_jobs(self, status: JobStatus | None = None, limit: int = 50, offset: int = 0) -> list[Job]:
        return [job for job in self._jobs.values() if status in (None, job.status)][offset:][:limit]

    def is_cancelled(self, job_id: str) -> bool:
        return job_id in self._jobs and self._jobs[job_id].status is JobStatus.CANCELLED

    def cancel(self, job_id: str) -> None:
        """Ends the step under way, runs its test's teardown, and skips the later tests."""
        job = self._known(job_id)
        if job.status is JobStatus.QUEUED or job.status in _UNDER_WAY:
            job.status, job.finished_at = JobStatus.CANCELLED, datetime.now(UTC)
            self.selections._withdraw_all(job_id)
            self._send(job_id, {"command": "cancel"})

    def pause(self, job_id: str) -> Job:
        job = self._known(job_id)
        if job.status is not JobStatus.RUNNING:
            raise ValueError(f"The job {job_id!r} is {job.status.value}, and only a running one can be paused")
        job.status = JobStatus.PAUSED
        self._send(job_id, {"command": "pause"})
        return job

    def resume(self, job_id: str) -> Job:
        job = self._known(job_id)
        if job.status is JobStatus.PAUSED:
            job.status = JobStatus.RUNNING
            self._send(job_id, {"command": "resume"})
        return job

    def _begin(self, job_id: str | None, send: Callable[[Message], object]) -> Job:
        job = self._jobs.get(job_id or "")
        if job is None or job.started_at is not None:
            job = self.create(None, job_id=job_id)
        job.started_at = datetime.now(UTC)
        self._senders[job.job_id] = send
        if job.status is JobStatus.CANCELLED:
            send({"command": "cancel"})
        else:
            job.status = JobStatus.RUNNING
        return job

    def _end(self, job: Job, status: JobStatus, error: str | None) -> None:
        job.status, job.error, job.finished_at = status, error, datetime.now(UTC)
        job.total_duration_s = (job.finished_at - (job.started_at or job.created_at)).total_seconds()
        self._senders.pop(job.job_id, None)
        self.selections._withdraw_all(job.job_id)

    def _refuse_second_run(self, job_id: str) -> None:
        if job_id in self._senders:
            raise ValueError(f"The job {job_id!r} is still running. Give each run a job_id of its own, or none.")

    def _send(self, job_id: str, request: Message) -> None:
        if send := self._senders.get(job_id):
            send(request)

    def _known(self, job_id: str) -> Job:
        if job_id not in self._jobs:
            raise KeyError(f"This player has no job {job_id!r}")
        return self._jobs[job_id]
