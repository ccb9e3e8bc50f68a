//! Values.

use super::phrase::Position;
use super::{MAX_NESTING, Mode, Parsed, Parser, Role, Shape};
use crate::fault::Fault;
use crate::ir::{Aggregate, Expr, Fold, Node, Operator, Var};
use crate::scan::Kind;

/// How tightly the tightest operator binds; the loosest is 0.
const POWER: u8 = 2;

impl Parser<'_> {
    pub(super) fn value(&mut self) -> Parsed<Expr> {
        let mut value = self.arithmetic()?;
        while let Some(form) = self.find_template(Position::AfterValue)? {
            value = self.phrase(form, Some(value))?;
        }
        Ok(value)
    }

    /// A value that, if it is a bare name, has a role.
    pub(super) fn value_as(&mut self, role: Role) -> Parsed<Expr> {
        let value = self.value()?;
        if let (Expr::Global(_), Some([.., mention])) = (&value, self.notes.mentions.as_deref_mut()) {
            mention.role = role;
        }
        Ok(value)
    }

    pub(super) fn arithmetic(&mut self) -> Parsed<Expr> {
        let first = self.operand()?;
        self.operations(first, 0)
    }

    /// Applies to `value` the operators that bind at least as tightly as `loosest`.
    pub(super) fn operations(&mut self, mut value: Expr, loosest: u8) -> Parsed<Expr> {
        while let Some((_, level, _)) = self.operator().filter(|&(_, level, _)| level >= loosest) {
            let mut rest = Vec::with_capacity(1);
            while let Some((operator, _, length)) = self.operator().filter(|&(_, next, _)| next == level) {
                self.at += length;
                let operand = self.operand()?;
                rest.push((operator, self.operations(operand, level + 1)?));
            }
            value = Expr::Arithmetic(Box::new(value), rest);
        }
        Ok(value)
    }

    /// The operator here, how tightly it binds, and its length in tokens.
    fn operator(&self) -> Option<(Operator, u8, usize)> {
        let word = self.word(0);
        let found = match word {
            "+" | "plus" => (Operator::Add, 0, 1),
            "-" | "−" | "minus" => (Operator::Subtract, 0, 1),
            "*" | "×" | "times" => (Operator::Multiply, 1, 1),
            "/" | "÷" => (Operator::Divide, 1, 1),
            "divided" if self.word(1) == "by" => (Operator::Divide, 1, 2),
            "mod" => (Operator::Modulo, 1, 1),
            "^" => (Operator::Power, POWER, 1),
            "to" if self.sees(&["to", "the", "power", "of"]) => (Operator::Power, POWER, 4),
            _ => return None,
        };
        let is_template_word = self.kind(0) == Kind::Word
            && found.0 != Operator::Power
            && (word == self.until || self.starts_infix(0) && !self.starts_value(1));
        (!is_template_word).then_some(found)
    }

    pub(super) fn operand(&mut self) -> Parsed<Expr> {
        if self.kind(0) == Kind::Symbol && self.eat_any(&["-", "−"]) {
            self.shape(self.at - 1, Shape::Sign);
            if self.kind(0) == Kind::Number {
                let number = self.number("-")?;
                return self.suffixes(number);
            }
            return Ok(Expr::Negate(Box::new(self.nested(self.until, Self::operand)?)));
        }
        let primary = self.primary()?;
        self.suffixes(primary)
    }

    /// Reads `'s slot`s, and functions that follow their first argument.
    pub(super) fn suffixes(&mut self, mut value: Expr) -> Parsed<Expr> {
        loop {
            if self.kind(0) == Kind::Possessive {
                self.make_room_above(&value)?;
                self.at += 1;
                value = self.slot_of(value)?;
            } else if let Some(form) = self.find_template(Position::AfterOperand)? {
                value = self.phrase(form, Some(value))?;
            } else {
                return Ok(value);
            }
        }
    }

    /// A value that wraps what was read before it nests without the parser going any deeper.
    pub(super) fn make_room_above(&self, value: &Expr) -> Parsed<()> {
        if self.depth + Node::Expr(value).height() > MAX_NESTING { Err(self.too_deep()) } else { Ok(()) }
    }

    /// Reads a slot's name, or the variable that holds it, after its owner.
    pub(super) fn slot_of(&mut self, owner: Expr) -> Parsed<Expr> {
        let slot = self.slot()?;
        Ok(self.notes.read_of(owner, slot))
    }

    fn slot(&mut self) -> Parsed<Expr> {
        if self.kind(0) == Kind::Variable {
            return Ok(self.variable_or_wildcard());
        }
        Ok(Expr::Name(self.name(Role::Slot, "the name of a slot")?.name))
    }

    pub(super) fn variable_or_wildcard(&mut self) -> Expr {
        let spelling = self.word(0);
        self.at += 1;
        if spelling == "_" { Expr::Wildcard } else { Expr::Var(self.variable(spelling)) }
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let has_the = self.skip_the();
        if let Some(form) = self.find_template(Position::Prefix)? {
            return self.phrase(form, None);
        }
        match self.kind(0) {
            Kind::Word | Kind::Quoted | Kind::Variable
                if self.word(1) == "of" && (has_the || self.until != "of" && !self.starts_infix(1)) =>
            {
                self.nested(self.until, Self::slot_of_or_aggregate)
            }
            Kind::Variable => Ok(self.variable_or_wildcard()),
            Kind::Number => self.number(""),
            Kind::Word => self.word_value(),
            Kind::Quoted => self.name_or_term(),
            Kind::Open if self.word(0) == "(" => self.nested("", Self::bracketed),
            Kind::Open => self.nested("", Self::items).map(Expr::List),
            _ => Err(self.expected("a value")),
        }
    }

    fn bracketed(&mut self) -> Parsed<Expr> {
        let opener = self.at;
        self.at += 1;
        let value = self.value()?;
        if self.eat(")") { Ok(value) } else { Err(self.left_open(self.expected("`)`"), opener)) }
    }

    pub(super) fn number(&mut self, sign: &str) -> Parsed<Expr> {
        if self.kind(0) != Kind::Number {
            return Err(self.expected("a number"));
        }
        let signed;
        let mut digits = self.word(0);
        if !sign.is_empty() {
            signed = format!("{sign}{digits}");
            digits = &signed;
        }
        let number = digits.parse().ok().map(Expr::Int).or_else(|| {
            digits
                .parse()
                .ok()
                .filter(|float: &f64| float.is_finite() && digits.contains(['.', 'e', 'E']))
                .map(Expr::Float)
        });
        let number = number.ok_or_else(|| {
            Fault::new(self.here(), "this number is too large")
                .note(format!("whole numbers go up to {}, and floats up to about 1.8e308", i64::MAX))
                .finally()
        })?;
        self.at += 1;
        Ok(number)
    }

    fn word_value(&mut self) -> Parsed<Expr> {
        let constant = match self.word(0) {
            "nothing" | "nobody" if self.word(1) != "(" => Expr::List(Box::default()),
            "unknown" if self.word(1) != "(" => Expr::Unknown,
            "answer"
                if self.word(1) == "to"
                    && self.is_name(2)
                    && self.word(3) != "power"
                    && self.until != "to"
                    && !self.starts_infix(1) =>
            {
                self.at += 2;
                return self.name_or_term();
            }
            "its" if self.is_name(1) && (self.starts_value(1) || self.reads_its.is_some() && !self.closes(1)) => {
                return self.its_slot();
            }
            "if" if !self.closes(1) && !self.is_operator(1) || self.word(1) == "-" => return self.scoped(Self::choice),
            _ if self.closes(0) && !self.closes(1) && self.word(1) != self.until => {
                return Err(self.expected("a value"));
            }
            _ => return self.name_or_term(),
        };
        self.at += 1;
        Ok(constant)
    }

    fn its_slot(&mut self) -> Parsed<Expr> {
        let Some(reads_its) = &mut self.reads_its else {
            return Err(Fault::new(self.here(), "`its` has a meaning only in a frame's default")
                .label(format!("name the owner: `X's {}`", self.word(1))));
        };
        *reads_its = true;
        self.at += 1;
        self.slot_of(Expr::Var(Var(0)))
    }

    fn name_or_term(&mut self) -> Parsed<Expr> {
        let is_bare = self.kind(0) == Kind::Word;
        if self.word(1) == "(" {
            let name = self.name(Role::Functor, "a name")?.name;
            let opener = self.at;
            let arguments = self.nested("", Self::items)?;
            self.shape(opener, Shape::Arguments);
            return Ok(Expr::Term(name, arguments));
        }
        let name = self.name(Role::Value, "a name")?.name;
        if self.is_snippet && self.eat("#") {
            return Ok(Expr::Term("#".into(), [Expr::Name(name), self.number("")?].into()));
        }
        Ok(if is_bare { Expr::Global(name) } else { Expr::Name(name) })
    }

    /// The arguments of a term or the items of a list, with their brackets.
    fn items(&mut self) -> Parsed<Box<[Expr]>> {
        self.exactly(|notes| &mut notes.spare_values, Self::read_items).map(Box::from)
    }

    fn read_items(&mut self, items: &mut Vec<Expr>) -> Parsed<()> {
        let opener = self.at;
        let closer = closer_of(self.word(0));
        self.at += 1;
        if self.eat(closer) {
            return Ok(());
        }
        loop {
            items.push(self.value()?);
            if self.eat(closer) {
                return Ok(());
            }
            if !(self.eat(",") || closer != ")" && self.eat("and")) {
                return Err(self.left_open(self.expected(&format!("`,` or `{closer}`")), opener));
            }
        }
    }

    /// `if C then E1 else E2`.
    fn choice(&mut self) -> Parsed<Expr> {
        let opener = self.at;
        self.at += 1;
        let outer = self.instances.len();
        let condition = self.goals(Mode::Conditions)?;
        self.close_goals(&["then"], opener)?;
        self.shape(self.at - 1, Shape::Joint);
        let then = self.value()?;
        self.shape(opener, Shape::Arm);
        self.instances.truncate(outer);
        self.expect("else").map_err(|fault| fault.note("an `if` that gives a value needs both branches"))?;
        self.shape(self.at - 1, Shape::Joint);
        let otherwise = self.value()?;
        // Anywhere else, an `end if` belongs to a directive.
        if self.words[0] == "function" {
            self.eat_all(&["end", "if"]);
        }
        self.shape(opener, Shape::Choice);
        Ok(Expr::If(condition.into(), Box::new(then), Box::new(otherwise)))
    }

    /// `the s of X`, `the number of [ C ]` or `the sum of E for [ C ]`.
    fn slot_of_or_aggregate(&mut self) -> Parsed<Expr> {
        let fold = match self.word(0) {
            "number" if self.word(2) == "[" => {
                self.at += 2;
                return self.aggregate(Fold::Number, Expr::Int(1));
            }
            "sum" => Some(Fold::Sum),
            "minimum" => Some(Fold::Minimum),
            "maximum" => Some(Fold::Maximum),
            "average" => Some(Fold::Average),
            "list" => Some(Fold::List),
            "set" => Some(Fold::Set),
            _ => None,
        };
        let mentioned = self.notes.mentions.as_ref().map_or(0, Vec::len);
        let slot = self.slot()?;
        self.at += 1;
        let operand = self.operand()?;
        match fold {
            Some(fold) if self.sees(&["for", "["]) => {
                self.notes.mentions.iter_mut().for_each(|mentions| drop(mentions.remove(mentioned)));
                self.at += 1;
                self.aggregate(fold, operand)
            }
            _ => Ok(self.notes.read_of(operand, slot)),
        }
    }

    fn aggregate(&mut self, fold: Fold, of: Expr) -> Parsed<Expr> {
        let over = self.scoped(|parser| parser.gathered(|parser, out| parser.group(Mode::Conditions, out)))?;
        Ok(Expr::Aggregate(Box::new(Aggregate { fold, of, over })))
    }
}

pub(super) fn closer_of(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
