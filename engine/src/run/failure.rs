//! Failure, and why the last directive failed, in case that turns out to be an error rather than a turn to another clause.

use stagecue_dsl::Span;

use crate::error::Fault;

/// How a step or a directive has ended. As wide as a fault, so that a result is returned in registers.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub enum Ending {
    Failure,
    Success,
}

impl From<bool> for Ending {
    #[inline(always)]
    fn from(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

#[derive(Clone, Default)]
pub struct Failure {
    span: Span,
    /// What an action or a constraint had to say. Their failures are rare, so they can afford words.
    account: Option<Fault>,
    /// The account is of the directive that is about to fail, not of an earlier one.
    is_pending: bool,
}

impl Failure {
    /// Notes that this directive has failed.
    #[inline]
    pub fn at(&mut self, span: Span) {
        let is_pending = std::mem::take(&mut self.is_pending);
        (self.span, self.account) = (span, self.account.take().filter(|_| is_pending).map(|account| account.at(span)));
    }

    /// Says why the directive in progress is going to fail.
    pub fn explain(&mut self, account: Fault) {
        (self.account, self.is_pending) = (Some(account), true);
    }

    /// The last failure as an error.
    pub fn take(&mut self) -> Fault {
        self.is_pending = false;
        self.account.take().unwrap_or_else(|| Fault::new("this directive failed").at(self.span))
    }
}
