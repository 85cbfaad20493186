//! The latest answers of the test under way, for a step that judges them together.

use testlab_sdk::prelude::*;

use super::answer::{Answer, as_json};

const INDEX: &str = "api journal";
const MOST_ENTRIES: usize = 256;
/// Half of the usual `limits.state_bytes`.
const MOST_BYTES: usize = 8 << 20;
pub const LONGEST_BODY: usize = 64 << 10;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    test_id: String,
    /// How many entries have made room for later ones.
    dropped: usize,
    /// The size of each that is kept, oldest first.
    sizes: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub step_id: String,
    pub answer: Answer,
    /// Only the start of the body is kept, as text.
    pub is_cut: bool,
}

fn key(number: usize) -> String {
    format!("{INDEX} {number}")
}

impl Index {
    fn of_this_test() -> Result<Self> {
        let (index, test_id) = (state::get::<Self>(INDEX)?.unwrap_or_default(), context::get().test_id);
        if index.test_id == test_id {
            return Ok(index);
        }
        index.keys().try_for_each(|key| state::remove(&key))?;
        Ok(Self { test_id, ..Self::default() })
    }

    fn keys(&self) -> impl Iterator<Item = String> {
        (self.dropped..self.dropped + self.sizes.len()).map(key)
    }
}

pub fn add(answer: &Answer) -> Result<()> {
    let body = &answer.response_body;
    let text = || body.text().unwrap_or_else(|| body.as_str().to_owned());
    let is_cut =
        answer.status_code >= 400 && body.as_str().len() > LONGEST_BODY && text().chars().count() > LONGEST_BODY;
    let response_body = match answer.status_code {
        ..400 => Json::default(),
        _ if is_cut => as_json(&text().chars().take(LONGEST_BODY).collect::<String>().into()),
        _ => body.clone(),
    };
    let headers: usize = answer.response_headers.iter().map(|(name, value)| name.len() + value.len()).sum();
    let (size, mut index) = (response_body.as_str().len() + headers, Index::of_this_test()?);
    while !index.sizes.is_empty()
        && (index.sizes.len() == MOST_ENTRIES || index.sizes.iter().sum::<usize>() + size > MOST_BYTES)
    {
        state::remove(&key(index.dropped))?;
        index.sizes.remove(0);
        index.dropped += 1;
    }
    let Answer { status_code, response_headers, operation, expect, is_malformed, .. } = answer;
    let (response_headers, operation) = (response_headers.clone(), operation.clone());
    let answer = Answer {
        status_code: *status_code,
        response_body,
        response_headers,
        operation,
        expect: *expect,
        is_malformed: *is_malformed,
    };
    state::set(&key(index.dropped + index.sizes.len()), &Entry { step_id: context::get().step_id, answer, is_cut })?;
    index.sizes.push(size);
    state::set(INDEX, &index)
}

/// The entries, oldest first, and how many earlier ones are gone.
pub fn read() -> Result<(Vec<Entry>, usize)> {
    let index = Index::of_this_test()?;
    let entries = index.keys().filter_map(|key| state::get(&key).transpose()).collect::<Result<_>>()?;
    Ok((entries, index.dropped))
}

pub fn last() -> Result<Option<Entry>> {
    Index::of_this_test()?.keys().last().map_or(Ok(None), |key| state::get(&key))
}
