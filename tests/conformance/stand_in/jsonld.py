"""Just enough JSON-LD for what the stand-in connectors store, filter and send."""

import re

from harness import Json, JsonObject

EDC = "https://w3id.org/edc/v0.0.1/ns/"
TAXONOMY = "https://w3id.org/catenax/taxonomy#"
PREFIXES = {
    "edc": EDC,
    "dct": "http://purl.org/dc/terms/",
    "cx-common": "https://w3id.org/catenax/ontology/common#",
    "aas-semantics": "https://admin-shell.io/aas/3/0/HasSemantics/",
}
CONTEXT = {
    "@vocab": EDC,
    "edc": EDC,
    "tx-auth": "https://w3id.org/tractusx/auth/",
    "odrl": "http://www.w3.org/ns/odrl/2/",
}


def listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]


def compact(items: Json) -> Json:
    """JSON-LD compaction turns a list of one into its element."""
    return items[0] if isinstance(items, list) and len(items) == 1 else items


def iri(value: Json) -> Json:
    return value["@id"] if isinstance(value, dict) else value


def expand(key: str) -> str:
    prefix, colon, name = key.partition(":")
    if not colon and not key.startswith("@"):
        return EDC + key
    return PREFIXES[prefix] + name if prefix in PREFIXES else key


def properties(asset: JsonObject) -> JsonObject:
    return {expand(key): value for key, value in asset["properties"].items()} | {EDC + "id": asset["@id"]}


def holds(criterion: JsonObject, row: Json) -> bool:
    """Whether a row meets a criterion. The left operand is a key, or a path of keys in single quotes."""
    left, operator, right = criterion["operandLeft"], criterion["operator"].lower(), criterion["operandRight"]
    for key in re.findall(r"'([^']*)'", left) or [left]:
        row = row.get(key, row.get(expand(key))) if isinstance(row, dict) else None
    if operator == "like":
        return isinstance(row, str) and bool(re.fullmatch(re.escape(right).replace("%", ".*"), row))
    results: dict[str, bool] = {"=": row == right, "!=": row != right, "in": row in listed(right)}
    return results[operator]


def all_hold(criteria: Json, row: JsonObject) -> bool:
    return all(holds(criterion, row) for criterion in listed(criteria))
