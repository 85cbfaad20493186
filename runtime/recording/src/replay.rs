//! One replay of a recording, and how far each of its strands has come.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use testlab_contract::Failure;
use testlab_mask::truncate;
use url::Url;

use crate::observe::not_recorded;
use crate::recording::{Index, Topic};
use crate::strand::{SHARED, Side};
use crate::{Call, Entry, Exchange, Fact, Recording, Reply, Request, Strand};

/// How many entries are read in search of one request, or of the nearest one.
const MOST_COMPARED: usize = 2000;
const SHOWN_CHARS: usize = 300;

/// Computes, on the given strand, the reply to a call of the mock at a route.
pub type Answerer = Arc<dyn Fn(Strand, String, Call) -> BoxFuture<'static, ()> + Send + Sync>;

pub struct Replay {
    recording: Arc<Recording>,
    /// Since 1970.
    pub(crate) started_at: Duration,
    /// The port and the key of the run's mocks.
    pub mocks: Option<(u16, String)>,
    variation: Variation,
    pub(crate) beats: AtomicU64,
    pub(crate) notes: Mutex<Notes>,
    /// Each is played once, so that no recording can make one start itself.
    started_branches: Mutex<HashSet<u32>>,
}

/// How a replay is to differ from the run.
#[derive(Clone, Default)]
pub enum Variation {
    #[default]
    None,
    /// This step of this test gets other random bytes. Replies then come in their order, whatever was asked.
    Draws { test: Arc<str>, step: Arc<str> },
    /// Not at all, but its notes list what each step was told.
    Survey,
    /// `entry` stands in for the one at this position among those of its test. The replay ends with the verdict.
    Mutant { position: usize, entry: Box<Entry> },
}

/// What a replay has met.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Where requests went, with the fingerprints of the certificates that were shown there.
    pub origins: BTreeMap<String, BTreeSet<String>>,
    /// The tests and steps for which the outcome of checking a signature was taken on trust.
    pub attested: BTreeSet<(String, String)>,
    /// Only of a survey.
    pub served: Vec<Served>,
}

/// A reply, a call or a list of calls that one of a test's own steps was given.
#[derive(Clone, Debug)]
pub struct Served {
    pub test: Arc<str>,
    pub position: usize,
    /// The step that asked, which in an edited kit may be another than the one that had.
    pub step: Arc<str>,
}

impl Replay {
    pub fn new(
        recording: Arc<Recording>,
        started_at: Duration,
        mocks: Option<(u16, String)>,
        variation: Variation,
    ) -> Arc<Self> {
        let (beats, notes, started_branches) = Default::default();
        Arc::new(Self { recording, started_at, mocks, variation, beats, notes, started_branches })
    }

    pub fn notes(&self) -> Notes {
        self.notes.lock().clone()
    }

    pub fn served_count(&self) -> usize {
        self.notes.lock().served.len()
    }

    /// A measure of its work that is the same on every machine.
    pub fn beats(&self) -> u64 {
        self.beats.load(Ordering::Relaxed)
    }

    pub fn is_mutant(&self) -> bool {
        matches!(self.variation, Variation::Mutant { .. })
    }
}

pub(crate) struct Cursor {
    pub replay: Arc<Replay>,
    test: Arc<str>,
    is_branch: bool,
    index: Arc<Index>,
    answerer: Option<Answerer>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// For each topic, how many of its first entries are used.
    used: HashMap<u64, usize>,
    /// The positions of later entries that are used too.
    used_out_of_turn: HashSet<usize>,
    /// The position after the latest reply.
    reached: usize,
}

impl Cursor {
    pub fn new(replay: &Arc<Replay>, test: Arc<str>, branch: u32, answerer: Option<Answerer>) -> Self {
        let index = replay.recording.index(&test, branch);
        Self { replay: Arc::clone(replay), test, is_branch: branch > 0, index, answerer, progress: Mutex::default() }
    }

    pub fn branch(&self, branch: u32) -> Option<Strand> {
        let side = || Side::Replaying(Cursor::new(&self.replay, Arc::clone(&self.test), branch, None));
        let is_new = branch > 0 && self.replay.started_branches.lock().insert(branch);
        is_new.then(|| Strand::new(Arc::clone(&self.test), branch, side()))
    }

    fn entry(&self, position: usize) -> Option<Entry> {
        match self.mutant().filter(|(mutated, _)| *mutated == position) {
            Some((_, mutant)) => Some(mutant.clone()),
            None => self.replay.recording.entry(*self.index.lines.get(position)?),
        }
    }

    fn mutant(&self) -> Option<(usize, &Entry)> {
        match &self.replay.variation {
            Variation::Mutant { position, entry } if entry.test == self.test && !self.is_branch => {
                Some((*position, entry))
            }
            _ => None,
        }
    }

    /// A faulty system gives its broken reply again to a step that asks again.
    fn mutant_again(&self, request: &Request) -> Option<(usize, Exchange)> {
        let (position, Entry { fact: Fact::Exchange(exchange), .. }) = self.mutant()? else { return None };
        exchange.request.may_be(request).then(|| (position, exchange.clone()))
    }

    pub fn note_served(&self, position: usize, step: &Arc<str>) {
        if matches!(self.replay.variation, Variation::Survey) && !self.is_branch {
            let served = Served { test: Arc::clone(&self.test), position, step: Arc::clone(step) };
            self.replay.notes.lock().served.push(served);
        }
    }

    /// The positions of the topic's entries, from the first that is not used.
    fn unused(&self, topic: Topic<'_>) -> impl Iterator<Item = usize> {
        let key = topic.key();
        let all = self.index.about(key);
        let used = if all.is_empty() { 0 } else { self.progress.lock().used.get(&key).copied().unwrap_or(0) };
        let later = all[used..].iter().map(|(_, position)| *position);
        later.filter(|position| !self.progress.lock().used_out_of_turn.contains(position))
    }

    fn mark_used(&self, topic: Topic<'_>, position: usize) {
        let (key, progress) = (topic.key(), &mut *self.progress.lock());
        let (all, used) = (self.index.about(key), progress.used.entry(key).or_default());
        progress.used_out_of_turn.insert(position);
        while all.get(*used).is_some_and(|(_, first)| progress.used_out_of_turn.remove(first)) {
            *used += 1;
        }
    }

    pub fn peek(&self, topic: Topic<'_>) -> Option<Fact> {
        Some(self.entry(self.unused(topic).next()?)?.fact)
    }

    /// The topic's next fact, with its position.
    pub fn take(&self, topic: Topic<'_>) -> Option<(usize, Fact)> {
        let position = self.unused(topic).next()?;
        self.mark_used(topic, position);
        Some((position, self.entry(position)?.fact))
    }

    pub fn draw(&self, step: &str) -> Option<Vec<u8>> {
        match (&self.replay.variation, self.take(Topic::Random(step))?) {
            (Variation::Draws { test, step: varied }, _) if *test == self.test && **varied == *step => None,
            (_, (_, Fact::Random(bytes))) => Some(bytes),
            _ => None,
        }
    }

    /// Computes the replies to the calls that came before the fact at `position`, one after another.
    pub async fn answer_calls_before(&self, position: usize) {
        let Some(answerer) = &self.answerer else { return };
        while self.unused(Topic::Answer).next().is_some_and(|next| next < position) {
            if let Some((_, Fact::Answer { branch, route, call })) = self.take(Topic::Answer)
                && let Some(strand) = self.branch(branch)
            {
                answerer(strand, route, call).await;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    pub fn reply_to(&self, request: &Request, step: &str) -> Result<(usize, Result<Reply, Failure>), Failure> {
        let found = match self.replay.variation {
            Variation::Draws { .. } => self.next_exchange(),
            _ if step == SHARED => self.exchange_of(request, step).or_else(|| Some((0, self.of_any_test(request)?))),
            _ => self.exchange_of(request, step).or_else(|| self.mutant_again(request)),
        };
        let (position, Exchange { reply, .. }) = found.ok_or_else(|| self.lacks_reply_to(request))?;
        self.progress.lock().reached = position + 1;
        if let Ok(url) = Url::parse(&request.url) {
            let certificate = reply.as_ref().ok().and_then(|reply| reply.certificate.clone());
            self.replay.notes.lock().origins.entry(url.origin().ascii_serialization()).or_default().extend(certificate);
        }
        Ok((position, reply))
    }

    fn exchange_at(&self, position: usize) -> Option<(Arc<str>, Exchange)> {
        match self.entry(position)? {
            Entry { step, fact: Fact::Exchange(exchange), .. } => Some((step, exchange)),
            _ => None,
        }
    }

    fn next_exchange(&self) -> Option<(usize, Exchange)> {
        let reached = self.progress.lock().reached;
        (reached..self.index.lines.len()).find_map(|position| Some((position, self.exchange_at(position)?.1)))
    }

    fn of_any_test(&self, request: &Request) -> Option<Exchange> {
        let of_test = |test| Cursor::new(&self.replay, test, 0, None).exchange_of(request, SHARED);
        self.replay.recording.tests().into_iter().filter_map(of_test).map(|it| it.1).find(|it| it.reply.is_ok())
    }

    /// The first unused exchange with this request.
    fn exchange_of(&self, request: &Request, step: &str) -> Option<(usize, Exchange)> {
        let plain = self.unused(Topic::of_request(request)).next();
        let earlier = self.unused(Topic::MaskedRequest).take_while(|position| plain.is_none_or(|it| *position < it));
        let masked = earlier.take(MOST_COMPARED).find_map(|position| {
            let (asker, exchange) = self.exchange_at(position)?;
            // A mask fits any text, so it takes more for another step's request to count as the same.
            let is_close = *asker == *step || exchange.request.length == request.length;
            (is_close && exchange.request.may_be(request)).then_some((position, exchange))
        });
        let topic = if masked.is_some() { Topic::MaskedRequest } else { Topic::of_request(request) };
        let (position, exchange) = masked.or_else(|| Some((plain?, self.exchange_at(plain?)?.1)))?;
        self.mark_used(topic, position);
        Some((position, exchange))
    }

    fn lacks_reply_to(&self, request: &Request) -> Failure {
        let describe = |Request { method, url, body, .. }: &Request| match body.as_str() {
            "" => format!("reply to {method} {url}"),
            body => format!("reply to {method} {url} with the body {body}"),
        };
        self.lacks(&describe(request), |fact| match fact {
            Fact::Exchange(exchange) => Some(describe(&exchange.request)),
            _ => None,
        })
    }

    /// The failure for a fact that is `wanted`. `describe` words the facts of its kind in the same way.
    pub fn lacks(&self, wanted: &str, describe: impl Fn(&Fact) -> Option<String>) -> Failure {
        if self.replay.is_mutant() {
            return not_recorded("the broken answer led to something that the run never asked");
        }
        let start = self.progress.lock().reached.saturating_sub(MOST_COMPARED / 2);
        let around = (start..self.index.lines.len()).take(MOST_COMPARED).rev();
        let shared = |other: &String| wanted.bytes().zip(other.bytes()).take_while(|(ours, its)| ours == its).count();
        let nearest = around.filter_map(|position| describe(&self.entry(position)?.fact)).max_by_key(shared);
        let lacking = format!("{} for this test", truncate(wanted, SHOWN_CHARS));
        not_recorded(&match nearest {
            None => format!("the recording has no {lacking}, and nothing of that kind"),
            Some(same) if same == wanted => format!("the recording has no further {lacking}"),
            Some(nearest) if shared(&nearest) < SHOWN_CHARS => {
                format!("the recording has no {lacking}. The nearest is the {}", truncate(&nearest, SHOWN_CHARS))
            }
            Some(nearest) => {
                let from = wanted.floor_char_boundary(shared(&nearest) - SHOWN_CHARS / 10);
                let [ours, its] = [wanted, &nearest].map(|text| truncate(&text[from..], SHOWN_CHARS / 3));
                format!("the recording has no {lacking}. The nearest has `{its}` in place of `{ours}`")
            }
        })
    }
}
