"""Turns the binary's error lines into exceptions."""

import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from testlab.models.primitives import binding_errors, exceptions

_BY_KIND: dict[str, type[Exception]] = {
    "request": ValueError,
    "settings": exceptions.SettingsError,
    "inputs": binding_errors.InfrastructureError,
    "evidence": exceptions.EvidenceError,
    "records": exceptions.RecordsError,
}
# The binary has no codes for these. The tests keep the phrases in step with it.
_BY_PHRASE: dict[str, type[Exception]] = {
    "is not a field of a binding": binding_errors.UnknownBindingKeyError,
    "BINDING_OVERRIDE_REFUSED": binding_errors.BindingOverrideRefusedError,
    "but the TCK states": binding_errors.StandardConflictError,
}


def exception_for(error: Mapping[str, Any], kit: Path | None = None, tck: Mapping[str, Any] | None = None) -> Exception:
    """`tck` is the description that came before the error, if one did."""
    kind, message = error["kind"], error["message"]
    if kind == "package":
        return exceptions.PackageError(f"{kit}: {message}")
    if kind == "invalid":
        return exceptions.InvalidTckError(message, error["diagnostics"])
    if tck and (missing := [fault["input"] for fault in error["faults"] if fault["problem"] == "is required"]):
        return _missing(message, missing, tck)
    if kind in ("inputs", "refused"):
        if message.startswith("skip_tests names"):
            return exceptions.SkipNotAllowedError(message, re.findall("`([^`]+)`", message))
        for phrase, exception in _BY_PHRASE.items():
            if phrase in message:
                return exception(message)
    return _BY_KIND.get(kind, exceptions.RunRefusedError)(message)


def _missing(message: str, names: list[str], tck: Mapping[str, Any]) -> Exception:
    inputs = {it["id"]: it["description"] or "" for it in tck["variables"] if it["id"] in names}
    if inputs:
        return binding_errors.MissingInputVariableError(f"{message}\nSupply each as a run variable.", inputs)
    by_binding = itertools.groupby(names, lambda name: name.split(".")[1:3])
    return binding_errors.MissingBindingError(
        f"{message}\nSet each under `infrastructure` in the settings, or supply it as a run variable.",
        [(side, capability, list(keys)) for (side, capability), keys in by_binding],
    )
