"""The bindings that a TCK asks for."""

from pydantic import BaseModel


class Standard(BaseModel):
    id: str
    version: str | None = None


class CapabilityRequirement(BaseModel):
    required: bool
    standard: Standard | None = None


class InfrastructureConfig(BaseModel):
    engine: dict[str, CapabilityRequirement] = {}
    sut: dict[str, CapabilityRequirement] = {}
