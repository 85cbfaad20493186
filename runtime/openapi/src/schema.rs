//! One schema of a file as JSON Schema 2020-12 that stands alone.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use crate::references::{follow, pointer_of};

#[rustfmt::skip]
const SUBSCHEMAS: [&str; 15] = [
    "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "contains", "additionalProperties",
    "propertyNames", "unevaluatedItems", "unevaluatedProperties", "contentSchema",
];
const BY_NAME: [&str; 3] = ["properties", "patternProperties", "dependentSchemas"];
#[rustfmt::skip]
const ASSERTIONS: [&str; 21] = [
    "type", "enum", "const", "format", "pattern", "multipleOf", "maximum", "exclusiveMaximum", "minimum",
    "exclusiveMinimum", "maxLength", "minLength", "maxItems", "minItems", "uniqueItems", "maxContains", "minContains",
    "maxProperties", "minProperties", "required", "dependentRequired",
];

#[derive(Debug)]
pub struct Schema {
    pub json: Value,
    /// Where each of its `$defs` is in the file.
    places: IndexSet<String>,
}

struct Extraction<'d> {
    document: &'d Value,
    is_3_0: bool,
    /// The flag of a property that is left out in this direction.
    one_way: &'static str,
    places: IndexSet<String>,
}

impl Schema {
    pub(crate) fn extract(document: &Value, pointer: &str, is_request: bool) -> Result<Self, String> {
        let mut extraction = Extraction {
            document,
            is_3_0: document["openapi"].as_str().is_some_and(|version| version.starts_with("3.0")),
            one_way: if is_request { "readOnly" } else { "writeOnly" },
            places: IndexSet::from([pointer.to_owned()]),
        };
        let mut definitions = Map::new();
        while let Some(place) = extraction.places.get_index(definitions.len()).cloned() {
            let written = document.pointer(&place).filter(|it| it.is_object() || it.is_boolean());
            let written = written.filter(|_| !is_other_component(&place));
            let written = written.ok_or_else(|| format!("there is no schema at `#{place}`"))?;
            let converted = extraction.convert(written).map_err(|fault| format!("at `#{place}`, {fault}"))?;
            definitions.insert(definitions.len().to_string(), converted);
        }
        Ok(Self { json: json!({"$ref": "#/$defs/0", "$defs": definitions}), places: extraction.places })
    }

    /// Where a JSON pointer into [`json`](Self::json) is in the file.
    pub fn location(&self, pointer: &str) -> String {
        let place = || {
            let rest = pointer.strip_prefix("/$defs/")?;
            let (index, below) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            Some(format!("#{}{below}", self.places.get_index(index.parse().ok()?)?))
        };
        place().unwrap_or_else(|| format!("#{pointer}"))
    }
}

impl Extraction<'_> {
    fn convert(&mut self, written: &Value) -> Result<Value, String> {
        let keywords = match written {
            Value::Object(keywords) => keywords,
            Value::Array(schemas) => return schemas.iter().map(|schema| self.convert(schema)).collect(),
            // A property that is listed with nothing after it may be anything.
            Value::Null => return Ok(json!({})),
            other => return Ok(other.clone()),
        };
        let mut schema = Map::new();
        if let Some(reference) = written["$ref"].as_str() {
            let pointer = pointer_of(reference).ok_or_else(|| format!("`{reference}` leads out of the file"))?;
            schema.insert("$ref".to_owned(), format!("#/$defs/{}", self.places.insert_full(pointer).0).into());
            if self.is_3_0 {
                return Ok(schema.into());
            }
        }
        for (keyword, argument) in keywords {
            let converted = match (keyword.as_str(), argument) {
                ("required", Value::Array(names)) => {
                    names.iter().filter(|it| !self.is_one_way(written, it)).cloned().collect()
                }
                // Many files also write `required: true` on a property, which means nothing.
                ("required", Value::Bool(_) | Value::Null) => continue,
                ("required", _) => return Err("`required` is no list; write it as `[NAME]`".to_owned()),
                ("$dynamicRef", _) => return Err("`$dynamicRef` is not supported; write a `$ref`".to_owned()),
                (keyword, Value::Object(named)) if BY_NAME.contains(&keyword) => named
                    .iter()
                    .map(|(name, it)| Ok((name.clone(), self.convert(it)?)))
                    .collect::<Result<_, String>>()?,
                (keyword, _) if SUBSCHEMAS.contains(&keyword) => self.convert(argument)?,
                (keyword, _) if keyword == "const" || ASSERTIONS.contains(&keyword) && !argument.is_null() => {
                    argument.clone()
                }
                _ => continue,
            };
            schema.insert(keyword.clone(), converted);
        }
        for (flag, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if let Some(is_exclusive) = written[flag].as_bool() {
                schema.shift_remove(flag);
                let limit = is_exclusive.then(|| schema.shift_remove(bound)).flatten();
                schema.extend(limit.map(|limit| (flag.to_owned(), limit)));
            }
        }
        Ok(if self.is_3_0 && written["nullable"] == true { or_null(schema) } else { schema.into() })
    }

    fn is_one_way(&self, object: &Value, name: &Value) -> bool {
        let property = &object["properties"][name.as_str().unwrap_or_default()];
        let target = || follow(self.document, &pointer_of(property["$ref"].as_str()?)?).ok();
        property[self.one_way] == true || target().is_some_and(|(_, target)| target[self.one_way] == true)
    }
}

/// Taken for a schema, a response or a whole list of components would accept anything.
fn is_other_component(pointer: &str) -> bool {
    match pointer.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["components"] | ["components", _] => true,
        ["components", kind, _] => kind != "schemas" && !kind.starts_with("x-"),
        _ => false,
    }
}

fn or_null(mut schema: Map<String, Value>) -> Value {
    let Some(kind @ Value::String(_)) = schema.get_mut("type") else {
        return json!({"anyOf": [schema, {"type": "null"}]});
    };
    *kind = json!([kind.take(), "null"]);
    if let Some(Value::Array(values)) =
        schema.get_mut("enum").filter(|it| it.as_array().is_some_and(|all| !all.contains(&Value::Null)))
    {
        values.push(Value::Null);
    }
    schema.into()
}
