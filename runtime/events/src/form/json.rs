//! JSON that borrows what it shows, since an output can be many megabytes.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::Fields;

#[derive(Clone, Default)]
pub enum Json<'a> {
    #[default]
    Null,
    Flag(bool),
    Count(u64),
    Real(f64),
    Text(Cow<'a, str>),
    Time(Timestamp),
    Borrowed(&'a Value),
    Owned(Box<Value>),
    List(Vec<Json<'a>>),
    Object(Object<'a>),
    Deferred(&'a dyn Defer),
}

/// A large part that most projections leave out, and that is therefore built only when it is read.
pub trait Defer {
    fn json(&self) -> Json<'_>;
}

/// Named members, in order. Asking for one that the form does not define is a bug, which debug builds catch.
#[derive(Clone, Default)]
pub struct Object<'a>(pub Vec<(&'a str, Json<'a>)>);

/// Builds an [`Object`] from `"name": value` pairs.
#[doc(hidden)]
#[macro_export]
macro_rules! form_object {
    ($($name:literal: $value:expr),* $(,)?) => {
        $crate::form::Object(vec![$(($name, $crate::form::Json::from($value))),*])
    };
}

impl<'a> Json<'a> {
    /// An owned copy of a small `Serialize` value.
    pub fn of(part: &impl Serialize) -> Self {
        Json::Owned(Box::new(serde_json::to_value(part).unwrap_or_default()))
    }

    pub fn list<T: Into<Json<'a>>>(items: impl IntoIterator<Item = T>) -> Self {
        Json::List(items.into_iter().map(Into::into).collect())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Json::Null) || self.as_value().is_some_and(Value::is_null)
    }

    pub fn or(self, default: impl Into<Json<'a>>) -> Self {
        if self.is_null() { default.into() } else { self }
    }

    /// The wrapped `Value`, if this is `Borrowed` or `Owned`.
    pub fn as_value(&self) -> Option<&Value> {
        match self {
            Json::Borrowed(value) => Some(value),
            Json::Owned(value) => Some(value),
            _ => None,
        }
    }

    /// Empty unless this is text.
    pub fn as_str(&self) -> &str {
        match self {
            Json::Text(text) => text,
            other => other.as_value().and_then(Value::as_str).unwrap_or_default(),
        }
    }

    /// Empty unless this is a list.
    pub fn into_items(self) -> Vec<Json<'a>> {
        match self {
            Json::List(items) => items,
            Json::Borrowed(Value::Array(items)) => items.iter().map(Json::Borrowed).collect(),
            Json::Deferred(part) => part.json().into_items(),
            _ => Vec::new(),
        }
    }

    /// `None` unless this is one of the form's own objects.
    pub fn into_object(self) -> Option<Object<'a>> {
        match self {
            Json::Object(object) => Some(object),
            Json::Deferred(part) => part.json().into_object(),
            _ => None,
        }
    }

    fn get(&self, path: &str) -> Self {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        match self {
            _ if path.is_empty() => self.clone(),
            Json::Object(object) => object.get(path),
            Json::Deferred(part) => part.json().get(path),
            Json::List(items) => {
                first.parse().ok().and_then(|index: usize| items.get(index)).map_or(Json::Null, |item| item.get(rest))
            }
            other => other.as_value().map_or(Json::Null, |value| Json::Owned(Box::new(value[first].clone())).get(rest)),
        }
    }
}

impl<'a> Object<'a> {
    /// What a path such as `errors.0.code` leads to. A path through null gives null.
    pub fn get(&self, path: &str) -> Json<'a> {
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        self.find(first).map_or(Json::Null, |index| self.0[index].1.get(rest))
    }

    pub fn take(&mut self, name: &str) -> Json<'a> {
        self.find(name).map_or(Json::Null, |index| self.0.remove(index).1)
    }

    pub fn without(mut self, names: &[&str]) -> Self {
        names.iter().for_each(|name| _ = self.take(name));
        self
    }

    pub fn renamed(mut self, name: &str, new_name: &'a str) -> Self {
        self.find(name).into_iter().for_each(|index| self.0[index].0 = new_name);
        self
    }

    /// Changes the value of one member, which keeps its place.
    pub fn map<T: Into<Json<'a>>>(mut self, name: &str, change: impl FnOnce(Json<'a>) -> T) -> Self {
        if let Some(index) = self.find(name) {
            self.0[index].1 = change(std::mem::take(&mut self.0[index].1)).into();
        }
        self
    }

    pub fn followed_by(mut self, more: Object<'a>) -> Self {
        self.0.extend(more.0);
        self
    }

    fn find(&self, name: &str) -> Option<usize> {
        let index = self.0.iter().position(|(own, _)| *own == name);
        debug_assert!(index.is_some(), "the form has no member `{name}` here");
        index
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Json::Null => serializer.serialize_none(),
            Json::Flag(flag) => flag.serialize(serializer),
            Json::Count(count) => count.serialize(serializer),
            Json::Real(number) => number.serialize(serializer),
            Json::Text(text) => text.serialize(serializer),
            Json::Time(time) => time.serialize(serializer),
            Json::Borrowed(value) => value.serialize(serializer),
            Json::Owned(value) => value.serialize(serializer),
            Json::List(items) => items.serialize(serializer),
            Json::Object(object) => object.serialize(serializer),
            Json::Deferred(part) => part.json().serialize(serializer),
        }
    }
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'a, T: Into<Json<'a>>> FromIterator<(&'a String, T)> for Object<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a String, T)>>(members: I) -> Self {
        Self(members.into_iter().map(|(name, value)| (name.as_str(), value.into())).collect())
    }
}

macro_rules! convert {
    ($($from:ty => |$value:ident| $json:expr;)*) => {$(
        impl<'a> From<$from> for Json<'a> {
            fn from($value: $from) -> Self {
                $json
            }
        }
    )*};
}

convert! {
    bool => |flag| Json::Flag(flag);
    u16 => |count| Json::Count(count.into());
    u32 => |count| Json::Count(count.into());
    u64 => |count| Json::Count(count);
    usize => |count| Json::Count(count as u64);
    f64 => |number| if number.is_finite() { Json::Real(number) } else { Json::Null };
    &'a str => |text| Json::Text(text.into());
    &'a String => |text| Json::Text(text.into());
    String => |text| Json::Text(text.into());
    Timestamp => |time| Json::Time(time);
    &'a Value => |value| Json::Borrowed(value);
    &'a Arc<Value> => |value| Json::Borrowed(value);
    &'a Fields => |fields| Json::Object(fields.iter().collect());
    Object<'a> => |object| Json::Object(object);
}

impl<'a, T: Into<Json<'a>>> From<Option<T>> for Json<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Json::Null, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::form::object;

    #[test]
    fn a_path_goes_through_objects_lists_and_values() {
        let value = json!({"inner": {"name": "a"}});
        let form = object!["errors": Json::list([object!["code": "X"]]), "value": &value, "none": Json::Null];
        let found = ["errors.0.code", "errors.1.code", "value.inner.name", "none.name"].map(|path| form.get(path));
        assert_eq!(json!(found), json!(["X", null, "a", null]));
    }

    #[test]
    fn a_changed_member_keeps_its_place() {
        let form = object!["a": 1u32, "b": 2u32, "c": 3u32, "d": f64::NAN];
        let changed = form.renamed("a", "z").map("c", |c| Json::list([c])).without(&["b"]);
        assert_eq!(serde_json::to_string(&changed).unwrap(), r#"{"z":1,"c":[3],"d":null}"#);
    }
}
