//! Builds indexes, keeps them up, and retires them.

use super::store::Store;
use super::{Board, Domain, Index, IndexShape, Move};

/// The indexes that are kept of a frame's instances or of a table, and the changes that any of them must hear of.
#[derive(Clone, Debug, Default)]
pub struct Filing {
    indexes: Vec<u32>,
    pub mask: u64,
}

impl Board {
    /// The place in `indexes` of the index with this number and shape.
    #[inline(always)]
    pub fn index(&mut self, number: usize, shape: &IndexShape) -> usize {
        let Some((place, index)) = self.kept_index(number) else { return self.build(number, shape) };
        index.upkeep.forgive();
        place
    }

    /// The same for a search that can do without it, if it need not be built.
    #[inline(always)]
    pub fn ready_index(&mut self, number: usize) -> Option<usize> {
        let (place, index) = self.kept_index(number)?;
        index.upkeep.earn();
        Some(place)
    }

    #[inline(always)]
    fn kept_index(&mut self, number: usize) -> Option<(usize, &mut Index)> {
        let place = (*self.built.get(number)?).ok()? as usize;
        Some((place, self.indexes.get_mut(place).filter(|index| !index.is_retired)?))
    }

    /// Whether an index exists, or searches have by now wasted more for want of it than it takes to build.
    pub fn is_worth_having(&mut self, number: usize, domain: Domain, wasted: u64) -> bool {
        self.built.resize(self.built.len().max(number + 1), Err(0));
        let so_far = match self.built[number] {
            Ok(index) if !self.indexes[index as usize].is_retired => return true,
            Ok(index) => {
                let size = self.size(domain);
                return self.indexes[index as usize].upkeep.suffer(wasted as usize, size);
            }
            Err(so_far) => so_far,
        };
        self.built[number] = Err(so_far + wasted);
        so_far + wasted >= self.size(domain) as u64
    }

    pub fn is_retired(&self, number: usize) -> bool {
        matches!(self.built.get(number), Some(&Ok(index)) if self.indexes[index as usize].is_retired)
    }

    #[cold]
    fn build(&mut self, number: usize, shape: &IndexShape) -> usize {
        self.built.resize(self.built.len().max(number + 1), Err(0));
        let place = self.built[number].unwrap_or_else(|_| {
            self.indexes.push(Index::new(shape.clone()));
            self.indexes.len() as u32 - 1
        });
        self.built[number] = Ok(place);
        let members = self.oldest_first(shape.domain);
        let store = Store { heap: &self.heap, objects: &self.objects, facts: &self.facts };
        let index = &mut self.indexes[place as usize];
        index.reset(false);
        index.upkeep.start();
        // In order of age, they never have to be sorted.
        index.fill(store, &members);
        if !matches!(shape.domain, Domain::Facts(_)) {
            self.notable |= index.mask;
        }
        self.renew_filing(shape.domain, |indexes| indexes.push(place));
        place as usize
    }

    /// Has an index report these changes in its buckets; and if `counted`, when one gains or loses its only member.
    #[inline(always)]
    pub fn watch_index(&mut self, index: usize, mask: u64, counted: bool) {
        let index = &mut self.indexes[index];
        let (is_new, domain) = (mask & !index.watched != 0, index.shape.domain);
        (index.watched, index.is_counted) = (index.watched | mask, index.is_counted | counted);
        if is_new {
            self.renew_filing(domain, |_| {});
        }
    }

    /// Edits the lists of indexes that a domain's members are in.
    #[cold]
    fn renew_filing(&mut self, domain: Domain, edit: impl Fn(&mut Vec<u32>)) {
        let renew = |Filing { indexes, mask }: &mut Filing| {
            edit(indexes);
            let indexes = indexes.iter().map(|&index| &self.indexes[index as usize]);
            *mask = indexes.fold(0, |mask, index| mask | index.mask | index.watched);
        };
        match domain {
            Domain::Facts(table) => renew(&mut self.filing_by_table[table as usize]),
            Domain::Owners => self.filing_by_frame.iter_mut().for_each(renew),
            Domain::Instances(frame) => {
                let family = &self.objects.schema.frames[frame as usize].family;
                family.iter().for_each(|&frame| renew(&mut self.filing_by_frame[frame as usize]));
            }
        }
    }

    /// Brings the indexes up to date with changes to a fact, or to an object that a frame lays out.
    #[inline(never)]
    pub fn file(&mut self, domain: Domain, number: u32, changes: u64) {
        let store = Store { heap: &self.heap, objects: &self.objects, facts: &self.facts };
        let (member, mut overdue) = (store.member(domain, number), None);
        let filing = match domain {
            Domain::Facts(table) => &self.filing_by_table[table as usize],
            _ => &self.filing_by_frame[self.objects.get(number).frame() as usize],
        };
        for &place in &filing.indexes {
            let index = &mut self.indexes[place as usize];
            if member.age == 0 && index.shape.domain != Domain::Owners {
                continue;
            }
            if changes & index.mask != 0 {
                if index.upkeep.spend() {
                    std::hint::cold_path();
                    overdue = Some(place);
                }
                let moved = index.file(&store, &member);
                if index.watched != 0 || index.is_counted && moved.changes_occupancy() {
                    self.moves.push((place, moved));
                }
            } else if changes & index.watched != 0 {
                self.moves.extend(index.standing(number).map(|at| (place, Move { from: Some(at), to: Some(at) })));
            }
        }
        overdue.inspect(|&place| self.review(place));
    }

    /// Retires an index if keeping it up has cost as much as building it does, beyond what it has saved.
    #[cold]
    fn review(&mut self, place: u32) {
        let domain = self.indexes[place as usize].shape.domain;
        let (size, is_in_order) = (self.size(domain), self.is_in_order(domain));
        let extent = if let Domain::Facts(_) = domain { size } else { self.objects.count() };
        let index = &mut self.indexes[place as usize];
        if index.is_heard() {
            index.upkeep.keep_for_good();
        } else if index.upkeep.review(size, extent, is_in_order && !index.shape.keys.is_empty()) {
            index.reset(true);
            self.renew_filing(domain, |indexes| indexes.retain(|&other| other != place));
        }
    }
}
