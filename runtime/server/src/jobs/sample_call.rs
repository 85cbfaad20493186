//! Makes up a call that meets the checks of the step that waits for it.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};
use testlab::contract::CheckMode;
use testlab::events::Fields;
use testlab::mask::{MASK, Masker};
use testlab::report::document::{Payload, RequestReport, curl_command};
use testlab::{AwaitedCall, WrittenCheck};
use testlab_language::{Checker, extract_exactly, holds_exactly, is_schema_check, path_root, text};
use testlab_openapi::example_of_schema;
use utoipa::ToSchema;

const BODY: &str = "request_body";
const HEADERS: &str = "request_headers";
const QUERY: &str = "request_query_params";
/// Stands where no value could be made up, as for a pattern or a secret.
const PLACEHOLDER: &str = "REPLACE_ME";
/// A TCK chooses these numbers, and the search takes time with their square.
const MOST_CHECKS: usize = 100;
const LONGEST: u64 = 1000;

/// The call that a job waits for.
#[derive(Serialize, ToSchema)]
pub(crate) struct SampleCall {
    step_id: String,
    method: String,
    url: String,
    /// `direct` or `dataplane`.
    #[schema(value_type = String)]
    via: testlab::contract::Via,
    /// For a POSIX shell. A direct call has the run's key. One through a data plane needs the variables
    /// `DATAPLANE_URL` and `EDR_TOKEN`, from the offer's EDR.
    command: String,
    checks: Vec<Sought>,
}

/// Something that the step will look for.
#[derive(Serialize, ToSchema)]
struct Sought {
    text: String,
    /// If false, the command must be changed to meet it.
    met: bool,
}

struct Demand<'a> {
    check: &'a WrittenCheck,
    operator: &'a str,
    operand: Value,
    /// From the step's output, in which the call's parts have their names.
    path: String,
}

impl SampleCall {
    /// It blocks.
    pub fn of(step_id: String, awaited: &AwaitedCall) -> Self {
        let endpoint = &awaited.endpoint;
        let mut call = json!({BODY: null, HEADERS: {}, QUERY: {}, "request_method": endpoint.method, "request_path": endpoint.path});
        let demands: Vec<_> = awaited.checks.iter().filter_map(|check| Demand::of(check, &call)).collect();
        let checker = Checker::new(Arc::new(Masker::new()));
        // A schema's example replaces all that is below it, so those come first.
        let mut in_order: Vec<_> = demands.iter().take(MOST_CHECKS).collect();
        in_order.sort_by_key(|demand| !is_schema_check(&demand.check.uses));
        for (position, demand) in in_order.iter().enumerate() {
            if demand.is_met(&call, &checker) {
                continue;
            }
            let kept: Vec<_> = in_order[..position].iter().filter(|it| it.is_met(&call, &checker)).collect();
            let mut changes = demand.candidates().into_iter().filter_map(|value| demand.applied(&call, value));
            let keeps_others = |changed: &Value| kept.iter().all(|it| it.is_met(changed, &checker));
            let marked = || demand.applied(&call, PLACEHOLDER.into()).filter(keeps_others);
            call = changes.find(|it| demand.is_met(it, &checker) && keeps_others(it)).or_else(marked).unwrap_or(call);
        }
        Self {
            step_id,
            method: endpoint.method.clone(),
            url: endpoint.url.clone(),
            via: endpoint.via,
            command: command(awaited, &call),
            checks: demands.iter().map(|it| Sought { text: it.words(), met: it.is_met(&call, &checker) }).collect(),
        }
    }
}

fn command(AwaitedCall { endpoint, key, .. }: &AwaitedCall, call: &Value) -> String {
    let texts = |part: &str| {
        let members = call[part].as_object().into_iter().flatten();
        members.map(|(name, value)| (name.clone(), text(value).into_owned())).collect::<Fields>()
    };
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(texts(QUERY)).finish();
    let target = if endpoint.offer.is_some() { &endpoint.path } else { &endpoint.url };
    let command = curl_command(&RequestReport {
        method: endpoint.method.clone(),
        url: if query.is_empty() { target.clone() } else { format!("{target}?{query}") },
        headers: texts(HEADERS).into_iter().chain(key.clone()).collect(),
        body: Some(Payload(call[BODY].clone())).filter(|body| !body.0.is_null()),
    });
    if endpoint.offer.is_none() {
        return command;
    }
    command.replacen(" --url ", r#" --header "Authorization: $EDR_TOKEN" --url "$DATAPLANE_URL""#, 1)
}

impl<'a> Demand<'a> {
    /// `None` for a check that does not read the call.
    fn of(check: &'a WrittenCheck, call: &Value) -> Option<Self> {
        let with = &check.with;
        let (input, path) = (with["input"].as_str()?, with["path"].as_str().unwrap_or_default());
        call.get(path_root(input))?;
        let operator = check.uses.splitn(3, '/').nth(2).or(with["operator"].as_str()).unwrap_or("not_null");
        let path = match path.strip_prefix('$') {
            Some(query) if query.starts_with(['.', '[']) => format!("$.{input}{query}"),
            _ if path.is_empty() => input.to_owned(),
            _ => format!("{input}.{path}"),
        };
        let operand = if operator == "between" { json!([with["min"], with["max"]]) } else { with["value"].clone() };
        Some(Self { check, operator, operand, path })
    }

    fn is_masked(&self) -> bool {
        self.operand.to_string().contains(MASK)
    }

    fn is_of_each(&self) -> bool {
        self.check.with["each"] == true
    }

    fn is_met(&self, call: &Value, checker: &Checker) -> bool {
        let (schema, is_schema) = (&self.check.with["schema"], is_schema_check(&self.check.uses));
        let holds = |subject: &Value| match is_schema {
            true => !schema.is_null() && checker.violations(schema, subject, true).is_ok_and(|found| found.is_empty()),
            false => holds_exactly(subject, None, self.operator, &self.operand) == Ok(true),
        };
        match extract_exactly(call, &self.path, CheckMode::Exact) {
            _ if self.is_masked() => false,
            Ok(Value::Array(items)) if self.is_of_each() => !items.is_empty() && items.iter().all(holds),
            _ if self.is_of_each() => false,
            Ok(subject) => holds(&subject),
            Err(_) => ["is_absent", "is_null"].contains(&self.operator),
        }
    }

    /// Values that may meet it. Each is tried, so they need not all make sense for its operator.
    fn candidates(&self) -> Vec<Value> {
        let operand = &self.operand;
        let mut all: Vec<Value> = example_of_schema(&self.check.with["schema"]).into_iter().collect();
        all.extend(operand.as_array().into_iter().flatten().take(MOST_CHECKS).cloned());
        all.extend(Some(operand.clone()).filter(|operand| !operand.is_null()));
        all.extend(
            operand
                .as_str()
                .into_iter()
                .flat_map(|name| [json!({name: "example"}), name.trim_matches(['^', '$']).into()]),
        );
        all.extend(operand.as_f64().into_iter().flat_map(|n| [n + 1.0, n - 1.0]).map(|n| json!(n as i64)));
        let lengths = operand.as_u64().filter(|length| *length < LONGEST).into_iter().flat_map(|n| [n, n + 1]);
        all.extend(lengths.map(|length| (0..length).collect::<Value>()));
        all.extend([json!("example"), json!(1), json!(true), json!({}), json!([]), json!([operand])]);
        if self.is_of_each() && !self.path.contains('*') {
            all.into_iter().map(|it| json!([it])).collect()
        } else {
            all
        }
    }

    /// `call` with `value` at the place that it reads. `None` if its path names no one place.
    fn applied(&self, call: &Value, value: Value) -> Option<Value> {
        let mut segments = self.path.trim_start_matches('$').split(['.', '[', ']']).filter(|it| !it.is_empty());
        let (mut call, part) = (call.clone(), segments.next().filter(|part| [BODY, HEADERS, QUERY].contains(part))?);
        let mut place = &mut call[part];
        for segment in segments {
            let index = if segment == "*" { Some(0) } else { segment.parse().ok() };
            place = match index.filter(|index| *index < LONGEST && part == BODY) {
                _ if segment.contains(['=', '?']) => return None,
                Some(index) => {
                    let items = made(place, json!([])).as_array_mut()?;
                    items.resize(items.len().max(index as usize + 1), Value::Null);
                    &mut items[index as usize]
                }
                None => {
                    let members = made(place, Map::new().into()).as_object_mut()?;
                    members.entry(segment.trim_matches(['\'', '"'])).or_insert(Value::Null)
                }
            };
        }
        *place = if part == BODY || value.is_object() { value } else { text(&value).into() };
        (call[HEADERS].is_object() && call[QUERY].is_object()).then_some(call)
    }

    fn words(&self) -> String {
        let rule = match &self.operand {
            _ if is_schema_check(&self.check.uses) => "fits the TCK's schema".to_owned(),
            Value::Null => self.operator.replace('_', " "),
            operand => format!("{} {operand}", self.operator.replace('_', " ")),
        };
        let name = self.check.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        format!("{name}{}`{}` {rule}", if self.is_of_each() { "each of " } else { "" }, self.path)
    }
}

fn made(place: &mut Value, empty: Value) -> &mut Value {
    if place.is_null() {
        *place = empty;
    }
    place
}
