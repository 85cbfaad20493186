"""A connector's management API, with the negotiations and transfers that it starts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import unquote

from harness import Json, JsonObject

from stand_in.catalog import Listing, catalog_0_8, catalog_2025, usage_policy
from stand_in.jsonld import CONTEXT, EDC, TAXONOMY, all_hold, compact, iri, listed, properties
from stand_in.messages import Refusal, Reply, Request

if TYPE_CHECKING:
    from dataspace import Dataspace

DSP_0_8, DSP_2025 = "dataspace-protocol-http", "dataspace-protocol-http:2025-1"
EDITABLE_STORES = ("assets", "policydefinitions", "contractdefinitions")
STORES = (*EDITABLE_STORES, "contractagreements", "contractnegotiations", "transferprocesses", "edrs")
POLICY_KEYS = ("accessPolicyId", "contractPolicyId")
TRANSFER_FIELDS = {"id", "state", "assetId", "contractId", "correlationId", "transferType", "type"}
ERROR_TYPES = {
    400: "InvalidRequest",
    401: "AuthenticationFailed",
    404: "ObjectNotFound",
    409: "ObjectConflict",
    502: "BadGateway",
}


def edc_error(status: int, message: str) -> Refusal:
    return Refusal(status, [{"message": message, "type": ERROR_TYPES[status], "path": None, "invalidValue": None}])


@dataclass
class Pending:
    """A negotiation or transfer that is still REQUESTED."""

    reads_left: int
    settle: Callable[[], None]


class Connector:
    def __init__(self, dataspace: Dataspace, side: str) -> None:
        self.space, self.side = dataspace, side
        self.bpn, self.did = "BPNL000000000" + side[:3].upper(), f"did:web:{side}.test"
        self.dsp = f"{dataspace.url}/{side}/dsp"
        self.saturn = dataspace.settings.get("release", "saturn") == "saturn"
        self.store: dict[str, dict[str, JsonObject]] = {name: {} for name in STORES}
        self.offer_ids: dict[tuple[str, str], str] = {}  # (contract definition, asset) -> offer id
        self.offer_settings: dict[str, JsonObject] = {}  # asset -> its [[dataspace.offer]]
        self.pending: dict[str, Pending] = {}  # by negotiation or transfer id
        self.grants: dict[str, str] = {}  # access token -> agreement id
        self.retired: set[str] = set()

    def address(self, protocol: str) -> str:
        return self.dsp + "/2025-1" if protocol == DSP_2025 else self.dsp

    def identity(self, protocol: str) -> str:
        return self.did if protocol == DSP_2025 else self.bpn

    def participant(self, identity: str) -> Connector:
        return next(other for other in self.space.connectors.values() if identity in (other.bpn, other.did))

    def add(self, store: str, kind: str, id: str, fields: JsonObject) -> JsonObject:
        if id in self.store[store]:
            raise edc_error(409, f"{kind} {id} already exists")
        stamp = {"@id": id, "@type": kind, "createdAt": next(self.space.clock), "@context": CONTEXT}
        self.store[store][id] = fields | stamp
        return self.store[store][id]

    def get(self, store: str, id: str) -> JsonObject:
        if id not in self.store[store]:
            raise edc_error(404, f"{id} is not among the {store}")
        return self.store[store][id]

    def provision(self, name: str, offer: JsonObject) -> None:
        self.offer_settings[name] = offer
        typed = {"dct:type": {"@id": TAXONOMY + offer["type"]}} if "type" in offer else {}
        address = {"type": "HttpData", "baseUrl": self.space.url + offer.get("backend", "/backend")}
        self.add("assets", "Asset", name, {"properties": typed | offer.get("properties", {}), "dataAddress": address})
        for number, policy in enumerate(offer.get("policies", [[]]), 1):
            policy_id = f"{name}-policy-{number}"
            odrl = policy if isinstance(policy, dict) else usage_policy(policy)
            self.add("policydefinitions", "PolicyDefinition", policy_id, {"policy": odrl})
            selector = {"@type": "Criterion", "operandLeft": EDC + "id", "operator": "=", "operandRight": name}
            fields = {"accessPolicyId": policy_id, "contractPolicyId": policy_id, "assetsSelector": selector}
            self.add("contractdefinitions", "ContractDefinition", f"{name}-definition-{number}", fields)
        for _ in range(offer.get("agreements", 0)):
            self.sign(name, "BPNL00000000PAST")

    # Management API

    def manage(self, path: list[str], request: Request) -> Reply:
        key_header = self.space.settings.get("api_key_header", "x-api-key")
        if request["headers"].get(key_header) != f"{self.side}-api-key":
            raise edc_error(401, "wrong or missing API key")
        body = request["body"] or {}
        match [request["method"], *map(unquote, path)]:
            case "POST", "v4alpha", "connectordiscovery", "dspversionparams" if self.saturn:
                return {"json": self.discover(body)}
            case "POST", "v3", "catalog", "request":
                criteria = body.get("querySpec", {}).get("filterExpression", [])
                return {"json": self.counterparty(body).catalog(body["protocol"], criteria)}
            case "POST", "v3", "contractagreements", "retirements":
                return self.retire(body.get("edc:agreementId") or body["agreementId"])
            case "POST", "v3", store, "request" if store in STORES:
                return {"json": self.query(store, body)}
            case "POST", "v3", "edrs":
                return created(self.negotiate(body))
            case "POST", "v3", "transferprocesses":
                return created(self.start_transfer(self.counterparty(body), body["contractId"], body["transferType"]))
            case "POST", "v3", store if store in EDITABLE_STORES:
                return created(self.create(store, body))
            case "GET", "v3", "edrs", id, "dataaddress":
                return {"json": self.data_address(self.get("edrs", id))}
            case "GET", "v3", "contractnegotiations" | "transferprocesses" as store, id, "state":
                kind = "NegotiationState" if store == "contractnegotiations" else "TransferState"
                return {"json": {"@type": kind, "state": self.read(self.get(store, id))["state"], "@context": CONTEXT}}
            case "GET", "v3", store, id if store in STORES:
                return {"json": self.read(self.get(store, id))}
            case "DELETE", "v3", store, id if store in EDITABLE_STORES:
                return self.delete(store, id)
        raise edc_error(404, "no such endpoint")

    def create(self, store: str, body: JsonObject) -> JsonObject:
        kind, needed = {
            "assets": ("Asset", ("properties", "dataAddress")),
            "policydefinitions": ("PolicyDefinition", ("policy",)),
            "contractdefinitions": ("ContractDefinition", POLICY_KEYS),
        }[store]
        for key in needed:
            if body.get(key) in (None, ""):
                raise edc_error(400, f"{key} is mandatory")
        if store == "contractdefinitions":
            body = body | {"assetsSelector": compact(body.get("assetsSelector", []))}
        return self.add(store, kind, body.get("@id") or self.space.next_id("resource"), body)

    def delete(self, store: str, id: str) -> Reply:
        self.get(store, id)
        agreed = [agreement["assetId"] for agreement in self.store["contractagreements"].values()]
        offered = [entry[key] for entry in self.store["contractdefinitions"].values() for key in POLICY_KEYS]
        if id in {"assets": agreed, "policydefinitions": offered}.get(store, []):
            raise edc_error(409, f"{id} is still referenced")
        del self.store[store][id]
        return {"status": 204}

    def query(self, store: str, spec: JsonObject) -> list[JsonObject]:
        criteria = listed(spec.get("filterExpression"))
        if store == "transferprocesses" and any(each["operandLeft"] not in TRANSFER_FIELDS for each in criteria):
            raise edc_error(400, "a transfer process has no such field")
        if store in ("transferprocesses", "edrs"):
            for transfer in list(self.store["transferprocesses"].values()):
                self.read(transfer)
        rows = [row for row in self.store[store].values() if all_hold(criteria, row)]
        sort_field = spec.get("sortField", "")
        # The real in-memory store looks for the field only when it has two assets to compare.
        if store == "assets" and sort_field == "createdAt" and len(rows) > 1:
            raise edc_error(400, "assets cannot be sorted by createdAt")
        rows.sort(key=lambda row: row.get(sort_field, 0), reverse=spec.get("sortOrder") == "DESC")
        return rows[spec.get("offset", 0) :][: spec.get("limit", 50)]

    def discover(self, body: JsonObject) -> JsonObject:
        protocol = DSP_0_8 if self.space.settings.get("discovers") == "jupiter" else DSP_2025
        for other in self.space.connectors.values():
            if (body["tx:bpnl"], body["edc:counterPartyAddress"]) == (other.bpn, other.dsp):
                return {
                    "counterPartyId": other.identity(protocol),
                    "counterPartyAddress": other.address(protocol),
                    "protocol": protocol,
                    "@context": CONTEXT,
                }
        raise edc_error(502, "the counterparty's version metadata could not be read")

    def retire(self, agreement_id: str) -> Reply:
        self.get("contractagreements", agreement_id)
        if agreement_id in self.retired:
            raise edc_error(409, f"{agreement_id} is already retired")
        self.retired.add(agreement_id)
        return {"status": 204}

    # Catalog

    def counterparty(self, body: JsonObject) -> Connector:
        if body["protocol"] in (DSP_0_8, DSP_2025 if self.saturn else None):
            for other in self.space.connectors.values():
                if other.address(body["protocol"]) == body["counterPartyAddress"]:
                    return other
        raise edc_error(502, "no connector speaks that protocol at that address")

    def offers(self, asset: JsonObject) -> dict[str, JsonObject]:
        """The offer ids and policies under which an asset is for sale."""
        found: dict[str, JsonObject] = {}
        for definition in self.store["contractdefinitions"].values():
            access, contract = (self.store["policydefinitions"].get(definition[key]) for key in POLICY_KEYS)
            if access and contract and all_hold(definition["assetsSelector"], properties(asset)):
                key = (definition["@id"], asset["@id"])
                self.offer_ids[key] = self.offer_ids.get(key) or self.space.next_id("offer")
                found[self.offer_ids[key]] = contract["policy"]
        return found

    def catalog(self, protocol: str, criteria: Json) -> JsonObject:
        listings = [Listing(asset, self.offers(asset)) for asset in self.store["assets"].values()]
        shown = [each for each in listings if each.policies_by_offer and all_hold(criteria, properties(each.asset))]
        shape = catalog_2025 if protocol == DSP_2025 else catalog_0_8
        return shape(shown, self.identity(protocol), self.address(protocol))

    # Negotiation and transfer. Reads, not the clock, move them on, so that every run sees the same states.

    def settle_later(self, entity: JsonObject, settle: Callable[[], None]) -> JsonObject:
        self.pending[entity["@id"]] = Pending(self.space.settings.get("pending", 1), settle)
        return entity

    def read(self, entity: JsonObject) -> JsonObject:
        if pending := self.pending.get(entity["@id"]):
            pending.reads_left -= 1
            if pending.reads_left < 0:
                self.pending.pop(entity["@id"]).settle()
        return entity

    def negotiate(self, body: JsonObject) -> JsonObject:
        provider, protocol, policy = self.counterparty(body), body["protocol"], body["policy"]
        asset_id, assigner = (iri(policy.get(key) or policy["odrl:" + key]) for key in ("target", "assigner"))
        fields = {
            "type": "CONSUMER",
            "protocol": protocol,
            "state": "REQUESTED",
            "counterPartyId": assigner,
            "counterPartyAddress": body["counterPartyAddress"],
            "callbackAddresses": [],
        }
        negotiation = self.add("contractnegotiations", "ContractNegotiation", self.space.next_id("negotiation"), fields)

        def settle() -> None:
            asset = provider.store["assets"].get(asset_id)
            valid = asset and policy["@id"] in provider.offers(asset) and assigner == provider.identity(protocol)
            ending = provider.offer_settings.get(asset_id, {}).get("negotiation", "FINALIZED")
            negotiation["state"] = ending if valid else "TERMINATED"
            if negotiation["state"] == "TERMINATED":
                negotiation["errorDetail"] = "the provider rejected the offer"
            elif negotiation["state"] == "FINALIZED":
                agreement = provider.sign(asset_id, self.identity(protocol))
                self.store["contractagreements"][agreement["@id"]] = agreement
                negotiation["contractAgreementId"] = agreement["@id"]
                self.start_transfer(provider, agreement["@id"], "HttpData-PULL", negotiation)

        return self.settle_later(negotiation, settle)

    def sign(self, asset_id: str, consumer_id: str) -> JsonObject:
        fields = {
            "assetId": asset_id,
            "providerId": self.bpn,
            "consumerId": consumer_id,
            "contractSigningDate": next(self.space.clock) // 1000,
        }
        return self.add("contractagreements", "ContractAgreement", self.space.next_id("agreement"), fields)

    def start_transfer(
        self, provider: Connector, agreement_id: str, kind: str, negotiation: JsonObject | None = None
    ) -> JsonObject:
        if agreement_id not in self.store["contractagreements"]:
            raise edc_error(400, f"there is no agreement {agreement_id}")
        asset_id = self.store["contractagreements"][agreement_id]["assetId"]
        fields = {
            "type": "CONSUMER",
            "state": "REQUESTED",
            "assetId": asset_id,
            "contractId": agreement_id,
            "transferType": kind,
            "callbackAddresses": [],
        }
        transfer = self.add("transferprocesses", "TransferProcess", self.space.next_id("transfer"), fields)

        def settle() -> None:
            ending = provider.offer_settings.get(asset_id, {}).get("transfer", "STARTED")
            transfer["state"] = "TERMINATED" if agreement_id in provider.retired else ending
            if transfer["state"] == "TERMINATED":
                transfer["errorDetail"] = "the provider ended the transfer"
            elif transfer["state"] == "STARTED" and kind.endswith("-PULL"):
                provider.grants[token("access", transfer["@id"])] = agreement_id
                edr = {
                    "providerId": negotiation["counterPartyId"] if negotiation else provider.bpn,
                    "assetId": asset_id,
                    "agreementId": agreement_id,
                    "transferProcessId": transfer["@id"],
                }
                if negotiation:
                    edr["contractNegotiationId"] = negotiation["@id"]
                self.add("edrs", "EndpointDataReferenceEntry", transfer["@id"], edr)

        return self.settle_later(transfer, settle)

    def data_address(self, edr: JsonObject) -> JsonObject:
        provider = self.participant(edr["providerId"])
        endpoint, kind = f"{self.space.url}/{provider.side}/public", "https://w3id.org/idsa/v4.1/HTTP"
        return {
            "@type": "DataAddress",
            "type": kind,
            "endpointType": kind,
            "flowType": "PULL",
            "endpoint": endpoint,
            "authorization": token("access", edr["@id"]),
            "tx-auth:refreshToken": token("refresh", edr["@id"]),
            "tx-auth:refreshEndpoint": endpoint + "/token",
            "tx-auth:refreshAudience": provider.did,
            "tx-auth:expiresIn": "300",
            "@context": CONTEXT,
        }


def created(entity: JsonObject) -> Reply:
    return {
        "json": {"@type": "IdResponse", "@id": entity["@id"], "createdAt": entity["createdAt"], "@context": CONTEXT}
    }


def token(kind: str, transfer_id: str) -> str:
    return transfer_id.replace("transfer", kind + "-token")
