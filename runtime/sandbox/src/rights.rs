use std::path::Path;

use serde_json::Value;
use testlab_contract::{Failure, code};
use url::Url;

use crate::component::{Component, Trust};

/// The imports that one invocation may use. The host then decides for each URL and each variable.
///
/// Context, trace, assets, state, expressions, rules and signatures need no right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rights {
    pub http: bool,
    pub variables: bool,
    pub nested: bool,
    pub proceed: bool,
    pub mocks: bool,
    pub operator: bool,
    /// Ignored unless the component is built in.
    pub store: bool,
    /// Ignored unless the component is built in.
    pub credentials: bool,
}

/// What a host call needs a right for.
#[derive(Clone, Copy)]
pub(crate) enum Access<'a> {
    Http { url: &'a str },
    Variable { name: &'a str },
    Nested,
    Proceed,
    Mocks,
    Operator,
    Store,
    Credentials,
}

impl Access<'_> {
    pub fn is_granted(self, rights: Rights, component: &Component) -> bool {
        match self {
            Access::Http { .. } => rights.http,
            Access::Variable { .. } => rights.variables,
            Access::Nested => rights.nested,
            Access::Proceed => rights.proceed,
            Access::Mocks => rights.mocks,
            Access::Operator => rights.operator,
            Access::Store => rights.store && component.is_built_in(),
            Access::Credentials => rights.credentials && component.is_built_in(),
        }
    }

    pub fn import(self) -> &'static str {
        match self {
            Access::Http { .. } => "http",
            Access::Variable { .. } => "variables",
            Access::Nested => "nested",
            Access::Proceed => "wrapped",
            Access::Mocks => "mocks",
            Access::Operator => "operator",
            Access::Store => "store",
            Access::Credentials => "credentials",
        }
    }

    pub fn denial(self, component: &Component) -> Failure {
        let complaint = format!("may not use the import '{}': {}", self.import(), self.remedy(component));
        component.blame(code::CAPABILITY_DENIED, complaint)
    }

    fn remedy(self, component: &Component) -> String {
        if component.is_built_in() {
            return "its contract does not declare it".into();
        }
        let grant = match self {
            Access::Http { url } => format!("http: [{}]", quoted(&origin_of(url))),
            Access::Variable { name } => format!("variables: [{}]", quoted(name)),
            Access::Mocks => "mocks: true".into(),
            Access::Operator => "operator: true".into(),
            Access::Nested => return "the step's contract declares no nested or late parameter".into(),
            Access::Proceed => return "only a wrapper has a step to proceed to".into(),
            Access::Store | Access::Credentials => return "it is for built-in components only".into(),
        };
        let place = match component.trust() {
            Trust::Installed => {
                let name = Path::new(component.file()).file_stem().unwrap_or_default();
                format!("the settings, under `plugins.{}`", name.display())
            }
            _ => "its entry under `components:`".into(),
        };
        format!("to allow it, add `allow: {{{grant}}}` to {place}")
    }
}

/// Leaves out the parts of a URL that may hold a secret.
fn origin_of(url: &str) -> String {
    let origin = Url::parse(url).map(|url| url.origin()).ok().filter(url::Origin::is_tuple);
    origin.map_or_else(|| "https://HOST".into(), |origin| origin.ascii_serialization())
}

fn quoted(text: &str) -> Value {
    Value::from(&text[..text.floor_char_boundary(300)])
}
