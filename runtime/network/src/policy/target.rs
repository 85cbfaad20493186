use std::fmt;
use std::str::FromStr;

use testlab_contract::Failure;
use testlab_settings::BindingId;

use crate::OriginPattern;
use crate::origin::Origin;

/// An entry of `allow.http`, or the value of `--allow`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A binding's origins. For a connector, its management API too.
    Binding(BindingId),
    /// The origin of a variable's URL when the run starts.
    Variable(String),
    Service(String),
    /// The endpoints that the engine's connector hands out during the run.
    Dataplanes,
    Address(OriginPattern),
}

impl Target {
    /// The flag that allows it, ready for a shell.
    pub(crate) fn flag(&self) -> String {
        format!("--allow {}", self.quoted())
    }

    pub(super) fn quoted(&self) -> String {
        let text = self.to_string();
        shlex::try_quote(&text).as_deref().unwrap_or(&text).to_owned()
    }
}

impl From<&Origin> for Target {
    fn from(origin: &Origin) -> Self {
        Target::Address(OriginPattern(origin.clone()))
    }
}

impl FromStr for Target {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self, Failure> {
        let name_after = |prefix| {
            let name = text.strip_prefix(prefix)?;
            (!name.is_empty() && !name.contains(char::is_control)).then(|| name.to_owned())
        };
        let named = BindingId::parse(text)
            .map(Target::Binding)
            .or_else(|| name_after("env.").map(Target::Variable))
            .or_else(|| name_after("services.").map(Target::Service))
            .or_else(|| (text == "dataplanes").then_some(Target::Dataplanes));
        named.map_or_else(|| OriginPattern::parse(text).map(Target::Address), Ok).map_err(|reason| {
            Failure::authoring(format!(
                "`{text}` is not a target: {reason}. Write a URL such as `https://example.com`, a binding such as \
                 `sut.dtr`, `env.ID`, `services.NAME` or `dataplanes`"
            ))
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Binding(id) => id.fmt(formatter),
            Target::Variable(id) => write!(formatter, "env.{id}"),
            Target::Service(name) => write!(formatter, "services.{name}"),
            Target::Dataplanes => formatter.write_str("dataplanes"),
            Target::Address(pattern) => pattern.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_read_back_as_they_are_shown() {
        for text in ["sut.dtr", "engine.connector", "env.part", "services.a", "dataplanes", "https://*.a.test:443"] {
            assert_eq!(text.parse::<Target>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn anything_else_is_refused_with_the_valid_forms() {
        for text in ["", "sut.registry", "env.", "example.com", "localhost:80", "*"] {
            assert!(text.parse::<Target>().unwrap_err().message.contains("`services.NAME`"), "{text}");
        }
    }

    #[test]
    fn a_flag_is_quoted_where_a_shell_would_expand_it() {
        assert_eq!("https://*.a.test".parse::<Target>().unwrap().flag(), "--allow 'https://*.a.test:443'");
        assert_eq!("http://a.test/x".parse::<Target>().unwrap().flag(), "--allow http://a.test:80");
    }
}
