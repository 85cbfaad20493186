use crate::error::{Answer, Refusal};

const USUAL_VERSION: &str = "1.0";
/// Short enough that the file name fits any file system once the default version and the suffix are added.
const MAX_STEM_BYTES: usize = 200;

/// What an upload's file name says.
#[derive(Debug, PartialEq)]
pub(crate) struct FileName {
    pub name: String,
    pub version: String,
}

impl FileName {
    pub fn parse(text: &str) -> Answer<Self> {
        let refusal = |fault| Refusal::bad_request(format!("the file name {fault}; name it as in parts-1.0.tck"));
        let stem = text.strip_suffix(".tck").ok_or_else(|| refusal("does not end in .tck"))?;
        if stem.contains(|c: char| c == '/' || c == '\\' || c.is_control()) {
            return Err(refusal("holds a slash, a backslash or a control character"));
        }
        if stem.len() > MAX_STEM_BYTES {
            return Err(refusal("is too long"));
        }
        match stem.rsplit_once('-').unwrap_or((stem, USUAL_VERSION)) {
            ("", _) | (_, "") => Err(refusal("has an empty name or version")),
            (name, version) => Ok(Self { name: name.to_owned(), version: version.to_owned() }),
        }
    }

    pub fn stored(&self) -> String {
        format!("{}-{}.tck", self.name, self.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stem_splits_at_its_last_hyphen() {
        let parsed = FileName::parse("parts-kit-2.1.tck").unwrap();
        assert_eq!((&*parsed.name, &*parsed.version), ("parts-kit", "2.1"));
        assert_eq!(FileName::parse("parts.tck").unwrap().stored(), "parts-1.0.tck");
    }

    #[test]
    fn a_name_that_is_no_plain_file_name_is_refused() {
        let long = format!("{}.tck", "a".repeat(300));
        for name in ["", ".tck", "-1.tck", "a-.tck", "a.zip", "../a.tck", "a\\b.tck", "a\0.tck", "a\n.tck", &long] {
            assert!(FileName::parse(name).is_err(), "{name:?}");
        }
    }
}
