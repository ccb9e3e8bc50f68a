//! Evaluates a cell, and makes its rows agree with the result. A row that stays keeps its stamp.

use super::cells::{Cell, Row};
use super::seeds::Seed;
use super::watchers::{Subject, Watcher};
use crate::Session;
use crate::board::{EXISTENCE, GONE, Word, few};
use crate::compile::Code;
use crate::compile::form::{ROW_ORDER, Site};
use crate::error::Fallible;
use crate::run::Sight;

/// The least work in refreshes that makes a cell look whether to split, and the least in one that counts.
const SPLIT_WORK: u32 = 64;
const COSTLY_REFRESH: u64 = 8;

impl Session {
    /// Fails only if it is interrupted, and the cell then stays stale.
    pub(super) fn refresh(&mut self, code: &Code, id: u32) -> Fallible<()> {
        if self.look_again(code, id) {
            return Ok(());
        }
        let (work, cell) = (self.work, &mut self.network.cells.cells[id as usize]);
        let rule = cell.rule;
        if cell.work > SPLIT_WORK
            && cell.work > cell.rare().split_at + SPLIT_WORK
            && cell.fault().is_none()
            && cell.split().is_none()
        {
            self.split(code, id);
        }
        if self.network.cells.cells[id as usize].split().is_none() || !self.refresh_members(code, id)? {
            self.evaluate_whole(code, id, true)?;
            let spent = Some(self.work - work).filter(|&spent| spent >= COSTLY_REFRESH).unwrap_or(0);
            let cell = &mut self.network.cells.cells[id as usize];
            cell.work = (u64::from(cell.work) + spent).min(u64::from(u32::MAX / 4)) as u32;
        }
        self.network.rules[rule as usize].effort += 1 + (self.work - work) as usize / 16;
        self.mark_fresh(id);
        Ok(())
    }

    #[inline(always)]
    fn mark_fresh(&mut self, id: u32) {
        let cells = &mut self.network.cells;
        let cell = &mut cells.cells[id as usize];
        cell.is_stale = false;
        let made = match *cell.rows() {
            [] => cell.made,
            [row] => cells.rows[row as usize].made,
            _ => 0,
        };
        if made > cell.pinned_at {
            cells.unpin(id);
        }
    }

    /// Evaluates a new cell, without a search if it is one look in an index or a table.
    #[inline(always)]
    pub(super) fn evaluate_new(&mut self, code: &Code, id: u32, site: &Site, inputs: &[Word]) -> Fallible<()> {
        let start = self.network.watchers.reads.len();
        let Some((lookup, expected)) = site.lookup(code).filter(|_| !site.call.lacks_input(inputs)) else {
            return self.evaluate_whole(code, id, false);
        };
        let Some(Sight { holds, index }) = self.tracked(|this| this.look(code, lookup, inputs)) else {
            return self.evaluate_whole(code, id, false);
        };
        let watcher =
            index.map_or(Watcher::Cell(id), |index| Watcher::Flag { cell: id, index, needs_member: expected });
        let cell = &mut self.network.cells.cells[id as usize];
        cell.watch = self.network.watchers.watch_one(watcher, start);
        if holds == expected {
            (cell.made, cell.is_first) = (self.board.clock, true);
        }
        Ok(())
    }

    /// Refreshes such a cell, which goes on watching just what it did.
    #[inline]
    fn look_again(&mut self, code: &Code, id: u32) -> bool {
        let cell = &self.network.cells.cells[id as usize];
        let Some((lookup, expected)) = cell.site(code).lookup(code) else { return false };
        if !self.network.watchers.is_of_one_subject(cell.watch) {
            return false;
        }
        let Some(sight) = self.look(code, lookup, &few::<4>(&cell.words)) else { return false };
        self.network.cells.cells[id as usize].is_stale = false;
        self.set_flag(code, id, sight.holds == expected);
        true
    }

    /// Gives a cell without outputs its row, or takes it away. One that is stale will look for itself.
    #[inline(always)]
    pub(super) fn set_flag(&mut self, code: &Code, id: u32, has_row: bool) {
        let cells = &mut self.network.cells;
        let cell = &mut cells.cells[id as usize];
        if cell.is_stale {
            return;
        }
        let (rule, pattern) = (cell.rule, cell.pattern);
        self.network.rules[rule as usize].effort += 1;
        if has_row == (cell.made != GONE) {
            return;
        }
        cells.pinned -= usize::from(std::mem::take(&mut cell.pinned_at) != 0);
        if has_row {
            (cell.made, cell.is_first) = (self.board.tick(), false);
            self.sow(code, rule, Seed { pattern, element: Word::small(id.into()), stamp: self.board.clock });
        } else {
            cell.made = GONE;
            self.note_loss(id);
        }
    }

    pub(super) fn evaluate_whole(&mut self, code: &Code, id: u32, is_news: bool) -> Fallible<()> {
        let cell = &self.network.cells.cells[id as usize];
        let (site, inputs, start) = (cell.site(code), few::<4>(cell.inputs()), self.network.watchers.reads.len());
        let rule = cell.rule as usize;
        let newest_first = self.network.rules[rule].order.newest_first;
        let outcome = match self.tracked(|this| this.site_rows(code, site, &inputs, newest_first)) {
            Err(fault) if fault.is_interruption() => {
                self.network.watchers.reads.truncate(start);
                return Err(fault);
            }
            outcome => outcome,
        };
        let cell = &mut self.network.cells.cells[id as usize];
        cell.watch = self.network.watchers.watch(Watcher::Cell(id), start, cell.watch);
        if cell.fault().is_some() {
            cell.rare().fault = None;
            self.network.cells.faults -= 1;
            self.clear_rows(id);
        }
        match outcome {
            Ok((count, words)) => {
                match site.kind.has_many_rows() {
                    true => self.publish_all(code, id, count, &words, is_news),
                    false => self.publish_one(code, id, (count > 0).then_some(&words), is_news),
                }
                self.recycle(words);
            }
            Err(fault) => {
                self.clear_rows(id);
                match site.kind.has_many_rows() {
                    true => _ = self.add_row(code, id, &[], is_news),
                    false => self.publish_one(code, id, Some(&[]), is_news),
                }
                let cell = &mut self.network.cells.cells[id as usize];
                cell.rare().fault =
                    Some(fault.at(code.rules[rule].query.items[cell.generator(code).item as usize].span));
                self.network.cells.faults += 1;
            }
        }
        Ok(())
    }

    /// Gives a cell that is its own row these outputs, or no row.
    #[inline(always)]
    pub(super) fn publish_one(&mut self, code: &Code, id: u32, outputs: Option<&[Word]>, is_news: bool) {
        let cell = &self.network.cells.cells[id as usize];
        if cell.made != GONE {
            if outputs.is_some_and(|outputs| self.board.heap.all_equal(outputs, &cell.words[cell.arity as usize..])) {
                return;
            }
            self.remove_own_row(id);
        }
        let Some(outputs) = outputs else { return };
        let made = if is_news { self.board.tick() } else { self.board.clock };
        let cell = &mut self.network.cells.cells[id as usize];
        outputs.iter().for_each(|&output| cell.words.push(output));
        (cell.made, cell.is_first) = (made, !is_news);
        if is_news {
            self.announce_row(code, id, id);
        }
    }

    #[inline(always)]
    fn announce_row(&mut self, code: &Code, cell: u32, row: u32) {
        let Cell { rule, pattern, .. } = self.network.cells.cells[cell as usize];
        self.sow(code, rule, Seed { pattern, element: Word::small(row.into()), stamp: self.board.clock });
    }

    #[inline(never)]
    fn publish_all(&mut self, code: &Code, id: u32, count: usize, words: &[Word], is_news: bool) {
        let mut is_kept = vec![false; self.network.cells.cells[id as usize].rows().len()];
        for (place, outputs) in (0..).zip(words.chunks_exact(words.len().checked_div(count).unwrap_or(1))) {
            let row = self.publish_answer(code, id, outputs, [Word::ZERO, Word::ZERO, Word::small(place)], is_news);
            if let Some(is_kept) = is_kept.get_mut(self.network.cells.rows[row as usize].place as usize) {
                *is_kept = true;
            }
        }
        for place in (0..is_kept.len()).rev().filter(|&place| !is_kept[place]) {
            self.remove_row(self.network.cells.cells[id as usize].rows()[place]);
        }
    }

    /// Makes sure that a cell with many rows has this one, at this place in the order.
    pub(super) fn publish_answer(
        &mut self,
        code: &Code,
        id: u32,
        outputs: &[Word],
        order: [Word; ROW_ORDER],
        is_news: bool,
    ) -> u32 {
        let Some(row) = self.find_answer(id, outputs) else {
            let (row, key) = (self.add_row(code, id, outputs, is_news), self.board.heap.key_of_all(id.into(), outputs));
            self.network.cells.rows[row as usize].order = order;
            self.network.cells.answers.insert(key, row);
            return row;
        };
        let known = &mut self.network.cells.rows[row as usize];
        if std::mem::replace(&mut known.order, order) != order {
            self.notify(code, Subject::row(row), EXISTENCE, row);
        }
        row
    }

    pub(crate) fn find_answer(&self, id: u32, outputs: &[Word]) -> Option<u32> {
        let (heap, cells) = (&self.board.heap, &self.network.cells);
        let is_it = |row: &Row| row.cell == id && heap.all_equal(&row.outputs, outputs);
        cells.answers.find(heap.key_of_all(id.into(), outputs), |row| is_it(&cells.rows[row as usize]))
    }

    fn add_row(&mut self, code: &Code, id: u32, outputs: &[Word], is_news: bool) -> u32 {
        let stamp = if is_news { self.board.tick() } else { 0 };
        let cells = &mut self.network.cells;
        let rows = &mut cells.cells[id as usize].rare().rows;
        let (place, outputs, order) = (rows.len() as u32, few(outputs), [Word::ZERO; ROW_ORDER]);
        let row = cells.rows.insert(Row { cell: id, place, stamp, made: self.board.clock, outputs, order }) as u32;
        rows.push(row);
        if is_news {
            self.announce_row(code, id, row);
        }
        row
    }

    /// Whatever takes a row's place must count as later, and the ledger's matches that stand on it end.
    #[inline(always)]
    fn note_loss(&mut self, row: u32) {
        self.board.tick();
        if !self.journal.ledger.is_empty() {
            self.doubt_row(row);
        }
    }

    #[inline(always)]
    fn remove_own_row(&mut self, id: u32) {
        self.note_loss(id);
        let cell = &mut self.network.cells.cells[id as usize];
        cell.made = GONE;
        cell.words.truncate(cell.arity as usize);
    }

    pub(super) fn remove_row(&mut self, id: u32) {
        self.note_loss(id);
        let cells = &mut self.network.cells;
        let row = cells.rows.remove(id as usize);
        let rows = &mut cells.cells[row.cell as usize].rare().rows;
        rows.swap_remove(row.place as usize);
        rows.get(row.place as usize).inspect(|&&moved| cells.rows[moved as usize].place = row.place);
        cells.answers.remove(self.board.heap.key_of_all(row.cell.into(), &row.outputs), id);
    }

    pub(super) fn clear_rows(&mut self, id: u32) {
        if self.network.cells.cells[id as usize].made != GONE {
            self.remove_own_row(id);
        }
        while let Some(&row) = self.network.cells.cells[id as usize].rows().last() {
            self.remove_row(row);
        }
    }
}
