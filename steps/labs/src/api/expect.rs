use std::fmt;

use testlab_sdk::prelude::*;

/// The statuses that a test expects.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Expect {
    Status(u16),
    Class(u16),
    Success,
    Error,
}

/// Its form for a schema.
#[derive(JsonSchema)]
#[schemars(description = "", extend("type" = ["integer", "string", "null"]))]
pub struct Written(#[expect(dead_code, reason = "only its schema is used")] Value);

impl Expect {
    pub fn fits(self, status: u16) -> bool {
        match self {
            Self::Status(wanted) => status == wanted,
            Self::Class(class) => status / 100 == class,
            Self::Success => status / 100 == 2,
            Self::Error => status >= 400,
        }
    }

    /// Whether the test made a wrong request on purpose.
    pub fn is_a_refusal(self) -> bool {
        matches!(self, Self::Status(400..500) | Self::Class(4) | Self::Error)
    }
}

impl TryFrom<Value> for Expect {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let text = written.as_str().map_or_else(|| written.to_string(), |text| text.trim().to_ascii_lowercase());
        match (text.as_str(), text.parse(), text.strip_suffix("xx").map(str::parse)) {
            ("success", ..) => Ok(Self::Success),
            ("error", ..) => Ok(Self::Error),
            (_, Ok(status @ 100..600), _) => Ok(Self::Status(status)),
            (.., Some(Ok(class @ 1..6))) => Ok(Self::Class(class)),
            _ => Err(format!("`expect` is {written}; write a status, a class such as 4XX, `success` or `error`")),
        }
    }
}

impl From<Expect> for Value {
    fn from(expect: Expect) -> Self {
        match expect {
            Expect::Status(status) => status.into(),
            other => other.to_string().into(),
        }
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(formatter, "{status}"),
            Self::Class(class) => write!(formatter, "{class}XX"),
            Self::Success => formatter.write_str("success"),
            Self::Error => formatter.write_str("error"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_fits_its_statuses_and_no_other_is_taken() {
        for (written, fitting, other) in [
            (json!(404), 404, 400),
            (json!("404"), 404, 400),
            (json!("4xx"), 418, 500),
            (json!("Success"), 204, 302),
            (json!("error"), 503, 399),
        ] {
            let expect = Expect::try_from(written).unwrap();
            assert!(expect.fits(fitting) && !expect.fits(other), "{expect}");
        }
        assert!(
            [json!(99), json!("6XX"), json!(true), json!("ok")].into_iter().all(|it| Expect::try_from(it).is_err())
        );
    }
}
