//! Assets as tests describe them.

use testlab_sdk::prelude::*;

use crate::jsonld::{self, AAS_SEMANTICS, ASSET_PREFIXES, EDC};

const VERSION: &str = "cx-common:version";
const SEMANTIC_ID: &str = "aas-semantics:semanticId";
/// The properties that the default prefixes cover.
const STANDARD_PROPERTIES: [&str; 3] = ["dct:type", "dct:subject", VERSION];

/// The value of a `config/connector/asset` variable. Other keys are ignored.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AssetConfig {
    /// The id, before it is scoped.
    pub asset_id: Option<String>,
    /// A property, and the source of the id if there is none.
    pub name: Option<String>,
    /// The backend that the data plane calls.
    pub base_url: Option<String>,
    /// The IRI of the asset's type.
    pub dct_type: Value,
    /// The IRI of its subject.
    pub dct_subject: Value,
    /// The version of its API; 3.0 by default.
    pub version: Value,
    /// The IRI of its aspect model.
    pub semantic_id: Value,
    /// What the catalog shows.
    pub properties: Map<String, Value>,
    /// What only the provider sees.
    pub private_properties: Map<String, Value>,
    /// Further members of the data address, such as `proxyPath`.
    pub proxy_params: Map<String, Value>,
    /// Headers that the data plane sends to the backend.
    pub headers: Map<String, Value>,
    /// The JSON-LD context, written as `@context` or `context`.
    #[serde(skip)]
    pub context: Option<Value>,
}

impl AssetConfig {
    /// Reads a config, bare or inside `{asset: …}`.
    pub fn read(config: &Value) -> Result<Self> {
        let config = config.get("asset").filter(|inner| inner.is_object()).unwrap_or(config);
        let members = config.as_object().ok_or_else(|| Failure::authoring("`asset` must be an object"))?;
        let given: Value = members.iter().filter(|(_, value)| is_given(value)).map(|(k, v)| (k, v.clone())).collect();
        let context = given.get("@context").or_else(|| given.get("context")).cloned();
        if context.as_ref().is_some_and(redefines_properties) {
            return Err(Failure::authoring("the asset's context may not redefine `properties` or `privateProperties`"));
        }
        let config: Self = serde_path_to_error::deserialize(given)
            .map_err(|error| Failure::authoring(format!("`asset.{}` is invalid: {}", error.path(), error.inner())))?;
        Ok(Self { context, ..config })
    }

    /// `asset_id`, else `name` in lower case with dashes for spaces.
    pub fn id(&self) -> Option<String> {
        let asset_id = self.asset_id.clone().filter(|id| !id.is_empty());
        asset_id.or_else(|| self.name.as_ref().map(|name| name.to_lowercase().replace(' ', "-")))
    }

    /// `properties`, with the type, subject, aspect model and version where the config gives them.
    pub fn published_properties(&self) -> Map<String, Value> {
        let mut properties = self.properties.clone();
        let references =
            [("dct:type", &self.dct_type), ("dct:subject", &self.dct_subject), (SEMANTIC_ID, &self.semantic_id)];
        for (key, value) in references.into_iter().filter(|(_, value)| is_given(value)) {
            properties.insert(key.to_owned(), reference(value));
        }
        if is_given(&self.version) {
            properties.insert(VERSION.to_owned(), self.version.clone());
        }
        properties
    }

    /// The body of `POST /v3/assets`.
    pub fn body(&self, id: &str) -> Value {
        let mut properties = self.published_properties();
        for key in ["dct:type", "dct:subject"] {
            properties.entry(key).and_modify(|value| *value = reference(value));
        }
        properties.entry(VERSION).or_insert_with(|| json!("3.0"));
        if let Some(name) = self.name.as_deref().filter(|name| !name.is_empty()) {
            properties.entry("name").or_insert_with(|| json!(name));
        }
        json!({
            "@context": self.context_for(&properties),
            "@type": "Asset",
            "@id": id,
            "properties": properties,
            "privateProperties": self.private_properties,
            "dataAddress": self.data_address(),
        })
    }

    fn context_for(&self, properties: &Map<String, Value>) -> Value {
        let mut context: Map<_, _> =
            ASSET_PREFIXES.iter().map(|(prefix, iri)| ((*prefix).into(), json!(iri))).collect();
        if properties.keys().all(|key| STANDARD_PROPERTIES.contains(&key.as_str())) {
            return self.context.clone().unwrap_or_else(|| context.into());
        }
        context.insert("@vocab".to_owned(), json!(EDC));
        context.extend(self.context.as_ref().and_then(Value::as_object).cloned().unwrap_or_default());
        if is_given(&self.semantic_id) {
            context.insert("aas-semantics".to_owned(), json!(AAS_SEMANTICS));
        }
        context.into()
    }

    fn data_address(&self) -> Value {
        let base_url = self.base_url.as_deref().unwrap_or_default();
        let mut address = json!({"@type": "DataAddress", "type": "HttpData", "baseUrl": base_url});
        for (key, value) in &self.proxy_params {
            address[key] = value.clone();
        }
        for (name, value) in &self.headers {
            address[format!("header:{name}")] = value.clone();
        }
        address
    }
}

fn is_given(value: &Value) -> bool {
    !value.is_null() && value != ""
}

fn reference(value: &Value) -> Value {
    jsonld::iri(value).map_or_else(|| value.clone(), |iri| json!({"@id": iri}))
}

/// Whether the context redefines `properties` or `privateProperties`. That could make the connector read properties as
/// a data address, which the network policy would not have checked.
fn redefines_properties(context: &Value) -> bool {
    match context {
        Value::Array(items) => items.iter().any(redefines_properties),
        Value::Object(terms) => terms.iter().any(|(term, inner)| {
            matches!(term.as_str(), "properties" | "privateProperties") || redefines_properties(inner)
        }),
        _ => false,
    }
}
