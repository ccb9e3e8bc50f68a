//! The generators of a search whose candidates are computed: lists' items, calls' answers and cells' rows.

use super::search::{Flow, Scope, Search, Sink};
use crate::Session;
use crate::board::{GONE, Word, Words};
use crate::compile::Code;
use crate::compile::form::{Call, Generator, Site, SiteKind, Source};
use crate::compile::plan::Node;
use crate::error::Fallible;

impl Session {
    /// Loops over a list, a call's answers, or a cell's rows.
    #[inline(never)]
    pub(super) fn computed<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        self.check_interrupt()?;
        super::stack::with_room(|| self.computed_loop(code, search, node))
    }

    fn computed_loop<'c>(&mut self, code: &'c Code, search: &mut Search<'c>, node: &'c Node) -> Fallible<Flow> {
        let choice = &node.choices[0];
        let (generator, next) = (&choice.generator, node.after(choice, search.query, &code.symbols));
        search.may_hold = false;
        if matches!(search.sink, Sink::Candidates(_)) {
            return Ok(Flow::Go);
        }
        let (width, first) = match &generator.source {
            Source::Items(_) => (1, generator.element),
            Source::Cell(site) => {
                (generator.width as usize - site.call.inputs.len(), generator.columns + site.call.inputs.len() as u32)
            }
            _ => (generator.width as usize, generator.columns),
        };
        let candidates = match (&generator.source, search.rule) {
            (Source::Items(list), _) => {
                self.eval(code, list).map(|list| self.distinct(self.items(&list))).map(|it| (it.len(), it))
            }
            (Source::Answers(call, recursive), _) => {
                let is_last = next.steps.is_empty() && next.choices.is_empty();
                let wants_one = is_last && (search.wanted == 1 || matches!(search.sink, Sink::Witness));
                self.call_answers(code, search, call, *recursive, wants_one, (first, next))
            }
            (Source::Cell(site), Some(rule)) => match self.demand(code, rule, generator.pattern, site) {
                Ok(cell) => return self.rows(code, search, generator, next, cell),
                Err(fault) => Err(fault),
            },
            (Source::Cell(site), None) => {
                self.recalled_rows(code, search, generator, site, first..first + width as u32)
            }
            (Source::Stored(..), _) => Ok((0, Vec::new())),
        };
        let (count, words) = match candidates {
            Ok(candidates) => candidates,
            Err(fault) => return self.object(code, search, node, generator.item, fault),
        };
        let start = self.resumes_at(search, generator).map_or(0, |place| place.bits() as usize);
        let mut flow = Flow::Go;
        for place in start..count {
            if search.has_enough() {
                flow = Flow::Enough;
                break;
            }
            self.work += 1;
            self.set_regs(first, &words[place * width..][..width]);
            generator.order.inspect(|&(_, reg)| self.set_reg(reg, Word::small(place as i64)));
            flow = self.descend(code, search, next)?;
            if flow != Flow::Go {
                break;
            }
        }
        self.recycle(words);
        Ok(flow)
    }

    fn call_answers<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        call: &'c Call,
        is_recursive: bool,
        wants_one: bool,
        (first, next): (u32, &'c Node),
    ) -> Fallible<(usize, Vec<Word>)> {
        let (inputs, routine) = (self.eval_all(code, &call.inputs)?, code.routine(call));
        if let Some(suspended) =
            search.suspended.as_mut().filter(|_| is_recursive && routine.is_declarative() && !call.lacks_input(&inputs))
        {
            suspended.add(call, &inputs, &self.stack[self.base..self.top], first, next);
            return Ok((0, Vec::new()));
        }
        self.answers(code, call, &inputs, search.newest_first, wants_one)
    }

    fn rows<'c>(
        &mut self,
        code: &'c Code,
        search: &mut Search<'c>,
        generator: &Generator,
        next: &'c Node,
        cell: usize,
    ) -> Fallible<Flow> {
        search.shuffled = true;
        let mut places = 0..self.network.cells.cells[cell].rows().len();
        if search.shadow > 0 {
            let outputs = generator.columns + self.network.cells.cells[cell].arity..generator.columns + generator.width;
            let given: Words = outputs.map(|reg| self.reg(reg + search.shadow)).collect();
            let place =
                self.find_answer(cell as u32, &given).map(|row| self.network.cells.rows[row as usize].place as usize);
            places = place.map_or(0..0, |place| place..place + 1);
        }
        for place in places {
            let row = Word::small(self.network.cells.cells[cell].rows()[place].into());
            self.work += 1;
            if self.admit(search, generator, row) && self.descend(code, search, next)? != Flow::Go {
                return Ok(Flow::Witness);
            }
        }
        Ok(Flow::Go)
    }

    /// The rows that a cell would have; or if it can be tested alone, just the one that a recalled match is about.
    fn recalled_rows(
        &mut self,
        code: &Code,
        search: &Search,
        generator: &Generator,
        site: &Site,
        outputs: std::ops::Range<u32>,
    ) -> Fallible<(usize, Vec<Word>)> {
        let SiteKind::Answers { confirm: Some(confirm), .. } = &site.kind else {
            let inputs = self.eval_all(code, &site.call.inputs)?;
            self.set_regs(generator.columns, &inputs);
            return self.site_rows(code, site, &inputs, false);
        };
        let given: Words = outputs.clone().map(|reg| self.reg(reg + search.shadow)).collect();
        self.set_regs(outputs.start, &given);
        let inputs = self.eval_all(code, &confirm.inputs)?;
        Ok((usize::from(self.holds(code, confirm, &inputs)?), given.to_vec()))
    }

    /// Runs a cell that has at most one row.
    #[inline(never)]
    pub(super) fn single_row(
        &mut self,
        code: &Code,
        scope: &Scope,
        generator: &Generator,
        site: &Site,
    ) -> Fallible<bool> {
        let Some(rule) = scope.rule else { return self.row_without_cell(code, generator, site) };
        let cell = self.demand(code, rule, generator.pattern, site)?;
        let (cells, own) = (&self.network.cells, self.base + generator.element as usize);
        if cells.cells[cell].made == GONE {
            return Ok(false);
        }
        self.stack[own] = Word::small(cell as i64);
        Ok(cells.load(cell, false, &mut self.stack[own + 1..]) <= scope.window.latest(generator.item))
    }

    #[inline(never)]
    fn row_without_cell(&mut self, code: &Code, generator: &Generator, site: &Site) -> Fallible<bool> {
        let inputs = self.eval_all(code, &site.call.inputs)?;
        let (count, outputs) = self.site_rows(code, site, &inputs, false)?;
        self.set_regs(generator.columns, &inputs);
        self.set_regs(generator.columns + inputs.len() as u32, &outputs);
        self.recycle(outputs);
        Ok(count > 0)
    }
}
