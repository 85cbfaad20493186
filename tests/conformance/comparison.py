"""Says how what a player did differs from what a case expects."""

import json
from collections.abc import Iterator

from harness import Json


def differences(want: Json, got: Json, at: str = "", exact: bool = False) -> Iterator[str]:
    """Objects in `got` may carry extra keys, except in the bodies and headers that were sent over the wire."""
    if isinstance(want, dict) and isinstance(got, dict):
        on_the_wire = at.startswith(".wire")
        for key in want:
            if key in got:
                yield from differences(want[key], got[key], f"{at}.{key}", exact or (on_the_wire and key == "body"))
            else:
                yield f"{at}.{key}: missing, want {brief(want[key])}"
        if exact or (on_the_wire and at.endswith(".headers")):
            yield from (f"{at}.{key}: unexpected {brief(got[key])}" for key in got if key not in want)
    elif isinstance(want, list) and isinstance(got, list):
        for index, (wanted_item, got_item) in enumerate(zip(want, got, strict=False)):
            yield from differences(wanted_item, got_item, f"{at}[{index}]", exact)
        if len(want) != len(got):
            unmatched = max(want, got, key=len)[min(len(want), len(got))]
            yield f"{at}: want {len(want)} items, got {len(got)}; first unmatched: {brief(unmatched)}"
    # Python holds True equal to 1, and JSON does not.
    elif want != got or isinstance(want, bool) != isinstance(got, bool):
        yield f"{at}: want {brief(want)}, got {brief(got)}"


def brief(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)[:200]
