//! The SDK inside a component: the generated bindings, and the translation to and from their types.

mod convert;
mod exports;
pub(crate) mod imports;

#[allow(unsafe_code, reason = "the canonical ABI passes pointers")]
pub mod guest {
    wit_bindgen::generate!({
        world: "testlab:sdk/guest",
        path: ["../wit", "wit"],
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_guest",
    });
}

#[allow(unsafe_code, reason = "the canonical ABI passes pointers")]
pub mod answering {
    wit_bindgen::generate!({
        world: "testlab:sdk/answering",
        path: ["../wit", "wit"],
        with: {
            "testlab:extension/types@1.0.0": crate::wasm::guest::testlab::extension::types,
            "testlab:extension/mocks@1.0.0": crate::wasm::guest::testlab::extension::mocks,
        },
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_answering",
    });
}

#[allow(unsafe_code, reason = "the canonical ABI passes pointers")]
pub mod additions {
    wit_bindgen::generate!({
        world: "testlab:extension/additions@1.1.0",
        path: ["../wit", "../wit/1.1.0"],
        with: {
            "testlab:extension/http@1.0.0": crate::wasm::guest::testlab::extension::http,
            "testlab:extension/types@1.0.0": crate::wasm::guest::testlab::extension::types,
            "testlab:extension/mocks@1.0.0": crate::wasm::guest::testlab::extension::mocks,
        },
        generate_all,
    });
}
