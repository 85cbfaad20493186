//! Paths with variable parts: `{NAME}` stands for a part of one segment, and a last `{*}` for the rest.

/// How closely `template` fits `path`, if it does. The greater is the closer.
pub(crate) fn fit(template: &str, path: &str) -> Option<Vec<u8>> {
    let (mut closeness, mut segments) = (Vec::new(), path.split('/'));
    for part in template.split('/') {
        let segment = segments.next()?;
        if part == "{*}" {
            return Some([closeness, vec![0]].concat());
        }
        closeness.push(match (part.split_once('{'), part.rsplit_once('}')) {
            (Some((before, _)), Some((_, after))) => {
                segment.strip_prefix(before)?.strip_suffix(after).filter(|value| !value.is_empty())?;
                1 + u8::from(!(before.is_empty() && after.is_empty()))
            }
            _ => (part == segment).then_some(3)?,
        });
    }
    segments.next().is_none().then_some(closeness)
}

#[cfg(test)]
mod tests {
    use super::fit;

    #[test]
    fn the_template_with_the_earliest_literal_is_the_closest() {
        let fits =
            ["/a/{*}", "/a/{x}/{y}", "/a/{x}/c", "/a/{x}.json/{y}", "/a/b.json/{y}"].map(|it| fit(it, "/a/b.json/c"));
        assert!(fits[0].is_some() && fits.is_sorted_by(|a, b| a < b), "{fits:?}");
        assert!(
            ["/a/{x}", "/a/{x}/{y}/{z}", "/b/{*}", "/a/{x}.xml/c"].iter().all(|it| fit(it, "/a/b.json/c").is_none())
        );
        assert_eq!(fit("/a/{x}", "/a/"), None);
    }
}
