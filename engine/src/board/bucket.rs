//! The members of an index that share a key, in order of age and, where that pays, of rank.

use smallvec::SmallVec;

use super::rank::{Band, Entry, VACANT};
use super::tree::Tree;

/// Roughly what keeping a tree costs for each change, in entries scanned.
const TREE_UPKEEP: usize = 48;

/// Two or more members that share a key, or what is left of them.
///
/// Entries stand in two runs, each in order of age once [`Bucket::open`] has seen to it: the main run, and a tail of
/// those that joined out of turn. One that leaves is only marked vacant, until half are.
#[derive(Clone, Debug, Default)]
pub struct Bucket {
    entries: SmallVec<[Entry; 3]>,
    pub(super) key: u64,
    live: u32,
    /// The vacant entries at the front.
    start: u32,
    /// Where the tail begins.
    tail: u32,
    tail_is_unsorted: bool,
    /// Scanning that a tree would have saved, less its upkeep. The tree lasts while this does.
    credit: u32,
    tree: Option<Box<Tree>>,
}

/// What is left of a walk through a bucket: a range of each run.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    main: (usize, usize),
    tail: (usize, usize),
    newest_first: bool,
}

impl Walk {
    /// How many entries are left, vacant ones included.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.main.1 - self.main.0 + self.tail.1 - self.tail.0
    }

    #[inline(always)]
    fn next<'e>(&mut self, entries: &'e [Entry]) -> Option<&'e Entry> {
        let (main, tail) = (&mut self.main, &mut self.tail);
        let run = match (main.0 < main.1, tail.0 < tail.1) {
            (false, false) => return None,
            (true, false) => main,
            (true, true) if self.newest_first && entries[main.1 - 1].age > entries[tail.1 - 1].age => main,
            (true, true) if !self.newest_first && entries[main.0].age < entries[tail.0].age => main,
            (_, true) => tail,
        };
        if self.newest_first {
            run.1 -= 1;
            entries.get(run.1)
        } else {
            run.0 += 1;
            entries.get(run.0 - 1)
        }
    }
}

/// Where an index has a member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub bucket: u32,
    pub at: u32,
}

impl Bucket {
    pub(super) fn new(key: u64) -> Self {
        Self { key, ..Self::default() }
    }

    /// Adds an entry, and returns its place.
    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry) -> u32 {
        let at = self.entries.len();
        if self.tail as usize == at && self.entries.last().is_none_or(|last| last.age <= entry.age) {
            self.tail += 1;
        } else {
            self.tail_is_unsorted = true;
        }
        self.entries.push(entry);
        self.live += 1;
        self.rerank(at, None, Some(entry));
        at as u32
    }

    /// Gives an entry its present rank. Returns false if it is of an earlier life of the member.
    #[inline(always)]
    pub(super) fn update(&mut self, at: u32, entry: Entry) -> bool {
        let old = self.entries[at as usize];
        if old.age == entry.age && old.rank != entry.rank {
            self.entries[at as usize] = entry;
            self.rerank(at as usize, Some(old), Some(entry));
        }
        old.age == entry.age
    }

    /// Removes an entry that is not the last one left.
    #[inline(always)]
    pub(super) fn vacate(&mut self, at: u32, places: &mut [Place]) {
        self.live -= 1;
        self.rerank(at as usize, Some(self.entries[at as usize]), None);
        let (entries, mut start) = (self.entries.as_mut_slice(), self.start);
        entries[at as usize].member = VACANT;
        while start < self.tail && entries[start as usize].member == VACANT {
            start += 1;
        }
        let mut end = entries.len();
        if at as usize + 1 == end {
            end = entries.iter().rposition(|entry| entry.member != VACANT).map_or(0, |last| last + 1);
            self.entries.truncate(end);
            self.tail = self.tail.min(end as u32);
        }
        self.start = start;
        // Vacancies at the front cost memory alone, so more of them are borne.
        if end - self.start as usize > 2 * self.len() + 8 || end > 8 * self.len() + 64 {
            self.tidy(0, places);
        }
    }

    /// Readies it for walking. Until the next change, doing so again moves nothing.
    #[inline(always)]
    pub(super) fn open(&mut self, places: &mut [Place]) {
        if self.tail_is_unsorted {
            let tail = self.entries.len() - self.tail as usize;
            let is_short = tail * tail < 4 * self.tail as usize;
            self.tidy(if is_short { self.tail as usize } else { 0 }, places);
        }
    }

    pub fn len(&self) -> usize {
        self.live as usize
    }

    /// In no useful order.
    pub fn members(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.entries.iter().map(|entry| entry.member).filter(|&member| member != VACANT)
    }

    /// Lists the members that a band admits, and counts them; unless they are too many, or not all in order.
    #[inline(always)]
    pub fn list(&self, band: Band, newest_first: bool, members: &mut [u32]) -> Option<usize> {
        let run = self.entries.get(self.start as usize..)?;
        if self.tail as usize != self.entries.len() || run.len() > members.len() {
            return None;
        }
        let mut count = 0;
        for entry in run {
            members[count] = entry.member;
            count += usize::from(entry.is_within(band));
        }
        if newest_first {
            members[..count].reverse();
        }
        Some(count)
    }

    /// Starts at the first entry whose age is `from` or later in the walk's order.
    #[inline]
    pub fn walk(&self, newest_first: bool, from: Option<u64>) -> Walk {
        let run = |start: usize, end: usize| match from {
            None => (start, end),
            Some(age) if newest_first => (start, start + self.entries[start..end].partition_point(|it| it.age <= age)),
            Some(age) => (start + self.entries[start..end].partition_point(|it| it.age < age), end),
        };
        let tail = self.tail as usize;
        Walk { main: run(self.start as usize, tail), tail: run(tail, self.entries.len()), newest_first }
    }

    /// Lists a walk's next members in the band, passing over at most so many entries. Returns how many of each.
    #[inline(never)]
    pub fn take(&self, walk: &mut Walk, band: Band, members: &mut [u32], most: usize) -> (usize, usize) {
        let (entries, before) = (self.entries.as_slice(), walk.len());
        let mut count = 0;
        if !walk.newest_first && walk.tail.0 >= walk.tail.1 {
            let end = walk.main.1.min(walk.main.0.saturating_add(most));
            let mut run = entries[walk.main.0..end].iter();
            while let Some(member) = members.get_mut(count)
                && let Some(entry) = run.next()
            {
                *member = entry.member;
                count += usize::from(entry.is_within(band));
            }
            walk.main.0 = end - run.len();
        } else {
            while count < members.len()
                && before - walk.len() < most
                && let Some(entry) = walk.next(entries)
            {
                members[count] = entry.member;
                count += usize::from(entry.is_within(band));
            }
        }
        (count, before - walk.len() - count)
    }

    /// Its entries by rank, while searches by rank make that worth keeping up.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_deref()
    }

    /// Moves a walk towards the next entry of each run that the band admits, in at most so many steps for each.
    /// Returns the steps that it took, and the entries that it passed. Needs the tree.
    pub fn leap(&mut self, walk: &mut Walk, band: Band, most: usize) -> (usize, usize) {
        let (Some(tree), mut steps, mut passed) = (&mut self.tree, 0, 0) else { return (0, 0) };
        for run in [&mut walk.main, &mut walk.tail] {
            let mut left = run.0..run.1;
            steps += tree.leap(&self.entries, &mut left, band, walk.newest_first, most);
            passed += run.1 - run.0 - left.len();
            *run = (left.start, left.end);
        }
        (steps, passed)
    }

    /// Notes that a search by rank cost this much, or would have without the tree.
    #[inline]
    pub fn earn(&mut self, scanned: usize) {
        let price = 16 * self.len();
        self.credit = (self.credit as usize + scanned).min(4 * price).min(u32::MAX as usize) as u32;
        if self.tree.is_none() && self.live > 32 && self.credit as usize > price {
            self.tree = Some(Box::new(Tree::new(&self.entries)));
        }
    }

    #[inline(always)]
    fn rerank(&mut self, at: usize, old: Option<Entry>, new: Option<Entry>) {
        self.credit = self.credit.saturating_sub(TREE_UPKEEP as u32);
        if self.tree.is_some() {
            self.keep_up_tree(at, old, new);
        }
    }

    #[inline(never)]
    fn keep_up_tree(&mut self, at: usize, old: Option<Entry>, new: Option<Entry>) {
        self.tree.take_if(|_| self.credit == 0);
        if let Some(tree) = &mut self.tree {
            tree.replace(at, old, new);
        }
    }

    /// Sorts the entries from `from` on, drops the vacant ones among them, and tells each member its new place.
    #[inline(never)]
    fn tidy(&mut self, from: usize, places: &mut [Place]) {
        let (entries, mut kept) = (self.entries.as_mut_slice(), from);
        for at in from.max(self.start as usize)..entries.len() {
            entries[kept] = entries[at];
            kept += usize::from(entries[at].member != VACANT);
        }
        if self.tail_is_unsorted || from == 0 && (self.tail as usize) < entries.len() {
            entries[from..kept].sort_by_key(|entry| entry.age);
        }
        (from..).zip(&entries[from..kept]).for_each(|(at, entry)| places[entry.member as usize].at = at as u32);
        self.entries.truncate(kept);
        if let Some(tree) = &mut self.tree {
            tree.cover(from, &self.entries[from..]);
        }
        self.tail_is_unsorted = false;
        if from == 0 {
            (self.start, self.tail) = (0, kept as u32);
        }
    }
}
