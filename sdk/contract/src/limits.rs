use serde::{Deserialize, Serialize};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// The settings under `limits`. A `LIMIT_EXCEEDED` failure names one as `limits.FIELD`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// All memories and tables of one invocation together.
    pub guest_memory_bytes: u64,
    /// Computing time of one invocation, host calls left out.
    pub guest_compute_s: f64,
    /// One HTTP reply, after decompression.
    pub reply_bytes: u64,
    pub requests_per_invocation: u64,
    pub proceeds_per_invocation: u64,
    pub trace_bytes_per_invocation: u64,
    /// One component's `state`.
    pub state_bytes: u64,
    /// A whole run. Unset, `run` has no limit and a server allows four hours.
    pub run_s: Option<f64>,
    pub run_trace_bytes: u64,
    pub run_store_bytes: u64,
    /// Steps and wrappers inside one another.
    pub nesting: u64,
    pub component_bytes: u64,
    pub compile_s: f64,
    pub compile_memory_bytes: u64,
    pub yaml_bytes: u64,
    pub yaml_depth: u64,
    /// Counted after aliases are expanded.
    pub yaml_nodes: u64,
    /// A package, unpacked.
    pub package_bytes: u64,
    pub package_entries: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            guest_memory_bytes: 512 * MIB,
            guest_compute_s: 30.0,
            reply_bytes: 64 * MIB,
            requests_per_invocation: 10_000,
            proceeds_per_invocation: 100,
            trace_bytes_per_invocation: 16 * MIB,
            state_bytes: 16 * MIB,
            run_s: None,
            run_trace_bytes: GIB,
            run_store_bytes: GIB,
            nesting: 32,
            component_bytes: 64 * MIB,
            compile_s: 120.0,
            compile_memory_bytes: 4 * GIB,
            yaml_bytes: 16 * MIB,
            yaml_depth: 128,
            yaml_nodes: 2_000_000,
            package_bytes: 512 * MIB,
            package_entries: 10_000,
        }
    }
}
