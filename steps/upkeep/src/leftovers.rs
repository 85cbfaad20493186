//! What carries a run's prefix on a connector, and its removal.

use std::collections::BTreeSet;

use testlab_dataspace::jsonld::{self, Vocabulary};
use testlab_dataspace::{Collection, Connector, Order, Refusal, management_contract};
use testlab_sdk::prelude::*;

const TIMEOUT: Seconds = Seconds(30.0);
const MOST_PAGES: usize = 1000;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Side {
    Engine,
    Sut,
}

impl Side {
    fn connector(self) -> Result<Connector> {
        let connector = match self {
            Self::Engine => Connector::engine()?,
            Self::Sut => Connector::sut()?,
        };
        Ok(connector.with_timeout(TIMEOUT))
    }
}

/// In the order of removal, which ends the offer first.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    ContractDefinition,
    Agreement,
    Policy,
    Asset,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Leftover {
    kind: Kind,
    id: String,
    run_id: String,
    /// In milliseconds since 1970.
    created_at: Option<i64>,
}

/// Lists what runs have left on a connector. An asset that an agreement names cannot be deleted, so it is represented by
/// its agreements that are in force.
#[derive(Deserialize, JsonSchema)]
pub struct ListLeftovers {
    /// Whose connector.
    side: Side,
}

#[derive(Serialize, JsonSchema)]
pub struct Leftovers {
    leftovers: Vec<Leftover>,
}

impl Step for ListLeftovers {
    const ID: &str = "upkeep/list_leftovers";
    type Output = Leftovers;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Leftovers> {
        let connector = self.side.connector()?;
        let all = |collection: Collection| {
            let rows = connector.list(collection, &[], Order::Ascending("id"), MOST_PAGES)?;
            rows.map_err(|refusal| refusal.blame(Origin::Infrastructure, &format!("list {}", collection.path())))
        };
        let (mut assets, mut agreements) = (all(Collection::Assets)?, all(Collection::Agreements)?);
        let asset_of = |row: &Value| Vocabulary::EDC.text(row, "assetId").unwrap_or_default().to_owned();
        let own: BTreeSet<&str> = assets.iter().filter_map(jsonld::id).collect();
        agreements.retain(|row| own.contains(&*asset_of(row)));
        let pinned: BTreeSet<String> = agreements.iter().map(asset_of).collect();
        assets.retain(|row| jsonld::id(row).is_none_or(|id| !pinned.contains(id)));
        // Only a Tractus-X connector retires agreements.
        match connector.retired(MOST_PAGES)? {
            Ok(retired) => agreements.retain(|row| !retired.iter().any(|id| jsonld::id(row) == Some(id))),
            Err(_) => agreements.clear(),
        }
        let kinds = [
            (Kind::ContractDefinition, all(Collection::ContractDefinitions)?),
            (Kind::Agreement, agreements),
            (Kind::Policy, all(Collection::Policies)?),
            (Kind::Asset, assets),
        ];
        let leftovers = kinds.iter().flat_map(|(kind, rows)| rows.iter().filter_map(|row| Leftover::of(*kind, row)));
        Ok(Leftovers { leftovers: leftovers.collect() })
    }
}

impl Leftover {
    fn of(kind: Kind, row: &Value) -> Option<Self> {
        let (id, number) = (jsonld::id(row)?, |term| Vocabulary::EDC.member(row, term)?.as_i64());
        let (prefixed, created_at) = match kind {
            Kind::Agreement => {
                (Vocabulary::EDC.text(row, "assetId")?, number("contractSigningDate").map(|it| it.saturating_mul(1000)))
            }
            _ => (id, number("createdAt")),
        };
        // An id is handed back as a parameter, in which this would be a reference.
        if id.contains("${{") {
            return None;
        }
        let (run_id, _) = prefixed.strip_prefix("testlab:")?.split_once(':')?;
        Some(Self { kind, id: id.to_owned(), run_id: run_id.to_owned(), created_at })
    }

    /// Why it is still there, if it is.
    fn remove(&self, connector: &Connector) -> Result<Option<String>> {
        let delete = |collection: Collection| connector.send("DELETE", &collection.item(&self.id)?, None);
        let answer = match self.kind {
            Kind::ContractDefinition => delete(Collection::ContractDefinitions)?,
            Kind::Agreement => connector.retire(&self.id, "Left by a run that did not end")?,
            Kind::Policy => delete(Collection::Policies)?,
            Kind::Asset => delete(Collection::Assets)?,
        };
        Ok(match answer {
            Ok(reply) if reply.is_success() || reply.status == 404 => None,
            Ok(reply) => Some(Refusal::of_status(&reply).message),
            Err(refusal) => Some(refusal.message),
        })
    }
}

/// Deletes resources and retires agreements, in the order given.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveLeftovers {
    /// Whose connector.
    side: Side,
    /// What `upkeep/list_leftovers` gave.
    leftovers: Vec<Leftover>,
}

#[derive(Serialize, JsonSchema)]
pub struct Removal {
    /// For each, why it is still there.
    refusals: Vec<Option<String>>,
}

impl Step for RemoveLeftovers {
    const ID: &str = "upkeep/remove_leftovers";
    type Output = Removal;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Removal> {
        let connector = self.side.connector()?;
        Ok(Removal {
            refusals: self.leftovers.iter().map(|leftover| leftover.remove(&connector)).collect::<Result<_>>()?,
        })
    }
}
