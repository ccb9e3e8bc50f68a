//! Finds numbered things by a hash of what they are.

use super::prefetch;

const NONE: u32 = u32::MAX;
/// The bytes of a table that is taken to fit in the cache.
const SMALL: usize = 1 << 16;
/// The bytes from which a table keeps signs.
const LARGE: usize = 1 << 17;

/// What a table keeps of each hash.
pub trait Tag: Copy + PartialEq + Default {
    fn of(key: u64) -> Self;
    fn half(self) -> u32;
}

impl Tag for u32 {
    #[inline(always)]
    fn of(key: u64) -> Self {
        key.half()
    }

    #[inline(always)]
    fn half(self) -> u32 {
        self
    }
}

impl Tag for u64 {
    #[inline(always)]
    fn of(key: u64) -> Self {
        key
    }

    #[inline(always)]
    fn half(self) -> u32 {
        (self >> 32) as u32
    }
}

/// A table from hashes to numbers. The things themselves are kept elsewhere, so the caller says which is the one.
///
/// A hash, or half of one, stands beside its number, and probing is linear, so a look-up is one cache miss where a
/// general hash table has two. In large runs those misses are most of the time that matching takes.
#[derive(Clone, Debug, Default)]
pub struct KeyTable<T = u32> {
    /// A power of two of them, or none.
    entries: Box<[(T, u32)]>,
    /// In a large table, for each place a bit of each hash whose home it is. Most looks for what is not there end here,
    /// in the cache and on a branch that is easy to foresee.
    signs: Box<[u8]>,
    /// How many more it may take before it grows.
    room: usize,
}

#[inline(always)]
fn sign(half: u32) -> u8 {
    1 << (half % 8)
}

impl<T: Tag> KeyTable<T> {
    pub fn len(&self) -> usize {
        self.capacity() - self.room
    }

    /// In no useful order.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.entries.iter().map(|entry| entry.1).filter(|&number| number != NONE)
    }

    /// The high bits choose the place, so that growing walks both tables in order.
    #[inline(always)]
    fn home(&self, half: u32) -> usize {
        ((u64::from(half) * self.entries.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn place(&self, half: u32, mut is_it: impl FnMut(T, u32) -> bool) -> Option<(usize, T, u32)> {
        let mut at = self.home(half);
        loop {
            match *self.entries.get(at)? {
                (_, NONE) => return None,
                (tag, number) if is_it(tag, number) => return Some((at, tag, number)),
                _ => at = (at + 1) & (self.entries.len() - 1),
            }
        }
    }

    #[inline(always)]
    pub fn find(&self, key: u64, is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        if self.signs.get(self.home(key.half())).is_some_and(|signs| signs & sign(key.half()) == 0) {
            return None;
        }
        self.find_in_place(key, is_it)
    }

    /// The same where the place is needed in any case: for what is most likely there, or else will be added.
    #[inline(always)]
    pub fn find_in_place(&self, key: u64, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        self.place(key.half(), |tag, number| tag == T::of(key) && is_it(number)).map(|found| found.2)
    }

    /// Starts to bring a key's place into the cache.
    #[inline(always)]
    pub fn expect(&self, key: u64) {
        let home = self.home(key.half());
        if let (Some(signs), Some(entry)) = (self.signs.get(home), self.entries.get(home)) {
            prefetch(signs);
            prefetch(entry);
        }
    }

    /// The number that a key most likely has, or one that nothing has. It takes no branch on what it reads.
    #[inline(always)]
    pub fn guess(&self, key: u64) -> u32 {
        let (tag, number) = self.entries.get(self.home(key.half())).copied().unwrap_or_default();
        std::hint::select_unpredictable(tag == T::of(key), number, NONE)
    }

    /// The tag of a number. Here and in replacing and removing, the key's high half is enough.
    #[inline(always)]
    pub fn tag(&self, key: u64, number: u32) -> Option<T> {
        self.place(key.half(), |_, other| other == number).map(|found| found.1)
    }

    /// Adds a number that is not there.
    #[inline(always)]
    pub fn insert(&mut self, key: u64, number: u32) {
        self.find_or_insert(key, number, |_| false);
    }

    /// Finds a number, or else adds this one.
    #[inline(always)]
    pub fn find_or_insert(&mut self, key: u64, new: u32, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        if self.room == 0 {
            self.grow();
        }
        let (mut at, mask) = (self.home(key.half()), self.entries.len() - 1);
        self.signs.get_mut(at).into_iter().for_each(|signs| *signs |= sign(key.half()));
        loop {
            match &mut self.entries[at] {
                entry @ (_, NONE) => {
                    (*entry, self.room) = ((T::of(key), new), self.room - 1);
                    return None;
                }
                &mut (tag, number) if tag == T::of(key) && is_it(number) => return Some(number),
                _ => at = (at + 1) & mask,
            }
        }
    }

    /// While it fits in the cache, space is cheaper than the branches that a second probe mispredicts.
    fn capacity(&self) -> usize {
        self.entries.len() / 8 * if size_of_val(&*self.entries) < SMALL { 2 } else { 5 }
    }

    #[inline(always)]
    fn settle(&mut self, entry: (T, u32)) {
        let mut at = self.home(entry.0.half());
        self.signs.get_mut(at).into_iter().for_each(|signs| *signs |= sign(entry.0.half()));
        while self.entries[at].1 != NONE {
            at = (at + 1) & (self.entries.len() - 1);
        }
        self.entries[at] = entry;
    }

    #[cold]
    fn grow(&mut self) {
        let (len, larger) = (self.len(), vec![(T::default(), NONE); (2 * self.entries.len()).max(16)].into());
        let entries = std::mem::replace(&mut self.entries, larger);
        self.signs = vec![0; if size_of_val(&*self.entries) < LARGE { 0 } else { self.entries.len() }].into();
        entries.iter().filter(|entry| entry.1 != NONE).for_each(|&entry| self.settle(entry));
        self.room = self.capacity() - len;
    }

    /// Puts another number in the place of one that is there.
    #[inline]
    pub fn replace(&mut self, key: u64, old: u32, new: u32) {
        if let Some((at, ..)) = self.place(key.half(), |_, number| number == old) {
            self.entries[at].1 = new;
        }
    }

    /// Returns the tag that the number had.
    #[inline(always)]
    pub fn remove(&mut self, key: u64, number: u32) -> Option<T> {
        let (mut gap, tag, _) = self.place(key.half(), |_, other| other == number)?;
        let (mask, mut at) = (self.entries.len() - 1, gap);
        self.room += 1;
        // Each later entry of the cluster moves into the gap, unless that would put it before its home.
        loop {
            at = (at + 1) & mask;
            let entry = self.entries[at];
            if entry.1 == NONE {
                break;
            }
            if at.wrapping_sub(self.home(entry.0.half())) & mask >= at.wrapping_sub(gap) & mask {
                (self.entries[gap], gap) = (entry, at);
            }
        }
        self.entries[gap].1 = NONE;
        if !self.signs.is_empty() {
            self.renew_signs(tag.half());
        }
        Some(tag)
    }

    #[inline(never)]
    fn renew_signs(&mut self, half: u32) {
        let (home, mut signs) = (self.home(half), 0);
        self.place(half, |tag, _| {
            signs |= if self.home(tag.half()) == home { sign(tag.half()) } else { 0 };
            false
        });
        self.signs[home] = signs;
    }
}

#[cfg(test)]
mod tests {
    use super::KeyTable;

    #[test]
    fn finds_exactly_what_is_left_after_removals_from_clusters_that_wrap_round() {
        let key = |number: u32| u64::MAX - (u64::from(number % 7) << 58);
        let mut table = <KeyTable>::default();
        (0..200).for_each(|number| table.insert(key(number), number));
        (0..200).filter(|number| number % 3 != 0).for_each(|number| _ = table.remove(key(number), number));
        let left: Vec<u32> = (0..200).filter_map(|number| table.find(key(number), |other| other == number)).collect();
        assert_eq!(left, Vec::from_iter((0..200).step_by(3)));
        assert_eq!(table.len(), left.len());
    }

    #[test]
    fn a_large_table_keeps_the_signs_of_what_shares_a_home_with_what_has_gone() {
        let key = |number: u32| crate::board::mix(0, (number / 2).into());
        let mut table = <KeyTable>::default();
        (0..40_000).for_each(|number| table.insert(key(number), number));
        (0..40_000).filter(|number| number % 3 != 0).for_each(|number| _ = table.remove(key(number), number));
        let left: Vec<u32> =
            (0..40_000).filter_map(|number| table.find(key(number), |other| other == number)).collect();
        assert_eq!(left, Vec::from_iter((0..40_000).step_by(3)));
        assert!(!table.signs.is_empty());
    }
}
