"""A step in Python: it walks all pages of a twin registry, and checks that no twin comes twice."""

import json
from collections import Counter
from collections.abc import Iterator
from urllib.parse import urlencode

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.steps import Outcome, Output_Value
from wit_world.imports import http, trace
from wit_world.imports.types import Failure, Origin

CONTRACT = {
    "name": "paging",
    "steps": [
        {
            "id": "paging/walk",
            "summary": "Reads every page of a twin registry, and checks that no twin comes twice.",
            "needs": ["http"],
            "params": {
                "type": "object",
                "properties": {
                    "registry_url": {"type": "string", "description": "The registry's API."},
                    "limit": {"type": "integer", "minimum": 1, "default": 100, "description": "Twins to a page."},
                },
                "required": ["registry_url"],
                "additionalProperties": False,
            },
            "output": {
                "type": "object",
                "properties": {"pages": {"type": "integer"}, "twins": {"type": "integer"}},
                "additionalProperties": False,
            },
        }
    ],
}


def blame_registry(message: str) -> Err[Failure]:
    return Err(Failure("STEP_FAILED", Origin.SUT, message, context=None))


def read_page(url: str) -> tuple[list[str], str]:
    """The ids on a page, and the cursor of the next one, which is empty after the last."""
    request = http.Request(
        "GET", url, headers=[], body=None, service=None, follow_redirects=True, timeout_s=None, discard_body=False
    )
    reply = http.send(request)
    if reply.status != 200:
        raise blame_registry(f"{url} answered with status {reply.status}")
    try:
        page = json.loads(reply.body)
        return [str(twin["id"]) for twin in page["result"]], str(page["paging_metadata"].get("cursor") or "")
    except (AttributeError, KeyError, TypeError, ValueError):
        raise blame_registry(f"{url} did not answer with a page of twins") from None


def pages(registry_url: str, limit: int) -> Iterator[list[str]]:
    query: dict[str, int | str] = {"limit": limit}
    seen = set()
    while True:
        ids, cursor = read_page(f"{registry_url.rstrip('/')}/shell-descriptors?{urlencode(query)}")
        yield ids
        if not cursor:
            return
        if cursor in seen:
            raise blame_registry(f"The registry gave the cursor '{cursor}' twice")
        seen.add(cursor)
        query["cursor"] = cursor


def walk(registry_url: str, limit: int) -> dict[str, int]:
    walked = list(pages(registry_url, limit))
    counts = Counter(twin for ids in walked for twin in ids)
    repeated = [twin for twin, count in counts.items() if count > 1]
    trace.check(
        trace.Finding(
            "no twin comes twice", not repeated, soft=False, message="", expected="[]", actual=json.dumps(repeated)
        )
    )
    return {"pages": len(walked), "twins": len(counts)}


class Description(exports.Description):
    def describe(self) -> str:
        return json.dumps(CONTRACT)


class Steps(exports.Steps):
    def run(self, step: str, params: str) -> Outcome:
        return Outcome(Output_Value(json.dumps(walk(**json.loads(params)))), call=None, status=None)
