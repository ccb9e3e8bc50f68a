//! The tree of firings that led to a fact, a value or an instance.

use rustc_hash::FxHashSet;
use stagecue_dsl::ir::{self, Expr, GLOBAL, Goal, GoalKind, Name, Node};
use stagecue_dsl::{Label, Snippet, Source, Span};

use super::finding::fact_makers;
use super::past::{Past, Premise, Time};
use super::provenance::{Provenance, ending_key, key};
use super::scope::{Scope, term};
use super::spelling::quote;
use crate::{Error, Event, Program, Session, Value};

/// How many matches of a pattern are explained, how deep each tree goes, and how many firings are opened in all.
const MATCHES: usize = 5;
const DEPTH: usize = 12;
const OPENINGS: usize = 60;

/// How something came about.
#[derive(Clone, Debug, PartialEq)]
pub struct Why {
    /// What is explained. Below the root, it is as it was when the firing above saw it.
    pub claim: Claim,
    /// What brought it about.
    pub origin: Origin,
    /// The frame in which that was, on a stage.
    pub frame: Option<i64>,
    /// What that, in its turn, rested on.
    pub premises: Vec<Why>,
    /// The premises are left out: they stand earlier in the tree, or it has grown too large.
    pub is_cut_short: bool,
}

/// Something that is so, or was.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Claim {
    /// A fact, or a call of a relation, holds or does not.
    Fact { fact: Value, holds: bool },
    /// A slot has a value. A global's owner is the name `global`.
    Slot { owner: Value, slot: Name, value: Value },
    /// An instance exists, or has been destroyed.
    Instance { instance: Value, exists: bool },
    /// A condition, as it is written, held.
    Condition(String),
}

/// What made a [`Claim`] so.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Origin {
    /// A firing did it, itself or through the actions and demons that it set off.
    Fired { rule: Name, bindings: Vec<(Name, Value)>, place: Option<Label>, because: Option<String> },
    /// It was done outside any firing, on the occasion that the host named. `endings` are what the host had announced
    /// with that frame as its `until`.
    Host { occasion: Option<Name>, endings: Vec<Event> },
    /// It is the answer to a question.
    Answered,
    /// The last match that concluded it stopped holding.
    Unsupported,
    /// An `instance` or a fact sentence says so.
    Stated(Label),
    /// It comes from a frame, by this default if the program gives one.
    Inherited { frame: Name, default: Option<Label> },
    /// A clause of a relation, or a condition, holds.
    Tested(Label),
    /// It was so before the record begins: from the start, or if `is_dropped`, since longer ago than the record keeps.
    Unrecorded { is_dropped: bool },
    /// It has not been so within the record. These rules can make it so.
    Never { makers: Vec<Name> },
}

impl Provenance {
    /// Explains a slot (`john's drink`), a global, an instance, or the first few matches of a fact or of other
    /// conditions. Conditions that have no match give no answer, unless they are one fact with all its arguments.
    pub fn why(&self, session: &mut Session, subject: impl Into<Source>) -> Result<Vec<Why>, Error> {
        // Working out what a directive read may call `random`.
        let random = session.random;
        let answer = self.tell(session, subject.into());
        session.random = random;
        answer
    }

    fn tell(&self, session: &mut Session, subject: Source) -> Result<Vec<Why>, Error> {
        let program = session.program.clone();
        let log = self.log();
        let (path, is_dropped) = log.path();
        let (past, opened) = (Past::new(session, &path), FxHashSet::default());
        let mut teller = Teller { past, program: program.clone(), is_dropped, opened };

        let known = format!("{} is known", subject.text.trim_end().trim_end_matches('.'));
        let as_value = program.checked().conditions(Source::new(subject.name.clone(), known));
        if let Some(why) = as_value.as_ref().ok().and_then(|snippet| teller.of_value(snippet)) {
            return Ok(vec![why]);
        }
        match (program.checked().conditions(subject.clone()), as_value) {
            (Ok(snippet), _) => teller.of_conditions(&snippet),
            // A value that is misspelt is no condition either, but that is not its fault.
            (Err(_), Err(mut errors))
                if errors[0].labels.iter().all(|it| it.range.end <= subject.text.len() as u32) =>
            {
                errors.iter_mut().flat_map(|error| &mut error.labels).for_each(|it| it.source = subject.clone());
                Err(Error::Load(errors))
            }
            (Err(errors), _) => Err(Error::Load(errors)),
        }
    }
}

struct Teller<'a> {
    past: Past<'a>,
    program: Program,
    is_dropped: bool,
    /// The changes whose premises have been given.
    opened: FxHashSet<Time>,
}

fn leaf(claim: Claim, origin: Origin) -> Why {
    Why { claim, origin, frame: None, premises: Vec::new(), is_cut_short: false }
}

impl Teller<'_> {
    fn of_value(&mut self, snippet: &Snippet) -> Option<Why> {
        let [Goal { kind: GoalKind::Known(expr, _), .. }] = &snippet.body.goals[..] else { return None };
        let (mut proof, now) = ((Scope::of_snippet(snippet), Vec::new()), self.past.path.len());
        if matches!(expr, Expr::Slot(..) | Expr::Global(_)) {
            self.past.settle(expr, &mut proof, now);
            return proof.1.pop().map(|premise| self.explain(premise, now, 0));
        }
        let instance = self.past.session.value_of(&proof.0, expr);
        let last = self.past.turns(&instance, 0..now).next_back().map(|(time, _)| time);
        if self.past.session.frame_of(&instance).is_some() {
            return Some(self.explain(Premise::Instance(instance), now, 0));
        }
        let destroyed = last.filter(|&time| matches!(self.past.path[time].event, Event::Destroy { .. }))?;
        Some(self.change(Claim::Instance { instance, exists: false }, destroyed, 0))
    }

    fn of_conditions(&mut self, snippet: &Snippet) -> Result<Vec<Why>, Error> {
        let (mut scope, mut goals, now) =
            (Scope::of_snippet(snippet), snippet.body.goals.clone(), self.past.path.len());
        if let [Goal { kind: GoalKind::Fact(_, arguments) | GoalKind::Call(_, arguments), .. }] = &mut goals[..] {
            arguments.iter_mut().for_each(|argument| *argument = scope.without_wildcards(argument));
        }
        let matches = self.past.session.first_matches(&scope, &goals, MATCHES)?;
        if let ([], [Goal { kind: GoalKind::Fact(name, arguments), .. }]) = (&matches[..], &goals[..])
            && let fact = self.past.session.value_of(&scope, &term(name, arguments))
            && fact != Value::Unknown
        {
            let forgotten = self.past.turns(&fact, 0..now).next_back();
            let claim = Claim::Fact { fact, holds: false };
            return Ok(vec![match forgotten {
                Some((time, _)) => self.change(claim, time, 0),
                None => leaf(claim, Origin::Never { makers: fact_makers(self.ir(), name, arguments.len()) }),
            }]);
        }
        let premises: Vec<_> = matches.into_iter().flat_map(|it| self.past.premises(&goals, it, now).1).collect();
        Ok(distinct(premises).into_iter().map(|premise| self.explain(premise, now, 0)).collect())
    }

    fn ir(&self) -> &ir::Program {
        self.program.code.program()
    }

    fn place(&self, span: Span) -> Label {
        Scope::new(&[]).place(self.ir(), span)
    }

    /// That an instance is there from the start goes without saying.
    fn explain_all(&mut self, premises: Vec<Premise>, time: Time, depth: usize) -> Vec<Why> {
        let all = distinct(premises).into_iter().map(|premise| self.explain(premise, time, depth + 1));
        all.filter(|why| !matches!((&why.claim, &why.origin), (Claim::Instance { .. }, Origin::Stated(_)))).collect()
    }

    fn explain(&mut self, premise: Premise, time: Time, depth: usize) -> Why {
        let (claim, subject) = match premise {
            Premise::Condition(place) => return leaf(Claim::Condition(quote(&place)), Origin::Tested(place)),
            Premise::Slot(owner, slot, value) => return self.slot(owner, slot, value, time, depth),
            Premise::Call(fact, place, premises) => {
                let why = leaf(Claim::Fact { fact, holds: true }, Origin::Tested(place));
                return Why { premises: self.explain_all(premises, time, depth), ..why };
            }
            Premise::Fact(fact) => (Claim::Fact { fact: fact.clone(), holds: true }, fact),
            Premise::Instance(it) => (Claim::Instance { instance: it.clone(), exists: true }, it),
        };
        let came = self.past.turns(&subject, 0..time).next_back();
        match came {
            Some((time, _)) => self.change(claim, time, depth),
            None => self.at_start(claim),
        }
    }

    fn slot(&mut self, owner: Value, slot: Name, value: Value, time: Time, depth: usize) -> Why {
        let set = self.past.last_set(&owner, &slot, time).filter(|(_, set)| **set == value);
        let claim = Claim::Slot { owner: owner.clone(), slot: slot.clone(), value: value.clone() };
        if let Some((time, _)) = set {
            return self.change(claim, time, depth);
        }
        let why = self.at_start(claim);
        if matches!(why.origin, Origin::Stated(_)) {
            return why;
        }
        // A value that was overwritten later no longer shows where it came from, so its frame is asked.
        let own_frame = self.past.session.frame_of(&owner).or_else(|| owner.as_name().map(Name::from));
        let giver = self.past.giver(&owner, &slot).or_else(|| {
            let frame = Value::Name(own_frame.clone().filter(|frame| self.ir().frames.contains_key(frame))?);
            let is_same = self.past.slot(&frame, &slot, time) == value && value != Value::Unknown;
            is_same.then(|| self.past.giver(&frame, &slot).or(own_frame)).flatten()
        });
        let Some(frame) = giver else { return why };
        let default = self.ir().frames.get(&frame).and_then(|it| it.slots.get(&slot)?.as_ref().map(|it| it.span));
        let (giver, mut default) = (Value::Name(frame.clone()), default.map(|span| self.place(span)));
        let mut premises = Vec::new();
        if giver != owner && self.past.last_set(&giver, &slot, time).is_some() {
            (default, premises) = (None, vec![Premise::Slot(giver, slot, value)]);
        } else if default.is_none() {
            return why;
        } else if depth < DEPTH {
            premises = self.past.formula(&owner, &frame, &slot, time).map_or(premises, |(_, reads)| reads);
        }
        Why { origin: Origin::Inherited { frame, default }, premises: self.explain_all(premises, time, depth), ..why }
    }

    /// For what no record accounts for.
    fn at_start(&mut self, claim: Claim) -> Why {
        let (program, scope) = (self.program.clone(), Scope::new(&[]));
        let mut is = |expr: &Expr, value: &Value| match (expr, value) {
            (Expr::Name(name), _) => value.as_name() == Some(name),
            _ => self.past.session.value_of(&scope, expr) == *value,
        };
        let stated = program.code.program().contents.iter().find(|sentence| match (&sentence.kind, &claim) {
            (GoalKind::Remember(name, arguments), Claim::Fact { fact, .. }) => {
                let (own, values) = fact.as_fact().unwrap_or_default();
                (&**name, arguments.len()) == (own, values.len()) && arguments.iter().zip(values).all(|(a, b)| is(a, b))
            }
            (GoalKind::Create { called: Some(name), .. }, Claim::Instance { instance, .. }) => is(name, instance),
            (GoalKind::Create { called: Some(name), slots, .. }, Claim::Slot { owner, slot, value }) => {
                is(name, owner) && slots.iter().any(|(own, given)| own == slot && is(given, value))
            }
            _ => false,
        });
        let unrecorded = Origin::Unrecorded { is_dropped: self.is_dropped };
        leaf(claim, stated.map_or(unrecorded, |sentence| Origin::Stated(self.place(sentence.span))))
    }

    /// For what the record at this time did.
    fn change(&mut self, claim: Claim, time: Time, depth: usize) -> Why {
        let path = self.past.path;
        let (record, program) = (path[time], self.program.clone());
        let why = |origin| Why { frame: record.frame, ..leaf(claim.clone(), origin) };
        if matches!(record.event, Event::Forget { unsupported: true, .. }) {
            return why(Origin::Unsupported);
        }
        if let Event::Write { owner, slot, .. } = &record.event
            && owner.as_name() == Some(GLOBAL)
            && self.past.find(key(slot), time.saturating_sub(1)..path.len().min(time + 2)).next().is_some()
        {
            return why(Origin::Answered);
        }
        let Some(firing) = record.firing else {
            let endings = record.frame.into_iter().flat_map(|frame| self.past.find(ending_key(frame), 0..time));
            let is_about_motion = !matches!(&claim, Claim::Slot { owner, .. } if owner.as_name() == Some(GLOBAL));
            let endings = endings.filter(|_| is_about_motion).map(|time| path[time].event.clone()).collect();
            return why(Origin::Host { occasion: record.occasion.clone(), endings });
        };
        let began = path.binary_search_by_key(&firing, |record| record.number).ok();
        let Some((began, Event::Fire { rule: name, bindings, .. })) = began.map(|began| (began, &path[began].event))
        else {
            return why(Origin::Unrecorded { is_dropped: true });
        };
        let rule = program.code.program().rules.get(name);
        let directive = rule.and_then(|rule| culprit(&rule.directives, &record.event));
        let mut why = why(Origin::Fired {
            rule: name.clone(),
            bindings: bindings.iter().filter(|(name, _)| super::scope::is_written(name)).cloned().collect(),
            place: directive.map(|directive| directive.span).or(rule.map(|rule| rule.span)).map(|it| self.place(it)),
            because: rule.and_then(|rule| rule.because.clone()),
        });
        why.is_cut_short = depth >= DEPTH || self.opened.len() >= OPENINGS || !self.opened.insert(time);
        if let Some(rule) = rule.filter(|_| !why.is_cut_short) {
            let scope = Scope::new(&rule.variables).with(bindings.iter().map(|(name, value)| (name, value)));
            let (scope, conditions) = self.past.premises(&rule.conditions, scope, began);
            why.premises = self.explain_all(conditions, began, depth);

            let mut inputs = (scope, Vec::new());
            directive.into_iter().flat_map(operands).for_each(|input| _ = self.past.settle(&input, &mut inputs, time));
            inputs.1.retain(|input| !why.premises.iter().any(|known| is_claimed(input, &known.claim)));
            why.premises.extend(self.explain_all(inputs.1, time, depth));
        }
        why
    }
}

fn is_claimed(premise: &Premise, claim: &Claim) -> bool {
    matches!((premise, claim), (Premise::Slot(a, b, c), Claim::Slot { owner, slot, value }) if (a, b, c) == (owner, slot, value))
}

fn distinct(premises: Vec<Premise>) -> Vec<Premise> {
    let mut distinct = Vec::new();
    premises.into_iter().for_each(|premise| distinct.extend((!distinct.contains(&premise)).then_some(premise)));
    distinct
}

/// The one directive of a rule that can have made this change. With several, the record cannot tell which it was.
fn culprit<'a>(directives: &'a [Goal], event: &Event) -> Option<&'a Goal> {
    let is_named = |name: &Name, fact: &Value| fact.as_fact().is_some_and(|(own, _)| own == &**name);
    let fits = |kind: &GoalKind| match (kind, event) {
        (GoalKind::Update(place, ..), Event::Write { slot, .. }) => place.slot == Expr::Name(slot.clone()),
        (GoalKind::Remember(name, _) | GoalKind::Conclude(name, _), Event::Remember { fact, .. })
        | (GoalKind::Forget(name, _), Event::Forget { fact, .. }) => is_named(name, fact),
        (GoalKind::Create { frame: made, .. }, Event::Create { frame, .. }) => *made == Expr::Name(frame.clone()),
        (GoalKind::Destroy(_), Event::Destroy { .. }) => true,
        _ => false,
    };
    let mut found = Vec::new();
    for directive in directives {
        Node::Goal(directive).walk(&mut |node| {
            found.extend(if let Node::Goal(goal) = node { Some(goal).filter(|goal| fits(&goal.kind)) } else { None });
            true
        });
    }
    found.first().copied().filter(|_| found.len() == 1)
}

/// The values that went into what a directive wrote.
fn operands(directive: &Goal) -> Vec<Expr> {
    match &directive.kind {
        GoalKind::Update(_, ir::Update::Becomes, value) => vec![value.clone()],
        GoalKind::Update(place, _, value) => {
            vec![Expr::Slot(place.owner.clone().into(), place.slot.clone().into()), value.clone()]
        }
        GoalKind::Remember(_, arguments) | GoalKind::Conclude(_, arguments) => arguments.clone(),
        GoalKind::Create { slots, .. } => slots.iter().map(|(_, value)| value.clone()).collect(),
        _ => Vec::new(),
    }
}
