//! The goals that are directives.

use super::{Mode, Named, Parsed, Parser, Role, Shape};
use crate::fault::Fault;
use crate::ir::{Expr, GLOBAL, Goal, GoalKind, Name, Place, Update};
use crate::scan::Kind;

impl Parser<'_> {
    /// The directive that the present word starts, unless the word is only a name here.
    pub(super) fn keyword_directive(&mut self, mode: Mode) -> Parsed<Option<GoalKind>> {
        let word = self.word(0);
        let stands_alone = matches!(word, "!" | "fail" | "halt" | "restart");
        let has_two_parts = matches!(word, "add" | "subtract" | "include" | "remove");
        let is_block = matches!(word, "if" | "for" | "while" | "repeat");
        let has_one_part = matches!(word, "remember" | "forget" | "conclude" | "check" | "destroy" | "invoke" | "ask");
        if !(stands_alone || has_two_parts || is_block || has_one_part) {
            return Ok(None);
        }
        let is_defined = self.vocabulary.procedures.contains(word);
        let is_name = if self.word(1) == "(" {
            let after = self.past_brackets(1);
            let could_be_call = self.closes(after) && !self.is_operator(after);
            could_be_call && (is_defined || has_two_parts || stands_alone || mode == Mode::Conditions)
        } else if has_two_parts
            && matches!(self.word(2), "to" | "from" | "in")
            && !matches!(self.word(1), "becomes" | "is")
        {
            false
        } else if stands_alone {
            is_defined || self.is_operator(1) && self.word(1) != "include"
        } else {
            let next_is_operator = self.is_operator(1) && !self.starts_value(1) && self.word(1) != "include";
            next_is_operator || self.closes(1) && !(word == "repeat" && self.word(1) == "do")
        };
        if is_name || word == "if" && mode == Mode::Conditions {
            return Ok(None);
        }
        let opener = self.at;
        self.at += 1;
        let kind = match word {
            "!" => GoalKind::Cut,
            "fail" => GoalKind::Fail,
            "halt" => GoalKind::Halt,
            "restart" => GoalKind::Restart,
            "add" => self.update(Update::Add, "to")?,
            "subtract" => self.update(Update::Subtract, "from")?,
            "include" => self.update(Update::Include, "in")?,
            "remove" => self.update(Update::Remove, "from")?,
            "remember" | "forget" | "conclude" => self.fact_directive(word)?,
            "destroy" => GoalKind::Destroy(self.value()?),
            "invoke" => self.invocation()?,
            "ask" => self.ask()?,
            "check" => self.nested("", Self::check)?,
            "if" => self.scoped(|parser| parser.if_block(mode, opener))?,
            _ => self.scoped(|parser| parser.loop_block(word, mode, opener))?,
        };
        if is_block {
            self.shape(opener, Shape::Block);
        }
        Ok(Some(kind))
    }

    fn update(&mut self, update: Update, preposition: &'static str) -> Parsed<GoalKind> {
        let value = self.nested(preposition, Self::value)?;
        self.expect(preposition)?;
        let start = self.at;
        let target = self.operand()?;
        Ok(GoalKind::Update(self.written_place(target, start)?, update, value))
    }

    fn written_place(&mut self, target: Expr, start: usize) -> Parsed<Box<Place>> {
        let (place, span) = (self.place(target, start)?, self.since(start));
        match (&place.owner, &place.slot) {
            (_, Expr::Global(name)) => _ = self.notes.writes.globals.entry(name.clone()).or_insert(span),
            (Expr::Global(owner), Expr::Name(name)) if &**owner == GLOBAL => {
                self.notes.writes.globals.entry(name.clone()).or_insert(span);
            }
            (_, Expr::Name(slot)) => _ = self.notes.writes.slots.insert(slot.clone()),
            _ => {}
        }
        Ok(place.into())
    }

    pub(super) fn place(&mut self, target: Expr, start: usize) -> Parsed<Place> {
        match target {
            Expr::Slot(owner, slot) => Ok(Place::of(owner, slot)),
            Expr::Global(_) => Ok(Place { owner: Expr::Name(self.notes.intern(GLOBAL)), slot: target }),
            Expr::Var(_) => Err(Fault::new(self.since(start), "a variable cannot change its value")
                .note("bind a new one with `V is …`, or keep the value in a slot or a global")),
            _ => Err(Fault::new(self.since(start), "only a slot or a global can change")
                .note("a slot is written `X's slot`, and a global is a name without quotes")),
        }
    }

    pub(super) fn sees_assignment(&self) -> bool {
        matches!(self.word(0), "becomes" | "become" | ":=")
    }

    pub(super) fn sees_creation(&self) -> bool {
        self.word(2) == "new"
            && self.word(0) == "is"
            && self.sees_article(1)
            && !self.closes(3)
            && self.word(3) != "whose"
    }

    pub(super) fn assignment_or_creation(&mut self, left: Expr, start: usize) -> Parsed<GoalKind> {
        if self.sees_assignment() {
            let place = self.written_place(left, start)?;
            self.at += 1;
            return Ok(GoalKind::Update(place, Update::Becomes, self.value()?));
        }
        let (into, mut called) = match left {
            Expr::Var(_) | Expr::Wildcard => (left, None),
            Expr::Global(name) | Expr::Name(name) => (Expr::Wildcard, Some(Expr::Name(name))),
            _ => return Err(Fault::new(self.since(start), "a new instance needs a variable or a name to go by")),
        };
        self.at += 3;
        self.eat_all(&["instance", "of"]);
        let frame = if self.is_name(0) && self.kind(1) != Kind::Possessive {
            Expr::Name(self.name(Role::Frame, "a frame")?.name)
        } else {
            self.nested("called", Self::operand)?
        };
        if called.is_none() && self.eat("called") {
            called = Some(self.value()?);
        }
        let mut slots = Vec::new();
        while self.eat("whose") || self.eat_all(&["and", "whose"]) {
            slots.push(self.slot_value()?);
        }
        Ok(GoalKind::Create { into, frame, called: called.map(Box::new), slots: slots.into() })
    }

    /// `s is V`, in a new instance.
    pub(super) fn slot_value(&mut self) -> Parsed<(Name, Expr)> {
        let slot = self.slot_with_is(Role::Slot)?.name;
        self.notes.writes.slots.insert(slot.clone());
        Ok((slot, self.value()?))
    }

    pub(super) fn slot_with_is(&mut self, role: Role) -> Parsed<Named> {
        if !matches!(self.word(1), "is" | "are") {
            self.eat("the");
        }
        let slot = self.name(role, "the name of a slot")?;
        if !self.eat_any(&["are", "="]) {
            self.expect("is")?;
        }
        Ok(slot)
    }

    fn fact_directive(&mut self, verb: &str) -> Parsed<GoalKind> {
        if !self.closes(1) {
            self.eat("that");
        }
        let start = self.at;
        let has_not = self.word(0) == "not" && !self.closes(1) && self.eat("not");
        let (name, arguments, is_negative) = self.fact()?;
        Ok(match (verb, has_not != is_negative) {
            ("forget", false) | ("remember", true) => GoalKind::Forget(name, arguments),
            (_, true) => return Err(Fault::new(self.since(start), format!("cannot {verb} that something is not so"))),
            _ => {
                self.notes.writes.facts.insert((name.clone(), arguments.len()));
                if verb == "remember" {
                    GoalKind::Remember(name, arguments)
                } else {
                    GoalKind::Conclude(name, arguments)
                }
            }
        })
    }

    fn fact(&mut self) -> Parsed<(Name, Vec<Expr>, bool)> {
        let start = self.at;
        let value = self.value()?;
        if matches!(value, Expr::Term(..) | Expr::Global(_) | Expr::Name(_)) && !self.is_operator(0) {
            return self.predicate(value, start, Mode::Conditions);
        }
        Err(Fault::new(self.since(start), "expected a fact, such as `likes(X, tea)`")
            .note("a phrase needs a `template`, and a slot changes with `becomes`"))
    }

    fn invocation(&mut self) -> Parsed<GoalKind> {
        self.eat("the");
        self.expect("ruleset")?;
        Ok(GoalKind::Invoke(self.value_as(Role::Ruleset)?))
    }

    fn ask(&mut self) -> Parsed<GoalKind> {
        let is_bracketed = self.eat_as("(", Shape::Arguments);
        self.skip_the();
        let question = self.name(Role::Value, "the name of a question")?.name;
        if is_bracketed {
            self.expect(")")?;
        }
        Ok(GoalKind::Ask(question))
    }

    fn check(&mut self) -> Parsed<GoalKind> {
        if !self.is_operator(1) || self.starts_value(1) {
            self.eat("that");
        }
        self.gathered(|parser, out| parser.goal(Mode::Conditions, out)).map(GoalKind::Check)
    }

    fn if_block(&mut self, mode: Mode, opener: usize) -> Parsed<GoalKind> {
        let outer = self.instances.len();
        let condition = self.goals(if mode == Mode::Mixed { mode } else { Mode::Conditions })?;
        self.close_goals(&["then"], opener)?;
        let then = self.goals(mode)?;
        self.instances.truncate(outer);
        let otherwise = if self.eat("else") { self.goals(mode)? } else { Vec::new() };
        self.close_goals(&["end", "if"], opener)?;
        Ok(GoalKind::If { condition, then, otherwise })
    }

    fn loop_block(&mut self, keyword: &str, mode: Mode, opener: usize) -> Parsed<GoalKind> {
        let kind = match keyword {
            "repeat" => {
                let body = self.goals(mode)?;
                self.close_goals(&["until"], opener)?;
                GoalKind::Repeat(body, self.goals(Mode::Conditions)?)
            }
            "while" => GoalKind::While(self.goals(Mode::Conditions)?, self.loop_body(mode, opener)?),
            _ if self.eat_any(&["every", "each", "all"]) => {
                GoalKind::ForEvery(self.goals(Mode::Conditions)?, self.loop_body(mode, opener)?)
            }
            _ => self.counted_loop(mode, opener)?,
        };
        self.close_goals(&["end", keyword], opener)?;
        Ok(kind)
    }

    fn counted_loop(&mut self, mode: Mode, opener: usize) -> Parsed<GoalKind> {
        if self.kind(0) != Kind::Variable {
            return Err(self.expected("`every`, or a variable to count with"));
        }
        let counter = match self.word(0) {
            "_" => self.hidden_variable(),
            spelling => self.variable(spelling),
        };
        self.at += 1;
        self.expect("from").map_err(|fault| fault.note("to go through matches, write `for every … do … end for`"))?;
        let from = self.nested("to", Self::value)?;
        self.expect("to")?;
        let to = self.nested("step", Self::value)?;
        let step = if self.eat("step") { self.value()? } else { Expr::Int(1) };
        let [from, to, step] = [from, to, step].map(Box::new);
        Ok(GoalKind::ForRange { counter, from, to, step, body: self.loop_body(mode, opener)? })
    }

    fn loop_body(&mut self, mode: Mode, opener: usize) -> Parsed<Vec<Goal>> {
        self.close_goals(&["do"], opener)?;
        self.goals(mode)
    }
}
