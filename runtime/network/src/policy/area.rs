//! Parts of an origin, told apart by path.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::origin::Origin;

/// How many layers of percent-encoding are undone. Each gateway in a chain may decode the path once.
const DECODINGS: usize = 3;

/// A URL and everything below it.
#[derive(PartialEq)]
pub(crate) struct Area {
    pub origin: Origin,
    segments: Vec<String>,
}

/// Where a URL lies with respect to an [`Area`].
#[derive(Debug, PartialEq)]
pub(crate) enum Position {
    Outside,
    /// With the segments that follow the area's own.
    Inside(Vec<String>),
    /// The URL has the area's host and port, but servers would disagree on where its path leads.
    Ambiguous,
}

impl Area {
    pub fn parse(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok()?;
        Some(Self { origin: Origin::of(&url)?, segments: normal_segments(url.path()).unwrap_or_default() })
    }

    pub fn depth(&self) -> usize {
        self.segments.len()
    }

    pub fn holds(&self, inner: &Area) -> bool {
        self.origin.is_same_listener(&inner.origin) && inner.segments.starts_with(&self.segments)
    }

    /// Errs on the side of `Inside`: a path is inside if any server might route it into the area.
    pub fn locate(&self, origin: &Origin, path: &str) -> Position {
        if !self.origin.is_same_listener(origin) {
            return Position::Outside;
        }
        let Some(segments) = normal_segments(path) else { return Position::Ambiguous };
        segments
            .strip_prefix(self.segments.as_slice())
            .map_or(Position::Outside, |rest| Position::Inside(rest.to_vec()))
    }
}

/// The segments as the most lenient server reads them: decoded, in lower case, with no path parameters and no empty
/// segments. `None` if the path has a `..` once decoded, is encoded too many times, or hides a separator in a
/// parameter.
pub(crate) fn normal_segments(path: &str) -> Option<Vec<String>> {
    let mut segments = Vec::new();
    for written in path.split('/') {
        let decoded = fully_decoded(written)?.to_lowercase();
        let (names, parameters) = decoded.split_once([';', '?', '#', '\0']).unwrap_or((&decoded, ""));
        if parameters.contains(['/', '\\']) {
            return None;
        }
        for name in names.split(['/', '\\']).map(str::trim) {
            match name {
                "" | "." => {}
                ".." => return None,
                _ => segments.push(name.to_owned()),
            }
        }
    }
    Some(segments)
}

fn fully_decoded(segment: &str) -> Option<String> {
    let mut text = segment.to_owned();
    for _ in 0..=DECODINGS {
        let decoded = percent_decode_str(&text).decode_utf8_lossy();
        if decoded == text {
            return Some(text);
        }
        text = decoded.into_owned();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locate(url: &str) -> Position {
        let url = Url::parse(url).unwrap();
        Area::parse("http://edc.test/api/management/").unwrap().locate(&Origin::of(&url).unwrap(), url.path())
    }

    #[test]
    fn every_spelling_of_a_path_is_inside() {
        let paths = [
            "/api/management/v3",
            "//api///management/v3/",
            "/API/%6danagement/v3",
            "/api%2Fmanagement%252fv3",
            "/api;a=1/management;b/v3",
            "/dsp/../api/./management/v3",
            "/api%5Cmanagement/v3",
        ];
        for path in paths {
            assert_eq!(locate(&format!("http://edc.test.{path}")), Position::Inside(vec!["v3".into()]), "{path}");
        }
    }

    #[test]
    fn neighbours_are_outside() {
        for url in ["http://edc.test/api/management2", "http://edc.test/api", "http://edc.test:81/api/management"] {
            assert_eq!(locate(url), Position::Outside, "{url}");
        }
    }

    #[test]
    fn disguised_climbing_is_ambiguous() {
        for path in ["/dsp/..;/api/management", "/dsp/..%2fapi", "/api;x%2fy/management", "/%252525252e"] {
            assert_eq!(locate(&format!("http://edc.test{path}")), Position::Ambiguous, "{path}");
        }
    }
}
