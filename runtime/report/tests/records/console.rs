use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::TempDir;
use testlab_contract::{CheckpointKind, Direction, Phase, Via};
use testlab_events::CheckpointEntry;
use testlab_mask::{Masker, Source};
use testlab_report::{Console, Header, Terminal, Verbosity, checkpoint_list};

use crate::assert_expected;
use crate::sample::{RUN_ID, SECRET, Sample};

#[derive(Clone, Default)]
struct Screen(Arc<Mutex<Vec<u8>>>);

impl Write for Screen {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Screen {
    fn text(&self) -> String {
        String::from_utf8(self.0.lock().clone()).unwrap()
    }
}

/// What `print` puts on stdout, and in the transcript.
fn printed(colour: bool, print: impl FnOnce(Terminal)) -> (String, String) {
    let (screen, folder) = (Screen::default(), TempDir::new().unwrap());
    let terminal = Terminal::new(screen.clone(), io::sink(), colour);
    let path = terminal.open_transcript(folder.path(), RUN_ID).unwrap();
    print(terminal);
    (screen.text(), fs::read_to_string(path).unwrap())
}

fn play(verbosity: Verbosity, partial: bool) -> impl FnOnce(Terminal) {
    move |terminal| drop(Sample::play(vec![Box::new(Console::new(terminal, verbosity))], partial))
}

#[test]
fn a_run_is_logged_and_reported() {
    let (screen, transcript) = printed(false, play(Verbosity::Normal, false));
    assert_expected("console.txt", &screen);
    assert_eq!(screen, transcript);
}

#[test]
fn a_quiet_partial_run_shows_notices_failures_and_the_summary() {
    assert_expected("console-quiet.txt", &printed(false, play(Verbosity::Quiet, true)).0);
}

#[test]
fn colour_reaches_the_screen_but_not_the_transcript() {
    let (screen, transcript) = printed(true, play(Verbosity::Normal, false));
    assert!(screen.contains("\x1b[32m✓\x1b[0m") && !screen.contains("\x1b[2J"));
    assert_expected("console.txt", &transcript);
}

#[test]
fn the_transcript_keeps_what_the_screen_ends_up_showing() {
    let (_, transcript) = printed(false, |terminal| {
        let masker = Arc::new(Masker::new());
        masker.add(SECRET, Source::Operator);
        terminal.mask_with(masker);
        terminal.err("10%\r");
        terminal.err(&format!("done with {SECRET}\r\n"));
        terminal.prompt("Continue? ").answered("y\n");
        drop(terminal.prompt("Choose: "));
        terminal.out("no line end");
    });
    assert_eq!(transcript, "done with ***\nContinue? y\nChoose: \nno line end\n");
}

#[test]
fn a_closed_pipe_does_not_stop_the_run() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let console = Console::new(Terminal::new(writer, io::sink(), false), Verbosity::Normal);
    let recorder = Sample::pass(vec![Box::new(console)], |_| {});
    assert_eq!((recorder.failure(), recorder.result().unwrap().error.clone()), (None, None));
}

#[test]
fn the_briefing_names_the_target_and_the_checkpoints() {
    let (logs_dir, data_dir) = (Path::new("logs"), Path::new("data"));
    let header = Header {
        target: "index.yaml",
        settings_file: None,
        logs_dir,
        data_dir,
        variables: &["base", "pin"],
        steps: 6,
        network: "open",
        partial: true,
    };
    let entry = CheckpointEntry {
        test_id: "good".into(),
        test_name: "Finds a twin".into(),
        phase: Phase::Execution,
        position: "execution/1/then/0".into(),
        step_id: None,
        uses: "mock/wait".into(),
        direction: Direction::Inbound,
        kind: CheckpointKind::Wait,
        via: Some(Via::Dataplane),
        name: None,
        label: Some("Send a twin\x1b[2J".into()),
        description: Some("Any will do.".into()),
        timeout_s: Some(30),
        conditional: true,
        repeated: false,
        by_contract: true,
    };
    let (screen, _) = printed(false, |terminal| terminal.out(&format!("{header}{}", checkpoint_list([&entry]))));
    assert_expected("briefing.txt", &screen);
}
