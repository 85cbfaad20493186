//! What the systems and the operator tell a step. Each method is given the live way to learn it, which a replay does
//! not take. What was never recorded is a failure.

use testlab_contract::{Failure, code};

use crate::recording::Topic;
use crate::replay::Cursor;
use crate::strand::Taped;
use crate::{Arrival, Chosen, Exchange, Fact, LoggedCall, Reply, Request, Signature, Strand, Waited};

impl Strand {
    pub async fn exchange(
        &self,
        request: impl FnOnce() -> Request,
        send: impl Future<Output = Result<Reply, Failure>>,
    ) -> Result<Reply, Failure> {
        let Some(own) = &self.0 else { return send.await };
        let request = request();
        let find = |cursor: &Cursor| cursor.reply_to(&request, &own.step);
        let reply = own.observe(send, find).await?;
        own.write(|| Fact::Exchange(Exchange { request, reply: reply.clone() }));
        reply
    }

    /// `route` is the mock's method and path.
    pub async fn arrival(
        &self,
        route: &str,
        wait: impl Future<Output = Waited<Result<Arrival, Failure>>>,
    ) -> Result<Waited<Result<Arrival, Failure>>, Failure> {
        let Some(own) = &self.0 else { return Ok(wait.await) };
        let find = |cursor: &Cursor| match cursor.take(Topic::Wait(route)) {
            Some((position, Fact::Wait { waited, .. })) => Ok((position, waited)),
            _ => Err(cursor.lacks(&format!("wait for {route}"), |fact| match fact {
                Fact::Wait { route, .. } => Some(format!("wait for {route}")),
                _ => None,
            })),
        };
        let waited = own.observe(wait, find).await?;
        own.write(|| Fact::Wait { route: route.to_owned(), waited: waited.clone() });
        Ok(waited)
    }

    /// `options` are the ids that the step offers.
    pub async fn choice(
        &self,
        options: &[&str],
        ask: impl Future<Output = Waited<Chosen>>,
    ) -> Result<Waited<Chosen>, Failure> {
        let Some(own) = &self.0 else { return Ok(ask.await) };
        let find = |cursor: &Cursor| {
            let Some((at, Fact::Choice(mut waited))) = cursor.take(Topic::Choice(&own.step)) else {
                return Err(cursor.lacks("choice for this step", |fact| match fact {
                    Fact::Choice(Waited { end: Some(Chosen::Option { id, .. }), .. }) => {
                        Some(format!("choice of `{id}`"))
                    }
                    _ => None,
                }));
            };
            if let Some(Chosen::Option { position, id }) = &mut waited.end
                && options.get(*position) != Some(&id.as_str())
            {
                let gone = || not_recorded(&format!("the recorded choice, `{id}`, is none of the step's options"));
                *position = options.iter().position(|option| option == id).ok_or_else(gone)?;
            }
            Ok((at, waited))
        };
        let waited = own.observe(ask, find).await?;
        own.write(|| Fact::Choice(waited.clone()));
        Ok(waited)
    }

    /// The calls that the mock at `route` has got.
    pub fn calls(
        &self,
        route: &str,
        list: impl FnOnce() -> Result<Vec<LoggedCall>, Failure>,
    ) -> Result<Vec<LoggedCall>, Failure> {
        let Some(own) = &self.0 else { return list() };
        let take =
            |it: &Cursor| it.take(Topic::Calls(route)).inspect(|(position, _)| it.note_served(*position, &own.step));
        let calls = match own.cursor().map(take) {
            None => list(),
            Some(Some((_, Fact::Calls { calls, .. }))) => calls,
            Some(_) => Err(not_recorded(&format!("the recording has no list of the calls to {route} for this test"))),
        };
        own.write(|| Fact::Calls { route: route.to_owned(), calls: calls.clone() });
        calls
    }

    /// The value that is kept under `name` and has not expired. What is kept depends on the time and on earlier tests.
    pub fn kept(&self, name: &str, now: Option<String>) -> Option<String> {
        let Some(own) = &self.0 else { return now };
        own.write(|| Fact::Kept { name: name.to_owned(), value: now.clone() });
        match own.cursor().and_then(|cursor| cursor.take(Topic::Kept(name))) {
            Some((_, Fact::Kept { value, .. })) => value,
            _ => now,
        }
    }

    /// Whether a signature is valid, given what checking it has just found. In a replay that was a stand-in's.
    pub fn signature(&self, checked: Signature) -> Result<bool, Failure> {
        let Some(own) = &self.0 else { return Ok(checked.valid) };
        own.write(|| Fact::Signature(checked.clone()));
        let Some(cursor) = own.cursor() else { return Ok(checked.valid) };
        match cursor.take(Topic::Signature(&own.step)) {
            _ if checked.valid => Ok(true),
            Some((_, Fact::Signature(recorded))) => {
                let is_the_same = (&recorded.token, &recorded.key) == (&checked.token, &checked.key);
                if is_the_same {
                    cursor.replay.notes.lock().attested.insert((own.thread.test.to_string(), own.step.to_string()));
                }
                Ok(is_the_same && recorded.valid)
            }
            _ => Err(not_recorded("this step checked no signature in the run, and a token's stand-in has none")),
        }
    }
}

impl Taped {
    /// `find` gives the fact that stands for `live`, with its position.
    async fn observe<T>(
        &self,
        live: impl Future<Output = T>,
        find: impl FnOnce(&Cursor) -> Result<(usize, T), Failure>,
    ) -> Result<T, Failure> {
        self.step_on().await;
        let learnt = match self.cursor() {
            None => Ok(live.await),
            Some(_) if self.is_spent() => std::future::pending().await,
            Some(cursor) => {
                let (position, fact) = find(cursor)?;
                cursor.note_served(position, &self.step);
                cursor.answer_calls_before(position).await;
                Ok(fact)
            }
        };
        self.step_on().await;
        learnt
    }
}

pub(crate) fn not_recorded(what: &str) -> Failure {
    let message = format!("{what}. Run the TCK again with --evidence to record it");
    Failure::authoring(message).with_code(code::NOT_RECORDED)
}
