//! One budget for all of a guest's memories and tables.

use wasmtime::ResourceLimiter;

use crate::gatekeeper::Gatekeeper;

/// Each memory reserves address space, however small it is.
const MAX_MEMORIES: usize = 16;
/// An instance takes host memory that no budget sees. A Python component has a few dozen.
const MAX_INSTANCES: usize = 128;

impl Gatekeeper {
    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> wasmtime::Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.spend_memory(desired.saturating_sub(current).saturating_mul(unit))?;
        Ok(true)
    }
}

impl ResourceLimiter for Gatekeeper {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(self.component.fault(format_args!("could not be given more memory: {error:#}")).into())
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_INSTANCES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
