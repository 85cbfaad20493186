"""The state of one run."""

from datetime import UTC, datetime

from pydantic import BaseModel, Field

from testlab.models.primitives.enums import JobStatus
from testlab.models.runtime.results import TckResult


class Job(BaseModel):
    job_id: str
    status: JobStatus = JobStatus.QUEUED
    package_name: str | None = None
    tck_id: str | None = None
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    started_at: datetime | None = None
    finished_at: datetime | None = None
    total_duration_s: float | None = None
    current_test: str | None = None
    current_step: str | None = None
    result: TckResult | None = None
    error: str | None = None
