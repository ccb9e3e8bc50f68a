//! A set of small numbers that finds its next member quickly, however sparse it is.

#[derive(Clone)]
pub struct Bits {
    words: Vec<u64>,
    /// A bit for each word that is not zero, and for some that were not when `next` last passed them.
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
        let word = &mut self.words[bit / 64];
        if std::mem::replace(word, *word | 1 << (bit % 64)) == 0 {
            self.summary[bit / 4096] |= 1 << (bit / 64 % 64);
        }
    }

    #[inline]
    pub fn remove(&mut self, bit: usize) {
        self.words[bit / 64] &= !(1 << (bit % 64));
    }

    #[inline]
    pub fn contains(&self, bit: usize) -> bool {
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// The least member from `start` on and below `end`.
    #[inline(always)]
    pub fn next(&mut self, start: usize, end: usize) -> Option<usize> {
        let found = first_in_word(&self.words, start);
        found.or_else(|| self.in_later_word(start / 64 + 1, end.div_ceil(64))).filter(|&bit| bit < end)
    }

    /// How far the least member lies from `start`, which begins a word, if that is less than `count`.
    #[inline(always)]
    pub fn first(&mut self, start: usize, count: usize) -> Option<usize> {
        let distance = match *self.words.get(start / 64)? {
            0 if count <= 64 => return None,
            0 => self.in_later_word(start / 64 + 1, (start + count).div_ceil(64))? - start,
            word => word.trailing_zeros() as usize,
        };
        (distance < count).then_some(distance)
    }

    #[inline(never)]
    fn in_later_word(&mut self, mut word: usize, end: usize) -> Option<usize> {
        while word < end {
            let Some(marked) = first_in_word(&self.summary, word) else {
                word = (word / 64 + 1) * 64;
                continue;
            };
            if self.words[marked] != 0 {
                return first_in_word(&self.words, 64 * marked);
            }
            self.summary[marked / 64] &= !(1 << (marked % 64));
        }
        None
    }
}

/// The first bit that is set in the rest of the word that has this one.
#[inline(always)]
fn first_in_word(words: &[u64], from: usize) -> Option<usize> {
    let rest = words.get(from / 64)? >> (from % 64);
    (rest != 0).then(|| from + rest.trailing_zeros() as usize)
}
