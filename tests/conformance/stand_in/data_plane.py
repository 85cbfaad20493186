"""A connector's data plane: it checks the access token, then calls the asset's backend."""

import json
import urllib.request
from urllib.parse import urlencode, urlsplit

from stand_in.connector import Connector
from stand_in.messages import Refusal, Reply, Request


def proxy(provider: Connector, path: list[str], request: Request) -> Reply | None:
    token = request["headers"].get("authorization")
    if not token:
        raise Refusal(401, {"errors": ["no Authorization header"]})
    if token not in provider.grants or provider.grants[token] in provider.retired:
        raise Refusal(403, {"errors": ["the token is not valid"]})
    agreement = provider.store["contractagreements"][provider.grants[token]]
    address = provider.store["assets"][agreement["assetId"]]["dataAddress"]
    consumer = provider.participant(agreement["consumerId"])
    headers = {"edc-bpn": consumer.bpn, "edc-contract-agreement-id": agreement["@id"]}
    headers |= {
        key.removeprefix("header:").lower(): value for key, value in address.items() if key.startswith("header:")
    }
    url = "/".join([address["baseUrl"].rstrip("/"), *path])
    if url.startswith(provider.space.url + "/"):
        return provider.space.reply_to({**request, "path": urlsplit(url).path, "headers": headers})
    return call_mock(url, headers, request)


def call_mock(url: str, headers: dict[str, str], request: Request) -> Reply:
    """The only backend outside the stand-in is the player's mock server, on loopback."""
    if urlsplit(url).hostname not in ("localhost", "127.0.0.1"):
        raise Refusal(502, {"errors": ["the backend is not on loopback"]})
    data = None if request["body"] is None else json.dumps(request["body"]).encode()
    query = "?" + urlencode([(name, value) for name, value in request["query"]]) if request["query"] else ""
    call = urllib.request.Request(
        url + query, data, headers | {"Content-Type": "application/json"}, method=request["method"]
    )
    opener = urllib.request.OpenerDirector()  # Plain HTTP and nothing else: no proxies, no redirects.
    opener.add_handler(urllib.request.HTTPHandler())
    try:
        with opener.open(call, timeout=10) as reply:
            return {
                "status": reply.status,
                "text": reply.read().decode(),
                "headers": {"Content-Type": reply.headers.get("Content-Type", "text/plain")},
            }
    except OSError:
        raise Refusal(502, {"errors": ["the backend did not answer"]}) from None
