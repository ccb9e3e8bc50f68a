//! Whether an index is worth what it costs. All is counted in changes: the work of filing one member.

/// How many members a scan passes over for the cost of one change.
const PASSES_PER_CHANGE: usize = 32;
/// The most failures that are held against an index.
const MOST_FAILURES: u32 = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct Upkeep {
    /// What the index has cost beyond what it has saved; or while there is none, what doing without it has.
    debt: usize,
    /// The debt at which it is looked into again.
    patience: usize,
    /// What a look-up saves, and how many there have been.
    worth: usize,
    uses: usize,
    /// What the last one took off the debt.
    repaid: usize,
    /// How many times in a row it has been retired without having paid for being built.
    failures: u32,
}

impl Upkeep {
    pub fn start(&mut self) {
        *self = Self { failures: self.failures, worth: usize::MAX, ..Self::default() };
    }

    /// A look-up has been made that a scan could have stood in for.
    #[inline(always)]
    pub fn earn(&mut self) {
        self.repaid = self.debt.min(self.worth);
        (self.debt, self.uses) = (self.debt - self.repaid, self.uses + 1);
    }

    /// That look-up only went on with an earlier one, as a scan would have.
    pub fn refund(&mut self) {
        self.debt += if self.worth == usize::MAX { 0 } else { std::mem::take(&mut self.repaid) };
        self.uses = self.uses.saturating_sub(1);
    }

    /// A look-up has been made that needed the index.
    #[inline(always)]
    pub fn forgive(&mut self) {
        (self.debt, self.failures) = (0, 0);
    }

    /// Counts a change, and returns whether it is time for a review.
    #[inline(always)]
    pub fn spend(&mut self) -> bool {
        self.debt += 1;
        self.debt > self.patience
    }

    /// Returns whether the debt has passed the price of building the index again, in which case it is to be retired.
    /// A scan would pass over `extent` places, if it `may_scan`.
    pub fn review(&mut self, size: usize, extent: usize, may_scan: bool) -> bool {
        self.patience = size * 3 / 4 + extent / 8 + 256;
        self.worth = if may_scan { 2 + extent / PASSES_PER_CHANGE } else { usize::MAX };
        let retires = self.debt > self.patience;
        if retires {
            let has_paid = self.uses.saturating_mul(self.worth) > 2 * size;
            (self.debt, self.failures) = (0, if has_paid { 0 } else { MOST_FAILURES.min(self.failures + 1) });
        }
        retires
    }

    pub fn keep_for_good(&mut self) {
        self.patience = usize::MAX;
    }

    /// Counts work that was done for want of the index, and returns whether it is now due to be built.
    pub fn suffer(&mut self, wasted: usize, size: usize) -> bool {
        self.debt += wasted;
        self.debt >> (3 * self.failures) >= size
    }
}
