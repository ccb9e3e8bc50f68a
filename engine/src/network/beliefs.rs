//! Truth maintenance: the facts that were concluded, and the matches that support them.
//!
//! Each concluded fact has a rank, and each support a depth: the highest rank among the facts that it rests on. A
//! support *founds* a fact if it is shallower than the fact's rank, so founding supports can form no cycle. A fact that
//! loses its last founding support is hidden, with all that rest on it; those that some support can then still prove
//! get a new rank, and the rest go together.

use rustc_hash::FxHashMap;
use slab::Slab;
use smallvec::SmallVec;

use super::watchers::{Subject, Watch, Watcher};
use crate::board::{EXISTENCE, FactId, KeyTable, Marker, Word, Words, few};
use crate::compile::{Code, Rule};
use crate::error::{Fallible, Fault};
use crate::run::{Search, Sink};
use crate::{Event, Session};

/// A support's place, and the serial that tells it from others that have had the place.
type SupportId = (u32, u64);

#[derive(Clone, Debug)]
struct Belief {
    rank: u64,
    /// Those that have gone are dropped now and then.
    supports: SmallVec<[SupportId; 1]>,
    live: u32,
    founding: u32,
    is_hidden: bool,
}

/// One firing of a rule, for as long as the rule's conditions hold of the same things and it has not fired again.
#[derive(Clone, Debug)]
pub struct Support {
    pub rule: u32,
    pub things: Words,
    /// Each with its time of birth.
    facts: SmallVec<[(FactId, u64); 1]>,
    serial: u64,
    depth: u64,
    watch: Watch,
    is_shaken: bool,
}

/// The firing in progress of a rule that may conclude.
#[derive(Clone, Debug)]
pub struct Firing {
    rule: u32,
    things: Words,
    /// The support of its last firing, and once it has tried to conclude, its own.
    earlier: Option<SupportId>,
    own: Option<SupportId>,
}

#[derive(Clone, Default)]
pub struct Beliefs {
    beliefs: FxHashMap<FactId, Belief>,
    supports: Slab<Support>,
    /// The latest support of each rule and things.
    latest: KeyTable,
    serials: u64,
    /// Innermost last.
    firings: Vec<Option<Firing>>,
    shaken: Vec<SupportId>,
    unfounded: Vec<FactId>,
    /// A support is being tested, so the concluded facts that it meets are logged, or if hidden, listed here.
    pub is_weighing: bool,
    missed: Vec<FactId>,
}

impl Beliefs {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.supports.is_empty() && self.unfounded.is_empty()
    }

    #[inline]
    pub fn is_unsettled(&self) -> bool {
        !self.shaken.is_empty() || !self.unfounded.is_empty()
    }

    pub fn is_concluded(&self, fact: FactId) -> bool {
        self.beliefs.contains_key(&fact)
    }

    pub fn supports(&self) -> impl Iterator<Item = &Support> {
        self.supports.iter().map(|(_, support)| support)
    }

    pub fn mark(&self, marker: &mut Marker) {
        self.supports().for_each(|support| marker.keep(&support.things));
        self.firings.iter().flatten().for_each(|firing| marker.keep(&firing.things));
    }

    fn is_live(supports: &Slab<Support>, (place, serial): SupportId) -> bool {
        supports.get(place as usize).is_some_and(|support| support.serial == serial)
    }
}

impl Session {
    pub(crate) fn begin_firing(&mut self, rule: &Rule, index: u32) {
        let firing = rule.may_conclude.then(|| {
            let things = self.things(rule);
            Firing { rule: index, earlier: self.latest_support(index, &things), things, own: None }
        });
        self.network.beliefs.firings.push(firing);
    }

    /// What the last firing on the same things concluded, and this one did not, now loses that support.
    pub(crate) fn end_firing(&mut self, code: &Code) -> Fallible<()> {
        let Some(earlier) = self.network.beliefs.firings.pop().flatten().and_then(|firing| firing.earlier) else {
            return Ok(());
        };
        self.withdraw(earlier);
        self.settle(code)
    }

    pub(crate) fn latest_support(&self, rule: u32, things: &[Word]) -> Option<SupportId> {
        let (heap, beliefs) = (&self.board.heap, &self.network.beliefs);
        let is_it = |support: &Support| support.rule == rule && heap.all_equal(&support.things, things);
        let place = beliefs
            .latest
            .find(heap.key_of_all(rule.into(), things), |place| is_it(&beliefs.supports[place as usize]))?;
        Some((place, beliefs.supports[place as usize].serial))
    }

    /// The facts that still owe something to a support.
    pub(crate) fn supported(&self, (place, _): SupportId) -> impl Iterator<Item = FactId> {
        let beliefs = &self.network.beliefs;
        let facts = beliefs.supports[place as usize].facts.iter();
        facts
            .filter(|&&(fact, born)| self.board.born(fact) == born && beliefs.beliefs.contains_key(&fact))
            .map(|link| link.0)
    }

    pub(crate) fn conclude(&mut self, code: &Code, table: u32, tuple: &[Word]) -> Fallible<()> {
        let Some(Some(firing)) = self.network.beliefs.firings.last() else {
            return Err(Fault::new("only a rule can conclude; elsewhere, use `remember`"));
        };
        let support = match firing.own {
            Some(own) => own,
            None => {
                let own = self.add_support(firing.rule, few(&firing.things));
                self.network.beliefs.firings.last_mut().into_iter().flatten().for_each(|firing| firing.own = Some(own));
                self.recheck(code, own)?;
                own
            }
        };
        // The firing may already have undone its own conditions.
        if !Beliefs::is_live(&self.network.beliefs.supports, support) {
            return Ok(());
        }
        let key = self.board.tuple_key(table, tuple);
        if let Some(fact) = self.board.find_fact(table, key, tuple) {
            self.link(support, fact);
            return Ok(());
        }
        let born = self.board.tick();
        let fact = self.insert_fact(code, table, key, tuple, born);
        self.believe(fact, born);
        self.link(support, fact);
        self.report(|this| Event::Remember { fact: this.board.export_fact(fact), concluded: true });
        self.settle_facts(code, table)
    }

    /// Forgets that a fact was concluded, if it was.
    #[inline]
    pub(crate) fn make_unconditional(&mut self, fact: FactId) {
        let beliefs = &mut self.network.beliefs;
        let Some(belief) = (!beliefs.beliefs.is_empty()).then(|| beliefs.beliefs.remove(&fact)).flatten() else {
            return;
        };
        self.journal.note_fact(&self.board, fact);
        for id in belief.supports.into_iter().filter(|&id| Beliefs::is_live(&beliefs.supports, id)) {
            let support = &beliefs.supports[id.0 as usize];
            self.journal.note_support(support.rule, &support.things);
        }
    }

    /// Marks a fact as concluded. Unless it is then linked to a support, it goes.
    pub(crate) fn believe(&mut self, fact: FactId, rank: u64) {
        let belief = Belief { rank, supports: SmallVec::new(), live: 0, founding: 0, is_hidden: false };
        self.network.beliefs.beliefs.entry(fact).or_insert(belief);
    }

    /// Has the next settling look whether a concluded fact has a foundation.
    pub(crate) fn question_belief(&mut self, fact: FactId) {
        self.network.beliefs.unfounded.push(fact);
    }

    /// A support that founds nothing until it is checked.
    pub(crate) fn add_support(&mut self, rule: u32, things: Words) -> SupportId {
        self.journal.note_support(rule, &things);
        let (earlier, key) = (self.latest_support(rule, &things), self.board.heap.key_of_all(rule.into(), &things));
        let beliefs = &mut self.network.beliefs;
        beliefs.serials += 1;
        let (serial, watch) = (beliefs.serials, Watch::default());
        let support =
            Support { rule, things, facts: SmallVec::new(), serial, depth: u64::MAX, watch, is_shaken: false };
        let place = beliefs.supports.insert(support) as u32;
        match earlier {
            Some((earlier, _)) => beliefs.latest.replace(key, earlier, place),
            None => beliefs.latest.insert(key, place),
        }
        (place, serial)
    }

    /// A fact that is unconditional needs no support.
    pub(crate) fn link(&mut self, id: SupportId, fact: FactId) {
        let beliefs = &mut self.network.beliefs;
        let Some(belief) = beliefs.beliefs.get_mut(&fact).filter(|belief| belief.supports.last() != Some(&id)) else {
            return;
        };
        if belief.supports.len() > 2 * belief.live as usize {
            belief.supports.retain(|other| Beliefs::is_live(&beliefs.supports, *other));
        }
        let support = &mut beliefs.supports[id.0 as usize];
        self.journal.note_support(support.rule, &support.things);
        belief.supports.push(id);
        belief.live += 1;
        belief.founding += u32::from(support.depth < belief.rank);
        support.facts.push((fact, self.board.born(fact)));
    }

    pub(crate) fn shake(&mut self, place: u32) {
        let support = &mut self.network.beliefs.supports[place as usize];
        if !std::mem::replace(&mut support.is_shaken, true) {
            self.network.beliefs.shaken.push((place, support.serial));
        }
    }

    /// Changes a support's depth; or with None, takes it away from its facts.
    fn set_depth(&mut self, place: u32, depth: Option<u64>) {
        let beliefs = &mut self.network.beliefs;
        let support = &mut beliefs.supports[place as usize];
        let old = std::mem::replace(&mut support.depth, depth.unwrap_or(u64::MAX));
        for &(fact, _) in
            support.facts.iter().filter(|&&(fact, born)| depth != Some(old) && self.board.born(fact) == born)
        {
            let Some(belief) = beliefs.beliefs.get_mut(&fact) else { continue };
            belief.live -= u32::from(depth.is_none());
            belief.founding = belief.founding + u32::from(support.depth < belief.rank) - u32::from(old < belief.rank);
            beliefs.unfounded.extend((belief.founding == 0).then_some(fact));
        }
    }

    pub(crate) fn withdraw(&mut self, id: SupportId) {
        if !Beliefs::is_live(&self.network.beliefs.supports, id) {
            return;
        }
        self.set_depth(id.0, None);
        let mut support = self.network.beliefs.supports.remove(id.0 as usize);
        self.network.watchers.unwatch(&mut support.watch);
        self.journal.note_support(support.rule, &support.things);
        let key = self.board.heap.key_of_all(support.rule.into(), &support.things);
        self.network.beliefs.latest.remove(key, id.0);
    }

    /// Tests a support's conditions. If they hold, it watches what they read, and gets its depth from that.
    fn prove(&mut self, code: &Code, place: u32, keeps_watch: bool) -> Fallible<bool> {
        let support = &self.network.beliefs.supports[place as usize];
        let (rule, things, start) =
            (&code.rules[support.rule as usize], few::<4>(&support.things), self.network.watchers.reads.len());
        self.flush(code);
        self.network.beliefs.is_weighing = true;
        let outcome = self.in_frame(2 * rule.size, |this| {
            rule.things.iter().zip(&things).for_each(|(&reg, &thing)| this.set_reg(reg + rule.size, thing));
            let mut search = Search::new(rule.recall(), Sink::Witness);
            search.shadow = rule.size;
            this.tracked(|this| this.finds(code, &mut search, rule.recall().root(&code.symbols)))
        });
        self.network.beliefs.is_weighing = false;
        let watchers = &mut self.network.watchers;
        if !matches!(outcome, Ok(true)) {
            watchers.reads.truncate(start);
            // The rule's own search will raise any other error.
            return outcome.or_else(|fault| if fault.is_interruption() { Err(fault) } else { Ok(false) });
        }
        let depth = watchers.reads[start..].iter().map(|read| read.premise).max().unwrap_or(0);
        let support = &mut self.network.beliefs.supports[place as usize];
        if keeps_watch {
            watchers.reread(support.watch);
        }
        support.watch = watchers.watch(Watcher::Support(place), start, support.watch);
        self.set_depth(place, Some(depth));
        Ok(true)
    }

    /// Logs a fact that a support's test has met. Returns false if it is hidden.
    pub(crate) fn weigh_premise(&mut self, fact: FactId) -> bool {
        let beliefs = &mut self.network.beliefs;
        let Some(belief) = beliefs.beliefs.get(&fact) else { return true };
        if belief.is_hidden {
            beliefs.missed.push(fact);
        } else {
            self.network.watchers.read_tuple(
                fact.table,
                self.board.tuple_key(fact.table, self.board.tuple(fact)),
                belief.rank,
            );
        }
        !belief.is_hidden
    }

    fn recheck(&mut self, code: &Code, id: SupportId) -> Fallible<()> {
        if Beliefs::is_live(&self.network.beliefs.supports, id) {
            self.network.beliefs.supports[id.0 as usize].is_shaken = false;
            if !self.prove(code, id.0, false).inspect_err(|_| self.shake(id.0))? {
                self.withdraw(id);
            }
        }
        Ok(())
    }

    /// Withdraws the supports that no longer hold, and removes the facts that are left without foundation.
    /// Returns whether any went.
    pub(super) fn revise(&mut self, code: &Code) -> Fallible<bool> {
        while let Some(support) = self.network.beliefs.shaken.pop() {
            self.recheck(code, support)?;
        }
        let beliefs = &mut self.network.beliefs;
        let is_orphan = |fact: &mut FactId| beliefs.beliefs.get(fact).is_some_and(|belief| belief.live == 0);
        let mut doomed: Vec<FactId> = beliefs.unfounded.extract_if(.., is_orphan).collect();
        // Looking for another foundation is for last, when nothing more will go in any case.
        if doomed.is_empty() {
            doomed = self.refound(code)?;
        }
        doomed.sort_unstable_by_key(|&fact| self.board.born(fact));
        doomed.dedup();
        for &fact in &doomed {
            self.report(|this| Event::Forget { fact: this.board.export_fact(fact), unsupported: true });
            self.remove_fact(code, fact);
        }
        Ok(!doomed.is_empty())
    }

    /// Hides the unfounded facts and all that rest on them, proves as many again as it can, and returns the others.
    fn refound(&mut self, code: &Code) -> Fallible<Vec<FactId>> {
        let (mut hidden, mut trials) = (Vec::new(), Vec::new());
        while let Some(fact) = self.network.beliefs.unfounded.pop() {
            let beliefs = &mut self.network.beliefs;
            let Some(belief) = beliefs.beliefs.get_mut(&fact).filter(|it| it.founding == 0 && !it.is_hidden) else {
                continue;
            };
            belief.is_hidden = true;
            belief.supports.retain(|support| Beliefs::is_live(&beliefs.supports, *support));
            trials.extend(belief.supports.iter().map(|support| support.0));
            hidden.push(fact);
            self.network
                .watchers
                .find(Subject::tuple(self.board.tuple_key(fact.table, self.board.tuple(fact))), EXISTENCE);
            while let Some(watcher) = self.network.watchers.woken.pop() {
                if let Watcher::Support(place) = watcher {
                    self.set_depth(place, Some(u64::MAX));
                    trials.push(place);
                }
            }
        }
        trials.sort_unstable_by_key(|&place| std::cmp::Reverse(self.network.beliefs.supports[place as usize].serial));
        trials.dedup();

        let mut waiting = FxHashMap::<FactId, Vec<u32>>::default();
        let mut outcome = Ok(());
        while let Some(place) = trials.pop().filter(|_| outcome.is_ok()) {
            self.network.beliefs.missed.clear();
            match self.prove(code, place, true) {
                Ok(true) => {
                    self.reveal(place).iter().for_each(|fact| trials.extend(waiting.remove(fact).into_iter().flatten()))
                }
                Ok(false) => {
                    self.network.beliefs.missed.iter().for_each(|&fact| waiting.entry(fact).or_default().push(place))
                }
                Err(fault) => outcome = Err(fault),
            }
        }
        let beliefs = &mut self.network.beliefs;
        hidden.retain(|fact| beliefs.beliefs.get_mut(fact).is_some_and(|belief| std::mem::take(&mut belief.is_hidden)));
        beliefs.unfounded.extend(hidden.iter().filter(|_| outcome.is_err()));
        outcome.map(|()| hidden)
    }

    /// Gives the hidden facts of a support that has been proved a rank above all that it rests on.
    fn reveal(&mut self, place: u32) -> Vec<FactId> {
        let hidden = |fact: &FactId| self.network.beliefs.beliefs[fact].is_hidden;
        let facts: Vec<FactId> = self.supported((place, 0)).filter(hidden).collect();
        for fact in &facts {
            let (rank, beliefs) = (self.board.tick(), &mut self.network.beliefs);
            let Some(belief) = beliefs.beliefs.get_mut(fact) else { continue };
            let founding =
                belief.supports.iter().filter(|support| beliefs.supports[support.0 as usize].depth < rank).count();
            (belief.rank, belief.founding, belief.is_hidden) = (rank, founding as u32, false);
        }
        facts
    }
}
