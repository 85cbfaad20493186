//! A provider's catalog, its datasets and their offers, as either release writes them.

use testlab_sdk::prelude::*;

use crate::jsonld::{self, EDC, ODRL, Vocabulary};
use crate::{Answer, Connector, Counterparty, Criterion, Release, filter_spec};

/// A connector cuts a catalog off at this many datasets unless it is given a limit, and does not say so.
const USUAL_LIMIT: usize = 50;
const NO_LIMIT: i32 = i32::MAX;

/// A catalog as it was received.
#[derive(Clone, Debug)]
pub struct Catalog(pub Value);

/// One asset in a catalog.
#[derive(Clone, Copy, Debug)]
pub struct Dataset<'a>(pub &'a Value);

/// One of the policies under which a dataset can be had.
#[derive(Clone, Copy, Debug)]
pub struct Offer<'a> {
    /// What is offered.
    pub dataset: Dataset<'a>,
    /// The offer as the provider wrote it, which is how a negotiation must repeat it.
    pub policy: &'a Value,
}

impl Catalog {
    /// The datasets, whether the catalog has a list of them, a single one or none.
    pub fn datasets(&self) -> impl Iterator<Item = Dataset<'_>> {
        Dataset::all(Vocabulary::DCAT.list(&self.0, "dataset"))
    }

    /// A copy of the datasets, for a step's output.
    pub fn dataset_list(&self) -> Vec<Value> {
        self.datasets().map(|dataset| dataset.0.clone()).collect()
    }

    /// Every offer of every dataset, in order.
    pub fn offers(&self) -> impl Iterator<Item = Offer<'_>> {
        self.datasets().flat_map(Dataset::offers)
    }

    /// The id by which the provider calls itself, in either protocol.
    pub fn provider_id(&self) -> Option<&str> {
        self.participant_id().or_else(|| self.0.get("dspace:participantId").and_then(jsonld::iri))
    }

    /// The id by which a saturn provider calls itself.
    pub fn participant_id(&self) -> Option<&str> {
        self.0.get("participantId").and_then(jsonld::iri)
    }
}

impl<'a> Dataset<'a> {
    /// The objects among `values`.
    pub fn all(values: &'a [Value]) -> impl Iterator<Item = Self> {
        values.iter().filter(|value| value.is_object()).map(Self)
    }

    /// The asset's `id` property, else the dataset's `@id`.
    pub fn asset_id(self) -> Option<&'a str> {
        Vocabulary::EDC.text(self.0, "id").or_else(|| jsonld::id(self.0))
    }

    /// The id to negotiate for: the dataset's `@id`, else the asset's `id` property.
    pub fn target(self) -> Option<&'a str> {
        jsonld::id(self.0).or_else(|| self.asset_id())
    }

    /// Whether `iri` is its `dct:type`, or one of them.
    pub fn has_type(self, iri: &str) -> bool {
        let types = Vocabulary::DCT.qualified_member(self.0, "type").map_or(&[][..], jsonld::listed);
        types.iter().any(|kind| jsonld::iri(kind) == Some(iri))
    }

    /// Its offers, in order.
    pub fn offers(self) -> impl Iterator<Item = Offer<'a>> {
        let policies = Vocabulary::ODRL.list(self.0, "hasPolicy").iter().filter(|policy| policy.is_object());
        policies.map(move |policy| Offer { dataset: self, policy })
    }

    /// What the provider says about the asset: everything but ids, offers, distributions and JSON-LD's own keys.
    pub fn properties(self) -> Map<String, Value> {
        let is_structure = |key: &str| {
            matches!(key, "@id" | "@type" | "@context")
                || Vocabulary::EDC.term(key) == "id"
                || Vocabulary::ODRL.term(key) == "hasPolicy"
                || Vocabulary::DCAT.term(key) == "distribution"
        };
        let members = self.0.as_object().into_iter().flatten();
        members.filter(|(key, _)| !is_structure(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
    }
}

impl<'a> Offer<'a> {
    /// The offer's `@id`.
    pub fn id(self) -> Option<&'a str> {
        jsonld::id(self.policy)
    }
}

impl Connector {
    /// Asks `provider` for all the datasets that meet every one of `filters`.
    pub fn catalog(&self, provider: &Counterparty, filters: &[Criterion]) -> Result<Catalog> {
        let task = format!("read the catalog of {}", provider.address);
        let catalog = self.call_on(provider, &task, || self.request_catalog(provider, filters))?;
        self.remember(provider, &catalog)?;
        Ok(catalog)
    }

    /// As [`catalog`](Self::catalog), for a caller that judges a refusal itself.
    pub fn request_catalog(&self, provider: &Counterparty, filters: &[Criterion]) -> Answer<Catalog> {
        let ask = |query: Value| -> Answer<Catalog> {
            let request = json!({
                "@context": {"edc": EDC, "odrl": ODRL, "dct": "https://purl.org/dc/terms/"},
                "@type": "CatalogRequest",
                "counterPartyId": provider.id,
                "additionalScopes": [],
                "querySpec": query,
            });
            Ok(self.post("/v3/catalog/request", &provider.direct(request, self)?)?.map(Catalog))
        };
        let unfiltered = filters.is_empty() && self.release() == Release::Saturn;
        match ask(if unfiltered { json!({}) } else { filter_spec(filters) })? {
            Ok(catalog) if catalog.datasets().count() == USUAL_LIMIT => {
                // One request, since pages of an unsorted list could overlap or leave a gap.
                let mut query = filter_spec(filters);
                query["limit"] = json!(NO_LIMIT);
                ask(query)
            }
            answer => Ok(answer),
        }
    }
}
