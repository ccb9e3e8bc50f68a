//! A value in eight bytes.

use smallvec::SmallVec;

/// A value, or a handle to one in the [`Heap`](super::Heap).
///
/// Small integers are themselves. Floats are shifted so that the bit patterns of NaN, which no value has, fall on the
/// small integers and on a band just below them that holds the handles.
///
/// `==` compares bits; [`Heap::equal`](super::Heap::equal) compares values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(i64);

const SMALL: i64 = 1 << 49;
const BAND: i64 = 1 << 32;
const OBJECTS: i64 = -SMALL - BAND;
const MARKS: i64 = OBJECTS - BAND;
const COMPOUNDS: i64 = MARKS - BAND;
const LARGE: i64 = COMPOUNDS - BAND;

impl Word {
    pub const UNKNOWN: Self = Self(MARKS);
    pub const NOTHING: Self = Self(MARKS + 1);
    pub const ZERO: Self = Self(0);
    pub const LEAST_SMALL: Self = Self(-SMALL);
    pub const LARGEST_SMALL: Self = Self(SMALL - 1);

    /// A count, an age or an index.
    #[inline]
    pub fn small(int: i64) -> Self {
        debug_assert!(Self(int).is_small());
        Self(int)
    }

    #[inline]
    pub fn try_small(int: i64) -> Option<Self> {
        Self(int).is_small().then_some(Self(int))
    }

    /// Bits that are no value, for ordering only.
    #[inline]
    pub fn raw(bits: i64) -> Self {
        Self(bits)
    }

    pub fn float(finite: f64) -> Self {
        debug_assert!(finite.is_finite());
        Self(finite.to_bits() as i64 + SMALL)
    }

    #[inline]
    pub fn object(index: u32) -> Self {
        Self(OBJECTS + i64::from(index))
    }

    pub fn compound(index: usize) -> Self {
        Self(COMPOUNDS + index as i64)
    }

    pub fn large(index: usize) -> Self {
        Self(LARGE + index as i64)
    }

    /// Stands in a slot whose value the formula computes.
    pub fn formula(index: usize) -> Self {
        Self(MARKS + 2 + index as i64)
    }

    #[inline]
    pub const fn bits(self) -> i64 {
        self.0
    }

    #[inline]
    fn within(self, start: i64, end: i64) -> bool {
        (self.0.wrapping_sub(start) as u64) < (end - start) as u64
    }

    #[inline]
    fn handle(self, start: i64, end: i64) -> Option<usize> {
        self.within(start, end).then(|| (self.0 - start) as usize)
    }

    #[inline]
    pub fn is_small(self) -> bool {
        self.0 << 14 >> 14 == self.0
    }

    #[inline(always)]
    pub fn are_small(a: Self, b: Self) -> bool {
        ((a.0.wrapping_add(SMALL) | b.0.wrapping_add(SMALL)) as u64) < 2 * SMALL as u64
    }

    #[inline(always)]
    pub fn are_plain(a: Self, b: Self) -> bool {
        u64::max(a.0.wrapping_sub(MARKS) as u64, b.0.wrapping_sub(MARKS) as u64) < (SMALL - MARKS) as u64
    }

    /// Whether no other plain word has the same value.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.within(MARKS, SMALL)
    }

    #[inline]
    pub fn is_plain_and_known(self) -> bool {
        self.within(MARKS + 1, SMALL)
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }

    #[inline]
    pub fn as_float(self) -> Option<f64> {
        (!self.within(LARGE, SMALL)).then(|| f64::from_bits(self.0.wrapping_sub(SMALL) as u64))
    }

    #[inline]
    pub fn as_object(self) -> Option<u32> {
        self.handle(OBJECTS, -SMALL).map(|index| index as u32)
    }

    /// The index of a word that is known to be an object.
    #[inline]
    pub fn object_index(self) -> u32 {
        debug_assert!(self.as_object().is_some());
        self.0 as u32
    }

    #[inline]
    pub fn as_compound(self) -> Option<usize> {
        self.handle(COMPOUNDS, MARKS)
    }

    #[inline]
    pub fn as_large(self) -> Option<usize> {
        self.handle(LARGE, COMPOUNDS)
    }

    #[inline]
    pub fn as_formula(self) -> Option<usize> {
        self.handle(MARKS + 2, OBJECTS)
    }
}

/// Folds one more part into a hash.
#[inline]
pub fn mix(hash: u64, part: u64) -> u64 {
    let product = u128::from(hash ^ part ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// Folds a column into an index's key. For one column no two parts collide, so that bucket holds no strangers.
#[inline(always)]
pub fn fold_key(key: u64, part: u64) -> u64 {
    let spread = (key ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    spread ^ spread >> 32
}

/// Runs something that is compiled apart for each of the usual counts, which unrolls its loops.
#[inline(always)]
pub fn unrolled<T>(count: usize, run: impl FnOnce(usize) -> T) -> T {
    match count {
        1 => run(1),
        2 => run(2),
        3 => run(3),
        4 => run(4),
        5 => run(5),
        _ => run(count),
    }
}

/// Copies words to the start of a slice. For the usual two or three, that is far quicker than a loop or `memcpy`.
#[inline(always)]
pub fn copy_few(to: &mut [Word], from: &[Word]) {
    if !from.is_empty() {
        unrolled(
            from.len(),
            #[inline(always)]
            |count| to[..count].copy_from_slice(&from[..count]),
        );
    }
}

/// A few words as a vector of their own, which is made without a call if they fit in it.
#[inline(always)]
pub fn few<const N: usize>(words: &[Word]) -> SmallVec<[Word; N]> {
    if words.len() > N {
        return SmallVec::from_slice(words);
    }
    let mut inline = [Word::ZERO; N];
    copy_few(&mut inline, words);
    SmallVec::from_buf_and_len(inline, words.len())
}
