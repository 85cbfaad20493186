//! Parameters that hold steps, or whose references are resolved only when the step asks.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use testlab_contract::{Nesting, Parameter};

use crate::mark::Mark;
use crate::{Json, Result, host, json};

/// How a list of [`Steps`] runs.
pub trait Kind {
    const NESTING: Nesting;
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        pub struct $name;

        impl Kind for $name {
            const NESTING: Nesting = Nesting::$name;
        }
    )*};
}

kinds! {
    /// Once or not at all.
    Branch,
    /// Once for each item, with `each.item` and `each.index` in scope.
    Loop,
    /// Until it passes. Each new attempt drops the checks of the one before.
    Retry,
    /// For each call to the step's mock, with `*.request` and `*.process` in scope.
    Answer,
}

/// The steps that the test wrote under a parameter. They run with their own rights.
///
/// With `#[serde(default)]` the parameter is optional, and then empty.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Steps<K> {
    parameter: String,
    count: u32,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K> Steps<K> {
    /// The first `count` steps under `parameter`, for [`Answers`](crate::Answers), which receives no parameters.
    pub fn under(parameter: impl Into<String>, count: u32) -> Self {
        Self { parameter: parameter.into(), count, kind: PhantomData }
    }

    pub fn len(&self) -> u32 {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Runs the steps in order and gives their outputs. It stops at the first error or failed hard check.
    pub fn run(&self) -> Result<Vec<Json>> {
        self.run_in(None)
    }

    fn run_in(&self, each: Option<(&str, u32)>) -> Result<Vec<Json>> {
        (0..self.count)
            .map(|position| json::decode(&host::run_nested(&self.parameter, position, each)?, "A step's output"))
            .collect()
    }
}

impl Steps<Loop> {
    /// Runs one round, with `each.item` and `each.index` set.
    pub fn run_for(&self, item: &(impl Serialize + ?Sized), index: u32) -> Result<Vec<Json>> {
        self.run_in(Some((&json::encode(item), index)))
    }

    /// Tells the host that no round was left out, though the last may have failed.
    pub fn rounds_are_complete(&self) {
        host::rounds_are_complete(&self.parameter);
    }
}

impl<K: Kind> JsonSchema for Steps<K> {
    fn schema_name() -> Cow<'static, str> {
        "Steps".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        Mark(Parameter { nested: Some(K::NESTING), ..Parameter::default() })
            .on(json_schema!({"type": "array", "items": {"type": "object"}}))
    }
}

/// Declares a parameter whose value comes from [`resolve`]. The field needs `#[serde(default)]`.
#[derive(Debug, Deserialize)]
pub struct Late<T>(PhantomData<T>);

impl<T> Default for Late<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T: JsonSchema> JsonSchema for Late<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Late{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Mark(Parameter { late: true, ..Parameter::default() }).on(generator.subschema_for::<T>())
    }
}

/// The value of a [`Late`] parameter, with its references resolved now; `None` if the test did not write it.
pub fn resolve<T: DeserializeOwned>(parameter: &str) -> Result<Option<T>> {
    let value = host::resolve(parameter)?;
    value.map(|value| json::decode(&value, format_args!("The parameter '{parameter}'"))).transpose()
}
