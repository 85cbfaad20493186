//! The sandbox by itself, with a scripted host.

mod calls;
mod faults;
mod limits;
mod loading;
mod pool;
mod rights;
mod support;
mod wasi;
