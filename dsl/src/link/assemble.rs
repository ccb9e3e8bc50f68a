//! Resolving each definition, and filing it in the program.

use rustc_hash::FxHashMap;

use super::fingerprint::fingerprint;
use super::frames::Frames;
use super::resolve::{Resolver, is_global_frame};
use super::rulesets::Listings;
use super::symbols::{Side, Symbols};
use crate::fault::Fault;
use crate::ir::{Body, Case, Clause, Expr, Function, Goal, Name, Program, Relation, Rewriter, Rule, Trigger};
use crate::parse::{Definition, Named};
use crate::{Environment, Span};

pub fn assemble(
    mut program: Program,
    definitions: Vec<(Side, Definition)>,
    symbols: &Symbols,
    environment: &Environment,
    faults: &mut Vec<Fault>,
) -> Program {
    program.rules.reserve_exact(symbols.scopes.user.rules.len());
    let redefines = environment.redefines;
    let mut assembler =
        Assembler { program, symbols, faults, redefines, side: Side::User, own_clauses: FxHashMap::default() };
    let (mut frames, mut listings) = (Frames::default(), Listings::default());
    for (side, definition) in definitions {
        assembler.side = side;
        assembler.add(definition, &mut frames, &mut listings);
    }
    let mut program = assembler.program;
    program.frames = frames.finish(symbols, environment, faults);
    listings.finish(&mut program, symbols, faults);
    program
}

struct Assembler<'a> {
    program: Program,
    symbols: &'a Symbols,
    faults: &'a mut Vec<Fault>,
    redefines: bool,
    side: Side,
    /// For each relation, by index, how many clauses the user has put before the library's.
    own_clauses: FxHashMap<usize, usize>,
}

impl Assembler<'_> {
    fn resolver<'a>(&'a mut self, variables: &'a mut Vec<Name>, span: Span) -> Resolver<'a> {
        Resolver::new(self.symbols, self.side, self.faults).within(variables, span)
    }

    fn add(&mut self, definition: Definition, frames: &mut Frames, listings: &mut Listings) {
        match definition {
            Definition::Frame(named, frame) => frames.define(named, frame, self.symbols, self.faults),
            Definition::FrameExtension(named, frame) => frames.extend(named, frame, self.symbols, self.faults),
            Definition::Instance(_, goal) => self.contents(vec![goal]),
            Definition::Facts(goals) => self.contents(goals),
            Definition::Rule(named, rule) => self.rule(&named, rule),
            Definition::Ruleset(named, members, mut ruleset) => {
                for body in [&mut ruleset.initiate, &mut ruleset.terminate, &mut ruleset.on_misfire] {
                    *body = body.take().map(|body| self.body(body));
                }
                self.program.rulesets.insert(named.name, *ruleset);
                listings.members.push(members);
            }
            Definition::RulesetExtension(named, rules, before) => listings.extensions.push((named, rules, before)),
            Definition::Group(named, entries) => _ = listings.groups.insert((self.side, named.name), entries),
            Definition::Question(named, question, choices) => {
                self.program.questions.insert(named.name, question);
                listings.choices.push(choices);
            }
            Definition::Relation(named, clause) => self.clause(&named, clause, false),
            Definition::Action(named, clause) => self.clause(&named, clause, true),
            Definition::Function(named, case) => self.case(&named, case),
            Definition::Synonym(..) => {}
            Definition::Launch(_, mut launch) => {
                let mut resolver = self.resolver(&mut launch.body.variables, launch.body.span);
                resolver.frame(&launch.frame);
                resolver.goals(launch.conditions.iter_mut().chain(&mut launch.body.goals));
                self.program.launches.push(launch);
            }
            Definition::Constraint(_, trigger) => {
                let constraint = self.trigger(*trigger);
                self.program.constraints.push(constraint);
            }
            Definition::Demon(_, trigger) => {
                let demon = self.trigger(*trigger);
                self.program.demons.push(demon);
            }
            Definition::Data(_, body) => {
                let body = self.body(body);
                self.program.data.push(body);
            }
            Definition::Do(body) => {
                let body = self.body(body);
                self.program.main.push(body);
            }
            Definition::Test(named, body) => {
                let body = self.body(body);
                self.program.tests.insert(named.name, body);
            }
        }
    }

    fn body(&mut self, mut body: Body) -> Body {
        self.resolver(&mut body.variables, body.span).goals(&mut body.goals);
        body
    }

    fn contents(&mut self, mut goals: Vec<Goal>) {
        let mut variables = Vec::new();
        self.resolver(&mut variables, Span::default()).goals(&mut goals);
        if variables.is_empty() {
            self.program.contents.append(&mut goals);
        } else {
            self.faults.push(
                Fault::new(goals[0].span, "a synonym with variables cannot be used in a fact or an instance")
                    .note("set the value in a `data` sentence"),
            );
        }
    }

    fn rule(&mut self, named: &Named, mut rule: Rule) {
        let mut resolver = self.resolver(&mut rule.variables, rule.span);
        resolver.goals(rule.conditions.iter_mut().chain(&mut rule.directives));
        resolver.values(&mut rule.score);
        if let Some(Expr::Name(word)) = &rule.score
            && !self.symbols.is_in_doubt(word)
        {
            self.faults.push(
                Fault::new(rule.span, format!("a score must be a number, and `{word}` is a name"))
                    .on("score")
                    .note("if these words belong to the text after `because`, put that text in quotes"),
            );
        }
        rule.fingerprint = fingerprint(&rule);
        self.program.rules.insert(self.symbols.scopes[self.side].rules[&named.name].clone(), rule);
    }

    fn clause(&mut self, named: &Named, mut clause: Clause, is_action: bool) {
        let mut resolver = self.resolver(&mut clause.body.variables, named.span);
        resolver.values(&mut clause.head);
        resolver.goals(&mut clause.body.goals);
        let arity = clause.head.len();
        let linked = self.symbols.scopes[self.side].relations.get(&named.name, arity).unwrap_or(&named.name);
        let entry = self.program.relations.entry((linked.clone(), arity));
        let index = entry.index();
        let relation =
            entry.or_insert(Relation { clauses: Vec::new(), is_action, has_effects: is_action, cycle: None });
        if let Some(first) = relation.clauses.first().map(|it| it.body.span).filter(|_| is_action || relation.is_action)
        {
            if !self.redefines || self.symbols.side(first.file) != self.side {
                let kind = if relation.is_action { "action" } else { "relation" };
                return self.faults.push(self.symbols.repeat(kind, named, first).on(&named.name));
            }
            *relation = Relation { clauses: Vec::new(), is_action, has_effects: is_action, cycle: None };
            self.own_clauses.remove(&index);
        }
        if self.side == Side::Library {
            return relation.clauses.push(clause);
        }
        let own = self.own_clauses.entry(index).or_default();
        relation.clauses.insert(*own, clause);
        *own += 1;
    }

    fn case(&mut self, named: &Named, mut case: Case) {
        self.resolver(&mut case.variables, case.span).values(case.head.iter_mut().chain([&mut case.value]));
        let arity = case.head.len();
        let linked = self.symbols.scopes[self.side].functions.get(&named.name, arity).unwrap_or(&named.name);
        let function = self.program.functions.entry((linked.clone(), arity)).or_insert(Function { cases: Vec::new() });
        let Some(last) = function.cases.last_mut() else { return function.cases.push(case) };
        let is_own = self.symbols.side(last.span.file) == self.side;
        match (is_own, matches_anything(&last.head), self.redefines) {
            (true, false, _) => function.cases.push(case),
            (true, true, true) if matches_anything(&case.head) => *last = case,
            (true, true, true) => function.cases.insert(0, case),
            _ => self.faults.push(self.symbols.repeat("function", named, last.span).on(&named.name)),
        }
    }

    fn trigger(&mut self, mut trigger: Trigger) -> Trigger {
        let mut resolver = self.resolver(&mut trigger.body.variables, trigger.body.span);
        resolver.owner(&mut trigger.owner);
        resolver.values([&mut trigger.from, &mut trigger.to]);
        if is_global_frame(&trigger.owner) {
            trigger.slot = resolver.global(&trigger.slot);
        } else {
            resolver.slot(&trigger.owner, &trigger.slot);
            [&trigger.from, &trigger.to].iter().for_each(|value| resolver.refuse_capture(value, "compared with"));
        }
        resolver.goals([&mut trigger.conditions, &mut trigger.check, &mut trigger.body.goals].into_iter().flatten());
        trigger
    }
}

/// Whether a head is all wildcards and distinct variables, which are numbered as they first appear.
fn matches_anything(head: &[Expr]) -> bool {
    let mut variables = head.iter().filter(|pattern| **pattern != Expr::Wildcard).zip(0..);
    variables.all(|(pattern, number)| matches!(pattern, Expr::Var(variable) if variable.0 == number))
}
