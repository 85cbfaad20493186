//! The JSON Schema of the settings. With a schema, the code that binds a step's parameters can also convert the text of
//! environment variables and write the error messages.

use serde_json::{Map, Value, json};
use testlab_contract::Limits;

use crate::{BindingId, Discovery, Side};

/// About thirty years, which can be added to the current time without overflowing any clock.
const LONGEST_SECONDS: u32 = 1_000_000_000;
/// The highest `limits.yaml_depth`. Code that reads a value recurses, so deeper values could overflow the stack.
const DEEPEST_YAML: u32 = 256;

pub(crate) fn settings() -> Value {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let (filled, texts) = (json!({"type": "string", "minLength": 1}), json!({"type": "array", "items": text}));
    let sides = json!({"type": "array", "items": {"enum": Side::ALL}});
    let allow = object([("http", &texts), ("variables", &texts), ("mocks", &flag), ("operator", &flag)]);
    object([
        ("keys_dir", &filled),
        ("trust_store_dir", &filled),
        ("storage_dir", &filled),
        ("plugins_dir", &filled),
        ("logs_dir", &filled),
        ("data_dir", &filled),
        ("require_pq_encryption", &flag),
        ("require_signature", &flag),
        ("console", &json!({"enum": ["auto", "brief", "full"]})),
        ("default_timeout_s", &seconds()),
        ("server_port", &integer(1, u16::MAX.into())),
        ("mock_public_url", &text),
        ("mock_bind", &text),
        ("server_mode", &json!({"enum": ["mock", "full"]})),
        ("api_token", &filled),
        ("allowed_hosts", &texts),
        ("max_upload_bytes", &integer(1, i64::MAX)),
        ("max_concurrent_jobs", &integer(1, 1_000_000)),
        ("max_queued_jobs", &integer(0, 1_000_000)),
        ("job_retention", &integer(1, i32::MAX.into())),
        ("network", &json!({"enum": ["open", "strict"]})),
        ("allow", &texts),
        ("deny", &texts),
        ("ca_file", &filled),
        ("client_cert", &filled),
        ("client_key", &filled),
        ("plugins", &json!({"type": "object", "additionalProperties": object([("allow", allow)])})),
        ("limits", &limits()),
        ("credential_release", &sides),
        ("binding_overrides", &sides),
        ("infrastructure", &object(Side::ALL.map(|side| (side.as_str(), capabilities(side, &text))))),
        ("vault", &object([("vault_url", &text), ("vault_token", &text), ("vault_secret_path", &text)])),
        ("library_path", &text),
    ])
}

fn limits() -> Value {
    let defaults = json!(Limits::default());
    let names = defaults.as_object().into_iter().flat_map(Map::keys).map(String::as_str);
    object(names.map(|name| match name {
        "yaml_depth" => (name, integer(1, DEEPEST_YAML.into())),
        _ if name.ends_with("_s") => (name, seconds()),
        _ => (name, integer(1, i64::MAX)),
    }))
}

fn capabilities(side: Side, text: &Value) -> Value {
    let bindings = BindingId::ALL.into_iter().filter(|id| id.side == side);
    let discovery = (side == Side::Engine).then_some(("discovery", &Discovery::FIELDS[..]));
    let all = bindings.map(|id| (id.capability.as_str(), id.fields())).chain(discovery);
    object(all.map(|(name, fields)| (name, object(fields.iter().map(|field| (*field, text))))))
}

fn object<'k>(properties: impl IntoIterator<Item = (&'k str, impl std::borrow::Borrow<Value>)>) -> Value {
    let mut schema = json!({"type": "object", "additionalProperties": false});
    schema["properties"] = properties.into_iter().map(|(key, property)| (key, property.borrow().clone())).collect();
    schema
}

fn integer(minimum: i64, maximum: i64) -> Value {
    json!({"type": "integer", "minimum": minimum, "maximum": maximum})
}

fn seconds() -> Value {
    json!({"type": "number", "exclusiveMinimum": 0, "maximum": LONGEST_SECONDS})
}
