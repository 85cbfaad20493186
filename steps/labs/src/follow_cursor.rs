use testlab_sdk::prelude::*;
use testlab_sdk::rules;

/// Runs a list of steps again and again, each time with the cursor that the round before gave, and collects a value
/// from each round. Its paths lead into the output of a round's last step.
#[derive(Deserialize, JsonSchema)]
pub struct FollowCursor {
    /// The steps of one round. `each.item` is the cursor, and `each.index` counts from 0.
    #[schemars(length(min = 1))]
    steps: Steps<nested::Loop>,
    /// The cursor of the first round.
    #[schemars(extend("default" = ""))]
    start: Value,
    /// The path of the next cursor. Without `until`, the loop ends when that is null, empty or absent from its parent.
    #[schemars(length(min = 1))]
    next: String,
    /// Ends the loop after the round of which this holds.
    until: Option<Until>,
    /// The path of the value to collect. By default, the whole output.
    #[serde(default)]
    collect: String,
    /// The step fails if the loop has not ended after this many rounds.
    #[schemars(range(min = 1), extend("default" = 100))]
    max_rounds: u32,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Until {
    /// What to test.
    path: String,
    /// An operator, as in checks.
    operator: String,
    /// The operand; `[min, max]` for `between`.
    #[serde(default)]
    value: Json,
}

#[derive(Serialize, JsonSchema)]
pub struct Collected {
    /// How many rounds ran.
    iterations: usize,
    /// The value of each round.
    values: Vec<Value>,
    /// The same in one list, with each value that is a list replaced by its items.
    items: Vec<Value>,
}

impl Step for FollowCursor {
    const ID: &str = "labs/flow/follow_cursor";
    type Output = Collected;

    fn run(self) -> Result<Collected> {
        let (mut cursor, mut values) = (self.start.clone(), Vec::<Value>::new());
        for index in 0..self.max_rounds {
            let output = self.steps.run_for(&cursor, index)?.pop().unwrap_or_default();
            values.push(expressions::extract(&output, &self.collect)?);
            match self.cursor_after(&output, index == 0)? {
                Some(next) => cursor = next,
                None => {
                    let items = values
                        .iter()
                        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
                    return Ok(Collected { iterations: values.len(), items: items.cloned().collect(), values });
                }
            }
        }
        Err(Failure::sut(format!(
            "the loop had not ended after {} rounds; raise `max_rounds` if it needs more",
            self.max_rounds
        )))
    }
}

impl FollowCursor {
    /// `None` after the last round. A slip in `next` must not end the loop in silence: a missing parent is a failure,
    /// and a similar key in place of the first cursor is a doubt.
    fn cursor_after(&self, output: &Json, is_first: bool) -> Result<Option<Value>> {
        let has_ended = match &self.until {
            Some(Until { path, operator, value }) => expressions::holds(output, Some(path), operator, value)?,
            None => expressions::holds(output, Some(&self.next), "is_absent", &())?,
        };
        let next = expressions::extract::<Value>(output, &self.next);
        if has_ended {
            let slip = next
                .err()
                .filter(|failure| is_first && self.until.is_none() && failure.message.contains("did you mean"));
            slip.inspect(|slip| rules::doubt(&format!("the loop ended after one round, because {slip}")));
            return Ok(None);
        }
        let next = next?;
        Ok(Some(next).filter(|next| self.until.is_some() || !(next.is_null() || next == "")))
    }
}
