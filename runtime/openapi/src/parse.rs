//! From bytes to JSON, refusing what two readers would read differently.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use testlab_contract::Limits;
use testlab_yaml::{Kind, Node, Position};

const MOST_BYTES: usize = 5 << 20;
const MOST_NODES: u64 = 1_000_000;
const MOST_LEVELS: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Json,
}

impl Syntax {
    pub const BY_MEDIA_TYPE: [(&str, Self); 4] = [
        ("application/vnd.oai.openapi", Self::Yaml),
        ("application/vnd.oai.openapi+json", Self::Json),
        ("application/yaml", Self::Yaml),
        ("application/json", Self::Json),
    ];

    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "yaml" | "yml" => Some(Self::Yaml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

/// The document and, of YAML, its tree with positions.
pub(crate) fn parse(bytes: &[u8], syntax: Syntax) -> Result<(Value, Option<Node>), String> {
    if bytes.len() > MOST_BYTES {
        return Err(format!("has {} bytes, and may have 5 MiB; leave out what the TCK does not test", bytes.len()));
    }
    let unreadable = |cause: &dyn fmt::Display| format!("cannot be read: {cause}");
    let text = testlab_yaml::decode(bytes).map_err(|cause| unreadable(&cause))?;
    if syntax == Syntax::Json {
        let Values(count) = serde_json::from_str(&text).map_err(|cause| unreadable(&cause))?;
        if count > MOST_NODES {
            return Err(format!("has more than {MOST_NODES} values; leave out what the TCK does not test"));
        }
        return Ok((serde_json::from_str(&text).map_err(|cause| unreadable(&cause))?, None));
    }
    let limits = Limits { yaml_nodes: MOST_NODES, yaml_depth: MOST_LEVELS, ..Limits::default() };
    let tree = testlab_yaml::parse(bytes, &limits).map_err(|cause| {
        // These limits are the format's, and no setting raises them.
        unreadable(&cause.to_string().split(" (limits.").next().unwrap_or_default())
    })?;
    let source = Source(text.lines().collect());
    Ok((source.value(&tree, false).map_err(|cause| unreadable(&cause))?, Some(tree)))
}

/// The lines of a YAML file.
struct Source<'t>(Vec<&'t str>);

impl Source<'_> {
    /// The unquoted word that starts at `position`.
    fn word(&self, Position { line, column }: Position) -> String {
        let rest = self.0.get(line - 1).into_iter().flat_map(|line| line.chars().skip(column - 1));
        rest.take_while(|character| character.is_ascii_alphabetic() || *character == '.').collect()
    }

    fn value(&self, node: &Node, is_in_enum: bool) -> Result<Value, String> {
        let at = |Position { line, column }, fault: &str| Err(format!("line {line}, column {column}: {fault}"));
        const NO_NUMBER: &str = "JSON has no such number; quote it, or remove it";
        match &node.kind {
            Kind::List(items) => items.iter().map(|item| self.value(item, is_in_enum)).collect(),
            Kind::Map(map) => {
                let member = |(key, entry): (&String, &testlab_yaml::Entry)| match entry.key_span.start {
                    start if entry.repeated => at(start, &format!("the key `{key}` is there twice; remove one")),
                    start if matches!(&**key, "true" | "false") && !self.word(start).is_empty() => {
                        at(start, "YAML reads this key as a boolean; quote it")
                    }
                    _ => self.value(&entry.value, key == "enum"),
                };
                map.iter().map(|pair| Ok((pair.0.clone(), member(pair)?))).collect()
            }
            Kind::Number(number) if number.as_f64().is_none() => at(node.span.start, NO_NUMBER),
            Kind::Text(text) if text == "nan" && self.word(node.span.start).starts_with('.') => {
                at(node.span.start, NO_NUMBER)
            }
            // OpenAPI asks for YAML 1.2, in which `NO` and `on` are text.
            Kind::Bool(flag) if is_in_enum => match self.word(node.span.start) {
                word if word.is_empty() || word.eq_ignore_ascii_case(&flag.to_string()) => Ok((*flag).into()),
                word => Ok(word.into()),
            },
            _ => Ok(node.to_value()),
        }
    }
}

/// How many values a JSON document has. Reading it fails at a key that is there twice.
struct Values(u64);

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(1))
    }
}

macro_rules! scalars {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E>(self, _: $kind) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Values {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(count)) = items.next_element()? {
            self.0 += count;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some(key) = members.next_key::<String>()? {
            if let Some(key) = keys.replace(key) {
                return Err(de::Error::custom(format!("the key `{key}` is there twice; remove one")));
            }
            self.0 += members.next_value::<Self>()?.0;
        }
        Ok(self)
    }
}
