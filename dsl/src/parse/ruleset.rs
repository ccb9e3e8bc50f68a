//! The `ruleset` and `extend` sentences.

use super::{Definition, Members, Mode, Parsed, Parser, Role, Shape};
use crate::fault::Fault;
use crate::ir::{Expr, Reordering, Ruleset, Selection};
use crate::scan::Kind;

impl Parser<'_> {
    pub(super) fn ruleset(&mut self) -> Parsed<Definition> {
        let named = self.name(Role::Ruleset, "a name for the ruleset")?;
        self.eat(";");
        self.expect("contains")?;
        let members = if self.eat_all(&["all", "rules"]) {
            Members::AllRules
        } else if self.eat_all(&["all", "other", "rules"]) {
            Members::AllOtherRules
        } else {
            Members::Listed(self.entries()?)
        };
        let mut ruleset = Ruleset::default();
        while self.eat(";") && self.kind(0) != Kind::Stop {
            self.ruleset_option(&mut ruleset)?;
        }
        ruleset.span = self.since(0);
        Ok(Definition::Ruleset(named, members, Box::new(ruleset)))
    }

    fn ruleset_option(&mut self, ruleset: &mut Ruleset) -> Parsed<()> {
        let start = self.at;
        let is_repeated = match self.word(0) {
            "select" => std::mem::replace(&mut ruleset.selection, self.selection()?) != Selection::default(),
            "update" => ruleset.reordering.replace(self.reordering()?).is_some(),
            "prefer" => {
                self.expect("prefer newest")?;
                std::mem::replace(&mut ruleset.prefer_newest, true)
            }
            "initiate" => {
                self.expect("initiate by doing")?;
                ruleset.initiate.replace(self.body(Mode::Directives, start)?).is_some()
            }
            "terminate" => {
                self.expect("terminate when")?;
                ruleset.terminate.replace(self.body(Mode::Conditions, start)?).is_some()
            }
            "when" => {
                self.expect("when a rule misfires")?;
                ruleset.on_misfire.replace(self.body(Mode::Directives, start)?).is_some()
            }
            word => {
                return Err(self
                    .expected("an option of the ruleset")
                    .suggest(word, ["select", "update", "prefer", "initiate", "terminate", "when"])
                    .note("the options start with `select rule using`, `update ruleset by`, `prefer newest`, `initiate by doing`, `terminate when` and `when a rule misfires do`"));
            }
        };
        if is_repeated { Err(Fault::new(self.since(start), "the ruleset has this option already")) } else { Ok(()) }
    }

    fn selection(&mut self) -> Parsed<Selection> {
        self.expect("select rule using")?;
        if self.word(0) == "first" {
            self.expect("first come first served")?;
            return Ok(Selection::FirstComeFirstServed);
        }
        if !self.eat_all(&["conflict", "resolution"]) {
            return Err(self.expected("`conflict resolution` or `first come first served`"));
        }
        if !self.eat("with") {
            return Ok(Selection::ConflictResolution);
        }
        self.expect("threshold")?;
        let sign = if self.eat_as("-", Shape::Sign) { "-" } else { "" };
        Ok(Selection::Threshold(match self.number(sign)? {
            Expr::Int(whole) => whole as f64,
            Expr::Float(float) => float,
            _ => 0.0,
        }))
    }

    fn reordering(&mut self) -> Parsed<Reordering> {
        self.expect("update ruleset by")?;
        let reordering = match self.word(0) {
            "removing" => Reordering::Remove,
            "promoting" => Reordering::Promote,
            "demoting" => Reordering::Demote,
            "cyclic" => return self.expect("cyclic rotation of rules").map(|()| Reordering::Rotate),
            _ => return Err(self.expected("`removing`, `promoting`, `demoting` or `cyclic rotation of rules`")),
        };
        self.at += 1;
        self.expect("each selected rule")?;
        Ok(reordering)
    }

    pub(super) fn extension(&mut self) -> Parsed<Definition> {
        if self.eat("frame") {
            return self.frame(true);
        }
        if !self.eat("ruleset") {
            return Err(self.expected("`frame` or `ruleset`"));
        }
        let named = self.name(Role::Ruleset, "the name of a ruleset")?;
        self.expect("with")?;
        let rules = self.entries()?;
        let before = if self.eat("before") { Some(self.name(Role::Member, "the name of a rule")?) } else { None };
        Ok(Definition::RulesetExtension(named, rules, before))
    }
}
