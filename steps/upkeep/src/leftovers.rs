//! What carries a run's prefix on a connector, and its removal.

use std::collections::{BTreeMap, BTreeSet};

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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    ContractDefinition,
    Agreement,
    Policy,
    Asset,
}

#[derive(Serialize, JsonSchema)]
struct Leftover {
    kind: Kind,
    id: String,
    run_id: String,
    /// In milliseconds since 1970.
    created_at: Option<i64>,
    /// Why the connector did not remove it.
    refusal: Option<String>,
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
        Ok(Leftovers { leftovers: on(&self.side.connector()?)? })
    }
}

fn on(connector: &Connector) -> Result<Vec<Leftover>> {
    let unlisted = |what: &str, refusal: Refusal| refusal.blame(Origin::Infrastructure, &format!("list {what}"));
    let all = |collection: Collection| {
        let rows = connector.list(collection, &[], Order::Ascending("id"), MOST_PAGES)?;
        rows.map_err(|refusal| unlisted(collection.path(), refusal))
    };
    let (mut assets, mut agreements) = (all(Collection::Assets)?, all(Collection::Agreements)?);
    let asset_of = |row: &Value| Vocabulary::EDC.text(row, "assetId").unwrap_or_default().to_owned();
    let own: BTreeSet<&str> = assets.iter().filter_map(jsonld::id).collect();
    agreements.retain(|row| own.contains(&*asset_of(row)));
    let pinned: BTreeSet<String> = agreements.iter().map(asset_of).collect();
    assets.retain(|row| jsonld::id(row).is_none_or(|id| !pinned.contains(id)));
    match connector.retired(MOST_PAGES)?.map(BTreeSet::from_iter) {
        Ok(retired) => agreements.retain(|row| jsonld::id(row).is_none_or(|id| !retired.contains(id))),
        // Only a Tractus-X connector retires agreements.
        Err(refusal) if matches!(refusal.status, 404 | 405) => agreements.clear(),
        Err(refusal) => return Err(unlisted("the retired agreements", refusal)),
    }
    let kinds = [
        (Kind::ContractDefinition, all(Collection::ContractDefinitions)?),
        (Kind::Agreement, agreements),
        (Kind::Policy, all(Collection::Policies)?),
        (Kind::Asset, assets),
    ];
    Ok(kinds.iter().flat_map(|(kind, rows)| rows.iter().filter_map(|row| Leftover::of(*kind, row))).collect())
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
        let (run_id, _) = prefixed.strip_prefix("testlab:")?.split_once(':')?;
        let is_a_run = !run_id.is_empty() && run_id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        is_a_run.then(|| Self { kind, id: id.to_owned(), run_id: run_id.to_owned(), created_at, refusal: None })
    }

    /// What the connector says against it, if anything.
    fn remove(&self, connector: &Connector) -> Result<Option<String>> {
        let segment = self.id.replace('%', "%25");
        let delete = |collection: Collection| connector.send("DELETE", &collection.item(&segment)?, None);
        let answer = match self.kind {
            Kind::ContractDefinition => delete(Collection::ContractDefinitions)?,
            Kind::Agreement => connector.retire(&self.id, "Left by a run that did not end")?,
            Kind::Policy => delete(Collection::Policies)?,
            Kind::Asset => delete(Collection::Assets)?,
        };
        Ok(match answer {
            Ok(reply) if reply.is_success() => None,
            Ok(reply) => Some(Refusal::of_status(&reply).message),
            Err(refusal) => Some(refusal.message),
        })
    }
}

/// Removes what these runs have left, and gives what is still there. It lists for itself, since an id that has been
/// through a record may have a mask in it.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveLeftovers {
    /// Whose connector.
    side: Side,
    /// Their ids.
    runs: Vec<String>,
}

impl Step for RemoveLeftovers {
    const ID: &str = "upkeep/remove_leftovers";
    type Output = Leftovers;

    fn contract(contract: Contract) -> Contract {
        management_contract(contract)
    }

    fn run(self) -> Result<Leftovers> {
        let connector = self.side.connector()?;
        let of_runs = || Ok::<_, Failure>(on(&connector)?.into_iter().filter(|it| self.runs.contains(&it.run_id)));
        let mut refusals = BTreeMap::new();
        for leftover in of_runs()? {
            refusals.insert((leftover.kind, leftover.id.clone()), leftover.remove(&connector)?);
        }
        let kept = |it: Leftover| Leftover { refusal: refusals.remove(&(it.kind, it.id.clone())).flatten(), ..it };
        Ok(Leftovers { leftovers: of_runs()?.map(kept).collect() })
    }
}
