//! Events as text that reads well to a person.

use std::fmt::{self, Write};
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::ir::{self, Name};
use crate::{Event, Session, Value};

/// The story of a run: each firing with its bindings, what it changed, and what it printed.
///
/// It holds no line numbers, paths or times, so it can go straight into `insta::assert_snapshot!`.
/// Clones share one text.
///
/// ```
/// use stagecue_engine::{Program, Trace};
///
/// let program = Program::compile(
///     "frame glass ; default volume is 1 .
///      instance tall is a glass .
///      rule sip if G is a glass and G's volume > 0 then subtract 1 from G's volume and echo(ah) .
///      ruleset drinking contains sip .",
/// )?;
/// let mut session = program.session()?;
/// let trace = Trace::attach(&mut session);
/// session.run(Some("drinking"))?;
/// assert_eq!(trace.to_string(), "[drinking] sip: G = tall\n  tall's volume: 1 -> 0\n  > ah\n");
/// # Ok::<(), stagecue_engine::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Trace(Arc<Mutex<Story>>);

impl Trace {
    /// Starts to record all that happens in the session.
    pub fn attach(session: &mut Session) -> Self {
        let trace = Self::default();
        let listener = trace.clone();
        session.listen(move |event| listener.record(event));
        trace
    }

    /// Takes in one event, for a host that passes them on itself.
    pub fn record(&self, event: &Event) {
        self.story().record(event);
    }

    /// From now on, keeps only the program's output, the firings of these rulesets, and the host's events of these
    /// kinds. The name `note` keeps every note.
    pub fn only(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> &Self {
        self.story().only = Some(names.into_iter().map(|name| name.as_ref().into()).collect());
        self
    }

    /// From now on, leaves out the events that pass this test, such as a library's own bookkeeping. What happens inside a
    /// hidden firing is still shown, and so is the firing if [`only`](Self::only) names its ruleset.
    pub fn hide(&self, is_hidden: impl Fn(&Event) -> bool + Send + 'static) -> &Self {
        self.story().hidden.push(Box::new(is_hidden));
        self
    }

    /// From now on, lets the host put its own events into words. Where it gives none, they are listed by field.
    pub fn phrase(&self, words: Phrasing) -> &Self {
        self.story().phrasing = Some(words);
        self
    }

    /// From now on, gives the program's output exactly as printed, without indentation or `>`.
    pub fn leave_output_unmarked(&self) -> &Self {
        self.story().is_output_unmarked = true;
        self
    }

    /// Removes and returns the lines that are complete.
    pub fn take(&self) -> String {
        mem::take(&mut self.story().text)
    }

    /// How many bytes of text it holds.
    pub fn size(&self) -> usize {
        let story = self.story();
        story.text.len() + story.unfinished_output.len()
    }

    fn story(&self) -> MutexGuard<'_, Story> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let story = self.story();
        f.write_str(&story.text)?;
        match &story.unfinished_output {
            rest if rest.is_empty() => Ok(()),
            rest if story.is_output_unmarked => f.write_str(rest),
            rest => writeln!(f, "> {rest}"),
        }
    }
}

/// Firings nest without bound, and indentation must not make the text quadratic.
const DEEPEST_INDENT: usize = 40;

/// Given the kind of a host's event, and its fields.
type Phrasing = fn(&str, &[(Name, Value)]) -> Option<String>;
type Filter = Box<dyn Fn(&Event) -> bool + Send>;

/// A firing in progress.
#[derive(Clone, Copy)]
struct Firing {
    /// Whether its changes are shown.
    is_in_view: bool,
    /// How many firings around its changes have a line of their own.
    depth: usize,
}

#[derive(Default)]
struct Story {
    text: String,
    only: Option<Vec<Name>>,
    hidden: Vec<Filter>,
    phrasing: Option<Phrasing>,
    is_output_unmarked: bool,
    unfinished_output: String,
    firings: Vec<Firing>,
    /// The question that was just answered. The write of its global would only repeat the answer.
    answered: Option<Name>,
    frame: Option<Value>,
    /// A frame gets its heading only once there is something to put under it.
    is_frame_headed: bool,
}

impl Story {
    fn record(&mut self, event: &Event) {
        let is_hidden = self.hidden.iter().any(|is_hidden| is_hidden(event));
        let around = self.innermost();
        match event {
            Event::Fire { ruleset, rule, bindings } => {
                let is_in_view = self.admits(ruleset);
                let is_shown = is_in_view && (self.only.is_some() || !is_hidden);
                if is_shown {
                    self.line(format_args!("[{ruleset}] {rule}{}", Pairs(bindings)));
                }
                self.firings.push(Firing { is_in_view, depth: around.depth + usize::from(is_shown) });
            }
            Event::Fired => drop(self.firings.pop()),
            Event::Host { kind, fields } if &**kind == "frame" => {
                self.frame = fields.first().map(|(_, frame)| frame.clone());
                self.is_frame_headed = false;
            }
            _ if is_hidden => {}
            Event::Output { text } => self.output(text),
            Event::Host { kind, fields } if around.is_in_view || self.admits(kind) => {
                match self.phrasing.and_then(|phrase| phrase(kind, fields)) {
                    Some(words) => self.line(format_args!("{kind}: {words}")),
                    None => self.line(format_args!("{kind}{}", Pairs(fields))),
                }
            }
            Event::Note { values } if around.is_in_view || self.admits("note") => {
                let words: Vec<_> = values.iter().map(Value::to_string).collect();
                self.line(format_args!("note: {}", words.join(" ")));
            }
            _ if around.is_in_view => self.change(event),
            _ => {}
        }
    }

    fn change(&mut self, event: &Event) {
        let answered = self.answered.take();
        match event {
            Event::Write { slot, .. } if answered.as_ref() == Some(slot) => {}
            Event::Write { owner, slot, from, to } if owner.as_name() == Some(ir::GLOBAL) => {
                self.line(format_args!("{slot}: {from} -> {to}"));
            }
            Event::Write { owner, slot, from, to } => self.line(format_args!("{owner}'s {slot}: {from} -> {to}")),
            Event::Create { instance: Value::Name(name), frame, slots } => {
                self.line(format_args!("new {frame} {name}{}", Pairs(slots)));
            }
            Event::Create { instance, slots, .. } => self.line(format_args!("new {instance}{}", Pairs(slots))),
            Event::Destroy { instance } => self.line(format_args!("destroy {instance}")),
            Event::Remember { fact, concluded: true } => self.line(format_args!("conclude {fact}")),
            Event::Remember { fact, .. } => self.line(format_args!("remember {fact}")),
            Event::Forget { fact, unsupported: true } => self.line(format_args!("forget {fact} (no longer supported)")),
            Event::Forget { fact, .. } => self.line(format_args!("forget {fact}")),
            Event::Answer { question, value } => {
                self.answered = Some(question.clone());
                self.line(format_args!("answer {question} = {value}"));
            }
            Event::Misfire { rule } => self.line(format_args!("{rule} misfires")),
            Event::Restart => self.line(format_args!("restart")),
            Event::Fire { .. } | Event::Fired | Event::Output { .. } | Event::Note { .. } | Event::Host { .. } => {}
        }
    }

    fn output(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.unfinished_output += piece;
            if piece.ends_with('\n') {
                let line = mem::take(&mut self.unfinished_output);
                if self.is_output_unmarked {
                    self.head_frame();
                    self.text += &line;
                } else {
                    let space = if line == "\n" { "" } else { " " };
                    self.line(format_args!(">{space}{}", line.trim_end_matches(['\r', '\n'])));
                }
            }
        }
    }

    fn admits(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.iter().any(|admitted| &**admitted == name))
    }

    fn innermost(&self) -> Firing {
        self.firings.last().copied().unwrap_or(Firing { is_in_view: self.only.is_none(), depth: 0 })
    }

    fn head_frame(&mut self) {
        if let Some(frame) = self.frame.as_ref().filter(|_| !self.is_frame_headed) {
            let _ = writeln!(self.text, "frame {frame}");
            self.is_frame_headed = true;
        }
    }

    fn line(&mut self, content: fmt::Arguments<'_>) {
        self.head_frame();
        let depth = (usize::from(self.frame.is_some()) + self.innermost().depth).min(DEEPEST_INDENT);
        self.text.extend(std::iter::repeat_n("  ", depth));
        let _ = OneLine(&mut self.text).write_fmt(content);
        self.text.push('\n');
    }
}

/// Escapes line ends, so that no value can pose as a line of the trace.
struct OneLine<'a>(&'a mut String);

impl Write for OneLine<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if text.bytes().any(|byte| byte == b'\n' || byte == b'\r') {
            *self.0 += &text.replace('\n', "\\n").replace('\r', "\\r");
        } else {
            *self.0 += text;
        }
        Ok(())
    }
}

/// `: a = 1, b = 2`, or nothing.
struct Pairs<'a>(&'a [(Name, Value)]);

impl fmt::Display for Pairs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pairs = self.0.iter().enumerate();
        pairs
            .try_for_each(|(index, (name, value))| write!(f, "{} {name} = {value}", if index == 0 { ':' } else { ',' }))
    }
}
