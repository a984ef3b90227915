//! What a handler makes of a body.

use serde_json::Value;
use umavez_gateway::{Command, Failure};

/// A command, and what else its body asks of the pipeline. Most handlers give the command alone.
pub struct Prepared {
    pub command: Command,
    /// The fields that a retry must repeat, with no card data. `None` is the whole body, less the key.
    pub payload: Option<Value>,
    /// What version 0.1.0 compared for the same request, where that differs.
    pub former_payload: Option<Value>,
    /// The links that the answer is to show whole.
    pub expand: Vec<String>,
    /// A refusal that the retry of a request which has run is spared, since that must replay. A date
    /// that was in the future then may have passed by now.
    pub refusal_if_new: Option<Failure>,
}

impl From<Command> for Prepared {
    fn from(command: Command) -> Self {
        (command, Vec::new()).into()
    }
}

/// With the links to expand.
impl From<(Command, Vec<String>)> for Prepared {
    fn from((command, expand): (Command, Vec<String>)) -> Self {
        Self { command, payload: None, former_payload: None, expand, refusal_if_new: None }
    }
}
