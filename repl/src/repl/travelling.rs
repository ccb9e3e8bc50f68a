//! `:undo`, `:redo`, `:back`, `:mark`, `:goto`, `:diff` and `:history`.

use stagecue_engine::{Change, Event, Value};

use super::commands::count;
use super::screen;
use super::timeline::{Deed, Focus, Moment};
use super::watch::Notes;
use super::workbench::Workbench;
use crate::console::counted;
use crate::failure::{Failure, Result};

impl Workbench {
    pub fn undo(&mut self, commands: &str) -> Result {
        let present = self.timeline.present();
        let target = present.saturating_sub(count(commands)? as usize);
        self.travel(target)?;
        screen::remark(match present - target {
            0 => "There is nothing to undo.".into(),
            1 => format!("Undid `{}`.{}", self.timeline.at(present).command, self.whereabouts()),
            several => format!("Undid {several} commands.{}", self.whereabouts()),
        });
        Ok(())
    }

    pub fn redo(&mut self, commands: &str) -> Result {
        let present = self.timeline.present();
        let target = present.saturating_add(count(commands)? as usize).min(self.timeline.last());
        self.travel(target)?;
        screen::remark(match target - present {
            0 => "There is nothing to redo.".into(),
            1 => format!("Redid `{}`.{}", self.timeline.now().command, self.whereabouts()),
            several => format!("Redid {several} commands.{}", self.whereabouts()),
        });
        Ok(())
    }

    fn travel(&mut self, index: usize) -> Result {
        self.enter(&self.timeline.at(index).state)?;
        self.timeline.move_to(index);
        Ok(())
    }

    pub fn back(&mut self, steps: &str) -> Result {
        let (present, steps) = (self.timeline.present(), count(steps)?);
        let (mut index, mut left) = (present, steps);
        let length = |index: usize| match &self.timeline.at(index).deed {
            deed @ (Deed::Run(..) | Deed::Tick(_)) if index > 0 => Some(deed.length()),
            _ => None,
        };
        while let Some(length) = length(index).filter(|&length| left > 0 && length <= left) {
            (index, left) = (index - 1, left - length);
        }
        let unit = if matches!(self.timeline.now().deed, Deed::Tick(_)) { "frame" } else { "firing" };
        match length(index).filter(|_| left > 0) {
            Some(length) => {
                self.split(index, length - std::mem::take(&mut left))
                    .or_else(|it| self.travel(present).and(Err(it)))?;
            }
            None => self.travel(index)?,
        }
        screen::remark(match steps - left {
            0 if index > 0 => {
                format!("`{}` has no steps to go back through; `:undo` takes it back.", self.timeline.now().command)
            }
            0 => "There is nothing to go back to.".into(),
            gone => format!("Went back {}.{}", counted(gone as usize, unit), self.whereabouts()),
        });
        Ok(())
    }

    /// Stops part of the way through the command that led to a moment. The rest of it can be redone.
    fn split(&mut self, index: usize, length: u64) -> Result {
        let whole = self.timeline.at(index);
        self.travel(index - 1)?;
        self.provenance.set_occasion(&format!("`{}`", whole.command));
        *self.watch.notes() = Notes { is_quiet: true, ..Notes::default() };
        let outcome = whole.replay(&mut self.session, length);
        let notes = self.watch.finish();
        outcome?;
        if let Deed::Run(ruleset, _) = &whole.deed {
            self.focus = Focus { ruleset: ruleset.clone(), is_unfinished: true };
        }
        let first = Moment { command: whole.command.clone(), ..self.moment(whole.deed.with_length(length), &notes)? };
        let answers = whole.answers.iter().skip(notes.answers.len()).cloned().collect();
        let deed = whole.deed.with_length(whole.deed.length() - length);
        self.timeline.split_next(first, Moment { deed, answers, ..Moment::clone(&whole) });
        Ok(())
    }

    pub fn mark(&mut self, name: &str) -> Result {
        if !name.is_empty() {
            self.timeline.mark(name);
            screen::remark(format_args!("Marked {name}."));
        } else if self.timeline.marks().next().is_none() {
            screen::remark("There are no marks; `:mark NAME` makes one.");
        } else {
            let row = |name: &str| Some(vec![name.into(), format!("after `{}`", self.timeline.marked(name)?.command)]);
            screen::table(&[], self.timeline.marks().filter_map(row));
        }
        Ok(())
    }

    fn marked(&self, name: &str) -> Result<std::rc::Rc<Moment>> {
        let unknown = || Failure::unknown(format_args!("there is no mark `{name}`"), name, self.timeline.marks());
        self.timeline.marked(name).ok_or_else(unknown)
    }

    pub fn goto(&mut self, name: &str) -> Result {
        let moment = self.marked(name)?;
        self.enter(&moment.state)?;
        self.timeline.move_to_mark(name);
        screen::remark(format_args!("Now just after `{}`.{}", moment.command, self.whereabouts()));
        Ok(())
    }

    pub fn history(&mut self, _: &str) -> Result {
        let (present, last) = (self.timeline.present(), self.timeline.last());
        let first = present.saturating_sub(self.rows / 2);
        screen::table(
            &[],
            (first..=last).take(self.rows).map(|index| {
                let moment = self.timeline.at(index);
                let size = match moment.deed {
                    Deed::Run(_, firings) => counted(firings as usize, "firing"),
                    Deed::Tick(frames) => counted(frames as usize, "frame"),
                    _ => String::new(),
                };
                let place =
                    if index == present { "now".into() } else { format!("{:+}", index as i64 - present as i64) };
                vec![place, moment.command.clone(), size]
            }),
        );
        Ok(())
    }

    pub fn diff(&mut self, mark: &str) -> Result {
        let from = match mark {
            "" => self.timeline.at(self.timeline.present().saturating_sub(1)),
            mark if self.timeline.marked(mark).is_none() && count(mark).is_ok() => {
                self.timeline.at(self.timeline.present().saturating_sub(count(mark)? as usize))
            }
            mark => self.marked(mark)?,
        };
        let mut changes = self.session.changes_since(&from.state.checkpoint)?;
        let all = changes.len();
        if let Some(is_bookkeeping) = self.bookkeeping() {
            changes.retain(|change| !is_bookkeeping(&as_event(change)));
        }
        changes.iter().take(self.rows).for_each(|change| screen::marked(screen::printable(describe(change))));
        self.note_cut(changes.len());
        match (changes.len(), all - changes.len()) {
            (0, 0) => screen::remark("The blackboard is the same."),
            (_, 0) => {}
            (_, hidden) => {
                screen::remark(format_args!("The controller's own records have {}.", counted(hidden, "change")))
            }
        }
        Ok(())
    }
}

fn describe(change: &Change) -> String {
    match change {
        Change::Created { instance, frame, slots } => {
            let frame = if matches!(instance, Value::Name(_)) { format!(", a {frame}") } else { String::new() };
            format!("+ {instance}{frame}{}{}", if slots.is_empty() { "" } else { ": " }, screen::pairs(slots))
        }
        Change::Written { owner, slot, from, to } => format!("~ {}: {from} -> {to}", screen::slot_of(owner, slot)),
        Change::Remembered { fact } => format!("+ {fact}"),
        Change::Forgotten { fact: gone } | Change::Destroyed { instance: gone } => format!("- {gone}"),
    }
}

fn as_event(change: &Change) -> Event {
    match change.clone() {
        Change::Created { instance, frame, slots } => Event::Create { instance, frame, slots },
        Change::Destroyed { instance } => Event::Destroy { instance },
        Change::Written { owner, slot, from, to } => Event::Write { owner, slot, from, to },
        Change::Remembered { fact } => Event::Remember { fact, concluded: false },
        Change::Forgotten { fact } => Event::Forget { fact, unsupported: false },
    }
}
