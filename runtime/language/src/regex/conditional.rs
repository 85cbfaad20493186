//! The engine compiles `(?(1)…)` without asking whether there is a group 1, and then panics when it matches.

use fancy_regex::Expr;

/// Refuses a pattern, in the engine's dialect, with a condition on a group that it lacks.
pub(crate) fn check_conditionals(pattern: &str) -> Result<(), String> {
    // A pattern that does not parse is reported later, when it is compiled.
    let Ok(tree) = Expr::parse_tree(pattern) else { return Ok(()) };
    let (mut groups, mut asked_about, mut unseen) = (0, Vec::new(), vec![&tree.expr]);
    while let Some(part) = unseen.pop() {
        match part {
            Expr::Group(_) => groups += 1,
            Expr::BackrefExistsCondition { group, .. } => asked_about.push(*group),
            _ => {}
        }
        unseen.extend(part.children_iter());
    }
    match asked_about.into_iter().find(|group| !(1..=groups).contains(group)) {
        Some(group) => Err(format!("`(?({group})` asks about a group that is not there; groups count from 1")),
        None => Ok(()),
    }
}
