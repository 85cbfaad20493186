//! The API files of a run. The store and every record hold a file's summary, and only a step that wants the whole gets it.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use testlab_compiler::plan::{Api, Plan};
use testlab_contract::annotation::ApiUse;
use testlab_contract::api::SUMMARY;
use testlab_contract::{Failure, Step};
use testlab_events::{ApiCoverage, OperationCoverage};
use testlab_language::{size_within, suggestion_or_list, text};

use crate::expansions::Share;

/// The position of an API and of an operation in it, and a status that the operation answered.
#[derive(Default)]
pub(crate) struct Exercised(Mutex<BTreeSet<(usize, usize, u16)>>);

pub(crate) fn named<'p>(plan: &'p Plan, id: &str) -> Result<(usize, &'p Arc<Api>), Failure> {
    plan.apis.iter().enumerate().find(|(_, api)| api.id == id).ok_or_else(|| {
        let remedy = suggestion_or_list(id, plan.apis.iter().map(|api| api.id.as_str()));
        Failure::authoring(format!("there is no API `{id}` under `env.apis`{remedy}"))
    })
}

/// Puts each file in the place of its summary.
pub(crate) fn expand(plan: &Plan, value: &mut Value, share: &Share) -> Result<(), Failure> {
    if plan.apis.is_empty() {
        return Ok(());
    }
    if let Some(api) = plan.api_of(value) {
        share.grow(size_within(api.document(), u64::MAX).unwrap_or_default())?;
        *value = Value::clone(api.document());
        return Ok(());
    }
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| expand(plan, item, share)),
        Value::Object(members) => members.values_mut().try_for_each(|member| expand(plan, member, share)),
        _ => Ok(()),
    }
}

/// As [`expand`], but a parameter that takes an API keeps the summary, and must be one.
pub(crate) fn hand_over(plan: &Plan, contract: &Step, with: &mut Value, share: &Share) -> Result<(), Failure> {
    for (name, value) in with.as_object_mut().into_iter().flatten() {
        match contract.api_use(name) {
            Some(ApiUse::Document) if value.is_null() || plan.api_of(value).is_some() => {}
            Some(ApiUse::Document) => {
                return Err(Failure::authoring(format!("`{name}` is no API file; write `${{{{ env.apis.ID }}}}`")));
            }
            _ => expand(plan, value, share)?,
        }
    }
    Ok(())
}

/// Gives a `validate/schema` that names a schema of an API that schema.
pub(crate) fn fill_in_schema(plan: &Plan, with: &mut Value) -> Result<(), Failure> {
    if plan.api_of(&with["schema"]).is_some() {
        return Err(Failure::authoring("a whole API file as a schema accepts anything; give it as `api`"));
    }
    if let Some(api) = plan.api_of(&with["api"]) {
        let is_request = text(&with["input"]).starts_with("request");
        with["schema"] = api.schema_named(&text(&with["schema"]), is_request).map_err(Failure::authoring)?.json.clone();
        with["api"].take();
    }
    Ok(())
}

impl Exercised {
    pub fn note(&self, plan: &Plan, id: &str, operation: &str, status: u16) -> Result<(), Failure> {
        let (position, api) = named(plan, id)?;
        let operation = api.position_of(operation).map_err(Failure::authoring)?;
        self.0.lock().extend((100..1000).contains(&status).then_some((position, operation, status)));
        Ok(())
    }

    pub fn conclude(&self, plan: &Plan) -> Vec<ApiCoverage> {
        let seen = self.0.lock();
        let of_api = |(position, api): (usize, &Arc<Api>)| {
            let (mut coverage, fact) =
                (ApiCoverage::default(), |name| text(&api.summary()[SUMMARY][name]).into_owned());
            (coverage.id, coverage.title) = (fact("id"), fact("title"));
            (coverage.version, coverage.sha256) = (fact("version"), fact("sha256"));
            for (index, operation) in api.operations().iter().enumerate() {
                let statuses =
                    seen.range((position, index, 0)..=(position, index, u16::MAX)).map(|(.., status)| *status);
                let matched: Vec<_> = statuses.clone().filter_map(|it| Some(operation.response_to(it)?.0)).collect();
                let mut own = OperationCoverage::default();
                (own.id, own.route) = (operation.id.clone(), operation.route());
                (own.exercised, own.unexercised) =
                    operation.responses.keys().cloned().partition(|it| matched.contains(&&**it));
                own.undocumented = statuses.filter(|status| operation.response_to(*status).is_none()).collect();
                coverage.operations.push(own);
            }
            coverage
        };
        plan.apis.iter().enumerate().map(of_api).collect()
    }
}
