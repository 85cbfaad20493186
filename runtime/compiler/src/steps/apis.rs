//! What a step or a check says of an API file.

use std::sync::Arc;

use testlab_contract::Step;
use testlab_contract::annotation::ApiUse;
use testlab_language::{references, whole_reference};
use testlab_openapi::Api;
use testlab_yaml::Node;

use super::planner::Planner;
use crate::shape::Fields;

impl Planner<'_> {
    /// The file that `node` refers to, if it has loaded.
    fn api_at(&self, node: &Node) -> Option<&Arc<Api>> {
        let id = whole_reference(node.as_str()?)?.written.strip_prefix("env.apis.")?;
        self.context.model.apis.get(id)?.loaded.as_ref()
    }

    pub(super) fn check_api_parameters(&self, contract: &Step, with: &Fields<'_>) {
        let written = |role| {
            let names = with.map.keys().filter(move |name| contract.api_use(name) == Some(role));
            names.filter_map(|name| with.get(name))
        };
        let Some(document) = written(ApiUse::Document).next() else { return };
        if document.as_str().and_then(whole_reference).is_none() {
            self.faults.rule(
                document.span,
                "this is no API file; declare one under `env.apis`, and write `${{ env.apis.ID }}`",
            );
        }
        let Some(api) = self.api_at(document) else { return };
        for node in written(ApiUse::Operation).flat_map(|node| node.as_list().unwrap_or(std::slice::from_ref(node))) {
            let name = node.as_str().filter(|name| references(name).next().is_none() && !self.faults.is_flooded());
            if let Some(Err(message)) = name.map(|name| api.position_of(name)) {
                self.faults.rule(node.span, message);
            }
        }
    }

    /// For `validate/schema`. Says whether its schema is one of an API.
    pub(super) fn check_api_schema(&self, with: &Fields<'_>) -> bool {
        let schema = with.get("schema");
        if let Some((node, api)) = schema.and_then(|node| Some((node, self.api_at(node)?))) {
            let remedy =
                format!("write `api: ${{{{ env.apis.{} }}}}`, and the name of one of its schemas here", api.id);
            self.faults.rule(node.span, format!("a whole API file as a schema accepts anything; {remedy}"));
        }
        let Some(api) = with.get("api").and_then(|node| self.api_at(node)) else { return false };
        let fault = match schema.and_then(Node::as_str) {
            Some(name) if references(name).next().is_some() => None,
            Some(name) => api.schema_named(name, false).err(),
            None => Some("with `api`, `schema` is a name under its `components.schemas`".to_owned()),
        };
        fault.inspect(|message| self.faults.rule(with.key_span("schema"), message));
        true
    }
}
