use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Severity};

/// One block for each diagnostic: its message, its place under `root`, and the source line with the fault marked.
pub fn render(diagnostics: &[Diagnostic], root: &Path, color: bool) -> String {
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    diagnostics.iter().map(|diagnostic| renderer.render(&[group(diagnostic, root)]) + "\n\n").collect()
}

fn group<'a>(diagnostic: &'a Diagnostic, root: &Path) -> Group<'a> {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let title = level.no_name().primary_title(format!("{} {}", diagnostic.severity.marker(), diagnostic.message));
    let path = root.join(&diagnostic.file).display().to_string();
    let Some(line) = &diagnostic.source_line else {
        return title.element(Origin::path(path).line(diagnostic.line).char_column(diagnostic.column));
    };
    let mark = AnnotationKind::Primary.span(diagnostic.highlight.clone());
    title.element(Snippet::source(line).path(path).line_start(diagnostic.line).annotation(mark))
}
