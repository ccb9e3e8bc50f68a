//! The motion commands that tasks send, and how each is read.

use std::sync::Arc;

use stagecue_bas::{Angles, Command, Goal, Hand, Key, Side, Target};
use stagecue_dsl::{Checked, Diagnostic};
use stagecue_engine::{Builder, Error};

use crate::{Arguments, check, host, library};

type Reader = Arc<dyn Fn(&Arguments) -> Result<Command, Error> + Send + Sync>;

/// The motion commands that a program's tasks may send. The default has the built-in ones.
///
/// ```
/// use stagecue_bas::{Angles, Command};
/// use stagecue_engine::Program;
/// use stagecue_rules::Motions;
///
/// // Tasks can now say `send(Agent, Instance, cmd2(bow, 30), {})`.
/// let motions = Motions::default().with("bow", 1, |given| Ok(Command::Bend(Angles { turn: 0.0, lean: given.number(0)? })));
/// let builder = motions.install(Program::builder());
/// ```
#[derive(Clone)]
pub struct Motions(Vec<(Arc<str>, usize, Reader)>);

impl Motions {
    /// Adds a command with this many arguments after its name, or replaces one.
    pub fn with(
        mut self,
        name: &str,
        arguments: usize,
        read: impl Fn(&Arguments) -> Result<Command, Error> + Send + Sync + 'static,
    ) -> Self {
        self.0.retain(|(known, count, _)| (&**known, *count) != (name, arguments));
        self.0.push((name.into(), arguments, Arc::new(read)));
        self
    }

    /// Lets a program `use` the libraries `stage`, `bar` and `bar_room`, with these commands.
    pub fn install(&self, builder: Builder) -> Builder {
        host::install(library::install(builder), self.clone())
    }

    /// The mistakes in a scene that can be known without playing it.
    pub fn check_scene(&self, checked: &Checked) -> Vec<Diagnostic> {
        check::scene(&checked.program, self)
    }

    /// How to read a command, or what is wrong with it.
    pub(crate) fn reader(&self, name: &str, arguments: usize) -> Result<&Reader, String> {
        let named = || self.0.iter().filter(|(known, ..)| &**known == name);
        if let Some((.., reader)) = named().find(|(_, count, _)| *count == arguments) {
            return Ok(reader);
        }
        Err(match named().next() {
            Some((_, count, _)) => format!("`{name}` takes {count} after its name, and is given {arguments}"),
            None => check::no_such("motion command", name, self.0.iter().map(|(known, ..)| &**known)),
        })
    }
}

/// Whether a term of this name carries the command's name as its first argument, as `cmd2(drink, Hand)` does. The digit
/// must be the number of arguments.
pub(crate) fn is_wrapper(name: &str, arguments: usize) -> Result<bool, String> {
    match name.strip_prefix("cmd").and_then(|digits| digits.parse::<usize>().ok()) {
        Some(count) if count != arguments => Err(format!("`{name}` has {arguments} arguments: write `cmd{arguments}`")),
        count => Ok(count.is_some()),
    }
}

impl Default for Motions {
    fn default() -> Self {
        let nod = |lean| Key { head: Some(Angles { turn: 0.0, lean }), frames: 8, ..Key::default() };
        Self(Vec::new())
            .with("walk", 1, |given| given.goal(0).map(Command::Walk))
            .with("swing", 1, |given| given.arm(0).map(Command::Swing))
            .with("face", 1, |given| Ok(Command::Walk(Goal::Facing(given.target(0)?))))
            .with("halt", 0, |_| Ok(Command::Halt))
            .with("sit", 1, |given| given.furniture(0).map(Command::Sit))
            .with("stand", 0, |_| Ok(Command::Stand))
            .with("arm_reach_goal", 4, |given| Ok(Command::Reach(given.arm(0)?, Target::Point(given.vector(1)?))))
            .with("reach", 2, |given| Ok(Command::Reach(given.arm(0)?, given.target(1)?)))
            .with("pick_up", 2, |given| Ok(Command::PickUp(given.arm(0)?, given.prop(1)?)))
            .with("put", 2, |given| Ok(Command::Put(given.arm(0)?, given.place(1)?)))
            .with("hold", 1, |given| given.arm(0).map(Command::Hold))
            .with("rest", 1, |given| given.arm(0).map(Command::Rest))
            .with("drink", 1, |given| given.arm(0).map(Command::Drink))
            .with("cheer", 1, |given| Ok(Command::Cheer(given.arm(0)?, None)))
            .with("cheer", 2, |given| Ok(Command::Cheer(given.arm(0)?, Some(given.target(1)?))))
            .with("wave", 1, |given| given.arm(0).map(Command::Wave))
            .with("hand_to", 4, |given| {
                let (side, hand) = (given.arm(0)?, Hand::At { wrist: given.vector(1)?, elbow: 10.0, roll: 0.0 });
                let [left, right] = Side::BOTH.map(|each| (each == side).then_some(hand));
                Ok(Command::Gesture(vec![Key { left, right, frames: 12, ..Key::default() }]))
            })
            .with("look", 1, |given| given.target(0).map(Command::Look))
            .with("look_ahead", 0, |_| Ok(Command::TurnHead(Angles::default())))
            .with("turn_head", 2, |given| given.angles(0).map(Command::TurnHead))
            .with("nod", 0, move |_| Ok(Command::Gesture(vec![nod(22.0), nod(0.0)])))
            .with("twist", 1, |given| given.target(0).map(Command::TwistTo))
            .with("bend", 2, |given| given.angles(0).map(Command::Bend))
            .with("straighten", 0, |_| Ok(Command::Bend(Angles::default())))
            .with("pause", 1, |given| Ok(Command::Pause(given.number(0)?.clamp(0.0, 1e6) as u32)))
    }
}
