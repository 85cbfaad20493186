use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Number, Value};

/// A place in a file. Both numbers count from 1; columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// The position just after `text`, which is the beginning of a file.
    pub fn after(text: &str) -> Self {
        let last_line = text.rsplit(['\n', '\r']).next().unwrap_or_default();
        let line_ends = text.matches(['\n', '\r']).count() - text.matches("\r\n").count();
        Self { line: line_ends + 1, column: last_line.chars().count() + 1 }
    }
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

impl Span {
    pub const START: Self = Self::at(Position::START);

    pub const fn at(position: Position) -> Self {
        Self { start: position, end: position }
    }
}

/// A value and where it is written. What an alias brings in keeps the positions of its anchor.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

/// Collections are shared, so that an alias costs nothing until it is expanded.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Arc<[Node]>),
    Map(Arc<Map>),
}

/// A mapping. A key that is not text is stored as its JSON text.
pub type Map = IndexMap<String, Entry>;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key_span: Span,
    pub value: Node,
    /// The mapping has this key more than once, and this is the last.
    pub repeated: bool,
}

impl Node {
    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Bool(flag) => Value::Bool(*flag),
            Kind::Number(number) => Value::Number(number.clone()),
            Kind::Text(text) => Value::String(text.clone()),
            Kind::List(items) => items.iter().map(Node::to_value).collect(),
            Kind::Map(map) => map.iter().map(|(key, entry)| (key.clone(), entry.value.to_value())).collect(),
        }
    }

    /// A member of a mapping.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.get(key).map(|entry| &entry.value)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.kind {
            Kind::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.kind {
            Kind::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match &self.kind {
            Kind::Map(map) => Some(map),
            _ => None,
        }
    }
}
