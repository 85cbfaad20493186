//! A recording on disk, with an index by which a replay finds its facts.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Seek};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use testlab_contract::{Limits, json_size};
use testlab_mask::MASK;

use crate::{Entry, Fact, Request, Served};

/// Bounds the index, which is in memory.
const MOST_ENTRIES: usize = 2_000_000;
const MOST_STRANDS: usize = 200_000;

pub struct Recording {
    file: Arc<File>,
    strands: HashMap<(Arc<str>, u32), Arc<Index>>,
}

/// The entries of one strand.
#[derive(Default)]
pub(crate) struct Index {
    /// The offset and the length of each.
    pub lines: Vec<(u64, usize)>,
    /// Each entry's topic and position, sorted.
    topics: Vec<(u64, usize)>,
}

/// What a replay asks for. The facts of one topic are given in their order.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Topic<'a> {
    Request(&'a str, &'a str, &'a str),
    /// These have to be compared one by one.
    MaskedRequest,
    Wait(&'a str),
    Calls(&'a str),
    Choice(&'a str),
    Answer,
    Hold(&'a str, u32),
    Paused,
    Kept(&'a str),
    Signature(&'a str),
    WallClock(&'a str),
    MonotonicClock(&'a str),
    Random(&'a str),
    Timer(&'a str),
    Cut(&'a str, u32),
    Stop,
}

impl<'a> Topic<'a> {
    pub fn of_request(request: &'a Request) -> Self {
        Self::Request(&request.method, &request.url, &request.body)
    }

    fn of(Entry { step, fact, .. }: &'a Entry) -> Self {
        match fact {
            Fact::Exchange(it) if it.request.url.contains(MASK) || it.request.body.contains(MASK) => {
                Self::MaskedRequest
            }
            Fact::Exchange(it) => Self::of_request(&it.request),
            Fact::Wait { route, .. } => Self::Wait(route),
            Fact::Calls { route, .. } => Self::Calls(route),
            Fact::Choice(_) => Self::Choice(step),
            Fact::Answer { .. } => Self::Answer,
            Fact::Hold { occurrence, .. } => Self::Hold(step, *occurrence),
            Fact::Paused => Self::Paused,
            Fact::Kept { name, .. } => Self::Kept(name),
            Fact::Signature(_) => Self::Signature(step),
            Fact::WallClock(_) => Self::WallClock(step),
            Fact::MonotonicClock(_) => Self::MonotonicClock(step),
            Fact::Random(_) => Self::Random(step),
            Fact::Timer(_) => Self::Timer(step),
            Fact::Cut { occurrence, .. } => Self::Cut(step, *occurrence),
            Fact::Stop { .. } => Self::Stop,
        }
    }

    pub fn key(self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one(self)
    }
}

impl Index {
    /// The entries of the topic with this key, each with its position.
    pub fn about(&self, key: u64) -> &[(u64, usize)] {
        let start = self.topics.partition_point(|(other, _)| *other < key);
        &self.topics[start..start + self.topics[start..].partition_point(|(other, _)| *other == key)]
    }
}

impl Recording {
    /// Reads every entry once, so that a malformed one is found now.
    pub fn open(mut file: Arc<File>, limits: &Limits) -> io::Result<Self> {
        file.rewind()?;
        let (mut reader, mut line, mut offset) = (BufReader::with_capacity(64 << 10, &*file), Vec::new(), 0);
        let mut strands: HashMap<_, Index> = HashMap::new();
        for number in 1.. {
            line.clear();
            if reader.read_until(b'\n', &mut line)? == 0 {
                break;
            }
            let entry = parse(&line, limits).map_err(|why| io::Error::other(format!("line {number} {why}")))?;
            let key = Topic::of(&entry).key();
            let index = strands.entry((entry.test, entry.branch)).or_default();
            index.topics.push((key, index.lines.len()));
            index.lines.push((offset, line.len()));
            offset += line.len() as u64;
            if number > MOST_ENTRIES || strands.len() > MOST_STRANDS {
                let most = format!("{MOST_ENTRIES} entries, and {MOST_STRANDS} tests and computed replies");
                return Err(io::Error::other(format!("it is too long: a recording may have {most}")));
            }
        }
        strands.values_mut().for_each(|index| index.topics.sort_unstable());
        Ok(Self { strands: strands.into_iter().map(|(name, index)| (name, Arc::new(index))).collect(), file })
    }

    pub(crate) fn tests(&self) -> BTreeSet<Arc<str>> {
        self.strands.keys().map(|(test, _)| Arc::clone(test)).collect()
    }

    pub(crate) fn index(&self, test: &Arc<str>, branch: u32) -> Arc<Index> {
        self.strands.get(&(Arc::clone(test), branch)).cloned().unwrap_or_default()
    }

    /// The entry that was served, and its size in bytes.
    pub fn served(&self, served: &Served) -> Option<(Entry, usize)> {
        let line = *self.index(&served.test, 0).lines.get(served.position)?;
        Some((self.entry(line)?, line.1))
    }

    pub(crate) fn entry(&self, (offset, length): (u64, usize)) -> Option<Entry> {
        let mut line = vec![0; length];
        self.file.read_exact_at(&mut line, offset).ok()?;
        serde_json::from_slice(&line).ok()
    }
}

fn parse(line: &[u8], limits: &Limits) -> Result<Entry, String> {
    let most = limits.reply_bytes.max(Limits::default().reply_bytes).saturating_mul(8);
    if json_size::exceeds(line, most) || holds_too_much_json(line, most) {
        return Err(format!("would take more than {most} bytes once parsed; raise the setting limits.reply_bytes"));
    }
    serde_json::from_slice(line).map_err(|cause| format!("is malformed: {cause}"))
}

/// The texts of an entry may be JSON that is parsed with it. A reply's body is not: it is judged when it is replayed.
fn holds_too_much_json(line: &[u8], most_bytes: u64) -> bool {
    const BYTES_PER_MARK: u64 = 128;
    #[derive(Deserialize)]
    struct Kind {
        fact: HashMap<String, IgnoredAny>,
    }
    let marks = || line.iter().filter(|byte| b",:[{".contains(byte)).count() as u64;
    let is_exchange = || serde_json::from_slice::<Kind>(line).is_ok_and(|it| it.fact.keys().eq(["exchange"]));
    line.len() as u64 > most_bytes / BYTES_PER_MARK && marks() > most_bytes / BYTES_PER_MARK && !is_exchange()
}
