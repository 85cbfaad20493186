//! The `variables` and `assets` imports.

use std::sync::Arc;

use serde_json::Value;
use testlab_contract::Failure;
use testlab_language::{Scope, store_name};
use testlab_sandbox::AssetKind;

use super::StepHost;

impl StepHost {
    pub(super) fn read_variable(&self, written: &str) -> Result<Option<Arc<Value>>, Failure> {
        let (name, extension) = (store_name(written), &self.guest.extension);
        let is_granted = |granted: &String| store_name(granted) == name;
        if !self.guest.is_built_in() && !extension.allow.variables.iter().any(is_granted) {
            let message = format!(
                "the component `{}` may not read the variable `{written}`; to allow it, add `variables: [{written}]` \
                 to {}",
                extension.entry.name,
                extension.allow_place()
            );
            return Err(self.deny(format!("variable {written}"), Failure::denied(message)));
        }
        let found = {
            let store = self.frame.scope.store.lock();
            let scope = self.frame.scope.overlay.over(&store);
            scope.find(name).map(|found| (found.value.clone(), found.template))
        };
        let mut value = match found {
            Some((template, true)) => self.frame.resolve(&template)?,
            Some((plain, false)) => plain,
            None => return Ok(None),
        };
        crate::apis::expand(&self.frame.context().program.plan, &mut value, &self.frame.context().expansions.share())?;
        Ok(Some(self.scrubbed_shared(Arc::new(value))))
    }

    pub(super) fn read_asset(&self, kind: AssetKind, id: &str) -> Option<Vec<u8>> {
        let plan = &self.frame.context().program.plan;
        let assets = match kind {
            AssetKind::Schema => &plan.schemas,
            AssetKind::Testdata => &plan.testdata,
        };
        assets.iter().find(|asset| asset.id == id).map(|asset| asset.bytes.to_vec())
    }
}
