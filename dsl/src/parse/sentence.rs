//! Whole sentences.

use super::phrase::NOT;
use super::value::closer_of;
use super::{Definition, Entry, Mode, Named, OPENINGS, Parsed, Parser, Role, Shape, left_out};
use crate::fault::Fault;
use crate::ir::{Body, Case, Clause, Expects, Expr, Goal, GoalKind, Question, Rule};
use crate::scan::{Kind, unquote};

impl Parser<'_> {
    /// Any sentence but `use`, `export` and `template`. `is_resumed` says that it follows a missing full stop.
    pub fn sentence(&mut self, is_resumed: bool) -> Parsed<Definition> {
        if self.kind(0) != Kind::Opening && !is_resumed {
            return self.facts();
        }
        let opening = self.word(0);
        self.at = 1;
        let (definition, more) = match opening {
            "rule" => (self.rule()?, "`and`"),
            "frame" => (self.frame(false)?, "`and`, `;`"),
            "instance" => (self.instance()?, "`and`"),
            "ruleset" => (self.ruleset()?, "`,`, `;`"),
            "relation" => (self.relation()?, "`and`"),
            "action" => (self.action()?, "`and`"),
            "function" => (self.function()?, ""),
            "synonym" => (Definition::Synonym(self.name(Role::Value, "the synonym")?, self.case(Vec::new())?), ""),
            "launch" => (self.launch()?, "`and`"),
            "constraint" | "demon" => (self.trigger(opening == "demon")?, "`and`"),
            "question" => (self.question()?, "`because`"),
            "group" => (Definition::Group(self.name(Role::Member, "the group's name")?, self.entries()?), "`,`"),
            "data" => (Definition::Data(self.title("data")?, self.whole_body()?), "`and`"),
            "test" => (Definition::Test(self.title("test")?, self.whole_body()?), "`and`"),
            "extend" => (self.extension()?, ""),
            _ => (Definition::Do(self.whole_body()?), "`and`"),
        };
        self.finish(more)?;
        Ok(definition)
    }

    /// `use a, 'b.ksl' .`, as the names, each with whether it is quoted.
    pub fn uses(&mut self) -> Parsed<Vec<(Named, bool)>> {
        self.listing("a library's name, or a file's name in quotes")
    }

    pub fn exports(&mut self) -> Parsed<Vec<Named>> {
        Ok(self.listing("a name to export")?.into_iter().map(|(named, _)| named).collect())
    }

    fn listing(&mut self, what: &str) -> Parsed<Vec<(Named, bool)>> {
        self.at = 1;
        let mut names = Vec::new();
        while names.is_empty() || self.eat_any(&[",", "and"]) {
            let is_quoted = self.kind(0) == Kind::Quoted;
            names.push((self.name(Role::Value, what)?, is_quoted));
        }
        self.finish("`,`")?;
        Ok(names)
    }

    /// The name that a `function`, `action` or `relation` sentence defines.
    pub fn defined_name(&mut self) -> Option<Named> {
        self.at = 1;
        self.head().ok().map(|(named, _)| named)
    }

    /// The name that a token spells.
    pub fn name_at(&mut self, index: usize) -> Option<Named> {
        self.at = index;
        self.name(Role::Title, "").ok()
    }

    pub(super) fn title(&mut self, kind: &str) -> Parsed<Named> {
        let what = format!("a name for the {kind}");
        if matches!(self.word(0), "if" | "when" | "do")
            && !matches!(self.word(1), "if" | "when" | "do" | "always" | ";")
        {
            return Err(self.expected(&what));
        }
        self.name(Role::Title, &what)
    }

    fn whole_body(&mut self) -> Parsed<Body> {
        self.eat(";");
        self.body(Mode::Directives, 0)
    }

    /// Goals, with the variables read so far and the span from `start`.
    pub(super) fn body(&mut self, mode: Mode, start: usize) -> Parsed<Body> {
        let goals = self.goals(mode)?;
        Ok(self.close_body(goals, start))
    }

    pub(super) fn close_body(&mut self, goals: Vec<Goal>, start: usize) -> Body {
        Body { variables: self.take_variables(), goals, span: self.since(start) }
    }

    fn facts(&mut self) -> Parsed<Definition> {
        if let Some(why) = left_out(self.word(0)).filter(|_| self.word(1) != "(" || self.word(0).contains("consult")) {
            return Err(Fault::new(self.here(), why));
        }
        let mut facts = Vec::new();
        while facts.is_empty() || self.eat(",") || self.eat("and") {
            let start = self.at;
            if start == 0 && self.closes(0) {
                return Err(self.expected("a sentence"));
            }
            let value = self.value()?;
            let is_fact = matches!(value, Expr::Term(..) | Expr::Global(_) | Expr::Name(_));
            if self.word(0) == ":-" {
                return Err(self.expected("a full stop"));
            }
            if start == 0 && !(is_fact && (self.at > 1 && !self.is_operator(0) || self.closes(0))) {
                return Err(self.unknown_sentence());
            }
            match self.predicate(value, start, Mode::Conditions)? {
                (name, arguments, false) => {
                    self.notes.writes.facts.insert((name.clone(), arguments.len()));
                    self.emit(GoalKind::Remember(name, arguments), start, &mut facts);
                }
                _ => {
                    return Err(Fault::new(
                        self.since(start),
                        "a fact cannot be negative: what is not stated is not so",
                    ));
                }
            }
            self.refuse_variables(start, "a fact")?;
        }
        self.finish("`,`")?;
        Ok(Definition::Facts(facts))
    }

    fn unknown_sentence(&self) -> Fault {
        let word = self.words[0];
        Fault::new(self.span_of(self.tokens[0]), "this is not the start of any kind of sentence")
            .suggest(word, OPENINGS)
            .note(
                "a sentence states facts, as in `edge(a, b) .`, or starts with a word such as `frame`, `rule` or `do`",
            )
    }

    pub(super) fn refuse_variables(&self, start: usize, what: &str) -> Parsed<()> {
        match self.tokens[start..self.at].iter().find(|token| token.kind == Kind::Variable) {
            Some(&token) if !self.notes.variables.is_empty() || token.text(self.text) == "_" => {
                let name = token.text(self.text);
                Err(Fault::new(self.span_of(token), format!("{what} cannot hold the variable `{name}`"))
                    .label(format!("if this is a name, write `'{name}'`")))
            }
            _ => Ok(()),
        }
    }

    fn rule(&mut self) -> Parsed<Definition> {
        let named =
            if self.word(1) == "if" { self.name(Role::Title, "a name for the rule")? } else { self.title("rule")? };
        self.eat(";");
        let mut conditions = Vec::new();
        if self.eat("if") {
            conditions = self.goals(Mode::Conditions)?;
            if !self.eat("then") {
                return Err(self.expected_after_goal("`then`"));
            }
        } else if !self.eat("always") {
            return Err(self.expected("`if` or `always do`"));
        }
        let directives = self.goals(Mode::Directives)?;
        let (mut because, mut score, mut prefer_newest) = (None, None, false);
        loop {
            let has_semicolon = self.eat(";");
            if because.is_none() && self.eat("because") {
                because = Some(self.prose("the reason")?);
            } else if score.is_none() && self.eat("score") {
                score = Some(self.value()?);
            } else if self.eat("prefer") {
                self.expect("newest")?;
                prefer_newest = true;
            } else if has_semicolon && self.kind(0) != Kind::Stop {
                let fault = self.expected("`because`, `score` or `prefer newest`");
                return Err(fault.suggest(self.word(0), ["because", "score", "prefer"]));
            } else {
                break;
            }
        }
        let (variables, span) = (self.take_variables(), self.since(0));
        let rule = Rule { variables, conditions, directives, because, score, prefer_newest, fingerprint: 0, span };
        Ok(Definition::Rule(named, rule))
    }

    /// Free text with single spaces, or one quoted name.
    fn prose(&mut self, what: &str) -> Parsed<String> {
        if self.kind(0) == Kind::Quoted {
            self.at += 1;
            return Ok(unquote(self.words[self.at - 1]).into());
        }
        let mut words = Vec::new();
        while self.kind(0) == Kind::Prose {
            words.push(self.word(0));
            self.at += 1;
        }
        if words.is_empty() { Err(self.expected(what)) } else { Ok(words.join(" ")) }
    }

    pub(super) fn entries(&mut self) -> Parsed<Vec<Entry>> {
        let closer = (self.kind(0) == Kind::Open).then(|| closer_of(self.word(0)));
        self.at += usize::from(closer.is_some());
        let mut entries = Vec::new();
        while entries.is_empty() || self.eat_any(&[",", "and", "or"]) {
            self.skip_the();
            let start = self.at;
            let value = match self.kind(0) {
                Kind::Number => self.number("")?,
                _ if self.eat_as("-", Shape::Sign) => self.number("-")?,
                _ => Expr::Name(self.name(Role::Member, "a name")?.name),
            };
            entries.push(Entry { value, span: self.since(start) });
        }
        closer.map_or(Ok(()), |closer| self.expect(closer))?;
        Ok(entries)
    }

    fn head(&mut self) -> Parsed<(Named, Vec<Expr>)> {
        let start = self.at;
        if self.closes(0) {
            return Err(self.expected("a name"));
        }
        match self.value()? {
            Expr::Term(name, _) if &*name == NOT => {
                Err(Fault::new(self.since(start), "a definition takes a template's positive form"))
            }
            Expr::Term(name, arguments) => Ok((Named { name, span: self.since(start) }, arguments.into())),
            Expr::Global(name) | Expr::Name(name) => Ok((Named { name, span: self.since(start) }, Vec::new())),
            _ => Err(Fault::new(self.since(start), "expected a name with its arguments, such as `likes(A, B)`")
                .note("a phrase can stand here once a `template` defines it")),
        }
    }

    fn relation(&mut self) -> Parsed<Definition> {
        let (named, head) = self.head()?;
        self.eat(";");
        let body = if self.eat("if") {
            self.body(Mode::Mixed, 0)?
        } else if self.token(0).ends_sentence() {
            self.close_body(Vec::new(), 0)
        } else {
            return Err(self.expected("`if`"));
        };
        Ok(Definition::Relation(named, Clause { head, body }))
    }

    fn action(&mut self) -> Parsed<Definition> {
        let (named, head) = self.head()?;
        if !self.eat(";") && self.word(0) != "do" {
            return Err(self.expected("`; do`"));
        }
        Ok(Definition::Action(named, Clause { head, body: self.body(Mode::Directives, 0)? }))
    }

    fn function(&mut self) -> Parsed<Definition> {
        let (named, head) = self.head()?;
        if !self.eat("is") {
            self.expect("=")?;
        }
        Ok(Definition::Function(named, self.case(head)?))
    }

    fn case(&mut self, head: Vec<Expr>) -> Parsed<Case> {
        let mut value = self.value()?;
        if self.eat("where") {
            value = Expr::If(self.goals(Mode::Conditions)?.into(), Box::new(value), Box::new(Expr::Unknown));
        }
        Ok(Case { variables: self.take_variables(), head, value, span: self.since(0) })
    }

    fn question(&mut self) -> Parsed<Definition> {
        let named = self.name(Role::Value, "a name for the question")?;
        let text = self.prose("the words of the question")?;
        if !self.eat(";") {
            return Err(self
                .expected("`;` and the kind of answer, such as `; input number`")
                .note("if the question's words hold a `%`, put them in quotes"));
        }
        let expects = if self.eat_all(&["choose", "one", "of"]) || self.eat_all(&["choose", "one", "from"]) {
            Expects::OneOf(Vec::new())
        } else if self.eat_all(&["choose", "some", "of"]) || self.eat_all(&["choose", "from"]) {
            Expects::SomeOf(Vec::new())
        } else if self.eat_all(&["input", "number"]) {
            Expects::Number
        } else if self.eat_all(&["input", "integer"]) {
            Expects::Integer
        } else if self.eat_all(&["input", "name"]) {
            Expects::Name
        } else {
            return Err(Fault::new(self.here(), "this is no kind of answer").note(
                "write `choose one of …`, `choose some of …`, `choose from …`, `input number`, `input integer` or `input name`",
            ));
        };
        let choices =
            if matches!(expects, Expects::OneOf(_) | Expects::SomeOf(_)) { self.entries()? } else { Vec::new() };
        self.eat(";");
        let because = if self.eat("because") { Some(self.prose("the reason")?) } else { None };
        Ok(Definition::Question(named, Question { text, expects, because, span: self.since(0) }, choices))
    }
}
