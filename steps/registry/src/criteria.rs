use std::io;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::ser::{Formatter, Serializer};
use testlab_sdk::prelude::*;

/// An identifier that a twin must have. Further members, such as `externalSubjectId`, are sent along.
#[derive(Deserialize, JsonSchema)]
struct SpecificAssetId {
    /// Its kind, such as `manufacturerPartId`.
    name: String,
    /// Its value.
    value: String,
    #[serde(flatten)]
    further: Map<String, Value>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Criteria {
    /// The identifiers that a twin must all have.
    #[schemars(length(min = 1))]
    specific_asset_ids: Vec<SpecificAssetId>,
}

impl Criteria {
    /// The criteria as JSON objects, for the body of a lookup.
    pub fn documents(self) -> Vec<Value> {
        let document = |SpecificAssetId { name, value, further }| {
            let named = [("name".to_owned(), name.into()), ("value".to_owned(), value.into())];
            named.into_iter().chain(further.into_iter().filter(|(_, value)| !value.is_null())).collect()
        };
        self.specific_asset_ids.into_iter().map(document).collect()
    }

    /// The criteria in base64url, for the `assetIds` parameters of a URL.
    pub fn encoded(self) -> Result<Vec<String>> {
        let encode = |document: Value| {
            let mut json = Vec::new();
            document
                .serialize(&mut Serializer::with_formatter(&mut json, SpacedAscii))
                .map_err(|error| Failure::engine(format!("could not write a lookup criterion: {error}")))?;
            Ok(base64url(json))
        };
        self.documents().into_iter().map(encode).collect()
    }
}

/// Unpadded base64url, the encoding that the registry's API uses for values in a URL.
pub fn base64url(bytes: impl AsRef<[u8]>) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

/// JSON with a space after each separator and nothing but ASCII, so that a registry that decodes it in its platform's
/// charset still reads it right, and recorded URLs stay the same.
struct SpacedAscii;

impl Formatter for SpacedAscii {
    fn begin_array_value<W: io::Write + ?Sized>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { writer.write_all(b", ") }
    }

    fn begin_object_key<W: io::Write + ?Sized>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: io::Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }

    fn write_string_fragment<W: io::Write + ?Sized>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        fragment.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte @ ..0x7f) => writer.write_all(&[byte]),
            _ => write!(writer, "\\u{unit:04x}"),
        })
    }
}
