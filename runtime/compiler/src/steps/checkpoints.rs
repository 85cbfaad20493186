//! Which steps are checkpoints, and how they are listed.

use serde_json::Value;
use testlab_contract::{Checkpoint, CheckpointKind, Direction, Via};
use testlab_outline::CheckpointEntry;
use testlab_yaml::Node;

use super::planner::{Place, Planner};
use super::written::Written;
use crate::shape::{Fields, kind_of};

pub(crate) const DIRECTIONS: [(&str, Direction); 3] =
    [("inbound", Direction::Inbound), ("outbound", Direction::Outbound), ("internal", Direction::Internal)];
pub(crate) const VIAS: [(&str, Via); 2] = [("direct", Via::Direct), ("dataplane", Via::Dataplane)];

/// What a test says under `checkpoint`.
#[derive(Default)]
struct Mark<'n> {
    label: Option<&'n str>,
    description: Option<&'n str>,
    direction: Option<Direction>,
    via: Option<Via>,
}

impl Planner<'_> {
    pub(super) fn note_checkpoint(&mut self, step: &Written<'_>, place: Place<'_>, position: &str) {
        let declared = step.action.as_ref().and_then(|action| action.contract().checkpoint.as_ref());
        let Some(mark) = read_mark(&step.fields, declared) else { return };
        let direction = declared.map(|declared| declared.direction).or(mark.direction).unwrap_or(Direction::Outbound);
        let marked_kind = if direction == Direction::Internal { CheckpointKind::Select } else { CheckpointKind::Wait };
        let action = declared.and_then(|declared| step.parameter(declared.action_parameter.as_ref()?));
        let of_action = |key| known_text(action.and_then(|action| action.get(key)).and_then(Node::as_str));
        self.checkpoints.push(CheckpointEntry {
            test_id: self.test.id.clone(),
            test_name: self.test.metadata.name.clone(),
            phase: place.phase,
            position: position.to_owned(),
            step_id: step.id.map(str::to_owned),
            uses: step.uses.unwrap_or_default().to_owned(),
            direction,
            kind: declared.map_or(marked_kind, |declared| declared.kind),
            via: declared.map_or(mark.via, |declared| declared.via),
            name: known_text(step.name),
            label: known_text(mark.label).or_else(|| of_action("label")),
            description: known_text(mark.description).or_else(|| of_action("description")),
            timeout_s: declared.and_then(|declared| timeout_s(step, declared.timeout_parameter.as_ref()?)),
            conditional: place.in_branch,
            repeated: place.is_repeated,
            by_contract: declared.is_some(),
        });
    }
}

/// `None` if the step is no checkpoint.
fn read_mark<'n>(step: &Fields<'n>, declared: Option<&Checkpoint>) -> Option<Mark<'n>> {
    let Some(node) = step.get("checkpoint") else { return declared.map(|_| Mark::default()) };
    if let Some(is_marked) = node.as_bool() {
        return is_marked.then(Mark::default);
    }
    if node.as_map().is_none() {
        let message =
            format!("`checkpoint` cannot be {}; write true, false or a mapping with a `label`", kind_of(node));
        step.faults.fatal(node.span, message);
        return None;
    }
    let fields = step.mapping("checkpoint", "`checkpoint`")?;
    fields.only(&["label", "description", "direction", "via"]);
    let mark = Mark {
        label: fields.text("label"),
        description: fields.text("description"),
        direction: fields.choice("direction", &DIRECTIONS),
        via: fields.choice("via", &VIAS),
    };
    if declared.is_some() {
        for key in ["direction", "via"].into_iter().filter(|key| fields.get(key).is_some()) {
            step.faults.rule(
                fields.key_span(key),
                format!("this type of step is a checkpoint with its own `{key}`; remove it"),
            );
        }
    } else if mark.via.is_some() && mark.direction == Some(Direction::Internal) {
        step.faults.rule(fields.key_span("via"), "an internal checkpoint has no call, and so no `via`; remove it");
    }
    Some(mark)
}

/// Text with a reference is not known before the run.
fn known_text(text: Option<&str>) -> Option<String> {
    text.filter(|text| !text.contains("${{")).map(str::to_owned)
}

fn timeout_s(step: &Written<'_>, parameter: &str) -> Option<u64> {
    let default = || Some(step.action.as_ref()?.contract().params["properties"][parameter]["default"].clone());
    let seconds = step.parameter(parameter).map(Node::to_value).or_else(default).as_ref().and_then(Value::as_f64)?;
    (seconds >= 0.0 && seconds.fract() == 0.0).then_some(seconds as u64)
}
