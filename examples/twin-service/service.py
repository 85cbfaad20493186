"""A small twin registry and submodel server for the examples. It prints its address, then serves until stopped."""

import base64
import json
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

Json = dict[str, Any]

SERIAL_PART = "urn:samm:io.catenax.serial_part:3.0.0#SerialPart"
BOM = "urn:samm:io.catenax.single_level_bom_as_built:3.0.0#SingleLevelBomAsBuilt"

# The brake's link leads nowhere, which gives an audit something to find.
TWINS = {
    "gearbox": {"gearbox-part": SERIAL_PART, "gearbox-bom": BOM},
    "shaft": {"shaft-part": SERIAL_PART},
    "brake": {"brake-part": SERIAL_PART},
}
SUBMODELS: dict[str, Json] = {
    "gearbox-part": {"partTypeInformation": {"nameAtManufacturer": "Gearbox"}},
    "gearbox-bom": {"childItems": [{"catenaXId": "urn:example:twin:shaft"}]},
    "shaft-part": {"partTypeInformation": {"nameAtManufacturer": "Shaft"}},
}


def shell_descriptor(name: str, base_url: str) -> Json:
    return {
        "id": f"urn:example:twin:{name}",
        "idShort": name,
        "specificAssetIds": [
            {"name": "manufacturerId", "value": "BPNL000000000001"},
            {"name": "partInstanceId", "value": f"{name}-0001"},
        ],
        "submodelDescriptors": [
            {
                "id": f"urn:example:submodel:{submodel}",
                "semanticId": {"type": "ExternalReference", "keys": [{"type": "GlobalReference", "value": aspect}]},
                "endpoints": [
                    {"interface": "SUBMODEL-3.0", "protocolInformation": {"href": f"{base_url}/submodels/{submodel}"}}
                ],
            }
            for submodel, aspect in TWINS[name].items()
        ],
    }


def page(items: list[Json], query: dict[str, list[str]]) -> Json:
    start = int(query.get("cursor", ["0"])[0])
    end = start + int(query.get("limit", ["100"])[0])
    return {"result": items[start:end], "paging_metadata": {"cursor": str(end)} if end < len(items) else {}}


class Handler(BaseHTTPRequestHandler):
    def shells(self) -> list[Json]:
        return [shell_descriptor(name, f"http://{self.headers['Host']}") for name in TWINS]

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        documents = {"/health": {"status": "UP"}} | {f"/submodels/{name}": data for name, data in SUBMODELS.items()}
        for shell in self.shells():
            encoded = base64.urlsafe_b64encode(shell["id"].encode()).decode().rstrip("=")
            documents[f"/api/v3/shell-descriptors/{encoded}"] = shell
        try:
            documents["/api/v3/shell-descriptors"] = page(self.shells(), parse_qs(url.query))
        except ValueError:
            return self.answer({"error": "limit and cursor are numbers"}, HTTPStatus.BAD_REQUEST)
        self.answer(documents.get(url.path))

    def do_POST(self) -> None:
        if self.path != "/api/v3/lookup/shellsByAssetLink":
            return self.answer(None)
        try:
            links = list(json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0)))))
        except (TypeError, ValueError):
            return self.answer({"error": "the body is a list of asset links"}, HTTPStatus.BAD_REQUEST)
        found = [shell["id"] for shell in self.shells() if all(link in shell["specificAssetIds"] for link in links)]
        self.answer({"result": found, "paging_metadata": {}})

    def answer(self, document: Json | None, status: HTTPStatus = HTTPStatus.OK) -> None:
        if document is None:
            document, status = {"error": "not found"}, HTTPStatus.NOT_FOUND
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Stays quiet: the run's trace has every call."""


if __name__ == "__main__":
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
