//! The `operator` import.

use std::sync::Arc;
use std::time::{Duration, Instant};

use testlab_contract::Failure;
use testlab_events::{self as events, Activity, Selection};
use testlab_recording::{Chosen, Waited};
use testlab_sandbox::{Presentation, Question};

use super::StepHost;
use crate::Answer;
use crate::control::cancelled;

impl StepHost {
    pub(super) async fn ask_operator(&self, question: Question) -> Result<u32, Failure> {
        self.refuse_if_stopping()?;
        let (frame, timeout) = (&self.frame, question.timeout);
        let selection = selection(question);
        if selection.options.is_empty() {
            return Err(Failure::authoring("a question to the operator needs at least one option"));
        }
        let ids: Vec<&str> = selection.options.iter().map(|option| option.id.as_str()).collect();
        let mut answering = match self.strand.is_replaying() {
            true => Box::pin(std::future::pending()),
            false => frame.context().options.operator.ask(&frame.about, &selection),
        };
        let mut waited = Duration::ZERO;
        let position = loop {
            let (left, started) = (timeout.saturating_sub(waited), Instant::now());
            frame.record(Activity::Selecting { selection: selection.clone(), timeout_s: left.as_secs_f64() });
            let ask = async {
                let end = tokio::select! {
                    biased;
                    answer = &mut answering => Some(self.chosen(answer, &ids)),
                    () = self.paused() => None,
                    () = tokio::time::sleep(left) => {
                        let message = format!("nobody chose an option within {} s", timeout.as_secs_f64());
                        Some(Chosen::Nothing(Failure::sut(message)))
                    }
                };
                Waited { time: waited + started.elapsed(), end }
            };
            let Waited { time, end } = self.strand.choice(&ids, ask).await?;
            waited = time;
            match end {
                Some(Chosen::Option { position, .. }) => break position,
                Some(Chosen::Nothing(failure)) => return Err(failure),
                None => frame.lane.hold_while_paused(&self.strand).await,
            }
        };
        let option = selection.options[position].clone();
        frame.record(Activity::Selected { option, waited_ms: waited.as_millis() as u64 });
        Ok(position as u32)
    }

    fn chosen(&self, answer: Answer, ids: &[&str]) -> Chosen {
        match answer {
            Answer::Chosen(position) => match ids.get(position) {
                Some(id) => Chosen::Option { position, id: (*id).to_owned() },
                None => Chosen::Nothing(Failure::engine("the operator's answer is none of the options")),
            },
            Answer::Cancel(reason) => {
                self.frame.context().controller().cancel();
                Chosen::Nothing(cancelled(reason))
            }
        }
    }
}

fn selection(question: Question) -> Selection {
    let options = question.choices.into_iter().map(|choice| events::Choice {
        id: choice.id,
        label: choice.label,
        description: choice.description,
        details: Arc::new(choice.details),
    });
    Selection {
        presentation: match question.presentation {
            Presentation::Dropdown => events::Presentation::Dropdown,
            Presentation::CatalogOffers => events::Presentation::CatalogOffers,
        },
        options: options.collect(),
        action: question.action.map(Arc::new),
    }
}
