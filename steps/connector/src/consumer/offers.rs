//! A flow with no filter takes whatever offer comes first, which may be anyone's.

use testlab_dataspace::Criterion;
use testlab_sdk::contract::annotation::Omission;
use testlab_sdk::prelude::*;
use testlab_sdk::rules;

const UNFILTERED: &str = "with no `filters` this step takes whichever offer comes first; name the asset, or write \
                          `allow_any_offer: true`";

#[derive(Deserialize, JsonSchema)]
pub(super) struct Wanted {
    /// Conditions that the asset must meet.
    #[serde(default)]
    pub filters: Vec<Criterion>,
    /// Says that with no `filters` any offer will do. Without it that is doubtful, and fails by exact rules.
    #[serde(default)]
    pub allow_any_offer: bool,
}

impl Wanted {
    pub fn contract(contract: Contract) -> Contract {
        let unless_written = vec!["filters".to_owned(), "allow_any_offer".to_owned()];
        super::sealing_contract(contract).omission(Omission {
            message: UNFILTERED.to_owned(),
            unless_written,
            ..Omission::default()
        })
    }

    pub fn filters(self) -> Result<Vec<Criterion>> {
        if self.filters.is_empty() && !self.allow_any_offer {
            if rules::mode().enforces_exact() {
                return Err(Failure::authoring(UNFILTERED).with_code("OFFER_FILTER_MISSING"));
            }
            rules::doubt(UNFILTERED);
        }
        Ok(self.filters)
    }
}
