use testlab_sdk::prelude::*;

/// The server's answer, with any further members that it has.
#[derive(Serialize, JsonSchema)]
pub struct Tokens {
    /// The token to send.
    #[serde(skip_serializing_if = "Option::is_none")]
    access_token: Option<Secret>,
    /// How to send it, usually `Bearer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    token_type: Option<String>,
    /// Its lifetime in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_in: Option<i64>,
    /// The scopes that were granted, with spaces between them.
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<String>,
    /// A token for `security/oauth2/refresh_token`.
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<Secret>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

/// Scopes, as a list or with spaces between them.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Scope {
    Text(String),
    List(Vec<String>),
}

impl Default for Scope {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl Scope {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::List(scopes) => scopes.join(" "),
        }
    }
}

impl Tokens {
    pub fn from_members(mut members: Map<String, Value>) -> Result<Self> {
        let mut text = |name| take(&mut members, name, "text", |value| value.as_str().map(str::to_owned));
        Ok(Self {
            access_token: text("access_token")?.map(Secret),
            token_type: text("token_type")?,
            refresh_token: text("refresh_token")?.map(Secret),
            scope: take(&mut members, "scope", "text or a list of texts", |it| {
                Some(Scope::deserialize(it).ok()?.text())
            })?,
            expires_in: take(&mut members, "expires_in", "an integer", integer)?,
            others: members,
        })
    }
}

fn take<T>(
    members: &mut Map<String, Value>,
    name: &str,
    kind: &str,
    read: fn(&Value) -> Option<T>,
) -> Result<Option<T>> {
    let member = members.shift_remove(name).filter(|value| !value.is_null());
    let mismatch = || Failure::sut(format!("The token endpoint's `{name}` is not {kind}"));
    member.map(|value| read(&value).ok_or_else(mismatch)).transpose()
}

/// Converts as leniently as the host does for an integer parameter, because servers do send `"300"` and `300.0`.
fn integer(value: &Value) -> Option<i64> {
    let number = match value {
        Value::Bool(flag) => f64::from(*flag),
        Value::String(text) => text.trim().parse().ok()?,
        other => other.as_f64()?,
    };
    value.as_i64().or((number.fract() == 0.0).then_some(number as i64))
}
