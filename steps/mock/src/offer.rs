//! How a system under test finds the offer that leads to a mock.

use testlab_dataspace::asset::AssetConfig;
use testlab_dataspace::{Criterion, Scope, binding, jsonld};
use testlab_sdk::prelude::*;

pub const READS: [&str; 2] =
    ["infrastructure.engine.connector.dsp_url", "infrastructure.engine.connector.participant_id"];

/// The offer for the asset `asset_id`, or if that is empty for the one that `asset` names.
pub fn describe(asset_id: &str, asset: &Value) -> Result<Value> {
    let config = AssetConfig::read(asset)?;
    let asset_id = Some(asset_id).filter(|id| !id.is_empty()).or(config.asset_id.as_deref()).ok_or_else(|| {
        Failure::authoring("the wait does not know its asset. Give `asset_id`, or an `asset` that has one")
    })?;
    let asset_id = Scope::current().apply(asset_id);
    let properties = config.published_properties();
    let mut filters: Vec<_> = properties.iter().filter_map(|(key, value)| filter(key, value)).collect();
    if filters.is_empty() {
        filters.push(Criterion::asset_id(&asset_id));
    }
    Ok(json!({
        "asset_id": asset_id,
        "dsp_url": binding::field("engine.connector", "dsp_url")?,
        "participant_id": binding::field("engine.connector", "participant_id")?,
        "properties": properties,
        "catalog_filters": filters.iter().map(Criterion::to_wire).collect::<Vec<_>>(),
    }))
}

fn filter(key: &str, value: &Value) -> Option<Criterion> {
    let iri = jsonld::expand(key)?;
    match value {
        Value::String(_) | Value::Number(_) => Some(Criterion::equals(format!("'{iri}'"), value.clone())),
        _ => Some(Criterion::equals(format!("'{iri}'.'@id'"), value.get("@id")?.as_str()?)),
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn filters(asset: Value) -> Vec<(String, Value)> {
        let _host = TestHost::new();
        let offer = describe("", &asset).unwrap();
        assert!(!offer.to_string().contains("hush"));
        let filters = offer["catalog_filters"].as_array().unwrap().iter();
        filters
            .map(|filter| (filter["operandLeft"].as_str().unwrap().to_owned(), filter["operandRight"].clone()))
            .collect()
    }

    #[test]
    fn each_public_property_with_a_known_prefix_is_a_filter() {
        let asset = json!({"asset": {
            "asset_id": "a", "dct_type": "urn:type", "private_properties": {"note": "hush"},
            "properties": {"size": 3, "acme:x": "unknown", "flag": true},
        }});
        let expected = [
            ("'https://w3id.org/edc/v0.0.1/ns/size'".to_owned(), json!(3)),
            ("'http://purl.org/dc/terms/type'.'@id'".to_owned(), json!("urn:type")),
        ];
        assert_eq!(filters(asset), expected);
    }

    #[test]
    fn with_no_property_the_filter_is_the_id() {
        let expected = [("https://w3id.org/edc/v0.0.1/ns/id".to_owned(), json!("testlab:run-1:a"))];
        assert_eq!(filters(json!({"asset_id": "a"})), expected);
    }
}
