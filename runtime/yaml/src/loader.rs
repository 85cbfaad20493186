//! Builds the tree from the parser's events, without recursion, and keeps the limits.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Tag};
use testlab_contract::Limits;

use crate::padding::Padding;
use crate::{Entry, Error, Kind, Map, Node, Position, Span, scalar};

/// Aliases may make a file's text this many times as large as the file may be.
const EXPANSION_FACTOR: u64 = 4;

pub(crate) fn load(text: &str, limits: &Limits) -> Result<Node, Error> {
    // The parser takes a NUL for the end of the file, and would drop what follows.
    if let Some((before, _)) = text.split_once('\0') {
        return Err(Error::new(Position::after(before), "the file contains a NUL character, so it is not YAML"));
    }
    let mut padding = Padding::default();
    loop {
        match read(text, &padding, limits)? {
            Ok(root) => return Ok(root),
            Err(error) => {
                let position = padding.position(error.marker());
                if !padding.grow(text, &error) {
                    return Err(syntax_error(&error, position, text));
                }
            }
        }
    }
}

/// The inner error is the parser's.
fn read(text: &str, padding: &Padding, limits: &Limits) -> Result<Result<Node, ScanError>, Error> {
    let mut loader = Loader { limits, open: Vec::new(), anchors: HashMap::new(), total: Size::default(), root: None };
    let end_of_text = (!text.trim_end_matches(' ').ends_with(['\n', '\r'])).then(|| Position::after(text));
    for item in Parser::new_from_str(&padding.apply(text)) {
        let (mut event, span) = match item {
            Ok((event, span)) => {
                (event, Span { start: padding.position(&span.start), end: padding.position(&span.end) })
            }
            Err(error) => return Ok(Err(error)),
        };
        // The parser ends a block of text with a line break even where the file ends without one.
        if let Event::Scalar(block, ScalarStyle::Literal | ScalarStyle::Folded, ..) = &mut event
            && block.ends_with('\n')
            && end_of_text == Some(span.end)
        {
            block.to_mut().pop();
        }
        loader.accept(event, span)?;
    }
    Ok(Ok(loader.root.unwrap_or(Node { span: Span::START, kind: Kind::Null })))
}

/// The parser's words, and the remedy for the commonest slips.
fn syntax_error(error: &ScanError, position: Position, text: &str) -> Error {
    let of_brackets =
        if text.contains("${{") { "close the bracket, and quote any `${{ }}` inside it" } else { "close the bracket" };
    let remedies = [
        ("recursion limit", "nest values less deeply than limits.yaml_depth"),
        ("tab", "indent with spaces"),
        ("invalid indentation", "indent each further line of a value deeper than its key"),
        (
            "mapping values are not allowed",
            "check the indentation, put a plain space after each key, and quote text that holds `: `",
        ),
        ("did not find expected key", "line the keys up, and quote text that holds punctuation"),
        ("while parsing a flow", of_brackets),
        ("escape", "use single quotes, in which a backslash is only a backslash"),
    ];
    let remedy = remedies.iter().find(|(cause, _)| format!(" {}", error.info()).contains(&format!(" {cause}")));
    let message = remedy.map_or_else(|| error.info().to_owned(), |(_, remedy)| format!("{}; {remedy}", error.info()));
    // The parser ends the last line itself, and would name the one after it.
    let end = Position::after(text);
    Error::new(if position.line > end.line { end } else { position }, message)
}

/// What a node amounts to once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Size {
    nodes: u64,
    text_bytes: u64,
}

#[derive(Clone)]
struct Finished {
    node: Node,
    size: Size,
    /// How many levels of collections this node has, itself included.
    height: u64,
}

struct Open {
    start: Position,
    anchor: usize,
    total_before: Size,
    height: u64,
    content: Content,
}

enum Content {
    List(Vec<Node>),
    Map { own: Map, merged: Map, key: Option<Key> },
}

enum Key {
    Named(String, Span),
    Merge,
}

struct Loader<'a> {
    limits: &'a Limits,
    open: Vec<Open>,
    anchors: HashMap<usize, Finished>,
    total: Size,
    root: Option<Node>,
}

impl Loader<'_> {
    fn accept(&mut self, event: Event<'_>, span: Span) -> Result<(), Error> {
        match event {
            Event::DocumentStart(_) if self.root.is_some() => {
                Err(Error::new(span.start, "a second document starts here; a file holds only one"))
            }
            Event::Scalar(text, style, anchor, tag) => self.scalar(text, style, anchor, tag.as_deref(), span),
            Event::Alias(anchor) => self.alias(anchor, span),
            Event::SequenceStart(anchor, tag) => {
                expect_tag(tag.as_deref(), "seq", span)?;
                self.begin(Content::List(Vec::new()), anchor, span)
            }
            Event::MappingStart(anchor, tag) => {
                expect_tag(tag.as_deref(), "map", span)?;
                self.begin(Content::Map { own: Map::new(), merged: Map::new(), key: None }, anchor, span)
            }
            Event::SequenceEnd | Event::MappingEnd => self.end(span),
            _ => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        text: Cow<'_, str>,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<&Tag>,
        span: Span,
    ) -> Result<(), Error> {
        let size = Size { nodes: 1, text_bytes: text.len() as u64 };
        self.count(size, 0, span)?;
        let plain = style == ScalarStyle::Plain && tag.is_none();
        if plain
            && text == "<<"
            && let Some(Open { content: Content::Map { key: key @ None, .. }, .. }) = self.open.last_mut()
        {
            *key = Some(Key::Merge);
            return Ok(());
        }
        let kind = match tag {
            Some(tag) => tagged(&text, tag).map_err(|message| Error::new(span.start, message))?,
            None if plain => scalar::resolve(&text).unwrap_or_else(|| Kind::Text(text.as_ref().to_owned())),
            None => Kind::Text(text.into_owned()),
        };
        self.attach(Finished { node: Node { span, kind }, size, height: 0 }, anchor)
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Error> {
        let target = self.anchors.get(&anchor).cloned();
        let target = target.ok_or_else(|| Error::new(span.start, "this alias is inside the value that it names"))?;
        self.count(target.size, target.height, span)?;
        self.attach(target, 0)
    }

    fn begin(&mut self, content: Content, anchor: usize, span: Span) -> Result<(), Error> {
        let total_before = self.total;
        self.count(Size { nodes: 1, text_bytes: 0 }, 1, span)?;
        self.open.push(Open { start: span.start, anchor, total_before, height: 1, content });
        Ok(())
    }

    fn end(&mut self, span: Span) -> Result<(), Error> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let kind = match open.content {
            Content::List(items) => Kind::List(items.into()),
            Content::Map { own, merged, .. } if merged.is_empty() => Kind::Map(Arc::new(own)),
            Content::Map { own, merged, .. } => Kind::Map(Arc::new(merged.into_iter().chain(own).collect())),
        };
        let size = Size {
            nodes: self.total.nodes - open.total_before.nodes,
            text_bytes: self.total.text_bytes - open.total_before.text_bytes,
        };
        let node = Node { span: Span { start: open.start, end: span.end }, kind };
        self.attach(Finished { node, size, height: open.height }, open.anchor)
    }

    fn count(&mut self, size: Size, height: u64, span: Span) -> Result<(), Error> {
        self.total.nodes = self.total.nodes.saturating_add(size.nodes);
        self.total.text_bytes = self.total.text_bytes.saturating_add(size.text_bytes);
        let Limits { yaml_depth, yaml_nodes, yaml_bytes, .. } = *self.limits;
        let max_text = yaml_bytes.saturating_mul(EXPANSION_FACTOR);
        let message = if self.open.len() as u64 + height > yaml_depth {
            format!("values are nested more than {yaml_depth} deep (limits.yaml_depth)")
        } else if self.total.nodes > yaml_nodes {
            format!("the file has more than {yaml_nodes} values once aliases are expanded (limits.yaml_nodes)")
        } else if self.total.text_bytes > max_text {
            format!("aliases expand to more than {max_text} bytes ({EXPANSION_FACTOR} times limits.yaml_bytes)")
        } else {
            return Ok(());
        };
        Err(Error::new(span.start, message))
    }

    fn attach(&mut self, finished: Finished, anchor: usize) -> Result<(), Error> {
        if anchor != 0 {
            self.anchors.insert(anchor, finished.clone());
        }
        let Finished { node, height, .. } = finished;
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(node);
            return Ok(());
        };
        parent.height = parent.height.max(height + 1);
        match &mut parent.content {
            Content::List(items) => items.push(node),
            Content::Map { own, merged, key } => match key.take() {
                None => *key = Some(as_key(node)?),
                Some(Key::Merge) => merge(merged, &node)?,
                Some(Key::Named(name, key_span)) => {
                    let (index, earlier) = own.insert_full(name, Entry { key_span, value: node, repeated: false });
                    own[index].repeated = earlier.is_some();
                }
            },
        }
        Ok(())
    }
}

fn as_key(node: Node) -> Result<Key, Error> {
    match node.kind {
        Kind::Text(text) => Ok(Key::Named(text, node.span)),
        Kind::List(_) | Kind::Map(_) => {
            Err(Error::new(node.span.start, "a key cannot be a list or a mapping; quote text that starts with { or ["))
        }
        _ => Ok(Key::Named(node.to_value().to_string(), node.span)),
    }
}

/// In a list of mappings, the first to have a key wins.
fn merge(merged: &mut Map, value: &Node) -> Result<(), Error> {
    for source in value.as_list().unwrap_or(std::slice::from_ref(value)).iter().rev() {
        let not_a_mapping = || Error::new(source.span.start, "`<<` takes a mapping or a list of mappings");
        merged.extend(source.as_map().ok_or_else(not_a_mapping)?.clone());
    }
    Ok(())
}

fn tagged(text: &str, tag: &Tag) -> Result<Kind, String> {
    let kind = match core_name(tag) {
        Some("str" | "timestamp") => Some(Kind::Text(text.to_owned())),
        Some("null") => Some(Kind::Null),
        Some("bool") => scalar::resolve(text).filter(|kind| matches!(kind, Kind::Bool(_))),
        Some("int") => scalar::integer(text).map(Kind::Number),
        Some("float") => {
            let digits = match scalar::resolve(text) {
                Some(Kind::Number(number)) => number.to_string(),
                _ => text.to_owned(),
            };
            digits.parse().ok().and_then(scalar::float_number).map(Kind::Number)
        }
        _ => return Err(UNSUPPORTED_TAG.to_owned()),
    };
    kind.ok_or_else(|| format!("the value does not fit its tag !!{}", tag.suffix))
}

const UNSUPPORTED_TAG: &str = "this tag is not supported; remove it, or quote text that starts with `!`";

fn expect_tag(tag: Option<&Tag>, name: &str, span: Span) -> Result<(), Error> {
    match tag {
        Some(tag) if core_name(tag) != Some(name) => Err(Error::new(span.start, UNSUPPORTED_TAG)),
        _ => Ok(()),
    }
}

fn core_name(tag: &Tag) -> Option<&str> {
    tag.is_yaml_core_schema().then_some(tag.suffix.as_str())
}
