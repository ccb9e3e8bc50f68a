//! What to say about the word under the pointer.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::{Analysis, Class};
use crate::Span;
use crate::ir::{Builtin, BuiltinProcedure, Expr, GoalKind, Name, Table};
use crate::scan::Kind;

/// A longer list, or a longer sentence, is cut short.
const MOST_LINES: usize = 40;

pub(super) fn is_builtin(name: &str) -> bool {
    Builtin::named(name).is_some() || BuiltinProcedure::named(name).is_some()
}

impl Analysis {
    /// The word at a place, and a description of it in the rule language itself, with remarks as comments.
    pub fn describe(&self, file: u32, offset: u32) -> Option<(Span, String)> {
        if let Some(uses) = self.variable_at(file, offset) {
            let span = uses.into_iter().find(|span| (span.start..=span.end).contains(&offset))?;
            let frame = self.frame_of_variable(span)?;
            return Some((span, format!("{} is a {frame}\n{}", self.text(span), self.slot_lines(frame))));
        }
        let occurrence = self.occurrence_at(file, offset)?;
        let (class, name) = &occurrence.symbol;
        let mut text = String::new();
        if *class == Class::Slot {
            text = self.describe_slot(name, occurrence.span);
        }
        for (_, heading) in self.defining(&occurrence.symbol).filter(|_| *class != Class::Slot).take(MOST_LINES) {
            text.extend(
                [self.comment_above(heading.span), "\n"]
                    .into_iter()
                    .filter(|_| !self.comment_above(heading.span).is_empty()),
            );
            match class {
                Class::Frame if heading.keyword == "frame" => text += &self.describe_frame(name),
                Class::Frame => {}
                Class::Global if heading.keyword != "question" => text += &self.slot_line("global", name),
                _ => text.extend([self.text(heading.span), " .\n"]),
            }
        }
        match class {
            Class::Instance => {
                text += &self.frame_of_instance(name).map(|frame| self.slot_lines(frame)).unwrap_or_default()
            }
            Class::Callable if text.is_empty() => text = format!("{name}(…)  % built in"),
            Class::Global if text.is_empty() => text = format!("{name}  % a global"),
            _ => {}
        }
        let text = crate::with_line_feeds(&text);
        let mut lines: Vec<&str> = text.lines().take(MOST_LINES + 1).collect();
        lines.iter_mut().skip(MOST_LINES).for_each(|last| *last = "% …");
        (!lines.is_empty()).then(|| (occurrence.span, lines.join("\n")))
    }

    /// The comments that stand right above a sentence, on lines of their own.
    fn comment_above(&self, sentence: Span) -> &str {
        let text = &*self.sources()[sentence.file as usize].text;
        let comments = &self.scans[sentence.file as usize].comments;
        let (mut start, mut end) = (sentence.start as usize, None);
        for comment in comments[..comments.partition_point(|it| it.start < sentence.start)].iter().rev() {
            let between = &text[comment.end as usize..start];
            let line_so_far = text[..comment.start as usize].rsplit(['\n', '\r']).next().unwrap_or_default();
            let line_ends = crate::with_line_feeds(between).matches('\n').count();
            if !between.trim().is_empty() || line_ends > 1 || !line_so_far.trim().is_empty() {
                break;
            }
            start = comment.start as usize;
            end = end.or(Some(comment.end as usize));
        }
        &text[start..end.unwrap_or(start)]
    }

    fn describe_frame(&self, name: &str) -> String {
        let parents = self.checked.program.frames.get(name).map(|frame| frame.parents.join(", ")).unwrap_or_default();
        let ancestry = if parents.is_empty() { parents } else { format!(" is a kind of {parents}") };
        format!("frame {name}{ancestry}\n{}", self.slot_lines(name))
    }

    /// A slot as its owner has it, if the owner's frame is known; else as each frame declares it.
    fn describe_slot(&self, slot: &Name, span: Span) -> String {
        let owner =
            self.frame_before_slot(span.file, span.start).filter(|frame| self.slots_of(frame).contains_key(slot));
        let declarers = self.checked.program.frames.iter().filter(|(_, frame)| frame.slots.contains_key(slot));
        let frames = owner.map_or_else(|| declarers.map(|(name, _)| name).collect(), |owner| vec![owner]);
        frames
            .into_iter()
            .take(MOST_LINES)
            .map(|frame| format!("frame {frame}\n{}", self.slot_line(frame, slot)))
            .collect()
    }

    fn slot_lines(&self, frame: &str) -> String {
        self.slots_of(frame).keys().take(MOST_LINES).map(|slot| self.slot_line(frame, slot)).collect()
    }

    fn slot_line(&self, frame: &str, slot: &Name) -> String {
        let (mut line, giver) = match self.checked.program.default_of(frame, slot) {
            Some((giver, formula)) => (format!("  default {}", self.text(formula.span)), Some(giver)),
            None => (format!("  slots {slot}"), self.slots_of(frame).get(slot).copied()),
        };
        if let Some(giver) = giver.filter(|giver| &***giver != frame) {
            let _ = write!(line, "  % from {giver}");
        }
        line + "\n"
    }

    /// Every slot of a frame, own ones first, each with the frame that declares it.
    pub(super) fn slots_of(&self, frame: &str) -> Table<&Name, &Name> {
        let (mut slots, mut seen, mut pending) = (Table::default(), FxHashSet::default(), vec![frame]);
        while let Some(name) = pending.pop() {
            if let Some((name, frame)) = self.checked.program.frames.get_key_value(name).filter(|_| seen.insert(name)) {
                frame.slots.keys().chain(frame.inherits.keys()).for_each(|slot| _ = slots.entry(slot).or_insert(name));
                pending.extend(frame.parents.iter().rev().map(|parent| &**parent));
            }
        }
        slots
    }

    fn frame_of_instance(&self, name: &str) -> Option<&Name> {
        self.checked.program.contents.iter().find_map(|goal| match &goal.kind {
            GoalKind::Create { frame: Expr::Name(frame), called: Some(called), .. }
                if matches!(&**called, Expr::Name(called) if &**called == name) =>
            {
                Some(frame)
            }
            _ => None,
        })
    }

    fn frame_named(&self, word: &str) -> Option<&Name> {
        self.checked.program.frames.get_key_value(word).map(|(name, _)| name)
    }

    /// The frame in an `X is a F` of the variable's sentence. It goes by the words, since the sentence may be half typed.
    fn frame_of_variable(&self, variable: Span) -> Option<&Name> {
        let text = &self.sources()[variable.file as usize].text;
        let words: Vec<&str> =
            self.sentence_at(variable.file, variable.start).iter().map(|token| token.text(text)).collect();
        (0..words.len()).filter(|&at| words[at] == self.text(variable)).find_map(|at| match words[at + 1..] {
            ["is", "a" | "an" | "some" | "another", "instance", "of", frame, ..]
            | ["is", "a" | "an" | "another", "new", frame, ..]
            | ["is", "a" | "an" | "some" | "another", frame, ..] => self.frame_named(frame),
            _ => None,
        })
    }

    /// The frame of the owner of a slot that starts at a place.
    pub(super) fn frame_before_slot(&self, file: u32, offset: u32) -> Option<&Name> {
        let text = &self.sources()[file as usize].text;
        let tokens = self.sentence_at(file, offset);
        let before = &tokens[..tokens.partition_point(|token| token.start < offset && token.kind != Kind::End)];
        match before {
            [.., owner, last] if last.kind == Kind::Possessive && owner.kind == Kind::Variable => {
                self.frame_of_variable(Span { file, start: owner.start, end: owner.end })
            }
            [.., chain, _, last] if last.kind == Kind::Possessive && chain.kind == Kind::Possessive => None,
            [.., owner, last] if last.kind == Kind::Possessive => {
                self.frame_of_instance(owner.text(text)).or(self.frame_named(owner.text(text)))
            }
            [.., last] if last.text(text) == "whose" => {
                let mut pairs = before
                    .windows(3)
                    .rev()
                    .filter(|words| words[2].text(text) == "whose" && words[1].text(text) != "and");
                self.frame_named(pairs.next()?[1].text(text))
            }
            [opening, name, ..] if opening.text(text) == "frame" => self.frame_named(name.text(text)),
            [opening, name, ..] if opening.text(text) == "instance" => self.frame_of_instance(name.text(text)),
            _ => None,
        }
    }
}
