"""A twin registry: shell and submodel descriptors, lookups and paging."""

import base64
import json
from collections.abc import Callable
from urllib.parse import unquote

from harness import Json, JsonObject

from stand_in.messages import Refusal, Reply, Request


def registry_error(status: int, text: str) -> Refusal:
    """The Tractus-X registry leaves `code` out of its messages."""
    return Refusal(status, {"messages": [{"messageType": "Error", "text": text}]})


class Registry:
    def __init__(self) -> None:
        self.shells: dict[str, JsonObject] = {}

    def serve(self, path: list[str], request: Request) -> Reply:
        body, query = request["body"], {name: value for name, value in request["query"]}
        match [request["method"], *map(unquote, path)]:
            case "GET", "shell-descriptors":
                return self.page(list(self.shells), query, self.shells.get)
            case "POST", "shell-descriptors":
                if body["id"] in self.shells:
                    raise registry_error(400, "a shell with this id exists")
                empty: JsonObject = {
                    "description": [],
                    "displayName": [],
                    "specificAssetIds": [],
                    "submodelDescriptors": [],
                }
                self.shells[body["id"]] = empty | body
                return {"status": 201, "json": self.shells[body["id"]]}
            case "GET", "shell-descriptors", id:
                return {"json": self.shell(id)}
            case "DELETE", "shell-descriptors", id:
                del self.shells[self.shell(id)["id"]]
                return {"status": 204}
            case "POST", "shell-descriptors", id, "submodel-descriptors":
                shell = self.shell(id)
                others = shell.get("submodelDescriptors", [])
                if any(other["id"] == body["id"] for other in others):
                    raise registry_error(400, "a submodel with this id exists")
                shell["submodelDescriptors"] = [*others, body]
                return {"status": 201, "json": body}
            case "GET", "lookup", "shells":
                links = [json.loads(decode(value)) for name, value in request["query"] if name == "assetIds"]
                return self.page(self.lookup(links), query, str)
            case "POST", "lookup", "shellsByAssetLink":
                return self.page(self.lookup(body), query, str)
        raise registry_error(404, "no such endpoint")

    def shell(self, encoded_id: str) -> JsonObject:
        if decode(encoded_id) not in self.shells:
            raise registry_error(404, "no such shell")
        return self.shells[decode(encoded_id)]

    def lookup(self, links: list[JsonObject]) -> list[str]:
        def pairs(shell: JsonObject) -> set[tuple[str, Json]]:
            specific = {(link["name"], link["value"]) for link in shell.get("specificAssetIds", [])}
            return {("globalAssetId", shell.get("globalAssetId")), *specific}

        return [
            id
            for id, shell in self.shells.items()
            if all((link["name"], link["value"]) in pairs(shell) for link in links)
        ]

    def page(self, ids: list[str], query: JsonObject, render: Callable[[str], Json]) -> Reply:
        rest = ids[ids.index(decode(query["cursor"])) + 1 :] if "cursor" in query else ids
        page = rest[: int(query.get("limit", 100))]
        cursor = {"cursor": base64.urlsafe_b64encode(page[-1].encode()).decode()} if len(rest) > len(page) else {}
        return {"json": {"paging_metadata": cursor, "result": [render(id) for id in page]}}


def decode(text: str) -> str:
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4)).decode()
