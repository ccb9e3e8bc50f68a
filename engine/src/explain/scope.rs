//! Putting parts of a definition to the matcher, with some of its variables bound.

use std::rc::Rc;

use stagecue_dsl::ir::{self, Comparison, Expr, Goal, GoalKind, Name, Var};
use stagecue_dsl::{Label, Source, Span};

use crate::{Error, Session, Value};

/// The variables of one rule, clause or snippet, and the values that some have.
#[derive(Clone)]
pub struct Scope {
    variables: Rc<Vec<Name>>,
    bound: Vec<(Var, Value)>,
    /// The text, if it is not the program's.
    snippet: Option<Source>,
}

impl Scope {
    pub fn new(variables: &[Name]) -> Self {
        Self { variables: Rc::new(variables.into()), bound: Vec::new(), snippet: None }
    }

    pub fn of_snippet(snippet: &stagecue_dsl::Snippet) -> Self {
        Self::new(&snippet.body.variables).in_snippet(Some(&snippet.source))
    }

    pub fn in_snippet(self, snippet: Option<&Source>) -> Self {
        Self { snippet: snippet.cloned(), ..self }
    }

    pub fn with<'a>(mut self, bindings: impl IntoIterator<Item = (&'a Name, &'a Value)>) -> Self {
        let var = |name| self.variables.iter().position(|known| known == name).map(|index| Var(index as u32));
        self.bound = bindings.into_iter().filter_map(|(name, value)| Some((var(name)?, value.clone()))).collect();
        self
    }

    pub fn name(&self, var: Var) -> &Name {
        &self.variables[var.0 as usize]
    }

    pub fn get(&self, var: Var) -> Option<&Value> {
        self.bound.iter().find(|(bound, _)| *bound == var).map(|(_, value)| value)
    }

    /// The bindings that the author can see, without those that `outer` has already.
    pub fn bindings_beyond(&self, outer: Option<&Self>) -> Vec<(Name, Value)> {
        let own = self.bound.iter().filter(|(var, _)| outer.is_none_or(|outer| outer.get(*var).is_none()));
        own.map(|(var, value)| (self.name(*var).clone(), value.clone())).filter(|(name, _)| is_written(name)).collect()
    }

    pub fn fresh(&mut self) -> Var {
        let index = self.variables.len();
        Rc::make_mut(&mut self.variables).push(format!("#{index}").into());
        Var(index as u32)
    }

    /// An expression that stands for this value.
    pub fn constant(&mut self, value: Value) -> Expr {
        if value == Value::Unknown {
            return Expr::Unknown;
        }
        let var = self.fresh();
        self.bound.push((var, value));
        Expr::Var(var)
    }

    /// Whether it is a value, rather than a pattern.
    pub fn is_ground(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Wildcard => false,
            Expr::Var(var) => self.get(*var).is_some(),
            Expr::List(items) | Expr::Term(_, items) => items.iter().all(|item| self.is_ground(item)),
            _ => true,
        }
    }

    /// The pattern with a variable for each wildcard, so that a match shows all that it matched.
    pub fn without_wildcards(&mut self, pattern: &Expr) -> Expr {
        let mut all = |items: &[Expr]| items.iter().map(|item| self.without_wildcards(item)).collect();
        match pattern {
            Expr::List(items) => Expr::List(all(items)),
            Expr::Term(name, items) => Expr::Term(name.clone(), all(items)),
            Expr::Wildcard => Expr::Var(self.fresh()),
            other => other.clone(),
        }
    }

    pub fn place(&self, program: &ir::Program, span: Span) -> Label {
        let nowhere = Source::new("", "");
        Label::new(program.sources.get(span.file as usize).or(self.snippet.as_ref()).unwrap_or(&nowhere), span, "")
    }
}

/// Whether a variable is the author's, and not one that the loader or an explanation made up.
pub fn is_written(variable: &str) -> bool {
    !variable.contains('#')
}

pub fn goal(kind: GoalKind) -> Goal {
    Goal { kind, span: Span::default() }
}

pub fn equal(value: Expr, pattern: Expr) -> Goal {
    goal(GoalKind::Compare(value, Comparison::Equal, pattern))
}

/// A fact pattern or a call, as a value.
pub fn term(name: &Name, arguments: &[Expr]) -> Expr {
    if arguments.is_empty() { Expr::Name(name.clone()) } else { Expr::Term(name.clone(), arguments.into()) }
}

/// A clause's goals as conditions that can be searched: `check` and `if` are spelt out, and `!` holds.
pub fn as_conditions(goals: &[Goal]) -> Vec<Goal> {
    let rewrite = |original: &Goal| {
        let spelt = |kind| Goal { kind, span: original.span };
        vec![spelt(match &original.kind {
            GoalKind::Check(goals) => return as_conditions(goals),
            GoalKind::Cut => GoalKind::Known(Expr::Int(0), true),
            GoalKind::Not(goals) => GoalKind::Not(as_conditions(goals)),
            GoalKind::Exists(goals) => GoalKind::Exists(as_conditions(goals)),
            GoalKind::Or(branches) => GoalKind::Or(branches.iter().map(|branch| as_conditions(branch)).collect()),
            GoalKind::If { condition, then, otherwise } => {
                let condition = as_conditions(condition);
                let denial = vec![spelt(GoalKind::Not(condition.clone()))];
                GoalKind::Or(vec![
                    [condition, as_conditions(then)].concat(),
                    [denial, as_conditions(otherwise)].concat(),
                ])
            }
            other => other.clone(),
        })]
    };
    goals.iter().flat_map(rewrite).collect()
}

impl Session {
    /// The scope as each of the first matches extends it.
    pub(super) fn first_matches(&mut self, scope: &Scope, goals: &[Goal], most: usize) -> Result<Vec<Scope>, Error> {
        let body = ir::Body { variables: scope.variables.to_vec(), goals: goals.into(), span: Span::default() };
        let matches = self.matches_of(&body, scope.snippet.as_ref(), &scope.bound, most)?;
        Ok(matches.rows.iter().map(|row| scope.clone().with(matches.variables.iter().zip(row))).collect())
    }

    /// The first match, if there is one and looking for it raises no error.
    pub(super) fn first_match(&mut self, scope: &Scope, goals: &[Goal]) -> Option<Scope> {
        self.first_matches(scope, goals, 1).ok()?.pop()
    }

    /// Unknown for a pattern, and for what cannot be worked out.
    pub(super) fn value_of(&mut self, scope: &Scope, expr: &Expr) -> Value {
        match expr {
            _ if !scope.is_ground(expr) => Value::Unknown,
            Expr::Var(var) => scope.get(*var).cloned().unwrap_or_default(),
            Expr::Name(name) => Value::Name(name.clone()),
            Expr::Int(int) => Value::Int(*int),
            _ => {
                let mut scope = scope.clone();
                let result = scope.fresh();
                let solved = self.first_match(&scope, &[equal(expr.clone(), Expr::Var(result))]);
                solved.and_then(|solved| solved.get(result).cloned()).unwrap_or_default()
            }
        }
    }

    /// The scope in which a clause starts, if its head matches those of the arguments that are known.
    pub(super) fn enter_clause(&mut self, clause: &ir::Clause, arguments: &[Value]) -> Option<Scope> {
        let mut scope = Scope::new(&clause.body.variables);
        let given = arguments.iter().zip(&clause.head).filter(|(value, _)| **value != Value::Unknown);
        let goals: Vec<_> = given.map(|(value, head)| equal(scope.constant(value.clone()), head.clone())).collect();
        self.first_match(&scope, &goals)
    }
}
