//! The `launch`, `constraint` and `demon` sentences.

use super::{Definition, Mode, Parsed, Parser, Role};
use crate::fault::Fault;
use crate::ir::{Expr, GLOBAL, Goal, Launch, Place, Trigger};
use crate::scan::Kind;

impl Parser<'_> {
    pub(super) fn launch(&mut self) -> Parsed<Definition> {
        let named = self.title("launch")?;
        self.eat(";");
        self.expect("when")?;
        self.skip_the();
        if self.kind(0) != Kind::Variable {
            return Err(self.expected("a variable for the new instance"));
        }
        let instance = self.variable(self.word(0));
        self.instances.push(instance);
        self.at += 1;
        self.expect("is a new")?;
        self.eat_all(&["instance", "of"]);
        let frame = self.name(Role::Frame, "a frame")?.name;
        let mut conditions = Vec::new();
        self.whose_tests(&Expr::Var(instance), &mut conditions)?;
        conditions.extend(self.guard()?);
        let launch =
            Launch { name: named.name.clone(), frame, instance, conditions, body: self.body(Mode::Directives, 0)? };
        Ok(Definition::Launch(named, launch))
    }

    /// `[and C] then`.
    fn guard(&mut self) -> Parsed<Vec<Goal>> {
        let conditions = if self.eat_any(&["and", "if"]) { self.goals(Mode::Conditions)? } else { Vec::new() };
        if self.eat("then") { Ok(conditions) } else { Err(self.expected_after_goal("`then`")) }
    }

    pub(super) fn trigger(&mut self, is_demon: bool) -> Parsed<Definition> {
        let named = self.title(if is_demon { "demon" } else { "constraint" })?;
        self.eat(";");
        self.expect("when")?;
        let start = self.at;
        let target = self.nested("changes", Self::operand)?;
        let (owner, slot) = match self.place(target, start)? {
            Place { slot: Expr::Global(slot), .. } => (Expr::Global(self.notes.intern(GLOBAL)), slot),
            Place { owner: Expr::Slot(..), .. } => {
                return Err(Fault::new(self.since(start), "only one slot can be watched, not a chain of them")
                    .note("watch the last slot, and test its owner: `when G's volume changes and C's drink is G`"));
            }
            Place { owner, slot: Expr::Name(slot) } => (owner, slot),
            _ => return Err(Fault::new(self.since(start), "the slot to watch must be named")),
        };
        self.expect("changes")?;
        let from = if self.eat("from") { self.nested("to", Self::value)? } else { Expr::Wildcard };
        let to = if self.eat("to") { self.value()? } else { Expr::Wildcard };
        let conditions = self.guard()?;
        let (mut check, mut goals) = (Vec::new(), Vec::new());
        if !is_demon {
            self.expect("check")?;
            self.eat("that");
            let outer = self.instances.len();
            check = self.goals(Mode::Conditions)?;
            self.instances.truncate(outer);
            self.eat(";");
        }
        if is_demon || self.eat("otherwise") {
            goals = self.goals(Mode::Directives)?;
        }
        let body = self.close_body(goals, 0);
        let trigger = Box::new(Trigger { name: named.name.clone(), owner, slot, from, to, conditions, check, body });
        Ok(if is_demon { Definition::Demon(named, trigger) } else { Definition::Constraint(named, trigger) })
    }
}
