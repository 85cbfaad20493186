//! The built-in `flow/*` steps.

mod branch;
mod delay;
mod retry;
mod select;

testlab_sdk::export! {
    name: "flow",
    summary: "Steps that wait, branch, repeat and ask.",
    steps: [delay::Delay, branch::If, retry::Retry, select::Select],
}
