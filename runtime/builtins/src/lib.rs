//! The built-in components and their contracts, embedded at build time.

use std::sync::OnceLock;

use testlab_contract::Extension;

#[cfg(test)]
mod tests;

/// One component that is part of testlab.
pub struct BuiltIn {
    pub name: &'static str,
    /// A TCK has it only if it lists the name under `extensions`.
    pub gated: bool,
    pub component: &'static [u8],
    /// BLAKE2b-256 of the component, in hex.
    pub digest: &'static str,
    /// Finds a step's owner without parsing any contract.
    pub step_ids: &'static [&'static str],
    description: &'static str,
    contract: OnceLock<Extension>,
}

impl BuiltIn {
    /// What the component's `describe` gives, parsed on first use.
    pub fn contract(&self) -> &Extension {
        self.contract.get_or_init(|| serde_json::from_str(self.description).expect("the build wrote an `Extension`"))
    }
}

macro_rules! built_in {
    ($name:literal, $gated:literal, $digest:literal, $step_ids:expr) => {
        BuiltIn {
            name: $name,
            gated: $gated,
            component: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".wasm")),
            digest: $digest,
            step_ids: &$step_ids,
            description: include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json")),
            contract: OnceLock::new(),
        }
    };
}

static TABLE: [BuiltIn; 11] = include!(concat!(env!("OUT_DIR"), "/table.rs"));

/// Every built-in component that a TCK can use, the gated ones last.
pub static ALL: &[BuiltIn] = TABLE.split_last().unwrap().1;

/// The component behind `doctor` and `clean`. It removes other runs' resources, so no TCK has it.
pub static UPKEEP: &BuiltIn = TABLE.last().unwrap();

pub fn find(name: &str) -> Option<&'static BuiltIn> {
    ALL.iter().find(|built_in| built_in.name == name)
}
