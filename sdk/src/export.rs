//! The `export!` macro and what its expansion calls.

use testlab_contract::{self as contract, Extension};

use crate::{Changes, Failure, Finding, Key, Outcome, Output, Report, Result, Step, Wrapper, json, schema};

/// Makes the crate an extension, and defines `Component`, whose [`Describe`] gives its contracts.
///
/// Everything after `summary` is optional, in this order:
///
/// ```text
/// testlab_sdk::export! {
///     name: "acme",
///     summary: "Checks of the ACME service.",
///     steps: [Ping],
///     wrappers: [Budget],
///     keys: [Owner],
///     reports: [Markdown],
///     answers: Replies,
///     pausing: Offers,
/// }
/// ```
#[macro_export]
macro_rules! export {
    (
        name: $name:expr,
        summary: $summary:expr
        $(, steps: [$($step:ty),* $(,)?])?
        $(, wrappers: [$($wrapper:ty),* $(,)?])?
        $(, keys: [$($key:ty),* $(,)?])?
        $(, reports: [$($report:ty),* $(,)?])?
        $(, answers: $answers:ty)?
        $(, pausing: $pausing:ty)?
        $(,)?
    ) => {
        /// The extension that this crate exports.
        pub struct Component;

        impl $crate::Describe for Component {
            fn describe() -> $crate::contract::Extension {
                $crate::contract::Extension {
                    name: $name.into(),
                    summary: $summary.into(),
                    steps: vec![$($($crate::Contract::of::<$step>()),*)?],
                    wrappers: <[Vec<_>]>::concat(&[$($($crate::export::wrapper_contracts::<$wrapper>()),*)?]),
                    keys: vec![$($($crate::export::key_contract::<$key>()),*)?],
                    reports: vec![$($($crate::export::report_contract::<$report>()),*)?],
                }
            }
        }

        impl $crate::export::Dispatch for Component {
            const STEPS: &[(&str, $crate::export::Run)] =
                &[$($((<$step as $crate::Step>::ID, $crate::export::run::<$step>)),*)?];
            const WRAPPERS: &[(&[&str], $crate::export::Around)] =
                &[$($((<$wrapper as $crate::Wrapper>::STEPS, $crate::export::around::<$wrapper>)),*)?];
            const KEYS: &[(&str, $crate::export::Check)] =
                &[$($((<$key as $crate::Key>::NAME, $crate::export::check::<$key>)),*)?];
            const REPORTS: &[(&str, $crate::export::Render)] =
                &[$($((<$report as $crate::Report>::NAME, $crate::export::render::<$report>)),*)?];
            $(
                const PAUSE: fn() -> $crate::Changes = <$pausing as $crate::Pausing>::pause;
                const RESUME: fn() -> $crate::Changes = <$pausing as $crate::Pausing>::resume;
            )?

            fn description() -> String {
                $crate::description!(Component)
            }
        }

        #[cfg(target_arch = "wasm32")]
        const _: () = { $crate::wasm::guest::export_guest!(Component with_types_in $crate::wasm::guest); };

        $(
            impl $crate::Answers for Component {
                fn answer(tag: &str, call: $crate::mocks::InboundCall) -> $crate::Result<$crate::mocks::MockReply> {
                    <$answers as $crate::Answers>::answer(tag, call)
                }
            }

            #[cfg(target_arch = "wasm32")]
            const _: () = {
                $crate::wasm::answering::export_answering!(Component with_types_in $crate::wasm::answering);
            };
        )?
    };
}

// testlab's built-in steps embed their descriptions, like crates with the feature `embedded-description`. They are
// built together, so each finds its file by its package's name.
#[doc(hidden)]
#[macro_export]
#[cfg(testlab_built_in)]
macro_rules! description {
    ($component:ty) => {
        include_str!(concat!(env!("TESTLAB_DESCRIPTIONS"), "/", env!("CARGO_PKG_NAME"), ".json")).to_owned()
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(all(target_arch = "wasm32", feature = "embedded-description"))]
macro_rules! description {
    ($component:ty) => {
        include_str!(env!("TESTLAB_DESCRIPTION")).to_owned()
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(any(testlab_built_in, all(target_arch = "wasm32", feature = "embedded-description"))))]
macro_rules! description {
    ($component:ty) => {
        $crate::export::description::<$component>()
    };
}

/// The contracts of all that an extension adds. [`export!`](crate::export!) implements it.
pub trait Describe {
    fn describe() -> Extension;
}

pub type Run = fn(&str) -> Result<Outcome<Option<String>>>;
pub type Around = fn(&str) -> Result<()>;
pub type Check = fn(&str, &str) -> Vec<Finding>;
pub type Render = fn(&str) -> Result<Vec<u8>>;

/// The functions behind the exports. None of them refers to a schema, so running a step builds none.
pub trait Dispatch {
    const STEPS: &[(&str, Run)];
    const WRAPPERS: &[(&[&str], Around)];
    const KEYS: &[(&str, Check)];
    const REPORTS: &[(&str, Render)];
    const PAUSE: fn() -> Changes = Changes::default;
    const RESUME: fn() -> Changes = Changes::default;

    fn description() -> String;
}

pub fn description<C: Describe>() -> String {
    json::encode(&C::describe())
}

pub fn run<S: Step>(params: &str) -> Result<Outcome<Option<String>>> {
    json::decode::<S>(params, "The parameters")?.run().map(Output::encode)
}

pub fn around<W: Wrapper>(params: &str) -> Result<()> {
    json::decode::<W>(params, "The parameters")?.around()
}

pub fn check<K: Key>(value: &str, metadata: &str) -> Vec<Finding> {
    let checked = || Ok(json::decode::<K>(value, K::NAME)?.check(&json::decode(metadata, "The metadata")?));
    checked().unwrap_or_else(|failure: Failure| vec![Finding::error(failure.message)])
}

pub fn render<R: Report>(run: &str) -> Result<Vec<u8>> {
    json::decode::<R>(run, "The run's result")?.render()
}

pub fn wrapper_contracts<W: Wrapper>() -> Vec<contract::Wrapper> {
    let derived = schema::of_input::<W>();
    let wrapper = |&step: &&str| contract::Wrapper {
        step: step.to_owned(),
        summary: derived.summary.clone(),
        params: derived.schema.clone(),
    };
    W::STEPS.iter().map(wrapper).collect()
}

pub fn key_contract<K: Key>() -> contract::Key {
    let mut derived = schema::of_input::<K>();
    if let (Some(role), Some(schema)) = (K::ROLE, derived.schema.as_object_mut()) {
        schema.insert(contract::Key::ROLE.to_owned(), serde_json::json!(role));
    }
    contract::Key {
        name: K::NAME.to_owned(),
        summary: derived.summary,
        places: K::PLACES.to_vec(),
        schema: derived.schema,
        checked: K::CHECKED,
    }
}

pub fn report_contract<R: Report>() -> contract::ReportFormat {
    contract::ReportFormat { name: R::NAME.to_owned(), summary: R::SUMMARY.to_owned() }
}
