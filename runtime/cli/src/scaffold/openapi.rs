//! A TCK from an OpenAPI file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value, json};
use testlab::compiler::plan::{Api, Syntax};
use testlab::contract::api::Operation;
use testlab_yaml::to_string;

use super::project::Project;

const API: &str = "api";
const LONGEST_SLUG: usize = 60;

struct Kit<'a> {
    api: &'a Api,
    namespace: String,
    variables: Map<String, Value>,
}

/// Adds the manifest, the tests and the file itself, and gives the command that runs them.
pub fn add_kit(project: &mut Project, file: &Path) -> Result<&'static str> {
    let shown = file.display();
    let syntax = Syntax::of_file(&file.to_string_lossy())
        .with_context(|| format!("{shown} must end in .yaml, .yml or .json"))?;
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {shown}"))?;
    let api =
        Api::read(API, &bytes, syntax).map_err(|faults| anyhow!("{shown} {}", faults.join(&format!("\n{shown} "))))?;
    ensure!(!api.operations().is_empty(), "{shown} has no operation under `paths`, so there is nothing to test");
    let source = if syntax == Syntax::Json { "openapi.json" } else { "openapi.yaml" };
    project.add(Path::new("apis").join(source), bytes);

    let base_url = api.operations()[0].base_url.as_deref();
    let mut kit = Kit { api: &api, namespace: project.name.clone(), variables: Map::new() };
    kit.declare("base_url", "Where the API is", base_url.map(Value::from));
    let about =
        "Headers for every request. Only `Authorization` and other usual names are masked unless this is `secret`";
    kit.declare("headers", about, Some(json!({})));
    let mut schemes = api.document()["components"]["securitySchemes"].as_object().into_iter().flatten();
    kit.variables["headers"]["secret"] = schemes.any(|(_, it)| it["type"] == "apiKey" && it["in"] == "header").into();
    let (mut tests, mut sketches, mut slugs) = (Vec::new(), String::new(), HashSet::new());
    for operation in api.operations() {
        let stem = slug(&operation.name());
        let id = (1..)
            .map(|n| if n == 1 { stem.clone() } else { format!("{stem}_{n}") })
            .find(|id| slugs.insert(id.clone()));
        let (id, schema) = (id.unwrap_or(stem), "# yaml-language-server: $schema=../.testlab/tck_test.schema.json\n");
        let note = if operation.is_write() {
            "# A sketch: this changes the system. Complete it, add a teardown, and list it.\n"
        } else {
            ""
        };
        project.add(
            Path::new("tests").join(format!("{id}.yaml")),
            format!("{schema}{note}{}", to_string(&kit.test(&id, operation))),
        );
        match operation.is_write() {
            true => sketches += &format!("# - id: {id}.yaml\n"),
            false => tests.push(json!({"id": format!("{id}.yaml")})),
        }
    }
    let manifest = json!({
        "kind": "tck", "syntax": "v1-alpha", "id": kit.namespace, "checks": "exact",
        "metadata": {"name": literal(&api.document()["info"]["title"]).as_str().filter(|it| !it.trim().is_empty()).unwrap_or(&kit.namespace), "version": "0.1.0"},
        "extensions": ["labs"],
        "env": {"apis": [{"id": API, "source": source}], "variables": kit.variables.into_values().collect::<Value>()},
        "tests": tests,
    });
    let sketches = if sketches.is_empty() {
        sketches
    } else {
        format!("# These change the system, and are only sketched:\n{sketches}")
    };
    project.add(
        "index.yaml".into(),
        format!("# yaml-language-server: $schema=.testlab/tck_index.schema.json\n{}{sketches}", to_string(&manifest)),
    );
    Ok(if base_url.is_some() { "testlab run index.yaml" } else { "testlab run index.yaml --var base_url=URL" })
}

impl Kit<'_> {
    /// Gives the reference to an input with this fallback.
    fn declare(&mut self, id: &str, description: &str, fallback: Option<Value>) -> Value {
        let kind = match &fallback {
            Some(Value::Object(_)) => "object",
            Some(Value::Array(_)) => "array",
            _ => "string",
        };
        let mut with = json!({"source": "input", "scope": "sut"});
        if let Some(fallback) = fallback.as_ref().map(literal) {
            with["value"] =
                if kind == "string" && !fallback.is_string() { fallback.to_string().into() } else { fallback };
        }
        let (uses, description) = (format!("variable/type/{kind}"), literal(&description.into()));
        let variable = json!({"id": id, "uses": uses, "description": description, "with": with, "returns": {"value": {"type": kind}}});
        self.variables.entry(id).or_insert(variable);
        format!("${{{{ env.{id} }}}}").into()
    }

    fn test(&mut self, id: &str, operation: &Operation) -> Value {
        let name = literal(&operation.name().into());
        let mut with = json!({
            "api": format!("${{{{ env.apis.{API} }}}}"),
            "operation": if name == operation.name() { name.clone() } else { operation.route().into() },
            "base_url": "${{ env.base_url }}",
            "headers": "${{ env.headers }}",
        });
        let documented =
            |name: &str, place: &str| operation.parameters.iter().find(|it| it.name == name && it.place == place);
        let in_path = operation.path.split('{').skip(1).filter_map(|rest| Some((rest.split_once('}')?.0, "path")));
        let others = operation
            .parameters
            .iter()
            .filter(|it| it.required && it.place != "path")
            .map(|it| (&*it.name, &*it.place));
        let mut needs_values = false;
        for (name, place) in in_path.chain(others) {
            let example = documented(name, place).map(|parameter| self.api.example_at(&parameter.content.at));
            let example =
                example.filter(|it| !it.is_null() && *it != "" && *it != json!([])).unwrap_or_else(|| "example".into());
            match place {
                "path" | "query" => {
                    let key = if place == "path" { "path_params" } else { "query" };
                    with[key][name] = self.declare(
                        &format!("{place}_{}", slug(name)),
                        &format!("The {place} parameter {name}"),
                        Some(example),
                    );
                    needs_values = true;
                }
                _ => {
                    let text = example.as_str().map_or_else(|| example.to_string(), str::to_owned);
                    let (name, text) =
                        if place == "cookie" { ("Cookie", format!("{name}={text}")) } else { (name, text) };
                    self.variables["headers"]["with"]["value"][name] = literal(&text.into());
                }
            }
        }
        let content = operation
            .body
            .as_ref()
            .filter(|body| body.required || operation.is_write())
            .and_then(|body| body.content.values().next());
        if let Some(content) = content {
            with["body"] = Some(literal(&self.api.example_at(&content.at)))
                .filter(|it| !it.is_null())
                .unwrap_or_else(|| "".into());
        }
        let mut checks = vec![json!({"uses": "labs/validate/api_response"})];
        let has_success = operation.responses.keys().any(|status| !status.starts_with(['1', '3', '4', '5']));
        if operation.is_write() || has_success && !needs_values {
            with["expect"] = "success".into();
        } else {
            // A made-up id may well be unknown or malformed, so a documented refusal passes unless the operator objects.
            let about =
                "Reads that take parameters must answer below this. Give 300 once the parameters name real things";
            let bound = self.declare("status_below", about, Some("500".into()));
            let refusals = json!({"input": "status_code", "value": [401, 403]});
            checks.push(json!({"uses": "validate/assert/none_of", "name": "The call is let in", "with": refusals}));
            checks.push(json!({"uses": "validate/assert/lt", "name": "The status is good enough", "with": {"input": "status_code", "value": bound}}));
        }
        json!({
            "kind": "test", "syntax": "v1-alpha", "namespace": self.namespace, "id": id,
            "metadata": {"name": name, "version": "0.1.0"},
            "execution": [{"id": "call", "uses": "labs/http/api_request", "with": with, "validate": checks}],
        })
    }
}

/// `getPartById` and `GET /parts/{id}` as `get_part_by_id` and `get_parts_id`.
fn slug(name: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in name.chars() {
        spaced.extend((character.is_ascii_uppercase() && previous.is_ascii_lowercase()).then_some(' '));
        spaced.push(character.to_ascii_lowercase());
        previous = character;
    }
    let words: Vec<&str> = spaced.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("_").chars().take(LONGEST_SLUG).collect();
    if slug.starts_with(|first: char| first.is_ascii_lowercase()) { slug } else { format!("op_{slug}") }
}

/// What the file says stays text, and never becomes a reference.
fn literal(value: &Value) -> Value {
    match value {
        Value::String(text) => text.replace("${{", "$ {{").into(),
        Value::Array(items) => items.iter().map(literal).collect(),
        Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), literal(member))).collect(),
        other => other.clone(),
    }
}
