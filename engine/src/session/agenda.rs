//! The matches that are waiting to fire.

use stagecue_dsl::ir::Name;

use crate::board::Number;
use crate::compile::{Code, Rank};
use crate::error::{Fallible, undefined};
use crate::network::Order;
use crate::{Error, Session, Value};

/// A match that has not fired.
#[derive(Clone, Debug, PartialEq)]
pub struct Activation {
    /// Its rule.
    pub rule: Name,
    /// Its score, which is 0 if the rule has none or the ruleset ignores it.
    pub score: Value,
    /// The values of its variables.
    pub bindings: Vec<(Name, Value)>,
}

impl Session {
    /// The first unfired matches of a ruleset, in the order in which they would fire if firing changed nothing.
    /// No question is asked: a rule's list ends where it would have to ask one.
    pub fn agenda(&mut self, ruleset: Option<&str>, most: usize) -> Result<Vec<Activation>, Error> {
        self.enter(None, |this, code| {
            let index = code.ruleset(ruleset)?;
            let set = &code.rulesets[index];
            let places =
                this.paused.as_ref().filter(|paused| paused.ruleset == index).and_then(|paused| paused.places.clone());
            let mut all: Vec<(Rank, Activation)> = Vec::new();
            let mut in_file_order: Vec<u32> = (0..set.rules.len() as u32).collect();
            in_file_order.sort_by_key(|&place| set.places[place as usize]);
            let precedence =
                |score: Rank| Some(score).filter(|&score| set.threshold.is_none_or(|threshold| score >= threshold));
            for place in places.map_or(in_file_order, Vec::from) {
                let index = set.rules[place as usize];
                let rule = &code.rules[index as usize];
                // A rule that could not get into the list is not searched.
                let last = all.last().filter(|_| all.len() == most).map(|&(score, _)| precedence(score));
                if rule.fixed_score(set.uses_scores).zip(last).is_some_and(|(own, last)| precedence(own) >= last) {
                    continue;
                }
                all.extend(this.activations(code, index, set.order_for(rule), most)?);
                if all.len() >= most {
                    all.sort_by_key(|&(score, _)| precedence(score));
                    all.truncate(most);
                }
            }
            all.sort_by_key(|&(score, _)| precedence(score));
            Ok(all.into_iter().map(|(_, activation)| activation).collect())
        })
    }

    /// The first unfired matches of one rule, whichever rulesets it is in.
    pub fn unfired(&mut self, rule: &str, most: usize) -> Result<Vec<Activation>, Error> {
        self.enter(None, |this, code| {
            let rules = &code.program().rules;
            let index =
                rules.get_index_of(rule).ok_or_else(|| undefined("rule", rule, rules.keys().map(|name| &**name)))?;
            let set = code.rulesets.iter().find(|set| set.rules.contains(&(index as u32)));
            let order = set.map_or(Order::default(), |set| set.order_for(&code.rules[index]));
            Ok(this
                .activations(code, index as u32, order, most)?
                .into_iter()
                .map(|(_, activation)| activation)
                .collect())
        })
    }

    fn activations(&mut self, code: &Code, index: u32, order: Order, most: usize) -> Fallible<Vec<(Rank, Activation)>> {
        let (rule, mut found) = (&code.rules[index as usize], Vec::new());
        self.peek(code, index, order, most, |this, rank| {
            let score = match Number::of_rank(rank.map(|word| !word)) {
                Number::Int(int) => Value::Int(int),
                Number::Float(float) => Value::Float(float),
            };
            found.push((rank, Activation { rule: rule.name.clone(), score, bindings: this.bindings(rule) }));
        })?;
        Ok(found)
    }
}
