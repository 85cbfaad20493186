//! The one handle through which a command prints.

mod progress;
mod transcript;

use std::borrow::Cow;
use std::env;
use std::ffi::OsStr;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use testlab_mask::Masker;

use self::progress::Progress;
use self::transcript::Transcript;
use crate::escape;

/// Stdout and stderr, with the transcript and the progress bar. Clones share them.
///
/// Styles in the text are dropped where colour is off. A closed pipe is ignored, so the run and its records go on.
#[derive(Clone)]
pub struct Terminal(Arc<Mutex<State>>, Reach);

/// Where a handle's text goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Both,
    Screen,
    Transcript,
}

struct State {
    out: Stream,
    err: Stream,
    transcript: Option<Transcript>,
    masker: Option<Arc<Masker>>,
    progress: Option<Progress>,
    open_prompts: usize,
}

struct Stream {
    writer: Box<dyn Write + Send>,
    is_terminal: bool,
    colour: bool,
}

#[derive(Clone, Copy)]
enum Channel {
    Out,
    Err,
}

impl Terminal {
    /// The process's own streams.
    pub fn stdio() -> Self {
        Self::of(Stream::standard(io::stdout()), Stream::standard(io::stderr()))
    }

    /// Prints nothing, and only feeds its transcript.
    pub fn silent() -> Self {
        Self::new(io::sink(), io::sink(), false)
    }

    /// Prints to writers that are no terminals.
    pub fn new(out: impl Write + Send + 'static, err: impl Write + Send + 'static, colour: bool) -> Self {
        let stream = |writer| Stream { writer, is_terminal: false, colour };
        Self::of(stream(Box::new(out)), stream(Box::new(err)))
    }

    fn of(out: Stream, err: Stream) -> Self {
        Self(
            Arc::new(Mutex::new(State { out, err, transcript: None, masker: None, progress: None, open_prompts: 0 })),
            Reach::Both,
        )
    }

    /// A handle whose text the transcript does not get.
    pub fn screen_only(&self) -> Self {
        Self(Arc::clone(&self.0), Reach::Screen)
    }

    /// A handle whose text only the transcript gets.
    pub fn transcript_only(&self) -> Self {
        Self(Arc::clone(&self.0), Reach::Transcript)
    }

    /// Whether a person sees stdout.
    pub fn is_interactive(&self) -> bool {
        self.0.lock().out.is_terminal
    }

    pub fn transcript_file(&self) -> Option<PathBuf> {
        self.0.lock().transcript.as_ref().map(|transcript| transcript.path.clone())
    }

    /// From now on, masks the text given to [`out`](Self::out), [`err`](Self::err) and [`prompt`](Self::prompt).
    pub fn mask_with(&self, masker: Arc<Masker>) {
        self.0.lock().masker = Some(masker);
    }

    /// From now on, copies all text to a new file under `logs_dir`, whose path is returned.
    pub fn open_transcript(&self, logs_dir: &Path, run_id: &str) -> io::Result<PathBuf> {
        let transcript = Transcript::create(logs_dir, run_id)?;
        Ok(self.0.lock().transcript.insert(transcript).path.clone())
    }

    /// Prints `text` as it is, with no line end added. Pass untrusted parts through [`escape`].
    pub fn out(&self, text: &str) {
        self.0.lock().mask_and_print(self.1, Channel::Out, text);
    }

    /// As [`out`](Self::out), to stderr.
    pub fn err(&self, text: &str) {
        self.0.lock().mask_and_print(self.1, Channel::Err, text);
    }

    /// Prints a question, and keeps the progress bar away until the result is dropped. The caller reads the answer.
    pub fn prompt(&self, text: &str) -> Prompt {
        let mut state = self.0.lock();
        state.open_prompts += 1;
        state.progress.iter_mut().for_each(Progress::hide);
        state.mask_and_print(Reach::Both, Channel::Out, text);
        Prompt { terminal: self.clone(), answered: false }
    }

    /// Prints what the recorder has masked. Masking it again would let a TCK's secrets hide origins and verdicts.
    pub fn show(&self, text: &str) {
        self.0.lock().print(self.1, Channel::Out, text);
    }

    pub fn start_progress(&self, total: u64) {
        let state = &mut *self.0.lock();
        if state.out.is_terminal && self.1 != Reach::Transcript {
            state.progress.insert(Progress::new(total, state.out.colour)).show();
        }
    }

    pub fn update_progress(&self, done: u64, doing: &str) {
        self.0.lock().progress.iter_mut().for_each(|progress| progress.update(done, &escape(doing)));
    }

    pub fn end_progress(&self) {
        self.0.lock().progress = None;
    }
}

/// A question that is on the screen.
pub struct Prompt {
    terminal: Terminal,
    answered: bool,
}

impl Prompt {
    /// Copies to the transcript the line that the operator typed, which the screen already shows.
    pub fn answered(mut self, typed: &str) {
        self.answered = true;
        let mut state = self.terminal.0.lock();
        let line = format!("{}\n", escape(&state.masked(typed.trim_end())));
        state.transcribe(&line);
    }
}

impl Drop for Prompt {
    fn drop(&mut self) {
        let mut state = self.terminal.0.lock();
        if !self.answered {
            state.print(Reach::Both, Channel::Out, "\n");
        }
        state.open_prompts -= 1;
        if state.open_prompts == 0 {
            state.progress.iter_mut().for_each(Progress::show);
        }
    }
}

impl State {
    fn masked<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.masker.as_ref().map_or(text.into(), |masker| masker.text(text))
    }

    fn mask_and_print(&mut self, reach: Reach, channel: Channel, text: &str) {
        self.print(reach, channel, &self.masked(text));
    }

    fn print(&mut self, reach: Reach, channel: Channel, text: &str) {
        let unstyled: Cow<str> =
            if text.contains('\x1b') { anstream::adapter::strip_str(text).to_string().into() } else { text.into() };
        let stream = match channel {
            Channel::Out => &mut self.out,
            Channel::Err => &mut self.err,
        };
        let shown = if stream.colour { text } else { &unstyled };
        match &self.progress {
            _ if reach == Reach::Transcript => {}
            Some(progress) => progress.around(|| stream.write(shown)),
            None => stream.write(shown),
        }
        if reach != Reach::Screen {
            self.transcribe(&unstyled);
        }
    }

    fn transcribe(&mut self, text: &str) {
        if let Some(Err(error)) = self.transcript.as_mut().map(|transcript| transcript.append(text)) {
            self.transcript = None;
            self.print(Reach::Both, Channel::Err, &format!("warning: {error}\n"));
        }
    }
}

impl Stream {
    fn standard(writer: impl Write + IsTerminal + Send + 'static) -> Self {
        let is_terminal = writer.is_terminal();
        let colour =
            wants_colour(env::var_os("NO_COLOR").as_deref(), env::var_os("FORCE_COLOR").as_deref(), is_terminal);
        Self { writer: Box::new(writer), is_terminal, colour }
    }

    fn write(&mut self, text: &str) {
        // Whoever closed the pipe has seen enough; the transcript still gets the text.
        let _ = self.writer.write_all(text.as_bytes()).and_then(|()| self.writer.flush());
    }
}

fn wants_colour(no_color: Option<&OsStr>, force_color: Option<&OsStr>, is_terminal: bool) -> bool {
    no_color.is_none_or(OsStr::is_empty) && (is_terminal || force_color.is_some_and(|value| value != "0"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_color_beats_force_color_which_beats_the_terminal() {
        let colour = |no: Option<&str>, force: Option<&str>, terminal| {
            wants_colour(no.map(OsStr::new), force.map(OsStr::new), terminal)
        };
        assert!(!colour(Some("1"), Some("1"), true));
        assert!(colour(Some(""), Some("1"), false));
        assert!(!colour(None, Some("0"), false));
        assert!(colour(None, Some("0"), true));
        assert!(!colour(None, None, false));
    }
}
