"""What `testlab inspect` tells of a package."""

from pydantic import BaseModel

from testlab.models.primitives.enums import StepPhase


class StepMeta(BaseModel):
    step_name: str
    uses: str
    phase: StepPhase
    validation_count: int


class TestInspection(BaseModel):
    __test__ = False

    name: str
    test_id: str
    skippable: bool
    on_demand: bool
    steps: tuple[StepMeta, ...]


class TckInspectionResult(BaseModel):
    name: str
    total_steps: int
    total_validations: int
    tests: tuple[TestInspection, ...]


class CheckpointEntry(BaseModel):
    """A step at which a person or the system under test must act."""

    test_id: str
    test_name: str
    phase: str
    position: str
    step_id: str | None = None
    uses: str
    direction: str
    kind: str
    via: str | None = None
    name: str | None = None
    label: str | None = None
    description: str | None = None
    timeout_s: int | None = None
    conditional: bool = False
    repeated: bool = False
