//! Builds URLs from what tests write.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use testlab_sdk::prelude::*;

const REGISTRY_API: &str = "/api/v3";
const ENDS_A_SEGMENT: &AsciiSet = &CONTROLS.add(b'/').add(b'\\').add(b'?').add(b'#').add(b' ');

/// `base` and `path` with exactly one slash between them; `base` as it is if `path` is empty.
pub fn join(base: &str, path: &str) -> String {
    if path.is_empty() {
        return base.to_owned();
    }
    format!("{}/{}", base.trim_end_matches('/'), path.trim_start_matches('/'))
}

/// The root of a twin registry's API, whether or not `base_url` ends in it.
pub fn registry_api(base_url: &str) -> String {
    let base_url = base_url.trim_end_matches('/');
    join(base_url.strip_suffix(REGISTRY_API).unwrap_or(base_url), REGISTRY_API)
}

/// `id` as one path segment, so that it cannot lead a call to another part of an API.
pub fn segment(id: &str) -> Result<String> {
    if matches!(&*percent_decode_str(id).decode_utf8_lossy(), "" | "." | "..") {
        return Err(Failure::authoring(format!("`{id}` cannot be an id in a URL; give the id of one resource")));
    }
    Ok(utf8_percent_encode(id, ENDS_A_SEGMENT).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_stays_one_segment() {
        assert_eq!(segment("testlab:1:a%20b").unwrap(), "testlab:1:a%20b");
        assert_eq!(segment("../secrets/key?x#y").unwrap(), "..%2Fsecrets%2Fkey%3Fx%23y");
        for id in ["", "..", ".%2E"] {
            assert_eq!(segment(id).unwrap_err().origin, Origin::Authoring);
        }
    }

    #[test]
    fn a_registrys_api_root_is_added_once() {
        for base_url in ["http://dtr.test", "http://dtr.test/api/v3", "http://dtr.test/api/v3/"] {
            assert_eq!(registry_api(base_url), "http://dtr.test/api/v3");
        }
    }

    #[test]
    fn one_slash_joins() {
        assert_eq!(join("http://plane.test/", "/items?a=1"), "http://plane.test/items?a=1");
        assert_eq!(join("http://plane.test/", ""), "http://plane.test/");
    }
}
