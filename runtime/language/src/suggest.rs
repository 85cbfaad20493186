//! "Did you mean", for every kind of name.

/// No name is this long, and comparing takes quadratic time.
const LONGEST_NAME: usize = 256;

/// The known name that `wrong` is most likely a slip for: one that is a few edits away, or that contains it.
pub fn did_you_mean<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if wrong.len() > LONGEST_NAME {
        return None;
    }
    let wrong = wrong.to_lowercase();
    let scored = known.into_iter().filter(|name| name.len() <= LONGEST_NAME).filter_map(|name| {
        let candidate = name.to_lowercase();
        let edits = strsim::osa_distance(&wrong, &candidate);
        let near = edits <= (wrong.len() / 3).clamp(1, 6) && edits < wrong.len();
        let part = wrong.len().min(candidate.len()) >= 4 && (candidate.contains(&wrong) || wrong.contains(&candidate));
        (near || part).then_some((edits, name))
    });
    scored.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// The end of a message that suggests a name, or nothing.
pub fn suggestion<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(wrong, known).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The end of a message that suggests a name, or else lists them all.
pub fn suggestion_or_list<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match suggestion(wrong, known.iter().copied()) {
        none if none.is_empty() && !known.is_empty() => format!("; use one of `{}`", known.join("`, `")),
        suggested => suggested,
    }
}
