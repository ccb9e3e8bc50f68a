//! How a session talks to its host: output, questions, events, and the host's own state.

use std::any::Any;

use stagecue_dsl::ir::{Name, Question};

use crate::{Event, Session, Value};

type Listener = Box<dyn FnMut(&Event) + Send>;
type Writer = Box<dyn FnMut(&str) + Send>;
type Asker = Box<dyn FnMut(&str, &Question) -> Result<Value, String> + Send>;
type Inspector = Box<dyn FnMut(&mut Session, &Name) + Send>;

#[derive(Default)]
pub struct Io {
    listeners: Vec<Listener>,
    writer: Option<Writer>,
    written: String,
    pub asker: Option<Asker>,
    pub inspector: Option<Inspector>,
    hosts: Vec<Box<dyn Any + Send>>,
}

/// A fork starts with nobody attached.
impl Clone for Io {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Session {
    /// Sends the program's output here, rather than keeping it for [`take_output`](Self::take_output).
    pub fn on_output(&mut self, write: impl FnMut(&str) + Send + 'static) {
        self.io.writer = Some(Box::new(write));
    }

    /// What the program has written since the last call.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.io.written)
    }

    /// Answers the program's questions, given their names and definitions; or says why there is no answer.
    pub fn on_question(&mut self, ask: impl FnMut(&str, &Question) -> Result<Value, String> + Send + 'static) {
        self.io.asker = Some(Box::new(ask));
    }

    /// Adds a listener. Listeners hear each event in the order in which they were added.
    pub fn listen(&mut self, listener: impl FnMut(&Event) + Send + 'static) {
        self.io.listeners.push(Box::new(listener));
        self.elaborate = super::OBSERVED;
    }

    /// Shows the session to a debugger each time that a directive is about to invoke a ruleset, which is when facts that
    /// last only for the invocation can be seen. It replaces any earlier one.
    pub fn on_invoke(&mut self, inspect: impl FnMut(&mut Session, &Name) + Send + 'static) {
        self.io.inspector = Some(Box::new(inspect));
    }

    #[cold]
    pub(crate) fn inspect(&mut self, ruleset: &Name) {
        if let Some(mut inspect) = self.io.inspector.take() {
            inspect(self, ruleset);
            self.io.inspector.get_or_insert(inspect);
        }
    }

    /// Whether anybody listens. If not, no event is even made.
    #[inline]
    pub fn is_heard(&self) -> bool {
        !self.io.listeners.is_empty()
    }

    /// Puts an event of the host's own in the stream.
    pub fn announce(&mut self, kind: &str, fields: Vec<(Name, Value)>) {
        self.report(|_| Event::Host { kind: kind.into(), fields });
    }

    /// Keeps a value for the host's procedures and sensors, in place of any earlier one of its type.
    pub fn set_host<T: Any + Send>(&mut self, state: T) {
        self.io.hosts.retain(|other| !other.is::<T>());
        self.io.hosts.push(Box::new(state));
    }

    /// The host's value of this type.
    pub fn host<T: Any>(&self) -> Option<&T> {
        self.io.hosts.iter().find_map(|state| state.downcast_ref())
    }

    /// The host's value of this type.
    pub fn host_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.io.hosts.iter_mut().find_map(|state| state.downcast_mut())
    }

    /// Removes the host's value of this type.
    pub fn take_host<T: Any>(&mut self) -> Option<T> {
        let index = self.io.hosts.iter().position(|state| state.is::<T>())?;
        self.io.hosts.remove(index).downcast().ok().map(|state| *state)
    }

    pub(crate) fn output(&mut self, text: &str) {
        match &mut self.io.writer {
            Some(write) => write(text),
            None => self.io.written.push_str(text),
        }
        self.report(|_| Event::Output { text: text.into() });
    }

    #[inline(always)]
    pub(crate) fn report(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.is_heard() {
            self.tell(event);
        }
    }

    #[cold]
    #[inline(never)]
    fn tell(&mut self, event: impl FnOnce(&Self) -> Event) {
        let event = event(self);
        self.io.listeners.iter_mut().for_each(|listener| listener(&event));
    }
}
