use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

pub(crate) const PREFIX: &str = "TESTLAB_";

/// All that settings depend on besides files. It has no `Debug`, because the variables hold credentials.
#[derive(Clone, Default)]
pub struct Environment {
    pub variables: BTreeMap<String, String>,
    pub working_dir: PathBuf,
    pub home_dir: PathBuf,
}

impl Environment {
    /// This process's `TESTLAB_*` variables and folders.
    pub fn of_process() -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            let name = name.into_string().ok().filter(|name| name.starts_with(PREFIX))?;
            Some((name, value.to_string_lossy().into_owned()))
        });
        Self {
            variables: variables.collect(),
            working_dir: PathBuf::new(),
            home_dir: env::home_dir().unwrap_or_default(),
        }
    }
}

/// The variable for the setting at `place`, such as `TESTLAB_LIMITS_RUN_S`.
pub(crate) fn variable_name(place: &[&str]) -> String {
    format!("{PREFIX}{}", place.join("_").to_ascii_uppercase())
}
