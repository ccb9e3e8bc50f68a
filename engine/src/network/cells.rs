//! Cells: the remembered results of a rule's conditions that are not stored elements.
//!
//! A cell belongs to one condition and one tuple of inputs, and is made when a search first reaches them. Its rows
//! join like facts. When something that it read changes, it is refreshed: at once if a fired match stands on it, else
//! when its rule is next asked. A row that a refresh adds is a seed. A cell that nothing leads to any more is swept.

use slab::Slab;
use smallvec::SmallVec;

use super::members::Split;
use super::watchers::Watch;
use crate::Session;
use crate::board::{GONE, KeyTable, Marker, Word, copy_few, few};
use crate::compile::form::{Generator, ROW_ORDER, Site, Source};
use crate::compile::{Code, Rule};
use crate::error::{Fallible, Fault};
use crate::run::{Search, Sink};

/// What making a cell adds to its rule's effort, where refreshing one adds 1.
const MAKING: usize = 8;
/// A sweep waits for this much effort for each cell that the last one kept, and for this much in any case.
const PER_CELL: usize = 4 * MAKING;
const LEAST_EFFORT: usize = 256 * MAKING;

#[derive(Clone, Debug)]
pub struct Cell {
    pub rule: u32,
    /// Its generator's place among the rule's stamped ones.
    pub pattern: u32,
    pub watch: Watch,
    pub is_stale: bool,
    /// Its inputs; and if it is its own row, that row's outputs.
    pub words: SmallVec<[Word; 3]>,
    pub arity: u32,
    /// A cell that can have only one row stands for that row. This is when it came, or [`GONE`] while there is none.
    pub made: u64,
    /// That row is from the first evaluation.
    pub is_first: bool,
    /// When a match that stands on it last fired, or 0.
    pub pinned_at: u64,
    /// The work of its refreshes since it last looked whether to split.
    pub work: u32,
    rare: Option<Box<Rare>>,
}

/// What most cells do without, of which there may be millions.
#[derive(Clone, Debug, Default)]
pub struct Rare {
    /// If it may have many.
    pub rows: Vec<u32>,
    /// The error that it ran into, which is raised if a search reaches it.
    pub fault: Option<Fault>,
    pub split: Option<Box<Split>>,
    /// How much work is to pass before it looks again whether to split.
    pub split_at: u32,
}

/// One of the rows of a cell that may have many.
#[derive(Clone, Debug)]
pub struct Row {
    pub cell: u32,
    /// Its place among the cell's rows.
    pub place: u32,
    /// 0 for a row of a cell's first evaluation, which is no news: nobody has passed it by.
    pub stamp: u64,
    pub made: u64,
    pub outputs: SmallVec<[Word; 2]>,
    pub order: [Word; ROW_ORDER],
}

#[derive(Clone, Default)]
pub struct Cells {
    pub cells: Slab<Cell>,
    pub rows: Slab<Row>,
    /// The rows, by cell and outputs.
    pub answers: KeyTable,
    /// The pinned cells that are stale.
    pub urgent: Vec<u32>,
    pub pinned: usize,
    pub faults: usize,
    /// The sizes of all splits.
    pub members: usize,
}

impl Cells {
    /// Fills a generator's columns from a row, and if it is one of `many` its words of order. Returns the row's stamp.
    #[inline(always)]
    pub fn load(&self, row: usize, many: bool, registers: &mut [Word]) -> u64 {
        if many {
            return self.load_one_of_many(row, registers);
        }
        let cell = &self.cells[row];
        copy_few(registers, &cell.words);
        if cell.is_first { 0 } else { cell.made }
    }

    #[inline(never)]
    fn load_one_of_many(&self, row: usize, registers: &mut [Word]) -> u64 {
        let row = &self.rows[row];
        let inputs = self.cells[row.cell as usize].inputs();
        copy_few(registers, inputs);
        let rest = &mut registers[inputs.len()..];
        copy_few(rest, &row.outputs);
        rest[row.outputs.len()..][..ROW_ORDER].copy_from_slice(&row.order);
        row.stamp
    }

    /// When a row came. If it has gone, that is later than any reading of the clock that it was there for.
    #[inline(always)]
    pub fn made(&self, row: usize, many: bool) -> u64 {
        if many { self.rows.get(row).map(|row| row.made) } else { self.cells.get(row).map(|cell| cell.made) }
            .unwrap_or(GONE)
    }

    #[inline(always)]
    pub fn cell_of(&self, row: usize, many: bool) -> u32 {
        if many { self.rows[row].cell } else { row as u32 }
    }

    pub fn unpin(&mut self, cell: u32) {
        self.pinned -= usize::from(std::mem::take(&mut self.cells[cell as usize].pinned_at) != 0);
    }

    pub fn mark(&self, marker: &mut Marker) {
        for (_, cell) in &self.cells {
            marker.keep(&cell.words);
            cell.rare.iter().flat_map(|rare| &rare.split).for_each(|split| split.mark(marker));
        }
        self.rows.iter().for_each(|(_, row)| marker.keep(&row.outputs));
    }
}

impl Cell {
    #[inline(always)]
    pub fn generator<'c>(&self, code: &'c Code) -> &'c Generator {
        &code.rules[self.rule as usize].stamped[self.pattern as usize]
    }

    #[inline(always)]
    pub fn site<'c>(&self, code: &'c Code) -> &'c Site {
        match &self.generator(code).source {
            Source::Cell(site) => site,
            _ => unreachable!("a cell is made only for a site"),
        }
    }

    #[inline(always)]
    pub fn inputs(&self) -> &[Word] {
        &self.words[..self.arity as usize]
    }

    pub fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u32] {
        self.rare.as_ref().map_or(&[], |rare| &rare.rows)
    }

    #[inline(always)]
    pub fn fault(&self) -> Option<&Fault> {
        self.rare.as_ref()?.fault.as_ref()
    }

    #[inline(always)]
    pub fn split(&mut self) -> Option<&mut Split> {
        self.rare.as_mut()?.split.as_deref_mut()
    }

    #[inline(always)]
    pub fn take_split(&mut self) -> Option<Box<Split>> {
        self.rare.as_mut()?.split.take()
    }
}

impl Session {
    /// The cell for the inputs that a search has reached.
    #[inline(always)]
    pub(crate) fn demand(&mut self, code: &Code, rule: u32, pattern: u32, site: &Site) -> Fallible<usize> {
        self.with_values(
            code,
            &site.call.inputs,
            #[inline(always)]
            |this, inputs| {
                let (heap, cells) = (&this.board.heap, &this.network.cells.cells);
                let key = heap.key_of_all(pattern.into(), inputs);
                let is_it = |cell: &Cell| {
                    cell.pattern == pattern && inputs.iter().zip(&cell.words).all(|(&a, &b)| heap.identical(a, b))
                };
                let cell = match this.network.rules[rule as usize].cells.find(key, |cell| is_it(&cells[cell as usize]))
                {
                    Some(cell) => cell as usize,
                    None => this.make_cell(code, (rule, pattern, site), key, inputs)?,
                };
                if this.network.cells.faults == 0 {
                    Ok(cell)
                } else {
                    this.network.cells.cells[cell].fault().cloned().map_or(Ok(cell), Err)
                }
            },
        )
    }

    #[inline(never)]
    fn make_cell(
        &mut self,
        code: &Code,
        (rule, pattern, site): (u32, u32, &Site),
        key: u64,
        inputs: &[Word],
    ) -> Fallible<usize> {
        let cell = self.network.cells.cells.insert(Cell {
            rule,
            pattern,
            watch: Watch::default(),
            is_stale: false,
            words: few(inputs),
            arity: inputs.len() as u32,
            made: GONE,
            is_first: false,
            pinned_at: 0,
            work: 0,
            rare: None,
        });
        let state = &mut self.network.rules[rule as usize];
        state.cells.insert(key, cell as u32);
        state.effort += MAKING;
        self.evaluate_new(code, cell as u32, site, inputs).inspect_err(|_| self.unsettle(code, cell as u32, None))?;
        Ok(cell)
    }

    /// Notes that a fired match, which is in the present frame, stands on its cells.
    #[inline(always)]
    pub(crate) fn pin(&mut self, rule: &Rule) {
        for generator in &rule.stamped {
            if let Source::Cell(_) = generator.source {
                let row = self.reg(generator.element).bits() as usize;
                let cells = &mut self.network.cells;
                let cell = cells.cell_of(row, generator.order.is_some());
                let pinned_at = &mut cells.cells[cell as usize].pinned_at;
                cells.pinned += usize::from(std::mem::replace(pinned_at, self.board.clock) == 0);
            }
        }
    }

    /// Marks a cell as out of date: one member of a branch, if it is split, or else the whole.
    pub(super) fn unsettle(&mut self, code: &Code, id: u32, member: Option<(u32, u32)>) {
        let network = &mut self.network;
        let cell = &mut network.cells.cells[id as usize];
        match (cell.split(), member) {
            (Some(split), Some(member)) => split.unsettle(member, &mut network.watchers),
            _ => {
                // The next evaluation keeps most of its edges; but a cell that is left stale should not be woken for ever.
                if cell.is_stale {
                    network.watchers.unwatch(&mut cell.watch);
                }
                if let Some(split) = cell.take_split() {
                    split.discard(&mut network.watchers, &mut network.cells.members);
                }
            }
        }
        if std::mem::replace(&mut cell.is_stale, true) {
            return;
        }
        let (rule, state) = (cell.rule, &mut network.rules[cell.rule as usize]);
        if cell.pinned_at > 0 && cell.pinned_at >= state.reset_at {
            return network.cells.urgent.push(id);
        }
        network.cells.unpin(id);
        state.stale.push(id);
        self.wake(code, rule);
    }

    #[cold]
    pub(super) fn unsettle_all_cells(&mut self, code: &Code) {
        let cells: Vec<_> = self.network.cells.cells.iter().map(|(id, _)| id as u32).collect();
        cells.into_iter().for_each(|id| self.unsettle(code, id, None));
    }

    /// The order of a cell's rows follows that of its rule.
    pub(super) fn unsettle_ordered_cells(&mut self, code: &Code, rule: u32) {
        for cell in self.cells_of(rule) {
            if !matches!(
                self.network.cells.cells[cell as usize].site(code).kind,
                crate::compile::form::SiteKind::Answers { .. }
            ) {
                continue;
            }
            self.unsettle(code, cell, None);
        }
    }

    /// In reading order, so that nothing depends on hashes.
    fn cells_of(&self, rule: u32) -> Vec<u32> {
        let mut cells: Vec<u32> = self.network.rules[rule as usize].cells.numbers().collect();
        cells.sort_by_cached_key(|&cell| (self.network.cells.cells[cell as usize].pattern, cell));
        cells
    }

    #[inline(always)]
    pub(crate) fn refresh_cells(&mut self, code: &Code, rule: u32) -> Fallible<()> {
        if !self.network.cells.urgent.is_empty() {
            self.settle(code)?;
        }
        while let Some(cell) = self.network.rules[rule as usize].stale.pop() {
            self.refresh(code, cell).inspect_err(|_| self.network.rules[rule as usize].stale.push(cell))?;
        }
        let state = &self.network.rules[rule as usize];
        if state.effort > state.sweep_at + LEAST_EFFORT { self.sweep(code, rule) } else { Ok(()) }
    }

    /// Drops the cells that nothing leads to. Whatever leads to one again will be newer than any match that used it.
    #[cold]
    fn sweep(&mut self, code: &Code, rule: u32) -> Fallible<()> {
        // As many cells as the rule has elements are no sign of garbage.
        let compiled = &code.rules[rule as usize];
        let sizes = compiled.stamped.iter().map(|generator| match generator.source {
            Source::Stored(domain, _) => self.board.size(domain),
            _ => 0,
        });
        let (bearable, state) = (PER_CELL * sizes.sum::<usize>(), &mut self.network.rules[rule as usize]);
        if state.effort <= bearable {
            state.sweep_at = bearable;
            return Ok(());
        }
        for id in self.cells_of(rule) {
            match self.is_demanded(code, id) {
                Err(fault) if fault.is_interruption() => return Err(fault),
                Ok(false) => self.drop_cell(id),
                _ => {}
            }
        }
        // A row's place may be taken again, by a row that must count as later.
        self.board.tick();
        let state = &mut self.network.rules[rule as usize];
        (state.effort, state.sweep_at) = (0, PER_CELL * state.cells.len());
        Ok(())
    }

    /// Whether the conditions to the left of a cell have a match with its inputs. Runs in its rule's frame.
    pub(super) fn is_demanded(&mut self, code: &Code, id: u32) -> Fallible<bool> {
        let cell = &self.network.cells.cells[id as usize];
        let (rule, item, inputs) = (cell.rule, cell.generator(code).item, few::<4>(cell.inputs()));
        let query = code.rules[rule as usize].query.up_to_cell(item);
        self.set_regs(query.generator(item).columns, &inputs);
        let mut search = Search::new(query, Sink::Witness);
        search.rule = Some(rule);
        self.finds(code, &mut search, query.seeded(&code.symbols, item))
    }

    fn drop_cell(&mut self, id: u32) {
        self.clear_rows(id);
        self.network.cells.unpin(id);
        let network = &mut self.network;
        let mut cell = network.cells.cells.remove(id as usize);
        network.cells.faults -= usize::from(cell.fault().is_some());
        network.watchers.unwatch(&mut cell.watch);
        cell.take_split()
            .into_iter()
            .for_each(|split| split.discard(&mut network.watchers, &mut network.cells.members));
        let key = self.board.heap.key_of_all(cell.pattern.into(), cell.inputs());
        network.rules[cell.rule as usize].cells.remove(key, id);
    }
}
