"""Requests and replies, as the system under test and its stand-ins pass them around."""

from typing import TypeAlias, TypedDict

from harness import Json, JsonObject

# A reply has the keys of a case's `[[route]]`.
Reply: TypeAlias = JsonObject


class Request(TypedDict):
    """One entry of a case's `wire`."""

    method: str
    path: str
    query: list[list[Json]]
    headers: dict[str, str]
    body: Json


class Refusal(Exception):
    def __init__(self, status: int, body: Json) -> None:
        self.reply: Reply = {"status": status, "json": body}
