//! The built-in `util/*` steps.

mod encoding;
mod extract;
mod log;
mod pairs;
mod uuid;

testlab_sdk::export! {
    name: "util",
    summary: "Small steps that log, convert and pick values.",
    steps: [
        encoding::Base64,
        uuid::GenerateUuid,
        extract::JsonPathExtract,
        log::Log,
        pairs::ParseKv,
        extract::ValidatePath,
    ],
}
