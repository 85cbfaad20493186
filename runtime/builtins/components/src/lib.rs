//! The allocator of the built-in components.

/// The standard library's is an older version of this one, which leaves the heap that the linker made unused.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;
