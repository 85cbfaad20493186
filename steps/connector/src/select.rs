use std::collections::BTreeSet;

use testlab_dataspace::catalog::{Dataset, Offer};
use testlab_dataspace::jsonld::listed;
use testlab_sdk::contract::{Checkpoint, CheckpointKind, Direction};
use testlab_sdk::operator::{Action, Choice, Presentation, Question};
use testlab_sdk::prelude::*;

/// Asks the operator to choose one of the offers in a catalog's datasets.
#[derive(Deserialize, JsonSchema)]
pub struct SelectOffer {
    /// The `datasets` of a catalog step, or a single dataset.
    #[schemars(extend("type" = ["array", "object"]))]
    datasets: Value,
    /// Takes a lone offer without asking.
    #[schemars(extend("default" = true))]
    auto_select_single: bool,
    /// Seconds that the operator has to choose.
    #[schemars(extend("default" = 300, "exclusiveMinimum" = 0))]
    timeout_s: Seconds,
    /// Tells the operator what the choice is for.
    action: Option<Action>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SelectedBy {
    Operator,
    Single,
}

#[derive(Serialize, JsonSchema)]
pub struct Selected {
    /// `operator`, or `single` if there was nothing to ask.
    selected_by: SelectedBy,
    /// The chosen asset.
    asset_id: String,
    /// The id of the chosen offer.
    offer_id: Option<String>,
    /// That offer, which `negotiate` takes as `policy`.
    #[schemars(with = "Map<String, Value>")]
    policy: Value,
    /// The asset's dataset, with all its offers.
    #[schemars(with = "Map<String, Value>")]
    dataset: Value,
}

struct Candidate<'a> {
    asset_id: &'a str,
    offer: Offer<'a>,
    /// Among the dataset's offers, from 1.
    position: usize,
}

impl Step for SelectOffer {
    const ID: &str = "connector/datasets/select";
    type Output = Selected;

    fn contract(contract: Contract) -> Contract {
        contract.needs(&[Need::Operator]).checkpoint(Checkpoint {
            direction: Direction::Internal,
            kind: CheckpointKind::Select,
            via: None,
            timeout_parameter: Some("timeout_s".to_owned()),
            action_parameter: Some("action".to_owned()),
        })
    }

    fn run(self) -> Result<Selected> {
        let candidates: Vec<Candidate<'_>> = Dataset::all(listed(&self.datasets)).flat_map(candidates_in).collect();
        let (selected_by, chosen) = match candidates.as_slice() {
            [] => return Err(Failure::sut("no dataset has both an id and an offer, so there is nothing to choose")),
            [only] if self.auto_select_single => (SelectedBy::Single, only),
            all => {
                let question = Question {
                    presentation: Presentation::CatalogOffers,
                    choices: choices(all),
                    timeout: self.timeout_s,
                    action: self.action,
                };
                (SelectedBy::Operator, &all[operator::choose(&question)?])
            }
        };
        Ok(Selected {
            selected_by,
            asset_id: chosen.asset_id.to_owned(),
            offer_id: chosen.offer.id().map(str::to_owned),
            policy: chosen.offer.policy.clone(),
            dataset: chosen.offer.dataset.0.clone(),
        })
    }
}

fn candidates_in(dataset: Dataset<'_>) -> impl Iterator<Item = Candidate<'_>> {
    let numbered = dataset.offers().zip(1..);
    numbered.filter_map(move |(offer, position)| Some(Candidate { asset_id: dataset.asset_id()?, offer, position }))
}

fn choices(candidates: &[Candidate<'_>]) -> Vec<Choice> {
    let mut taken = BTreeSet::new();
    let choice = |(&Candidate { asset_id, offer, position }, number): (&Candidate<'_>, usize)| {
        let mut id = format!("{asset_id}::{}", offer.id().map_or_else(|| position.to_string(), str::to_owned));
        while !taken.insert(id.clone()) {
            id = format!("{id}#{number}");
        }
        let count = offer.dataset.offers().count();
        let details = json!({
            "asset_id": asset_id,
            "offer_id": offer.id(),
            "offer_index": position,
            "offer_count": count,
            "policy": offer.policy,
            "properties": offer.dataset.properties(),
        });
        let description = (count > 1).then(|| format!("offer {position} of {count}"));
        Choice { id, label: asset_id.to_owned(), description, details }
    };
    candidates.iter().zip(1..).map(choice).collect()
}
