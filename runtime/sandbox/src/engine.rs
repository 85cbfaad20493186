//! Wasmtime's configuration, which the compile helper must share.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustix::process::{Resource, getrlimit};
use wasmtime::{Enabled, Engine, PoolingAllocationConfig};

const GUEST_STACK_BYTES: usize = 512 << 10;
/// Host calls run on the part of this stack that the guest has not used. A guest that a host call starts gets a new
/// stack, so nested guests do not use this one up.
const FIBER_STACK_BYTES: usize = 4 << 20;

/// What one built-in component needs at most: its own module, and those that wit-component adds around it.
const PARTS_PER_COMPONENT: u32 = 4;
/// What a slot keeps of its memory and its stack. It is wiped by hand, which is faster than faulting new pages in.
const RESIDENT_MEMORY_BYTES: usize = 1 << 20;
const RESIDENT_STACK_BYTES: usize = 64 << 10;

/// An engine that maps a memory and a stack for each invocation.
pub(crate) fn new() -> wasmtime::Result<Engine> {
    Engine::new(&config())
}

/// An engine that keeps the memories and stacks of `slots` invocations mapped, and wipes each after use. It loads the
/// same code as the other. `None` where the address space has no room for it.
pub(crate) fn pooled(slots: u32) -> Option<Engine> {
    let mut pool = PoolingAllocationConfig::new();
    // Without a scan for the pages that were written, all that is kept would have to be wiped.
    let can_scan = PoolingAllocationConfig::is_pagemap_scan_available();
    pool.total_component_instances(slots)
        .total_memories(slots)
        .total_stacks(slots)
        .total_core_instances(slots * PARTS_PER_COMPONENT)
        .total_tables(slots * PARTS_PER_COMPONENT)
        .max_core_instances_per_component(PARTS_PER_COMPONENT)
        .max_tables_per_component(PARTS_PER_COMPONENT)
        .max_memories_per_component(1)
        .pagemap_scan(Enabled::Auto)
        .linear_memory_keep_resident(if can_scan { RESIDENT_MEMORY_BYTES } else { 0 })
        .table_keep_resident(RESIDENT_STACK_BYTES)
        .async_stack_keep_resident(RESIDENT_STACK_BYTES);
    let mut config = config();
    config.allocation_strategy(pool).async_stack_zeroing(true);
    (!has_limited_address_space()).then(|| Engine::new(&config).ok()).flatten()
}

fn has_limited_address_space() -> bool {
    getrlimit(Resource::As).current.is_some()
}

fn config() -> wasmtime::Config {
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
    if has_limited_address_space() {
        // Under `ulimit -v` there is no room for the 4 GiB reservation that makes bounds checks free.
        config.memory_reservation(16 << 20).memory_reservation_for_growth(64 << 20).memory_guard_size(64 << 10);
    }
    config
}

/// Differs between engines that cannot load each other's code.
pub(crate) fn fingerprint(engine: &Engine) -> u64 {
    let mut hasher = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut hasher);
    hasher.finish()
}
