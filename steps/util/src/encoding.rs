use base64::Engine;
use base64::alphabet;
use base64::engine::general_purpose::{self, GeneralPurpose};
use testlab_sdk::prelude::*;

/// Encodes text as base64, or decodes it. Text is UTF-8.
#[derive(Deserialize, JsonSchema)]
pub struct Base64 {
    /// The text to convert. Decoding needs no padding, and skips ASCII characters outside the alphabet.
    #[schemars(transform = mark::encoded_in_output())]
    input: String,
    /// Which way to convert.
    #[serde(default)]
    mode: Mode,
    /// Encodes with `-` and `_` in place of `+` and `/`, and decodes both.
    #[serde(default)]
    url_safe: bool,
    /// Encodes without the final `=`.
    #[serde(default)]
    strip_padding: bool,
    #[serde(default)]
    store_in_variable: store::StoreIn,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    Encode,
    Decode,
}

impl Step for Base64 {
    const ID: &str = "util/base64";
    type Output = String;

    fn run(self) -> Result<String> {
        let output = match self.mode {
            Mode::Encode => self.encode(),
            Mode::Decode => self.decode()?,
        };
        self.store_in_variable.keep(&output)?;
        Ok(output)
    }
}

impl Base64 {
    fn encode(&self) -> String {
        let alphabet = if self.url_safe { &alphabet::URL_SAFE } else { &alphabet::STANDARD };
        let config = general_purpose::PAD.with_encode_padding(!self.strip_padding);
        GeneralPurpose::new(alphabet, config).encode(&self.input)
    }

    /// No message quotes the input, which may be a secret.
    fn decode(&self) -> Result<String> {
        let decoder =
            GeneralPurpose::new(&alphabet::STANDARD, general_purpose::NO_PAD.with_decode_allow_trailing_bits(true));
        let bytes = self.symbols().and_then(|symbols| decoder.decode(symbols).ok()).ok_or_else(|| {
            let hint = if !self.url_safe && self.input.contains(['-', '_']) { "; try `url_safe: true`" } else { "" };
            Failure::sut(format!("The input is not base64, or it is incomplete{hint}"))
        })?;
        String::from_utf8(bytes).map_err(|_| Failure::sut("The input decodes to bytes that are not UTF-8 text"))
    }

    /// The base64 symbols of the input, by the test language's lenient rules. The input is padded to a multiple of
    /// four, counting characters outside the alphabet too. Those are then skipped, and reading stops where padding
    /// completes a group. `None` if the input is not ASCII, or its last group is incomplete.
    fn symbols(&self) -> Option<Vec<u8>> {
        if !self.input.is_ascii() {
            return None;
        }
        let added = std::iter::repeat_n(b'=', self.input.len().next_multiple_of(4) - self.input.len());
        let (mut symbols, mut padding) = (Vec::new(), 0);
        for character in self.input.bytes().chain(added) {
            let in_group = symbols.len() % 4;
            symbols.push(match character {
                b'-' if self.url_safe => b'+',
                b'_' if self.url_safe => b'/',
                b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => character,
                b'=' if in_group >= 2 && in_group + padding == 3 => return Some(symbols),
                other => {
                    padding += usize::from(other == b'=');
                    continue;
                }
            });
            padding = 0;
        }
        symbols.len().is_multiple_of(4).then_some(symbols)
    }
}

#[cfg(test)]
mod tests {
    use testlab_sdk::testing::TestHost;

    use super::*;

    fn decoded(input: &str, url_safe: bool) -> Result<Value> {
        TestHost::new().run::<Base64>(json!({"input": input, "mode": "decode", "url_safe": url_safe}))
    }

    #[test]
    fn encodes_in_either_alphabet_with_or_without_padding() {
        let host = TestHost::new();
        assert_eq!(host.run::<Base64>(json!({"input": "~~~ö"})).unwrap(), "fn5+w7Y=");
        let with = json!({"input": "~~~ö", "url_safe": true, "strip_padding": true, "store_in_variable": "id"});
        assert_eq!(host.run::<Base64>(with).unwrap(), "fn5-w7Y");
        assert_eq!(host.stored("id").unwrap(), "fn5-w7Y");
    }

    #[test]
    fn decoding_forgives_missing_padding_and_noise() {
        for (input, text) in
            [("", ""), ("YQ", "a"), ("YR", "a"), ("YQ==YQ==", "a"), ("YWJj=YWJj", "abcabc"), ("YW\r\nI=", "ab")]
        {
            assert_eq!(decoded(input, false).unwrap(), text, "{input}");
        }
        assert_eq!(decoded("fn5-fn5+", true).unwrap(), "~~~~~~");
    }

    #[test]
    fn decoding_refuses_incomplete_groups_and_binary() {
        for input in ["YWJjZ", "Y=Q", "YQ\n\n", "YQ==ü", "gA=="] {
            assert_eq!(decoded(input, false).unwrap_err().origin, Origin::Sut, "{input}");
        }
        assert!(decoded("fn5-", false).unwrap_err().message.contains("url_safe"));
    }
}
