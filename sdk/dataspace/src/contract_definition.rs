use testlab_sdk::prelude::*;

use crate::jsonld::{EDC, Vocabulary, edc_context};
use crate::{Criterion, Scope};

/// Offers the assets that a selector picks, under two policies.
#[derive(Clone, Debug)]
pub struct ContractDefinition {
    /// Decides who sees the offer.
    pub access_policy_id: String,
    /// The terms of the offer.
    pub contract_policy_id: String,
    /// What the assets must meet.
    pub selector: Vec<Criterion>,
}

impl ContractDefinition {
    /// The body of `POST /v3/contractdefinitions`. The ids that it refers to are put in `scope`, and the selector is
    /// confined to it, so that a test cannot offer assets that its run did not create.
    pub fn body(self, id: &str, scope: &Scope) -> Value {
        let confinement = Criterion {
            operand_left: format!("{EDC}id"),
            operator: "like".to_owned(),
            operand_right: json!(format!("{}%", scope.prefix())),
        };
        let selector = self.selector.into_iter().map(|criterion| scoped(criterion, scope)).chain([confinement]);
        json!({
            "@context": edc_context(),
            "@type": "ContractDefinition",
            "@id": id,
            "accessPolicyId": scope.apply(&self.access_policy_id),
            "contractPolicyId": scope.apply(&self.contract_policy_id),
            "assetsSelector": selector.map(|criterion| criterion.to_wire()).collect::<Value>(),
        })
    }
}

fn scoped(mut criterion: Criterion, scope: &Scope) -> Criterion {
    if let Value::String(id) = &mut criterion.operand_right
        && criterion.operator == "="
        && Vocabulary::EDC.term(&criterion.operand_left) == "id"
    {
        *id = scope.apply(id);
    }
    criterion
}
