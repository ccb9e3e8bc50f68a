//! Where the lines of a sentence may break.

use std::cmp::Reverse;
use std::ops::Range;

use crate::link::Sentence;
use crate::parse::Shape;
use crate::scan::Kind;

pub const INDENT: usize = 2;

/// Facts wider than this get a line each, as the entries of a script do.
const WIDEST_PACKED_FACT: usize = 32;

/// Tokens that stay on one line if they fit. If they do not, every break of the run is taken.
pub struct Run {
    pub tokens: Range<usize>,
    /// Whether its breaks are indented further when it starts in the middle of a line.
    pub hangs: bool,
    /// The indent of the filled lines in it, from the line that they continue.
    pub overflow: usize,
}

/// What stands before a token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    /// A space, unless what follows does not fit, up to the next place that is held no more tightly.
    Fill(Hold),
    /// A space, unless the run is broken.
    Break {
        run: usize,
        indent: usize,
    },
}

/// What holds two neighbours together, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    /// A comma, an `and`, or the `for` of an aggregate.
    List,
    Whose,
    Comparison,
    Sum,
    Product,
}

impl Hold {
    pub const TIGHTEST: Self = Self::Product;
}

pub struct Plan {
    /// The first is the whole sentence.
    pub runs: Vec<Run>,
    pub gaps: Vec<Gap>,
    pub is_always_broken: bool,
}

impl Plan {
    pub fn new(sentence: Sentence<'_>, mut shapes: Vec<(Range<usize>, Shape)>) -> Self {
        shapes.sort_by_key(|(range, shape)| (range.start, Reverse(range.end), *shape));
        shapes.dedup();
        let count = sentence.tokens.len();
        let plan = Self { runs: Vec::new(), gaps: Vec::new(), is_always_broken: false };
        let mut planner = Planner { sentence, plan };
        planner.plan.gaps = (0..count).map(|index| planner.plain_gap(index)).collect();
        planner.run(0..count, false, if sentence.opening().is_empty() { 0 } else { INDENT });
        planner.clauses(&shapes);
        let mut outer: Vec<(Range<usize>, Shape, usize)> = Vec::new();
        for (range, shape) in shapes {
            while outer.pop_if(|(around, ..)| around.end <= range.start).is_some() {}
            let parent = outer.last().map(|(_, shape, run)| (*shape, *run));
            if let Some(run) = planner.shape(range.clone(), shape, parent) {
                outer.push((range, shape, run));
            }
        }
        planner.plan
    }
}

struct Planner<'a> {
    sentence: Sentence<'a>,
    plan: Plan,
}

impl<'a> Planner<'a> {
    fn word(&self, index: usize) -> &'a str {
        let token = self.sentence.tokens.get(index).filter(|token| token.kind != Kind::Prose);
        token.map_or("", |token| token.text(self.sentence.text))
    }

    fn run(&mut self, tokens: Range<usize>, hangs: bool, overflow: usize) -> usize {
        self.plan.runs.push(Run { tokens, hangs, overflow });
        self.plan.runs.len() - 1
    }

    fn break_before(&mut self, token: usize, run: usize, indent: usize) {
        self.plan.gaps[token] = Gap::Break { run, indent };
    }

    fn plain_gap(&self, index: usize) -> Gap {
        let Some(previous) = index.checked_sub(1) else { return Gap::None };
        let (before, token) = (self.sentence.tokens[previous], self.sentence.tokens[index]);
        match (self.word(previous), self.word(index)) {
            _ if before.kind == Kind::Open || matches!(token.kind, Kind::Close | Kind::Possessive) => Gap::None,
            (_, ",") => Gap::None,
            _ if self.sentence.opening() == "template" => Gap::Space,
            (_, "for") if self.word(index + 1) == "[" => Gap::Fill(Hold::List),
            ("," | "and", _) => Gap::Fill(Hold::List),
            (_, "whose") => Gap::Fill(Hold::Whose),
            ("<" | "=<" | "<=" | ">" | ">=", _) => Gap::Fill(Hold::Comparison),
            ("+" | "-", _) => Gap::Fill(Hold::Sum),
            ("*" | "/", _) => Gap::Fill(Hold::Product),
            _ => Gap::Space,
        }
    }

    /// The breaks of the sentence itself, which lie outside every shape and bracket.
    fn clauses(&mut self, shapes: &[(Range<usize>, Shape)]) {
        let opening = self.sentence.opening();
        let tokens = self.sentence.tokens;
        let mut ends = vec![0; tokens.len()];
        shapes.iter().for_each(|(range, _)| ends[range.start] = ends[range.start].max(range.end));
        let mut commas = Vec::new();
        let mut index = 1;
        while index < tokens.len() - 1 {
            let (before, word) = (self.word(index - 1), self.word(index));
            let is_plain = ends[index] == 0 && index > 1;
            let starts_clause = match opening {
                "" | "template" | "group" | "use" | "export" => false,
                _ if before == ";" => word != "do" || opening == "frame",
                "frame" | "instance" | "extend" => {
                    before == "and"
                        && (self.word(index + 1) == "is"
                            || self.word(index + 2) == "is"
                            || matches!(word, "inherit" | "do" | "slots"))
                }
                "rule" => {
                    is_plain && before != "score" && matches!(word, "if" | "then" | "always" | "because" | "score")
                }
                "launch" | "demon" | "constraint" => is_plain && matches!(word, "when" | "then" | "otherwise"),
                "relation" => is_plain && word == "if",
                "ruleset" => index == 2,
                "question" => word == "because",
                "function" => before == "=",
                _ => false,
            };
            if starts_clause {
                self.break_before(index, 0, INDENT);
            }
            commas.extend((before == ",").then_some(index));
            index = ends[index].max(index + tokens[index].reach as usize + 1);
        }
        let width = |fact: Range<usize>| fact.map(|index| self.word(index).chars().count()).sum::<usize>();
        let (starts, stops) =
            ([0].into_iter().chain(commas.iter().copied()), commas.iter().copied().chain([tokens.len()]));
        if opening.is_empty() && starts.zip(stops).any(|(start, stop)| width(start..stop) > WIDEST_PACKED_FACT) {
            commas.into_iter().for_each(|fact| self.break_before(fact, 0, 0));
            self.plan.is_always_broken = true;
        }
        self.plan.is_always_broken |= match opening {
            "rule" => self.word(2) != "always",
            other => matches!(other, "launch" | "demon" | "constraint" | "question"),
        };
    }

    /// Plans one shape, and returns its run if it has one.
    fn shape(&mut self, range: Range<usize>, shape: Shape, parent: Option<(Shape, usize)>) -> Option<usize> {
        let Range { start, end } = range;
        match shape {
            Shape::Goals => return Some(self.goals(range, parent)),
            Shape::Branch => return Some(self.run(range, true, 2 * INDENT)),
            Shape::Block => {
                let run = self.run(range, true, 2 * INDENT);
                self.break_before(end - 2, run, 0);
                return Some(run);
            }
            Shape::Choice => {
                let is_chained = self.word(start - 1) == "else";
                return parent
                    .filter(|(shape, _)| is_chained && *shape == Shape::Choice)
                    .map(|(_, run)| run)
                    .or_else(|| Some(self.run(range, true, INDENT)));
            }
            Shape::Arm => return Some(self.run(range, self.word(start - 1) != "else", INDENT)),
            Shape::Group if self.word(start) != "(" => {
                (self.plan.gaps[start + 1], self.plan.gaps[end - 1]) = (Gap::Space, Gap::Space)
            }
            Shape::Group => {}
            Shape::Arguments => {
                self.plan.gaps[start] = Gap::None;
                let overflow = parent.map_or(INDENT, |(_, run)| self.plan.runs[run].overflow);
                return Some(self.run(range, false, overflow));
            }
            Shape::Sign => self.plan.gaps[end] = Gap::None,
            Shape::Joint => self.break_before(if self.word(start) == "and" { end } else { start }, parent?.1, 0),
        }
        None
    }

    fn goals(&mut self, range: Range<usize>, parent: Option<(Shape, usize)>) -> usize {
        let lead = range.start - 1;
        let first = (range.start..range.end - 1).find(|&index| self.word(index) != "do").unwrap_or(range.start);
        match (parent, self.word(lead)) {
            (Some((Shape::Block, block)), keyword @ ("then" | "do" | "else" | "repeat" | "until")) => {
                if matches!(keyword, "else" | "until") {
                    self.break_before(lead, block, 0);
                } else if keyword != "repeat" {
                    let head = self.run(self.plan.runs[block].tokens.start..lead + 1, true, 2 * INDENT);
                    self.break_before(lead, head, 0);
                }
                if keyword != "until" {
                    self.break_before(first, block, INDENT);
                }
            }
            (None, _) if matches!(self.sentence.opening(), "action" | "do" | "test" | "data") => {
                self.break_before(first, 0, INDENT);
            }
            (None, "then" | "always" | "otherwise") => {
                let clause = self.run(lead..range.end, false, 2 * INDENT);
                self.break_before(first, clause, INDENT);
            }
            _ => {}
        }
        self.run(first..range.end, true, 2 * INDENT)
    }
}
