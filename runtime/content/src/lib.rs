//! How the bytes of an HTTP message are read. Replies and calls to mocks share it.

mod coding;
mod media;

pub use coding::{Codings, Undecodable};
pub use media::{MediaType, header_pairs, json_text};
