//! Lists of goals, and the goals that are conditions.

use super::phrase::{NOT, Position};
use super::value::closer_of;
use super::{Mode, Parsed, Parser, Role, Shape};
use crate::fault::Fault;
use crate::ir::{Builtin, Comparison, Expr, Goal, GoalKind, Name};
use crate::scan::Kind;

/// The ways to spell a comparison after `is`, longest first.
const COMPARATIVES: &[(&[&str], Comparison)] = &[
    (&["greater", "than", "or", "equal", "to"], Comparison::AtLeast),
    (&["less", "than", "or", "equal", "to"], Comparison::AtMost),
    (&["equal", "to", "or", "greater", "than"], Comparison::AtLeast),
    (&["equal", "to", "or", "less", "than"], Comparison::AtMost),
    (&["at", "or", "above"], Comparison::AtLeast),
    (&["at", "or", "below"], Comparison::AtMost),
    (&["greater", "than"], Comparison::Greater),
    (&["more", "than"], Comparison::Greater),
    (&["less", "than"], Comparison::Less),
    (&["at", "least"], Comparison::AtLeast),
    (&["at", "most"], Comparison::AtMost),
    (&["equal", "to"], Comparison::Equal),
    (&["different", "from"], Comparison::NotEqual),
    (&["above"], Comparison::Greater),
    (&["below"], Comparison::Less),
];

impl Parser<'_> {
    /// A whole snippet.
    pub fn snippet(&mut self, mode: Mode) -> Parsed<Vec<Goal>> {
        let goals = self.goals(mode)?;
        self.finish("`and`")?;
        Ok(goals)
    }

    pub(super) fn goals(&mut self, mode: Mode) -> Parsed<Vec<Goal>> {
        let start = self.at;
        let goals = self.gathered(|parser, out| parser.alternatives(mode, out))?;
        self.shape(start, Shape::Goals);
        Ok(goals)
    }

    /// The goals that `read` emits.
    pub(super) fn gathered(&mut self, read: impl FnOnce(&mut Self, &mut Vec<Goal>) -> Parsed<()>) -> Parsed<Vec<Goal>> {
        self.exactly(|notes| &mut notes.spare_goals, read)
    }

    fn alternatives(&mut self, mode: Mode, out: &mut Vec<Goal>) -> Parsed<()> {
        let (start, first, outer) = (self.at, out.len(), self.instances.len());
        self.conjunction(mode, out)?;
        if self.word(0) != "or" {
            return Ok(());
        }
        if mode == Mode::Directives {
            return Err(Fault::new(self.here(), "`or` joins conditions, not directives")
                .note("to choose between directives, write `if … then … else … end if`"));
        }
        self.shape(start, Shape::Branch);
        let mut branches = vec![out.split_off(first)];
        let mut shared = self.instances.split_off(outer);
        while self.eat_as("or", Shape::Joint) {
            let branch_start = self.at;
            branches.push(self.gathered(|parser, out| parser.conjunction(mode, out))?);
            self.shape(branch_start, Shape::Branch);
            let bound = self.instances.split_off(outer);
            shared.retain(|instance| bound.contains(instance));
        }
        self.instances.extend(shared);
        self.emit(GoalKind::Or(branches), start, out);
        Ok(())
    }

    fn conjunction(&mut self, mode: Mode, out: &mut Vec<Goal>) -> Parsed<()> {
        self.goal(mode, out)?;
        while self.eat_as("and", Shape::Joint) {
            self.goal(mode, out)?;
        }
        Ok(())
    }

    pub(super) fn emit(&self, kind: GoalKind, start: usize, out: &mut Vec<Goal>) {
        out.push(Goal { kind, span: self.since(start) });
    }

    /// Goals in brackets.
    pub(super) fn group(&mut self, mode: Mode, out: &mut Vec<Goal>) -> Parsed<()> {
        let opener = self.at;
        let closer = closer_of(self.word(0));
        self.at += 1;
        self.alternatives(mode, out)?;
        self.shape(opener + 1, Shape::Goals);
        self.close_goals(&[closer], opener)?;
        self.shape(opener, Shape::Group);
        Ok(())
    }

    /// One goal, or a group, whose variables stay inside.
    fn inner_goal(&mut self, mode: Mode) -> Parsed<Vec<Goal>> {
        self.scoped(|parser| parser.gathered(|parser, out| parser.goal(mode, out)))
    }

    /// One goal as it is written, which `whose` and brackets can make into several.
    pub(super) fn goal(&mut self, mode: Mode, out: &mut Vec<Goal>) -> Parsed<()> {
        while mode != Mode::Conditions && self.word(0) == "do" && !self.is_operator(1) {
            self.at += 1;
        }
        let start = self.at;
        if self.kind(0) == Kind::Open && !self.continues_value(self.past_brackets(0)) {
            return self.nested("", |parser| parser.group(mode, out));
        }
        if matches!(self.kind(0), Kind::Word | Kind::Symbol) && !self.starts_template_goal()? {
            if self.word(0) == "true" && self.closes(1) && !self.is_operator(1) {
                self.at += 1;
                return Ok(());
            }
            if let Some(kind) = self.quantifier(mode)? {
                self.emit(kind, start, out);
                return self.refuse_among_directives(mode, start);
            }
            if let Some(kind) = self.keyword_directive(mode)? {
                self.emit(kind, start, out);
                return self.refuse_among_conditions(mode, start);
            }
        }
        if self.closes(0) && !self.is_operator(1) {
            return Err(self.expected(if mode == Mode::Directives { "a directive" } else { "a condition" }));
        }
        self.goal_from_value(mode, out)
    }

    fn continues_value(&self, ahead: usize) -> bool {
        self.is_operator(ahead) || !self.closes(ahead) && self.starts_infix(ahead)
    }

    /// Whether a template spells the whole of the next goal, and so hides a keyword that it starts with.
    fn starts_template_goal(&mut self) -> Parsed<bool> {
        let Some(form) = self.find_template(Position::Prefix)? else { return Ok(false) };
        let length = self.try_form(form)?.map_or(0, |end| end - self.at);
        Ok(self.closes(length) || self.word(length) == "score")
    }

    /// `not`, `exists` and `every`.
    fn quantifier(&mut self, mode: Mode) -> Parsed<Option<GoalKind>> {
        let word = self.word(0);
        if !matches!(word, "not" | "exists" | "every") || self.is_operator(1) && !self.starts_value(1) {
            return Ok(None);
        }
        let is_call = self.word(1) == "(" && self.token(1).start == self.token(0).end && self.holds_only_values(1);
        if word != "not" && is_call {
            return Ok(None);
        }
        let mode = if mode == Mode::Directives { Mode::Conditions } else { mode };
        self.at += 1;
        Ok(Some(match word {
            "not" => GoalKind::Not(self.inner_goal(mode)?),
            "exists" => GoalKind::Exists(self.inner_goal(mode)?),
            _ => self.scoped(|parser| parser.every(mode))?,
        }))
    }

    /// Whether the brackets so far ahead hold a list of plain arguments, rather than a condition.
    fn holds_only_values(&self, ahead: usize) -> bool {
        self.token(ahead).reach == 2 || self.word(ahead + 2) == ","
    }

    fn every(&mut self, mode: Mode) -> Parsed<GoalKind> {
        let mut goals = Vec::new();
        self.goal(mode, &mut goals)?;
        self.expect("satisfies").map_err(|fault| fault.note("write `every [ … ] satisfies [ … ]`"))?;
        let start = self.at;
        let required = self.inner_goal(mode)?;
        self.emit(GoalKind::Not(required), start, &mut goals);
        Ok(GoalKind::Not(goals))
    }

    /// A goal that starts with a value: a comparison, an assignment, a creation, a fact or a call.
    fn goal_from_value(&mut self, mode: Mode, out: &mut Vec<Goal>) -> Parsed<()> {
        let start = self.at;
        let left = self.value()?;
        if self.sees_assignment() || self.sees_creation() {
            let kind = self.assignment_or_creation(left, start)?;
            self.emit(kind, start, out);
            return self.refuse_among_conditions(mode, start);
        }
        let first = out.len();
        if self.is_operator(0) || self.sees(&["do", "not", "include"]) {
            self.test(left, start, out)?;
            return match &out[first..] {
                [Goal { kind: GoalKind::Compare(left, Comparison::Equal, _), .. }] if mode == Mode::Directives => {
                    self.refuse_is_for_becomes(left, start)
                }
                _ => self.refuse_among_directives(mode, start),
            };
        }
        let (name, arguments, is_negative) = self.predicate(left, start, mode)?;
        let kind = match mode {
            Mode::Conditions => GoalKind::Fact(name, arguments),
            Mode::Directives => GoalKind::Call(name, arguments),
            Mode::Mixed => GoalKind::Host(name, arguments),
        };
        self.emit(kind, start, out);
        if is_negative {
            let positive = out.split_off(first);
            self.emit(GoalKind::Not(positive), start, out);
            return self.refuse_among_directives(mode, start);
        }
        Ok(())
    }

    /// A value as a name with arguments, and whether it was in a template's negative form.
    pub(super) fn predicate(&self, value: Expr, start: usize, mode: Mode) -> Parsed<(Name, Vec<Expr>, bool)> {
        match value {
            Expr::Term(name, arguments) if &*name == NOT && arguments.len() == 1 => {
                let (name, arguments, is_negative) = self.predicate(arguments.into_vec().remove(0), start, mode)?;
                Ok((name, arguments, !is_negative))
            }
            Expr::Term(name, arguments) => Ok((name, arguments.into(), false)),
            Expr::Global(name) | Expr::Name(name) => Ok((name, Vec::new(), false)),
            _ if !self.closes(0) => {
                let wanted = if mode == Mode::Directives { "`becomes`" } else { "a comparison such as `is` or `>`" };
                Err(self.expected(wanted).suggest(self.word(0), ["becomes", "includes"]))
            }
            _ if mode == Mode::Directives => {
                Err(Fault::new(self.since(start), "this is a value, not a directive")
                    .note("to print it, write `echo(…)`"))
            }
            _ => Err(Fault::new(self.since(start), "this is a value, not a condition")
                .note("compare it with something, or ask whether it `is known`")),
        }
    }

    /// What follows the left side of a comparison.
    fn test(&mut self, left: Expr, start: usize, out: &mut Vec<Goal>) -> Parsed<()> {
        let comparison = match self.word(0) {
            "is" | "are" => return self.test_with_is(left, start, out),
            "=" | "==" | "equals" => Comparison::Equal,
            "\\=" | "\\==" | "!=" | "<>" | "≠" => Comparison::NotEqual,
            "<" => Comparison::Less,
            ">" => Comparison::Greater,
            "=<" | "<=" | "≤" => Comparison::AtMost,
            ">=" | "≥" => Comparison::AtLeast,
            _ => return self.membership(left, start, out),
        };
        self.at += 1;
        self.compare(left, comparison, start, out)
    }

    fn membership(&mut self, list: Expr, start: usize, out: &mut Vec<Goal>) -> Parsed<()> {
        let kind = if self.eat_any(&["includes", "include"]) {
            GoalKind::Includes(list, self.value()?)
        } else if self.eat_all(&["does", "not", "equal"]) {
            return self.compare(list, Comparison::NotEqual, start, out);
        } else if self.eat_any(&["does", "do"]) {
            self.expect("not include")?;
            GoalKind::Excludes(list, self.value()?)
        } else {
            return Err(self.expected("a comparison such as `is` or `>`"));
        };
        self.emit(kind, start, out);
        Ok(())
    }

    fn compare(&mut self, left: Expr, comparison: Comparison, start: usize, out: &mut Vec<Goal>) -> Parsed<()> {
        let kind = match (comparison, left, self.value()?) {
            (Comparison::Equal | Comparison::NotEqual, value, Expr::Unknown)
            | (Comparison::Equal | Comparison::NotEqual, Expr::Unknown, value) => {
                GoalKind::Known(value, comparison == Comparison::NotEqual)
            }
            (_, left, right) => GoalKind::Compare(left, comparison, right),
        };
        self.emit(kind, start, out);
        Ok(())
    }

    fn test_with_is(&mut self, left: Expr, start: usize, out: &mut Vec<Goal>) -> Parsed<()> {
        self.at += 1;
        let is_negated = self.word(0) == "not" && (!self.closes(1) || self.starts_value(1)) && self.eat("not");
        if self.sees_article(0) {
            if !is_negated {
                return self.classification(left, start, out);
            }
            let goals = self.scoped(|parser| parser.gathered(|parser, out| parser.classification(left, start, out)))?;
            self.emit(GoalKind::Not(goals), start, out);
            return Ok(());
        }
        let kind = if self.word(0) == "known" && self.word(1) != "(" && self.eat("known") {
            GoalKind::Known(left, !is_negated)
        } else if self.eat_all(&["included", "in"]) {
            let list = self.value()?;
            if is_negated { GoalKind::Excludes(list, left) } else { GoalKind::Includes(list, left) }
        } else {
            let comparison = self.comparative();
            return self.compare(left, if is_negated { opposite(comparison) } else { comparison }, start, out);
        };
        self.emit(kind, start, out);
        Ok(())
    }

    fn comparative(&mut self) -> Comparison {
        if self.kind(0) != Kind::Word {
            return Comparison::Equal;
        }
        let fits = |words: &[&str]| self.sees(words) && (words.len() > 1 || self.starts_value(1));
        let (words, comparison) =
            COMPARATIVES.iter().find(|(words, _)| fits(words)).unwrap_or(&(&[], Comparison::Equal));
        self.at += words.len();
        *comparison
    }

    /// Whether `a`, or the like, stands before a frame and so is no value.
    pub(super) fn sees_article(&self, ahead: usize) -> bool {
        matches!(self.word(ahead), "a" | "an" | "some" | "another")
            && (self.is_name(ahead + 1) || self.kind(ahead + 1) == Kind::Variable)
            && !self.closes(ahead + 1)
            && !(self.word(ahead + 1) == "score" && matches!(self.kind(ahead + 2), Kind::Number | Kind::Variable))
    }

    /// `a F [whose …]`, `another F` or `a kind of G`, after `is`.
    fn classification(&mut self, mut subject: Expr, start: usize, out: &mut Vec<Goal>) -> Parsed<()> {
        let is_another = self.word(0) == "another";
        self.at += 1;
        if self.eat_all(&["kind", "of"]) {
            let ancestor = self.value_as(Role::Frame)?;
            self.emit(GoalKind::KindOf(subject, ancestor), start, out);
            return Ok(());
        }
        self.eat_all(&["instance", "of"]);
        if subject == Expr::Wildcard && (is_another || self.word(1) == "whose") {
            subject = Expr::Var(self.hidden_variable());
        }
        let kind = if self.kind(0) == Kind::Variable {
            let frame = self.variable_or_wildcard();
            let own = Expr::Builtin(Builtin::FrameOf, [subject.clone()].into());
            let tests =
                [GoalKind::Compare(own.clone(), Comparison::Equal, frame.clone()), GoalKind::KindOf(own, frame)];
            GoalKind::Or(tests.into_iter().map(|kind| vec![Goal { kind, span: self.since(start) }]).collect())
        } else {
            GoalKind::IsA(subject.clone(), self.name(Role::Frame, "a frame")?.name)
        };
        self.emit(kind, start, out);
        if is_another {
            for &other in self.instances.iter().filter(|&&other| Expr::Var(other) != subject) {
                self.emit(GoalKind::Compare(subject.clone(), Comparison::NotEqual, Expr::Var(other)), start, out);
            }
        }
        if let Expr::Var(variable) = subject {
            self.instances.push(variable);
        }
        self.whose_tests(&subject, out)
    }

    pub(super) fn whose_tests(&mut self, subject: &Expr, out: &mut Vec<Goal>) -> Parsed<()> {
        while self.eat("whose") || self.eat_all(&["and", "whose"]) {
            let start = self.at - 1;
            self.make_room_above(subject)?;
            let slot = self.slot_of(subject.clone())?;
            let slot = self.suffixes(slot)?;
            let left = self.operations(slot, 0)?;
            self.nested("", |parser| parser.test(left, start, out))?;
        }
        Ok(())
    }

    fn refuse_among_directives(&self, mode: Mode, start: usize) -> Parsed<()> {
        if mode != Mode::Directives {
            return Ok(());
        }
        Err(Fault::new(self.since(start), "this is a condition, where a directive should be")
            .note("write `check that …` to insist on it, or `if … then … end if` to depend on it"))
    }

    fn refuse_among_conditions(&self, mode: Mode, start: usize) -> Parsed<()> {
        if mode != Mode::Conditions {
            return Ok(());
        }
        Err(Fault::new(self.since(start), "this is a directive, where a condition should be")
            .note("conditions only look at the blackboard; changes belong after `then` or `do`"))
    }

    fn refuse_is_for_becomes(&self, left: &Expr, start: usize) -> Parsed<()> {
        match left {
            Expr::Var(_) | Expr::Wildcard | Expr::List(_) | Expr::Term(..) => Ok(()),
            Expr::Slot(..) | Expr::Global(_) => Err(Fault::new(self.since(start), "a directive cannot compare")
                .on("is")
                .label("to change the value, write `becomes`")
                .note("to insist that it is so already, write `check that …`")),
            _ => self.refuse_among_directives(Mode::Directives, start),
        }
    }
}

fn opposite(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Equal => Comparison::NotEqual,
        Comparison::NotEqual => Comparison::Equal,
        Comparison::Less => Comparison::AtLeast,
        Comparison::AtMost => Comparison::Greater,
        Comparison::Greater => Comparison::AtMost,
        Comparison::AtLeast => Comparison::Less,
    }
}
