//! Settings from their sources: the defaults, then one file, then the environment, then a program's overrides.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use testlab_contract::Limits;
use testlab_language::{bind, join_faults};
use url::Url;

use crate::environment::{PREFIX, variable_name};
use crate::file::read_mapping;
use crate::{ConsoleForm, Environment, Error, Settings, schema};

const FILE_NAME: &str = "testlab.config.yaml";
const PUBLIC_URL: &str = "mock_public_url";
const INFRASTRUCTURE: &str = "infrastructure";
/// Settings that are an error if left blank, because they would fall back to their most permissive value.
const NEVER_BLANK: [&str; 2] = ["credential_release", "binding_overrides"];

/// All that the settings file and the environment say. [`Settings`] is the part that a run depends on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Configuration {
    pub settings: Settings,
    pub console: ConsoleForm,
}

impl Settings {
    /// Reads `file`, or else the first `testlab.config.yaml` in the working folder and in `~/.testlab`.
    pub fn load(environment: &Environment, file: Option<&Path>) -> Result<Self, Error> {
        Configuration::load(environment, file, Map::new()).map(|loaded| loaded.settings)
    }
}

impl Configuration {
    /// As [`Settings::load`]. `overrides` have the form of the file, and beat it and the environment field by field.
    pub fn load(environment: &Environment, file: Option<&Path>, overrides: Map<String, Value>) -> Result<Self, Error> {
        let file = file.map(|file| environment.working_dir.join(file)).or_else(|| usual_file(environment));
        let environment_names: Vec<_> =
            environment.variables.keys().filter(|name| name.starts_with(PREFIX)).cloned().collect();
        let mut values = json!({});
        if file.is_some() || !environment_names.is_empty() || !overrides.is_empty() {
            let schema = schema::settings();
            if let Some(file) = &file {
                let members = read_mapping(file, "settings file", &Limits::default())?;
                values = checked(members, &schema, &format!("the settings file {} is not valid", file.display()))?;
            }
            from_environment(environment, &schema, &mut Vec::new(), &mut values)?;
            merge(&mut values, checked(overrides, &schema, "the given settings are not valid")?);
        }
        let console = values["console"].as_str().map(str::parse).transpose()?.unwrap_or_default();
        let settings: Settings = serde_path_to_error::deserialize(values)
            .map_err(|error| Error::new(format!("the setting `{}` is not valid: {}", error.path(), error.inner())))?;
        let mock_public_url = public_url(settings.mock_public_url.as_deref().unwrap_or_default())?;
        let settings = Settings { mock_public_url, file, environment_names, ..settings };
        Ok(Self { settings: settings.under_home(&environment.home_dir), console })
    }
}

fn merge(values: &mut Value, overrides: Value) {
    match overrides {
        Value::Object(members) if values.is_object() => {
            members.into_iter().for_each(|(key, member)| merge(&mut values[key], member));
        }
        whole => *values = whole,
    }
}

fn usual_file(environment: &Environment) -> Option<PathBuf> {
    let folders = [environment.working_dir.clone(), environment.home_dir.join(".testlab")];
    folders.into_iter().map(|folder| folder.join(FILE_NAME)).find(|file| file.exists())
}

fn checked(mut members: Map<String, Value>, schema: &Value, heading: &str) -> Result<Value, Error> {
    let blank = NEVER_BLANK.into_iter().filter(|key| members.get(*key).is_some_and(Value::is_null));
    let mut faults: Vec<String> =
        blank.map(|key| format!("`{key}` is blank; list its sides, or write `[]` for none")).collect();
    drop_nulls(&mut members);
    let values = bind(schema, members.into()).unwrap_or_else(|found| {
        faults.extend(found.into_iter().map(|fault| fault.message));
        Value::Null
    });
    Error::unless_empty(heading, faults)?;
    Ok(values)
}

fn drop_nulls(members: &mut Map<String, Value>) {
    members.retain(|_, member| !member.is_null());
    members.values_mut().filter_map(Value::as_object_mut).for_each(drop_nulls);
}

/// Applies the variable of each setting at or under `place`, which `schema` describes.
fn from_environment<'s>(
    environment: &Environment,
    schema: &'s Value,
    place: &mut Vec<&'s str>,
    values: &mut Value,
) -> Result<(), Error> {
    if let Some(properties) = schema["properties"].as_object() {
        for (key, property) in properties {
            place.push(key);
            from_environment(environment, property, place, values)?;
            place.pop();
        }
        return Ok(());
    }
    let name = match &place[..] {
        [INFRASTRUCTURE | "vault", rest @ ..] => variable_name(rest),
        whole => variable_name(whole),
    };
    // Pipelines often pass an empty variable for one that is not set, which must not undo a setting such as `deny`.
    let may_be_cleared = matches!(place[..], [INFRASTRUCTURE | PUBLIC_URL, ..]);
    if let Some(text) =
        environment.variables.get(&name).map(|text| text.trim()).filter(|text| may_be_cleared || !text.is_empty())
    {
        let value = convert(text, schema)
            .map_err(|cause| Error::new(format!("the environment variable {name} is not valid: {cause}")))?;
        *place.iter().fold(values, |values, key| &mut values[key]) = value;
    }
    Ok(())
}

fn convert(text: &str, schema: &Value) -> Result<Value, String> {
    let value = match schema["type"].as_str() {
        Some("array") => {
            serde_json::from_str(text).map(Value::Array).or(Err(r#"write a JSON list, such as ["a", "b"]"#))?
        }
        Some("object") => serde_json::from_str(text).map(Value::Object).or(Err("write a JSON object"))?,
        _ => text.into(),
    };
    bind(schema, value).map_err(|faults| join_faults(&faults))
}

fn public_url(written: &str) -> Result<Option<String>, Error> {
    let url = written.trim();
    if url.is_empty() {
        Ok(None)
    } else if (url.starts_with("http://") || url.starts_with("https://")) && Url::parse(url).is_ok() {
        Ok(Some(url.trim_end_matches('/').to_owned()))
    } else {
        Err(Error::new(format!("the setting `{PUBLIC_URL}` must be a URL that starts with http:// or https://")))
    }
}
