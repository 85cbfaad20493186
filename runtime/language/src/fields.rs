use serde_json::Value;

use crate::path_root;

/// The names that `returns` and checks may start with on any step.
pub const UNIVERSAL_NAMES: [&str; 9] = [
    "value",
    "request",
    "response",
    "status_code",
    "headers",
    "body",
    "duration_ms",
    "response_body",
    "response_headers",
];

/// What a contract says of the top level of a step's output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OutputFields<'s> {
    pub names: Vec<&'s str>,
    /// The output may be an object with members besides `names`.
    pub open: bool,
}

impl<'s> OutputFields<'s> {
    pub fn of(output_schema: &'s Value) -> Self {
        let mut names = Vec::new();
        let open = collect(output_schema, &mut names);
        Self { names, open }
    }

    /// Whether `name` may be written under `returns`.
    pub fn allows_return(&self, name: &str) -> bool {
        self.has_root(name) || (self.names.is_empty() && path_root(name) == "root")
    }

    /// Whether `input` may be the subject of a check.
    pub fn allows_input(&self, input: &str) -> bool {
        self.open || self.has_root(input)
    }

    /// The step's own fields, then the universal names.
    pub fn roots(&self) -> impl Iterator<Item = &'s str> {
        self.names.iter().copied().chain(UNIVERSAL_NAMES.into_iter().filter(|name| !self.names.contains(name)))
    }

    fn has_root(&self, path: &str) -> bool {
        let root = path_root(path);
        self.roots().any(|name| name == root)
    }
}

/// Adds the schema's property names, and tells whether it is open.
fn collect<'s>(schema: &'s Value, names: &mut Vec<&'s str>) -> bool {
    for name in schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys()) {
        if !names.contains(&name.as_str()) {
            names.push(name);
        }
    }
    let may_be_object = match &schema["type"] {
        Value::Null => *schema != false,
        Value::Array(types) => types.iter().any(|name| name == "object"),
        name => name == "object",
    };
    let mut open = may_be_object && schema["additionalProperties"] != false;
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let Some(branches) = schema[keyword].as_array() else { continue };
        let open_branches = branches.iter().filter(|branch| collect(branch, names)).count();
        open &= if keyword == "allOf" { open_branches == branches.len() } else { open_branches > 0 };
    }
    open
}
