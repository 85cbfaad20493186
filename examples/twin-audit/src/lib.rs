//! An extension that a certification body might ship, with one of each kind of contribution.

mod budget;
mod markdown;
mod owner;
mod submodels;

testlab_sdk::export! {
    name: "twin-audit",
    summary: "Audits digital twins, and says who owns each test.",
    steps: [submodels::CheckSubmodels],
    wrappers: [budget::Budget],
    keys: [owner::Owner],
    reports: [markdown::Markdown],
}
