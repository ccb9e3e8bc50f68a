//! A set of small numbers that finds its next member quickly, however sparse it is.

#[derive(Clone)]
pub struct Bits {
    words: Vec<u64>,
    /// A bit for each word that is not zero.
    summary: Vec<u64>,
}

impl Bits {
    pub fn full(size: usize) -> Self {
        let mut bits = Self { words: vec![0; size / 64 + 1], summary: vec![0; size / 4096 + 1] };
        (0..size).for_each(|bit| bits.insert(bit));
        bits
    }

    #[inline]
    pub fn insert(&mut self, bit: usize) {
        self.words[bit / 64] |= 1 << (bit % 64);
        self.summary[bit / 4096] |= 1 << (bit / 64 % 64);
    }

    #[inline]
    pub fn remove(&mut self, bit: usize) {
        self.words[bit / 64] &= !(1 << (bit % 64));
        if self.words[bit / 64] == 0 {
            self.summary[bit / 4096] &= !(1 << (bit / 64 % 64));
        }
    }

    #[inline]
    pub fn contains(&self, bit: usize) -> bool {
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// The least member from `start` on and below `end`.
    #[inline(always)]
    pub fn next(&self, start: usize, end: usize) -> Option<usize> {
        let first = |words: &[u64], from: usize| {
            let rest = words.get(from / 64)? >> (from % 64);
            (rest != 0).then(|| from + rest.trailing_zeros() as usize)
        };
        let found = first(&self.words, start).or_else(|| {
            let from = start / 64 + 1;
            let groups = (from / 64..end.div_ceil(4096)).map(|group| from.max(group * 64));
            first(&self.words, 64 * groups.into_iter().find_map(|word| first(&self.summary, word))?)
        });
        found.filter(|&bit| bit < end)
    }
}
