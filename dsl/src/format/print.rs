//! Choosing which breaks to take, and writing the lines.

use std::cmp::Reverse;

use super::comments::{Comment, Comments};
use super::plan::{Gap, Hold, INDENT, Plan};
use crate::link::Sentence;
use crate::scan::Kind;

const WIDTH: usize = 110;

#[derive(Default)]
struct Line {
    indent: usize,
    code: String,
    width: usize,
    comment: Option<String>,
}

impl Line {
    fn at(indent: usize) -> Self {
        Self { indent, width: indent, ..Self::default() }
    }

    fn push(&mut self, text: &str) {
        self.code.push_str(text);
        self.width += text.chars().count();
    }
}

/// The text so far, and the last sentence, which a comment may still join.
#[derive(Default)]
pub struct Page {
    text: String,
    lines: Vec<Line>,
    /// Whether the last sentence takes several lines, and so is set off by blank ones.
    was_tall: bool,
}

impl Page {
    pub fn sentence(&mut self, sentence: Sentence<'_>, plan: &Plan, comments: &mut Comments<'_>) {
        let start = sentence.tokens[0].start;
        let leading = self.take_comments(comments, start);
        let has_blank_before = comments.line_breaks_before(start) > 1;
        self.lines = Printer::new(sentence, plan).print(comments);
        let is_tall = self.lines.len() > 1;
        let is_set_off = std::mem::replace(&mut self.was_tall, is_tall) || is_tall;
        self.write_comments(&leading, is_set_off);
        self.blank_line_if(has_blank_before || is_set_off && leading.is_empty());
    }

    pub fn finish(mut self, comments: &mut Comments<'_>) -> String {
        let last = self.take_comments(comments, u32::MAX);
        self.write_comments(&last, false);
        self.text
    }

    /// Writes the last sentence with the comment on its last line, and returns the other comments before an offset.
    fn take_comments<'a>(&mut self, comments: &mut Comments<'a>, offset: u32) -> Vec<Comment<'a>> {
        let mut taken: Vec<_> = std::iter::from_fn(|| comments.next_before(offset)).collect();
        if let Some(line) = self.lines.last_mut().filter(|_| taken.first().is_some_and(|first| first.is_trailing)) {
            line.comment = Some(taken.remove(0).text.into());
        }
        let commented = self.lines.iter().filter(|line| line.comment.is_some() && !line.code.is_empty());
        let column = commented.map(|line| line.width).filter(|&width| width <= WIDTH).max().unwrap_or(0) + 2;
        for line in std::mem::take(&mut self.lines) {
            let mut text = " ".repeat(line.indent) + &line.code;
            if let Some(comment) = line.comment {
                let padding = if line.code.is_empty() { 0 } else { column.saturating_sub(line.width).max(2) };
                text = text + &" ".repeat(padding) + &comment;
            }
            self.write_line(&text);
        }
        taken
    }

    fn write_comments(&mut self, comments: &[Comment<'_>], is_set_off: bool) {
        for (index, comment) in comments.iter().enumerate() {
            self.blank_line_if(comment.has_blank_before || is_set_off && index == 0);
            self.write_line(comment.text);
        }
    }

    fn write_line(&mut self, text: &str) {
        text.lines().for_each(|line| self.text.extend([line, "\n"]));
    }

    fn blank_line_if(&mut self, is_wanted: bool) {
        if is_wanted && !self.text.is_empty() {
            self.text.push('\n');
        }
    }
}

/// A run that the printer has reached.
#[derive(Clone, Copy, Default)]
struct Entered {
    is_broken: bool,
    /// The indent that its breaks count from.
    base: usize,
    /// The indent of the line on which its present part began.
    anchor: usize,
}

struct Printer<'a> {
    sentence: Sentence<'a>,
    plan: &'a Plan,
    /// For each token, the width of all before it on one line.
    columns: Vec<usize>,
    entered: Vec<Entered>,
    done: Vec<Line>,
    line: Line,
}

impl<'a> Printer<'a> {
    fn new(sentence: Sentence<'a>, plan: &'a Plan) -> Self {
        let mut columns = vec![0];
        for (token, gap) in sentence.tokens.iter().zip(&plan.gaps) {
            let width = token.text(sentence.text).chars().filter(|&letter| letter != '\r').count();
            columns.push(columns[columns.len() - 1] + usize::from(*gap != Gap::None) + width);
        }
        let entered = vec![Entered::default(); plan.runs.len()];
        Self { sentence, plan, columns, entered, done: Vec::new(), line: Line::default() }
    }

    fn print(mut self, comments: &mut Comments<'_>) -> Vec<Line> {
        let runs = &self.plan.runs;
        let mut waiting: Vec<usize> = (0..runs.len()).collect();
        waiting.sort_by_key(|&run| Reverse((runs[run].tokens.start, Reverse(runs[run].tokens.end), run)));
        let mut open: Vec<usize> = Vec::new();
        for (index, token) in self.sentence.tokens.iter().enumerate() {
            while open.pop_if(|run| runs[*run].tokens.end <= index).is_some() {}
            if let Some(&innermost) = open.last() {
                self.gap(index, innermost, comments);
            }
            while let Some(run) = waiting.pop_if(|run| runs[*run].tokens.start == index) {
                self.enter(run, comments);
                open.push(run);
            }
            self.line.push(token.text(self.sentence.text));
        }
        self.done.push(self.line);
        self.done
    }

    /// Whether a token stays with the one before it, so that a comment between them moves after it.
    fn clings(&self, index: usize) -> bool {
        let token = self.sentence.tokens[index];
        let is_punctuation = token.kind != Kind::Prose && matches!(token.text(self.sentence.text), "and" | "," | ";");
        is_punctuation
            || matches!(token.kind, Kind::Possessive | Kind::Stop | Kind::Close)
            || token.kind == Kind::Open && self.plan.gaps[index] == Gap::None
    }

    fn gap(&mut self, index: usize, innermost: usize, comments: &mut Comments<'_>) {
        let start = self.sentence.tokens[index].start;
        let has_comment = comments.any_before(start) && !self.clings(index);
        let overflow = self.entered[innermost].anchor + self.plan.runs[innermost].overflow;
        let indent = match self.plan.gaps[index] {
            Gap::Break { run, indent } if self.entered[run].is_broken => {
                self.entered[run].anchor = self.entered[run].base + indent;
                self.entered[run].anchor
            }
            _ if has_comment => overflow.max(if self.sentence.opening().is_empty() { 0 } else { INDENT }),
            Gap::Fill(hold)
                if !self.fits(index, self.end_of_item(index, hold)) && self.line.width > overflow + INDENT =>
            {
                overflow
            }
            Gap::None => return,
            _ => return self.line.push(" "),
        };
        self.done.push(std::mem::replace(&mut self.line, Line::at(indent)));
        while let Some(comment) = comments.next_before(start) {
            let text = Some(comment.text.into());
            match self.done.last_mut().filter(|line| comment.is_trailing && line.comment.is_none()) {
                Some(line) => line.comment = text,
                None => self.done.push(Line { comment: text, ..Line::at(indent) }),
            }
        }
    }

    fn enter(&mut self, run: usize, comments: &Comments<'_>) {
        let tokens = &self.plan.runs[run].tokens;
        let last = (tokens.start..tokens.end).rfind(|&index| !self.clings(index)).unwrap_or(tokens.start);
        let has_comment =
            comments.any_between(self.sentence.tokens[tokens.start].start, self.sentence.tokens[last].start);
        let end = (tokens.end..self.plan.gaps.len()).find(|&index| !self.clings(index)).unwrap_or(self.plan.gaps.len());
        let is_broken = run == 0 && self.plan.is_always_broken || has_comment || !self.fits(tokens.start, end);
        let hang = if self.plan.runs[run].hangs && !self.line.code.is_empty() { INDENT } else { 0 };
        self.entered[run] = Entered { is_broken, base: self.line.indent + hang, anchor: self.line.indent };
    }

    fn fits(&self, start: usize, end: usize) -> bool {
        self.line.width + self.columns[end] - self.columns[start] <= WIDTH + 1
    }

    /// The next place outside brackets where the line could break at least as well as here.
    fn end_of_item(&self, start: usize, mut hold: Hold) -> usize {
        let tokens = self.sentence.tokens;
        let next = |&index: &usize| Some(index + tokens[index].reach as usize + 1).filter(|&next| next < tokens.len());
        let is_choice = tokens[start].text(self.sentence.text) == "if";
        let ends_item = |&index: &usize| match self.plan.gaps[index] {
            _ if tokens[index].kind == Kind::Close => {
                // Any place outside the item's brackets is a better one.
                hold = Hold::TIGHTEST;
                false
            }
            Gap::Fill(other) => other <= hold,
            Gap::Break { run, .. } => !is_choice || self.plan.runs[run].tokens.start < start,
            Gap::None | Gap::Space => false,
        };
        std::iter::successors(Some(start), next).skip(1).find(ends_item).unwrap_or(tokens.len())
    }
}
