//! Makes a session agree with records. No trigger runs, since a state is put back rather than changed.

use rustc_hash::FxHashSet;
use stagecue_dsl::ir::Name;

use super::records::{Image, Key, Match, Progress, Record, Slots};
use crate::board::{Column, FactId, GONE, Word, Words};
use crate::compile::Code;
use crate::error::{Fallible, Fault};
use crate::run::Invocation;
use crate::{Event, Session, Value};

/// Far more changes than any session makes, and small enough to be a word.
const LATEST_AGE: u64 = 1 << 47;

impl Session {
    /// Returns the blackboard to its state after loading, with every match unfired.
    pub(crate) fn restart(&mut self, code: &Code) -> Fallible<()> {
        self.report(|_| Event::Restart);
        let loaded = self.loaded.clone();
        let image = loaded.as_deref().cloned().unwrap_or_default();
        let kept: FxHashSet<Key> = image.records.iter().map(Record::key).collect();
        let present = self.blackboard_image().records;
        let gone: Vec<Key> = present.iter().map(Record::key).filter(|key| !kept.contains(key)).collect();
        self.clear_ledger();
        self.set_serials(code, &image.serials)?;
        self.apply(code, &gone, &Vec::from_iter(&image.records))?;
        self.board.tick();
        (0..code.rules.len() as u32).for_each(|rule| self.reset(code, rule));
        // Only a program that mentions `restart` has an image kept for it.
        let contents = loaded.is_none().then_some(&code.contents);
        contents.into_iter().chain(&code.data).try_for_each(|script| self.nested(|this| this.run_script(code, script)))
    }

    pub(super) fn apply_image(&mut self, code: &Code, image: &Image) -> Fallible<()> {
        self.set_serials(code, &image.serials)?;
        self.apply(code, &[], &Vec::from_iter(&image.records))
    }

    pub(super) fn set_serials(&mut self, code: &Code, serials: &[(Name, u64)]) -> Fallible<()> {
        self.board.heap.index_serials();
        self.board.serials.fill(0);
        for (frame, made) in serials {
            let made = checked_age(*made)?;
            code.program().frames.get_index_of(frame).inspect(|&frame| self.board.serials[frame] = made);
        }
        Ok(())
    }

    /// A paused invocation of a ruleset that has changed too much starts again.
    pub(super) fn set_progress(&mut self, code: &Code, progress: &Progress) {
        (self.random, self.firings, self.has_invoked) =
            (progress.random, progress.firings.min(i64::MAX as u64), progress.has_invoked);
        self.paused = progress.paused.as_ref().and_then(|(ruleset, rules)| {
            let ruleset = code.ruleset(ruleset.as_deref()).ok()?;
            let set = &code.rulesets[ruleset];
            let place =
                |name: &Name| Some(set.rules.iter().position(|&rule| code.rules[rule as usize].name == *name)? as u32);
            let places = rules.as_ref().map(|rules| rules.iter().filter_map(place).collect());
            (places.is_some() == set.reordering.is_some()).then_some(Invocation { ruleset, places })
        });
    }

    /// Removes what the keys name, and puts each record in place of any with its key.
    pub(super) fn apply(&mut self, code: &Code, gone: &[Key], records: &[&Record]) -> Fallible<()> {
        self.audit_ledger(code);
        (0..code.rules.len() as u32).for_each(|rule| self.search_afresh(code, rule));
        let replaced = records.iter().filter(|record| matches!(record, Record::Support(..))).map(|record| record.key());
        for key in gone.iter().cloned().chain(replaced) {
            self.remove_record(code, &key)?;
        }
        let rank = |record: &Record| match record {
            Record::Frame { .. } => 0,
            Record::Instance { .. } | Record::Destroyed { .. } | Record::Fact { .. } => 1,
            Record::Support(..) | Record::Fired(_) => 2,
        };
        let mut fired = Vec::new();
        for record in (0..3).flat_map(|turn| records.iter().filter(move |record| rank(record) == turn)) {
            match record {
                Record::Frame { name, slots } => {
                    let index = self.board.heap.name(name)?.object_index();
                    self.board.objects.get(index).as_frame().ok_or_else(|| lacking(name))?;
                    self.set_own_slots(code, index, slots)?;
                }
                Record::Instance { id, frame, age, slots } => {
                    let index = self.put_instance(code, &id.0, frame, *age)?;
                    self.set_own_slots(code, index, slots)?;
                }
                Record::Destroyed { name, frame } if code.program().frames.contains_key(frame) => {
                    let index = self.put_instance(code, &name.clone().into(), frame, 1)?;
                    self.remove_instance(code, index);
                }
                Record::Destroyed { .. } => {}
                Record::Fact { fact, age, concluded } => {
                    self.put_fact(code, &fact.0, checked_age(*age)?, *concluded)?
                }
                Record::Fired(standing) => fired.extend(self.import_match(code, standing)?),
                Record::Support(firing, facts) => {
                    let Some((rule, things)) = self.import_match(code, firing)? else { continue };
                    let support = self.add_support(rule, things);
                    for fact in facts {
                        self.import_fact(&fact.0)?.2.inspect(|&fact| self.link(support, fact));
                    }
                    self.shake(support.0);
                }
            }
        }
        self.settle(code)?;
        self.flush(code);
        self.recall_all(code, fired)
    }

    fn remove_record(&mut self, code: &Code, key: &Key) -> Fallible<()> {
        match key {
            Key::Object(id) => {
                match self.board.heap.find_object(id).map(|index| (index, self.board.objects.get(index).born)) {
                    None => {}
                    Some((index, 0)) => self.set_own_slots(code, index, &Vec::new())?,
                    Some((index, born)) => {
                        if born != GONE {
                            self.remove_instance(code, index);
                        }
                        self.journal.note_object(index);
                        self.board.vacated.extend(id.as_name().map(|_| index));
                    }
                }
            }
            Key::Fact(fact) => self.import_fact(fact)?.2.into_iter().for_each(|fact| self.remove_fact(code, fact)),
            Key::Fired(fired) => {
                let entry = self.import_match(code, fired)?.and_then(|(rule, things)| self.ledger_entry(rule, &things));
                entry.map(|entry| self.strike_out(entry));
            }
            Key::Support(firing) => {
                let support =
                    self.import_match(code, firing)?.and_then(|(rule, things)| self.latest_support(rule, &things));
                support.inspect(|&support| self.withdraw(support));
            }
        }
        Ok(())
    }

    fn put_instance(&mut self, code: &Code, id: &Value, frame_name: &Name, age: u64) -> Fallible<u32> {
        let frame = self
            .board
            .heap
            .name(frame_name)
            .and_then(|name| self.frame_named(code, name))
            .map_err(|_| lacking(frame_name))?;
        let index =
            self.board.heap.import(id)?.as_object().filter(|&index| self.board.objects.get(index).as_frame().is_none());
        let index = index.ok_or_else(|| {
            Fault::new(format!("the state has an instance `{id}`, which cannot be one in this program"))
        })?;
        let object = self.board.objects.get(index);
        if (object.instance_of(), object.born) != (Some(frame), age) {
            if object.instance_of().is_some() {
                self.remove_instance(code, index);
            }
            // The indexes must let go of it while they still know its frame.
            if object.layout().is_some() {
                self.flush(code);
                self.board.objects.release(index);
            }
            self.board.vacated.remove(&index);
            self.board.clock = self.board.clock.max(checked_age(age)?) + 1;
            self.board.create(index, frame, age, &[], &[]);
            self.object_changed(code, index, true);
        }
        Ok(index)
    }

    /// Gives an instance exactly these slots of its own; or a frame, these and the program's.
    fn set_own_slots(&mut self, code: &Code, index: u32, slots: &Slots) -> Fallible<()> {
        let object = self.board.objects.get(index);
        let Some(frame) = object.layout() else { return Ok(()) };
        let usual = |slot| if object.born == 0 { self.default_of(code, frame, slot) } else { Word::UNKNOWN };
        let mut wanted: stagecue_dsl::ir::Table<u32, Word> =
            self.board.objects.slots(index).map(|(slot, _)| (slot, usual(slot))).collect();
        for (name, value) in slots {
            wanted.insert(self.column(name)?.slot, self.board.heap.import(&value.0)?);
        }
        for (slot, own) in wanted {
            let (old, column) = (self.board.objects.find(index, slot), Column::anywhere(slot));
            let new = if own.is_known() { own } else { self.inherited(code, index, frame, slot) };
            if !self.board.heap.identical(old.value, new) || old.is_own != own.is_known() {
                // A store keeps `1` where it is given `1.0`.
                self.store(code, index, column, Word::UNKNOWN, false);
                self.store(code, index, column, new, own.is_known());
                if object.born == 0 {
                    self.hand_down(code, frame, slot);
                }
            }
        }
        Ok(())
    }

    fn put_fact(&mut self, code: &Code, fact: &Value, age: u64, concluded: bool) -> Fallible<()> {
        let (table, tuple, present) = self.import_fact(fact)?;
        let is_same = |&fact: &FactId| {
            self.board.born(fact) == age
                && self.board.tuple(fact).iter().zip(&tuple).all(|(&a, &b)| self.board.heap.identical(a, b))
        };
        let fact = present.filter(is_same).unwrap_or_else(|| {
            present.inspect(|&other| self.remove_fact(code, other));
            self.board.clock = self.board.clock.max(age) + 1;
            self.insert_fact(code, table, self.board.tuple_key(table, &tuple), &tuple, age)
        });
        if concluded {
            self.believe(fact, age);
            self.question_belief(fact);
        } else {
            self.make_unconditional(fact);
        }
        Ok(())
    }

    /// A fact's table and tuple, and the fact if it is there.
    fn import_fact(&mut self, fact: &Value) -> Fallible<(u32, Words, Option<FactId>)> {
        let parts = fact.as_fact().filter(|(_, all)| !all.contains(&Value::Unknown));
        let (name, arguments) =
            parts.ok_or_else(|| Fault::new(format!("the state has `{fact}` as a fact, which it cannot be")))?;
        let (table, tuple) = (self.board.table(name, arguments.len()), self.import_all(arguments)?);
        let present = self.board.find_fact(table, self.board.tuple_key(table, &tuple), &tuple);
        Ok((table, tuple, present))
    }

    /// None if the program has no such rule any more.
    fn import_match(
        &mut self,
        code: &Code,
        Match { rule, fingerprint, things }: &Match,
    ) -> Fallible<Option<(u32, Words)>> {
        let things = things.0.as_list().unwrap_or_default();
        let is_same = |&index: &usize| {
            code.program().rules[index].fingerprint == *fingerprint && code.rules[index].things.len() == things.len()
        };
        let index = code.program().rules.get_index_of(rule).filter(is_same);
        index.map(|index| Ok((index as u32, self.import_all(things)?))).transpose()
    }
}

fn lacking(frame: &str) -> Fault {
    Fault::new(format!("the state uses the frame `{frame}`, which this program does not define"))
}

fn checked_age(age: u64) -> Fallible<u64> {
    Some(age)
        .filter(|age| (1..LATEST_AGE).contains(age))
        .ok_or_else(|| Fault::new(format!("the state is damaged: no count can be {age}")))
}
