use super::{Access, Approval, Grant, Target};

/// The one list that the operator is shown before a TCK's own code runs.
pub struct Consent<'a> {
    pub grants: Vec<&'a Grant>,
    /// The names of the secret inputs, which the TCK gets to see.
    pub secret_inputs: Vec<String>,
    /// The mocks that answer without a key.
    pub public_mocks: Vec<String>,
}

impl Consent<'_> {
    /// The flags without which the run is refused.
    pub fn missing_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for flag in self.with(Approval::NeedsFlag).map(|access| access.reach.target.flag()) {
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
        flags
    }

    /// Whether there is anything to say yes to.
    pub fn needs_approval(&self) -> bool {
        self.with(Approval::Ask).next().is_some() || !self.secret_inputs.is_empty() || !self.public_mocks.is_empty()
    }

    /// The list for people, one item a line.
    pub fn lines(&self) -> Vec<String> {
        let grants = self.grants.iter().flat_map(|grant| {
            grant
                .access()
                .iter()
                .map(|access| format!("The component {} may call {}", grant.component(), describe(access)))
        });
        let secrets = self.secret_inputs.iter().map(|name| format!("The TCK sees the secret input {name}"));
        let mocks = self.public_mocks.iter().map(|mock| format!("The mock {mock} answers anyone, without a key"));
        grants.chain(secrets).chain(mocks).collect()
    }

    fn with(&self, approval: Approval) -> impl Iterator<Item = &Access> {
        self.grants.iter().flat_map(|grant| grant.access()).filter(move |access| access.approval == approval)
    }
}

fn describe(access: &Access) -> String {
    let target = &access.reach.target;
    let mut text = match target {
        Target::Address(_) => access.target.clone(),
        Target::Dataplanes => "dataplanes (the endpoints that the engine's connector hands out)".to_owned(),
        _ if access.origins.is_empty() => format!("{target} (no address in this run)"),
        _ => format!("{target} ({})", access.origins.join(", ")),
    };
    if access.administers_connector {
        text.push_str(", with administrator's rights on that connector");
    }
    if access.approval == Approval::NeedsFlag {
        text.push_str(&format!(": needs {}", target.flag()));
    }
    text
}
