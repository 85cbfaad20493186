//! Wasmtime's configuration, which the compile helper must share.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustix::process::{Resource, getrlimit};
use wasmtime::Engine;

const GUEST_STACK_BYTES: usize = 512 << 10;
/// Host calls run on the part of this stack that the guest has not used. A guest that a host call starts gets a new
/// stack, so nested guests do not use this one up.
const FIBER_STACK_BYTES: usize = 4 << 20;

pub(crate) fn new() -> wasmtime::Result<Engine> {
    let mut config = wasmtime::Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK_BYTES)
        .async_stack_size(FIBER_STACK_BYTES)
        .wasm_memory64(false)
        // A replay must compute the same on any processor.
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true)
        // Failures show no backtrace, and these tables are a large part of the code to load.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false);
    if getrlimit(Resource::As).current.is_some() {
        // Under `ulimit -v` there is no room for the 4 GiB reservation that makes bounds checks free.
        config.memory_reservation(16 << 20).memory_reservation_for_growth(64 << 20).memory_guard_size(64 << 10);
    }
    Engine::new(&config)
}

/// Differs between engines that cannot load each other's code.
pub(crate) fn fingerprint(engine: &Engine) -> u64 {
    let mut hasher = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut hasher);
    hasher.finish()
}
