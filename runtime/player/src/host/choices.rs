//! The `operator` import.

use std::sync::Arc;
use std::time::{Duration, Instant};

use testlab_contract::Failure;
use testlab_events::{self as events, Activity, Selection};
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
        let mut answering = frame.context().options.operator.ask(&frame.about, &selection);
        let mut waited = Duration::ZERO;
        let answer = loop {
            let (left, started) = (timeout.saturating_sub(waited), Instant::now());
            frame.record(Activity::Selecting { selection: selection.clone(), timeout_s: left.as_secs_f64() });
            let answer = tokio::select! {
                biased;
                answer = &mut answering => Some(answer),
                () = self.paused() => None,
                () = tokio::time::sleep(left) => {
                    return Err(Failure::sut(format!("nobody chose an option within {} s", timeout.as_secs_f64())));
                }
            };
            waited += started.elapsed();
            match answer {
                Some(answer) => break answer,
                None => frame.lane.hold_while_paused().await,
            }
        };
        let position = match answer {
            Answer::Chosen(position) => position,
            Answer::Cancel(reason) => {
                frame.context().controller().cancel();
                return Err(cancelled(reason));
            }
        };
        let option = selection.options.into_iter().nth(position);
        let option = option.ok_or_else(|| Failure::engine("the operator's answer is none of the options"))?;
        frame.record(Activity::Selected { option, waited_ms: waited.as_millis() as u64 });
        Ok(position as u32)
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
