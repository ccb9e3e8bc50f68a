//! What can go wrong, as the host sees it and while it unwinds.

use stagecue_dsl::ir::{self, GLOBAL};
use stagecue_dsl::{Checked, Diagnostic, Label, Severity, Source, Span};

use crate::explain::FailedCheck;

/// Why a call did not finish.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The text is not a valid program.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Load(Vec<Diagnostic>),
    /// A run-time error, a misfire or a limit: the place, the rule, its bindings and the chain of calls.
    #[error("{0}")]
    Run(Box<Diagnostic>),
    /// The host asked for something impossible. Returned to a rule by host code, it becomes [`Error::Run`].
    #[error("{0}")]
    Invalid(String),
    /// Rust data and the rules' values do not fit each other.
    #[error("{}{message}", if path.is_empty() { String::new() } else { format!("`{path}`: ") })]
    Mismatch {
        /// The fields and positions that lead to the place, as in `lines.0.price`.
        path: String,
        /// What is wrong there.
        message: String,
    },
    /// A constraint refused the host's write. Returned by a host procedure, it makes the directive fail.
    #[error("the directive failed")]
    Failed,
    /// See [`Remote::interrupt`](crate::Remote::interrupt).
    #[error("interrupted")]
    Interrupted,
}

/// An error on its way out, gathering its place and context. Boxed, so that results fit in registers.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Details>);

pub(crate) type Fallible<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
struct Details {
    cause: Cause,
    span: Option<Span>,
    /// Innermost first.
    context: Vec<Context>,
    check: Option<FailedCheck>,
}

/// A call or a firing that a fault passed through.
#[derive(Clone, Debug)]
struct Context {
    text: String,
    /// Further calls around it that are not spelt out.
    more: usize,
    /// Where the outermost of them was made.
    span: Option<Span>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Message(String),
    /// An error that has already been through the host.
    Reported(Box<Diagnostic>),
    /// Matching needs the answer to this question.
    Unanswered(usize),
    Interrupted,
}

/// The longest chain of calls that an error spells out; beyond it, the last line stands for the rest.
const CONTEXT_LINES: usize = 6;

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Cause::Message(message.into()).into()
    }

    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    pub fn is_interruption(&self) -> bool {
        matches!(self.0.cause, Cause::Interrupted)
    }

    /// Gives a place to the fault, or if it has one, to the last call that it passed through.
    #[cold]
    pub fn at(mut self, span: Span) -> Self {
        let Details { span: own, context, .. } = &mut *self.0;
        context.last_mut().filter(|_| own.is_some()).map_or(own, |call| &mut call.span).get_or_insert(span);
        self
    }

    /// Makes it the failure of this `check`.
    pub fn of_check(mut self, check: FailedCheck) -> Self {
        self.0.check = Some(check);
        self
    }

    /// If it is the failure of a `check`, says first what went wrong in it.
    #[cold]
    pub fn with_account(mut self, account: impl FnOnce(&FailedCheck) -> Option<String>) -> Self {
        if let Some(text) = self.0.check.as_ref().and_then(account) {
            self.0.context.insert(0, Context { text, more: 0, span: None });
        }
        self
    }

    /// Puts some words before the message.
    pub fn prefixed(mut self, prefix: &str) -> Self {
        if let Cause::Message(message) = &mut self.0.cause {
            message.insert_str(0, prefix);
        }
        self
    }

    /// Records a call that the fault passed through.
    #[cold]
    pub fn inside(self, call: impl FnOnce() -> String) -> Self {
        self.within(CONTEXT_LINES, call)
    }

    /// Records a firing, which is worth a line even after a long chain of calls.
    #[cold]
    pub fn in_rule(self, firing: impl FnOnce() -> String) -> Self {
        self.within(2 * CONTEXT_LINES, firing)
    }

    fn within(mut self, lines: usize, text: impl FnOnce() -> String) -> Self {
        match &mut self.0.context[..] {
            all @ [.., _] if all.len() >= lines => {
                let last = &mut all[all.len() - 1];
                (last.more, last.span) = (last.more + 1, None);
            }
            _ => self.0.context.push(Context { text: text(), more: 0, span: None }),
        }
        self
    }

    /// `snippet` is the text that was run, if that was not the program's own.
    pub fn into_error(self, checked: &Checked, snippet: Option<&Source>) -> Error {
        let Details { cause, span, context, .. } = *self.0;
        let mut diagnostic = match cause {
            Cause::Interrupted => return Error::Interrupted,
            Cause::Message(message) if span.is_none() && context.is_empty() => return Error::Invalid(message),
            Cause::Message(message) => Self::diagnostic(message),
            Cause::Unanswered(_) => Self::diagnostic("this reads a question that has no answer yet".into()),
            Cause::Reported(diagnostic) => diagnostic,
        };
        let label = |span: Span, text| {
            Some(Label::new(checked.program.sources.get(span.file as usize).or(snippet)?, span, text))
        };
        if let Some(span) = span.filter(|_| diagnostic.labels.is_empty()) {
            // A fault inside a library is most likely in the user's call.
            let calls = context.iter().filter_map(|call| call.span).filter(|_| checked.is_library(span.file));
            let own = calls.into_iter().find(|call| !checked.is_library(call.file));
            diagnostic.labels.extend(own.and_then(|own| label(own, "")));
            diagnostic.labels.extend(label(span, if own.is_some() { "noticed here" } else { "" }));
        }
        let room = (6 * CONTEXT_LINES).saturating_sub(diagnostic.notes.len());
        diagnostic.notes.extend(context.into_iter().take(room).map(|Context { mut text, more, span }| {
            text.extend((more > 0).then(|| format!(", and {more} more calls")));
            text.extend(span.and_then(|span| label(span, "")).map(|call| format!(", from {}", call.place())));
            text
        }));
        Error::Run(diagnostic)
    }

    fn diagnostic(message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic { severity: Severity::Error, message, labels: Vec::new(), notes: Vec::new() })
    }
}

impl From<Cause> for Fault {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(Details { cause, span: None, context: Vec::new(), check: None }))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Run(diagnostic) => Cause::Reported(diagnostic).into(),
            Error::Interrupted => Cause::Interrupted.into(),
            other => Self::new(other.to_string()),
        }
    }
}

/// The globals are kept in a frame, but not one that a user can name.
#[cold]
pub(crate) fn no_frame(program: &ir::Program, name: &str) -> Fault {
    undefined("frame", name, program.frames.keys().map(|name| &**name).filter(|&name| name != GLOBAL))
}

/// The fault of a name that nothing defines, with the closest one that is defined.
pub(crate) fn undefined<'a>(kind: &str, name: &str, defined: impl IntoIterator<Item = &'a str>) -> Fault {
    match stagecue_dsl::closest(name, defined).filter(|&closest| closest != name) {
        Some(closest) => Fault::new(format!("there is no {kind} `{name}`; did you mean `{closest}`?")),
        None => Fault::new(format!("there is no {kind} `{name}`")),
    }
}
