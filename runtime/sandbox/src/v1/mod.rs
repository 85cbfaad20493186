//! Version 1 of the WIT package: 1.0.0, and what later minor versions add to it.

mod additions;
mod convert;
mod imports;
mod program;

pub(crate) use program::Program;
use wasmtime::component::{HasSelf, Linker};

use crate::gatekeeper::Gatekeeper;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "built-in",
        imports: {
            "testlab:extension/http": async | trappable,
            "testlab:extension/nested": async | trappable,
            "testlab:extension/expressions.holds": async | trappable,
            "testlab:extension/expressions.extract": async | trappable,
            "testlab:extension/wrapped": async | trappable,
            "testlab:extension/mocks.register": async | trappable,
            "testlab:extension/mocks.wait": async | trappable,
            "testlab:extension/operator": async | trappable,
            default: trappable,
        },
        exports: { default: async },
    });
}

use bindings::exports::testlab::extension as exported;
use bindings::testlab::extension as wit;

pub(crate) const PACKAGE: &str = "testlab:extension@1.0.0 and 1.1.0";

pub(crate) fn link(linker: &mut Linker<Gatekeeper>) -> wasmtime::Result<()> {
    bindings::BuiltIn::add_to_linker::<Gatekeeper, HasSelf<Gatekeeper>>(linker, |gatekeeper| gatekeeper)?;
    additions::link(linker)
}

/// Whether the import belongs to this version of the package. The linker checks the interface and its functions.
pub(crate) fn offers(import: &str) -> bool {
    import.strip_prefix("testlab:extension/").is_some_and(|rest| rest.contains("@1."))
}
