"""Steps of {{name}}."""

import json

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.steps import Outcome, Output_Value
from wit_world.imports.types import Failure, Origin

KINDS = {"BPNL": "legal_entity", "BPNS": "site", "BPNA": "address"}
BPN_LENGTH = 16

CONTRACT = {
    "name": "{{name}}",
    "steps": [
        {
            "id": "{{name}}/parse_bpn",
            "summary": "Tells what a business partner number stands for.",
            "params": {
                "type": "object",
                "properties": {"bpn": {"type": "string"}},
                "required": ["bpn"],
                "additionalProperties": False,
            },
            "output": {
                "type": "object",
                "properties": {"kind": {"enum": list(KINDS.values())}},
                "additionalProperties": False,
            },
        }
    ],
}


def parse_bpn(bpn: str) -> dict[str, str]:
    kind = KINDS.get(bpn[:4])
    if kind is None or len(bpn) != BPN_LENGTH:
        raise Err(Failure("STEP_FAILED", Origin.SUT, f"'{bpn}' is not a BPN", None))
    return {"kind": kind}


STEPS = {"{{name}}/parse_bpn": parse_bpn}


class Description(exports.Description):
    def describe(self) -> str:
        return json.dumps(CONTRACT)


class Steps(exports.Steps):
    def run(self, step: str, params: str) -> Outcome:
        # The host has already checked the step's id and parameters against the contract.
        output = STEPS[step](**json.loads(params))
        return Outcome(Output_Value(json.dumps(output)), call=None, status=None)
