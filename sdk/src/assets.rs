//! The files that the TCK declares.

use crate::host;

/// The file of an entry of `env.schemas`.
pub fn schema(id: &str) -> Option<Vec<u8>> {
    host::schema(id)
}

/// The file of an entry of `env.testdata`.
pub fn testdata(id: &str) -> Option<Vec<u8>> {
    host::testdata(id)
}
