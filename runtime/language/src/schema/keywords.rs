//! What the keywords of JSON Schema hold, in any draft.

/// Keywords whose values are data, not schemas. Rewriting those values would change the verdict.
pub(super) const DATA: [&str; 4] = ["const", "enum", "dependentRequired", "$vocabulary"];
/// Keywords whose values map names to schemas.
pub(super) const MAPS: [&str; 6] =
    ["properties", "patternProperties", "dependencies", "dependentSchemas", "definitions", "$defs"];
/// Keywords whose values are a schema, or a list of them.
#[rustfmt::skip]
pub(super) const APPLICATORS: [&str; 15] = [
    "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
    "additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties",
];
pub(super) const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// The other keywords that can fail a subject.
#[rustfmt::skip]
pub(super) const ASSERTIONS: [&str; 19] = [
    "type", "required", "format", "pattern", "multipleOf", "divisibleBy", "minimum", "maximum", "exclusiveMinimum",
    "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minContains", "maxContains",
    "minProperties", "maxProperties",
];
