//! Handing out comments as the printer passes them.

use crate::scan::Token;

pub struct Comment<'a> {
    pub text: &'a str,
    /// Whether it follows something on its line.
    pub is_trailing: bool,
    pub has_blank_before: bool,
}

pub struct Comments<'a> {
    text: &'a str,
    waiting: &'a [Token],
}

impl<'a> Comments<'a> {
    pub fn new(text: &'a str, comments: &'a [Token]) -> Self {
        Self { text, waiting: comments }
    }

    pub fn any_before(&self, offset: u32) -> bool {
        self.waiting.first().is_some_and(|comment| comment.start < offset)
    }

    pub fn any_between(&self, start: u32, end: u32) -> bool {
        let next = self.waiting.partition_point(|comment| comment.start < start);
        self.waiting.get(next).is_some_and(|comment| comment.start < end)
    }

    pub fn next_before(&mut self, offset: u32) -> Option<Comment<'a>> {
        let comment = *self.waiting.first().filter(|comment| comment.start < offset)?;
        self.waiting = &self.waiting[1..];
        let line_breaks = self.line_breaks_before(comment.start);
        Some(Comment {
            text: comment.text(self.text).trim_end(),
            is_trailing: line_breaks == 0,
            has_blank_before: line_breaks > 1,
        })
    }

    pub fn line_breaks_before(&self, offset: u32) -> usize {
        let space = self.text[..offset as usize].chars().rev().take_while(|letter| letter.is_whitespace());
        space.filter(|&letter| letter == '\n').count()
    }
}
