"""Inputs and bindings that keep a run from starting."""

from collections.abc import Mapping, Sequence

from testlab.models.primitives.exceptions import AuthoringError


class InfrastructureError(AuthoringError):
    """An input or a binding is missing or wrong."""

    code: str | None = "INFRASTRUCTURE_ERROR"
    origin = "infrastructure"


class MissingInputVariableError(InfrastructureError):
    """`missing` has the name and the description of each input that was not given."""

    def __init__(self, message: str, missing: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.missing = dict(missing or {})


class MissingBindingError(InfrastructureError):
    """`missing` has `(side, capability, run variables)` for each required binding that lacks a field."""

    def __init__(self, message: str, missing: Sequence[tuple[str, str, list[str]]] = ()) -> None:
        super().__init__(message)
        self.missing = list(missing)


class UnknownBindingKeyError(InfrastructureError):
    """A run variable under `infrastructure.` is no field of a binding."""


class StandardConflictError(InfrastructureError):
    """A binding states another release or standard than the TCK does."""


class BindingOverrideRefusedError(InfrastructureError):
    """A run variable is for a side that the setting `binding_overrides` leaves out."""

    code = "BINDING_OVERRIDE_REFUSED"
