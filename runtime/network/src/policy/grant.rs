//! What a shipped or installed component may reach, and what the operator is asked about it.

use serde::Serialize;
use serde_json::json;
use testlab_contract::Failure;

use super::Target;
use crate::OriginPattern;
use crate::origin::Origin;

/// Where a component that is not built in comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// With the TCK, whose author wrote its targets.
    Shipped,
    /// From the operator, who wrote its targets in the settings.
    Installed,
}

/// What it takes for a target to be granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Approval {
    /// Nothing more: a flag or a setting allows it.
    Allowed,
    /// A yes, at the prompt or as `--yes`.
    Ask,
    /// `--allow`, which was not given. Until then it grants nothing.
    NeedsFlag,
}

/// One resolved target of a component.
#[derive(Clone, Debug, Serialize)]
pub struct Access {
    pub target: String,
    /// Empty for `dataplanes`, and for a target that is not set in this run.
    pub origins: Vec<String>,
    /// It includes a management API, and so administrator's rights on a connector.
    pub administers_connector: bool,
    pub approval: Approval,
    #[serde(skip)]
    pub(super) reach: Reach,
}

/// A target and the origins that it stands for.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    pub target: Target,
    pub origins: Vec<OriginPattern>,
}

impl Reach {
    pub fn covers(&self, origin: &Origin) -> bool {
        self.origins.iter().any(|own| own.covers(origin))
    }
}

/// A component's `allow.http`, resolved for one run.
#[derive(Clone, Debug)]
pub struct Grant {
    pub(super) component: String,
    pub(super) source: Source,
    pub(super) access: Vec<Access>,
}

impl Grant {
    pub fn component(&self) -> &str {
        &self.component
    }

    pub fn access(&self) -> &[Access] {
        &self.access
    }

    /// Whether a target that `fits` is in force.
    pub(super) fn has(&self, fits: impl Fn(&Reach) -> bool) -> bool {
        self.access.iter().any(|access| access.approval != Approval::NeedsFlag && fits(&access.reach))
    }

    /// The denial of `what`, which the target `wanted` would allow.
    pub(super) fn denial(&self, what: &str, wanted: &Target, needs_flag: bool) -> Failure {
        let component = &self.component;
        let mut targets: Vec<_> = self.access.iter().map(|access| json!(access.target).to_string()).collect();
        targets.push(json!(wanted.to_string()).to_string());
        let line = format!("`allow: {{http: [{}]}}`", targets.join(", "));
        let flag = format!("run with `{}`", wanted.flag());
        let remedy = match self.source {
            Source::Installed => format!("write {line} under `plugins.{component}` in the settings"),
            Source::Shipped if self.access.iter().any(|access| access.reach.target == *wanted) => flag,
            Source::Shipped if needs_flag => format!("write {line} in its entry under `components`, and {flag}"),
            Source::Shipped => format!("write {line} in its entry under `components`"),
        };
        Failure::denied(format!("the component `{component}` may not {what}. To allow it, {remedy}"))
            .with_context(json!({"component": component, "target": wanted.to_string()}))
    }
}
