//! YAML 1.1 with positions and limits, read into JSON's data model.
//!
//! JSON has no infinity and no NaN: `.inf` is read as the number `1e999`, and `.nan` as the text `nan`.

mod loader;
mod node;
mod padding;
mod scalar;
#[cfg(test)]
mod tests;
mod writer;

use std::borrow::Cow;

use serde_json::Value;
use testlab_contract::Limits;

pub use node::{Entry, Kind, Map, Node, Position, Span};
pub use writer::to_string;

/// Why a file cannot be read. The message never quotes a value, which could be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}: {message}", position.line, position.column)]
pub struct Error {
    pub message: String,
    pub position: Position,
}

impl Error {
    fn new(position: Position, message: impl Into<String>) -> Self {
        Self { message: message.into(), position }
    }
}

/// Reads one document. An empty file is null.
pub fn parse(bytes: &[u8], limits: &Limits) -> Result<Node, Error> {
    if bytes.len() as u64 > limits.yaml_bytes {
        let message = format!("the file is larger than {} bytes (limits.yaml_bytes)", limits.yaml_bytes);
        return Err(Error::new(Position::START, message));
    }
    loader::load(&decode(bytes)?, limits)
}

/// Reads one document, without positions.
pub fn parse_value(bytes: &[u8], limits: &Limits) -> Result<Value, Error> {
    parse(bytes, limits).map(|node| node.to_value())
}

/// Reads a JSON file, which may start with a byte order mark.
pub fn parse_json(bytes: &[u8]) -> Result<Value, Error> {
    serde_json::from_str(&decode(bytes)?).map_err(|error| {
        let position = Position { line: error.line().max(1), column: error.column().max(1) };
        let place = format!(" at line {} column {}", error.line(), error.column());
        Error::new(position, error.to_string().trim_end_matches(&place))
    })
}

/// The text that positions refer to: UTF-8, or what a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if !malformed {
        return Ok(text);
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    Err(Error::new(Position::after(before), "the file is not valid UTF-8; save it in that encoding"))
}
