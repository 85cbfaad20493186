"""Catalogs and their offers, in the shapes of DSP 2025-1 and DSP 0.8."""

from typing import NamedTuple

from harness import Json, JsonObject

from stand_in.jsonld import CONTEXT, EDC, PREFIXES, compact, iri, listed, properties

CONTEXT_0_8 = CONTEXT | {
    "dct": PREFIXES["dct"],
    "dcat": "http://www.w3.org/ns/dcat#",
    "dspace": "https://w3id.org/dspace/v0.8/",
    "cx-policy": "https://w3id.org/catenax/policy/",
}
CONTEXT_2025 = [
    "https://w3id.org/catenax/2025/9/policy/context.jsonld",
    "https://w3id.org/dspace/2025/1/context.jsonld",
    "https://w3id.org/edc/dspace/v0.0.1",
]
RULES = ("permission", "prohibition", "obligation")
NESTING_KEYS = ("constraint", "and", "or")


class Listing(NamedTuple):
    asset: JsonObject
    policies_by_offer: dict[str, JsonObject]


def catalog_2025(listings: list[Listing], participant_id: str, address: str) -> JsonObject:
    service = {"@id": "service-1", "@type": "DataService", "endpointURL": address}
    datasets = [
        {
            "@id": asset["@id"],
            "@type": "Dataset",
            "hasPolicy": [offer_2025(offer_id, policy) for offer_id, policy in offers.items()],
            "distribution": [{"@type": "Distribution", "format": "HttpData-PULL", "accessService": service}],
            **shown_properties(asset, "edc:"),
        }
        for asset, offers in listings
    ]
    return {
        "@id": "catalog-1",
        "@type": "Catalog",
        **({"dataset": datasets} if datasets else {}),
        "service": [service],
        "participantId": participant_id,
        "@context": CONTEXT_2025,
    }


def catalog_0_8(listings: list[Listing], participant_id: str, address: str) -> JsonObject:
    service = {"@id": "service-1", "@type": "dcat:DataService", "dcat:endpointURL": address}
    distribution = {"@type": "dcat:Distribution", "dct:format": {"@id": "HttpData-PULL"}, "dcat:accessService": service}
    datasets = [
        {
            "@id": asset["@id"],
            "@type": "dcat:Dataset",
            "odrl:hasPolicy": compact([offer_0_8(offer_id, policy) for offer_id, policy in offers.items()]),
            "dcat:distribution": distribution,
            **shown_properties(asset, ""),
        }
        for asset, offers in listings
    ]
    return {
        "@id": "catalog-1",
        "@type": "dcat:Catalog",
        "dcat:dataset": compact(datasets),
        "dcat:service": service,
        "dspace:participantId": participant_id,
        "@context": CONTEXT_0_8,
    }


def shown_properties(asset: JsonObject, edc_prefix: str) -> JsonObject:
    """An asset's properties as a catalog spells them; namespaces that its context lacks stay as full IRIs."""
    return {
        key.replace(EDC, edc_prefix).replace(PREFIXES["dct"], "dct:"): value for key, value in properties(asset).items()
    }


def usage_policy(conditions: list[str]) -> JsonObject:
    """["Membership eq active", ...] as ODRL."""
    atoms = [
        {"leftOperand": left, "operator": operator, "rightOperand": right.split(",")}
        for left, operator, right in map(str.split, conditions)
    ]
    permission: JsonObject = {"action": "use"}
    if atoms:
        permission["constraint"] = atoms[0] if len(atoms) == 1 else {"and": atoms}
    return {"permission": [permission]}


def offer_2025(offer_id: str, policy: JsonObject) -> JsonObject:
    """Bare terms; rules and constraints are always lists, and empty ones are left out."""

    def nodes(value: Json) -> list[JsonObject]:
        return [
            {key: nodes(inner) if key in NESTING_KEYS else compact(inner) for key, inner in node.items()}
            for node in listed(value)
        ]

    return {"@id": offer_id, "@type": "Offer", **{rule: nodes(policy[rule]) for rule in RULES if policy.get(rule)}}


def offer_0_8(offer_id: str, policy: JsonObject) -> JsonObject:
    """Prefixed terms, IRIs as objects, and a lone element in place of a list of one."""

    def term(key: str, value: Json) -> Json:
        if key in NESTING_KEYS:
            return nodes(value)
        prefix = {"action": "odrl:", "operator": "odrl:", "leftOperand": "cx-policy:"}.get(key)
        return {"@id": iri(value) if ":" in iri(value) else prefix + iri(value)} if prefix else compact(value)

    def node(value: JsonObject) -> JsonObject:
        bare = {key.removeprefix("odrl:"): inner for key, inner in value.items() if not key.startswith("@")}
        return {"odrl:" + key: term(key, inner) for key, inner in bare.items()}

    def nodes(value: Json) -> Json:
        return compact([node(item) for item in listed(value)])

    return {"@id": offer_id, "@type": "odrl:Offer", **{"odrl:" + rule: nodes(policy.get(rule)) for rule in RULES}}
