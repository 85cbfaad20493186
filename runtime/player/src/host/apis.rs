//! The `apis` and `schemas` imports.

use std::sync::Arc;

use serde_json::Value;
use testlab_compiler::plan::Api;
use testlab_contract::Failure;
use testlab_mask::Masker;
use testlab_sandbox::{SchemaSource, Violation};

use super::StepHost;
use crate::apis;
use crate::off_runtime::off_runtime_if;

const MOST_VIOLATIONS: usize = 50;
const LONGEST_RECEIVED: usize = 80;

impl StepHost {
    pub(super) fn api(&self, id: &str) -> Result<&Arc<Api>, Failure> {
        apis::named(&self.frame.context().program.plan, id).map(|(_, api)| api)
    }

    pub(super) fn describe_operations(&self, id: &str, name: Option<&str>) -> Result<String, Failure> {
        let api = self.api(id)?;
        let described = match name {
            Some(name) => serde_json::to_string(&api.operations()[api.position_of(name).map_err(Failure::authoring)?]),
            None => serde_json::to_string(api.operations()),
        };
        described.map_err(|cause| Failure::engine(format!("an operation cannot be written as JSON: {cause}")))
    }

    pub(super) async fn find_violations(
        &self,
        source: SchemaSource,
        subject: Value,
        formats: bool,
    ) -> Result<(Vec<Violation>, usize), Failure> {
        let (of_api, inline) = match source {
            SchemaSource::OfApi { api, pointer } => {
                (Some(self.api(&api)?.schema_at(&pointer).map_err(Failure::authoring)?), Value::Null)
            }
            SchemaSource::Inline(schema) => (None, schema),
        };
        // A component that is not built in must not learn from a mask which of its guesses is a secret.
        let (frame, quotes) = (Arc::clone(&self.frame), self.guest.is_built_in());
        let find = move || {
            let (context, schema) = (frame.context(), of_api.as_ref().map_or(&inline, |schema| &schema.json));
            let found = context.checker.violations(schema, &subject, formats)?;
            let violation = |it: &testlab_language::Violation| Violation {
                schema_location: (of_api.as_ref())
                    .map_or_else(|| format!("#{}", it.schema_pointer), |schema| schema.location(&it.schema_pointer)),
                received: received(quotes.then_some(&context.masker), &subject, &it.pointer),
                pointer: it.pointer.clone(),
                keyword: it.keyword.clone(),
                message: it.message.clone(),
            };
            Ok((found.iter().take(MOST_VIOLATIONS).map(violation).collect(), found.len()))
        };
        off_runtime_if(true, find).await
    }
}

/// The start of the value at `pointer`. It is masked before it is cut, so that no part of a secret stays.
fn received(masker: Option<&Arc<Masker>>, subject: &Value, pointer: &str) -> String {
    let value = subject.pointer(pointer).unwrap_or(&Value::Null);
    let Some(masker) = masker else { return testlab_language::kind(value).to_owned() };
    if pointer.split('/').any(|name| masker.is_secret_name(name)) {
        return testlab_mask::MASK.to_owned();
    }
    masker.for_tck().value(value).to_string().chars().take(LONGEST_RECEIVED).collect()
}
