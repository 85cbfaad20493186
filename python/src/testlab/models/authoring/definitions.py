"""Variables and checks, as a TCK declares them."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from testlab.models.primitives.enums import VariableScope, VariableSource


class VariableDefinition(BaseModel):
    name: str
    type: str = "str"
    default: Any = None
    runtime: bool = False
    """The operator supplies it."""
    description: str | None = None
    source: VariableSource = VariableSource.VALUE
    generator: str | None = None
    format: str | None = None
    placeholder: str | None = None
    scope: VariableScope | None = None
    secret: bool = False


class Assertion(BaseModel):
    model_config = ConfigDict(populate_by_name=True)

    cac: list[str] | None = None
    uses: str
    name: str | None = None
    with_: dict[str, Any] | None = Field(default=None, alias="with")
