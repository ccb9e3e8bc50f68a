//! Comparisons of the words that need no heap to be compared.

use stagecue_dsl::ir::Comparison;

use super::Word;

/// A comparison as two ranges: the words that it can decide, and the differences between them that it holds of.
///
/// So every kind is the same few instructions, without a branch that could go any of six ways.
#[derive(Debug)]
pub struct Test {
    words: Range,
    differences: Range,
}

/// It may wrap round.
#[derive(Clone, Copy, Debug)]
struct Range {
    first: i64,
    /// How far the last is from the first.
    reach: u64,
}

impl Range {
    const fn new(first: i64, last: i64) -> Self {
        Self { first, reach: last.wrapping_sub(first) as u64 }
    }

    const fn of_words(first: Word) -> Self {
        Self::new(first.bits(), Word::LARGEST_SMALL.bits())
    }
}

const SMALL: Range = Range::of_words(Word::LEAST_SMALL);
const KNOWN: Range = Range::of_words(Word::NOTHING);
const PLAIN: Range = Range::of_words(Word::UNKNOWN);
const ZERO: Range = Range::new(0, 0);
const NOT_ZERO: Range = Range::new(1, -1);

impl Test {
    /// Equality and its opposite, in which unknown is a value like any other.
    pub const SAME: &Self = &Self { words: PLAIN, differences: ZERO };
    pub const OTHER: &Self = &Self { words: PLAIN, differences: NOT_ZERO };

    pub fn of(comparison: Comparison) -> &'static Self {
        match comparison {
            Comparison::Equal => &Self { words: KNOWN, differences: ZERO },
            Comparison::NotEqual => &Self { words: KNOWN, differences: NOT_ZERO },
            Comparison::Less => const { &Self { words: SMALL, differences: Range::new(i64::MIN, -1) } },
            Comparison::AtMost => const { &Self { words: SMALL, differences: Range::new(i64::MIN, 0) } },
            Comparison::Greater => const { &Self { words: SMALL, differences: Range::new(1, i64::MAX) } },
            Comparison::AtLeast => const { &Self { words: SMALL, differences: Range::new(0, i64::MAX) } },
        }
    }

    /// None if either word is not one that it can decide.
    #[inline(always)]
    pub fn of_words(&self, left: Word, right: Word) -> Option<bool> {
        let [left, right] = [left, right].map(|word| word.bits().wrapping_sub(self.words.first) as u64);
        if left > self.words.reach || right > self.words.reach {
            return None;
        }
        Some(left.wrapping_sub(right).wrapping_sub(self.differences.first as u64) <= self.differences.reach)
    }
}
