//! Why a `check` did not hold.

use std::sync::Arc;

use stagecue_dsl::Source;
use stagecue_dsl::ir::{Goal, Name};

use super::attempt::Inquiry;
use super::scope::Scope;
use crate::compile::form::Reg;
use crate::error::Fault;
use crate::{Session, Value};

/// A `check` as it was written.
#[derive(Debug)]
pub(crate) struct Check {
    pub variables: Vec<Name>,
    pub goals: Vec<Goal>,
    /// Its variables that are bound before it.
    pub given: Vec<(Name, Reg)>,
}

/// A failure is often handled, so this is all that is kept of one until it turns out to be an error.
#[derive(Clone, Debug)]
pub(crate) struct FailedCheck {
    check: Arc<Check>,
    given: Vec<(Name, Value)>,
}

impl Session {
    pub(crate) fn failed_check(&self, check: &Arc<Check>) -> Fault {
        let given = check.given.iter().map(|(name, reg)| (name.clone(), self.board.heap.export(self.reg(*reg))));
        let given = given.filter(|(_, value)| *value != Value::Unknown).collect();
        Fault::new("this check does not hold").of_check(FailedCheck { check: check.clone(), given })
    }

    /// The conditions, each marked, with the values that the failing one saw. Unwinding has changed none of them.
    pub(crate) fn account_for(&mut self, failed: &FailedCheck, snippet: Option<&Source>) -> Option<String> {
        let given = failed.given.iter().map(|(name, value)| (name, value));
        let scope = Scope::new(&failed.check.variables).in_snippet(snippet).with(given);
        let attempt = Inquiry::new(self).attempt(&scope, &failed.check.goals, None).ok()?;
        attempt.obstacle()?;
        let bindings = super::text::with(", with", &attempt.bindings);
        Some(format!("the closest that it comes{bindings}:\n{}", attempt.to_string().trim_end()))
    }
}
