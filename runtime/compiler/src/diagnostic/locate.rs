//! Derives a fault's path from its position, so that no paths are built for files without faults.

use testlab_yaml::{Kind, Node, Span};

pub(super) fn path(root: &Node, span: Span, missing_key: Option<&str>) -> String {
    let mut path = String::new();
    let mut node = root;
    while node.span != span {
        let Some((hop, child)) = child_holding(node, span) else { break };
        path.push_str(&hop);
        node = child;
    }
    path.extend(missing_key.map(|key| format!(".{key}")));
    path.strip_prefix('.').unwrap_or(&path).to_owned()
}

fn child_holding(node: &Node, span: Span) -> Option<(String, &Node)> {
    let holds = |child: &Node| child.span.start <= span.start && span.end <= child.span.end;
    match &node.kind {
        Kind::List(items) => items.iter().position(holds).map(|index| (format!("[{index}]"), &items[index])),
        Kind::Map(map) => {
            let (key, entry) = map.iter().find(|(_, entry)| entry.key_span == span || holds(&entry.value))?;
            Some((format!(".{key}"), &entry.value))
        }
        _ => None,
    }
}
