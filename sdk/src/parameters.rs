//! Parameter types that say more than their JSON type.

use std::fmt;
use std::ops::Deref;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Number, Value};
use testlab_contract::HandleUse;

use crate::mark;

/// Text that is masked in every record, as a parameter or as a top-level member of an output.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "", transform = mark::secret())]
pub struct Secret(pub String);

/// A token, or the handle that stands for one.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "", transform = mark::secret(), transform = mark::handle(HandleUse::Token))]
pub struct Token(pub String);

macro_rules! hidden_text {
    ($($name:ident),*) => {$(
        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("***")
            }
        }
    )*};
}

hidden_text!(Secret, Token);

/// Request headers, each of which may be a credential handle. Null means none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(description = "", extend("type" = ["object", "null"]), transform = mark::handle(HandleUse::Headers))]
pub struct Headers(pub IndexMap<String, String>);

impl<'de> Deserialize<'de> for Headers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Option::deserialize(deserializer)?.unwrap_or_default()))
    }
}

impl Deref for Headers {
    type Target = IndexMap<String, String>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'a> IntoIterator for &'a Headers {
    type Item = (&'a String, &'a String);
    type IntoIter = indexmap::map::Iter<'a, String, String>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

/// Any value, in which any whole text may be a credential handle.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "", transform = mark::handle(HandleUse::Document))]
pub struct Document(pub Value);

/// A length of time. Unlike `f64`, it can be read under `#[serde(flatten)]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, JsonSchema)]
#[schemars(description = "")]
pub struct Seconds(pub f64);

impl Seconds {
    /// A negative time is zero, and one that is too long is the longest there is.
    pub fn duration(self) -> Duration {
        Duration::try_from_secs_f64(self.0.max(0.0)).unwrap_or(Duration::MAX)
    }
}

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let seconds = Number::deserialize(deserializer)?.as_f64();
        seconds.map(Self).ok_or_else(|| D::Error::custom("the number of seconds is too large"))
    }
}
