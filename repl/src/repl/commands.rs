//! The table of commands, from which dispatch, help and completion all follow.

use super::screen;
use super::workbench::Workbench;
use crate::failure::{Failure, Result};

pub struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub takes: Takes,
    about: &'static str,
    detail: &'static str,
    run: fn(&mut Workbench, &str) -> Result,
}

/// What completion offers after a command.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Number,
    Ruleset,
    Rule,
    RuleOrSlot,
    Thing,
    Mark,
    Typed,
    Path,
    Command,
}

macro_rules! commands {
    ($($name:literal $arguments:literal $takes:ident $run:ident $about:literal $detail:literal)*) => {
        pub const COMMANDS: &[Command] = &[$(Command {
            name: $name, arguments: $arguments, takes: Takes::$takes, about: $about, detail: $detail, run: Workbench::$run,
        }),*];
    };
}

commands! {
    "run" "[RULESET]" Ruleset run "fire rules until none is left"
        "With no name it goes on with a ruleset that was stopped, or else runs all your rules. Ctrl-C stops it."
    "step" "[N] [RULESET]" Ruleset step "fire one rule, or N, and show what each did"
        "On a stage, and with no ruleset, a step plays on to the end of the next frame in which a rule fires."
    "tick" "[N]" Number tick "play one frame of a stage, or N" "There are 30 frames to a second."
    "main" "" Nothing main "run the files' `do` sentences" "Loading leaves them for this command."
    "agenda" "[RULESET]" Ruleset agenda "list the matches that are waiting, in firing order"
        "The order is the one in which they would fire if firing changed nothing."
    "show" "THING" Thing show "show an instance, a frame, a definition or a value"
        "For a slot it says which frame the value is inherited from. `:show global` lists the globals."
    "facts" "[NAME]" Thing facts "list facts and instances, or those of one name or frame"
        "On a stage, the controller's own records are left out unless you name them."
    "rules" "[RULESET]" Ruleset rules "list rules, with how often each has fired" "With no name, it lists your own."
    "why" "THING" Thing why "show the firings that led to a fact, a slot's value or an instance"
        "For example `:why owes(ann, 30)`, `:why john's drink`, `:why order#3`. A fact that is gone says what removed it."
    "whynot" "RULE [in RULESET] [with X = V]" Rule whynot "say why a rule does not fire"
        "It shows the closest match and what the failing condition saw. `with Agent = john, N = 3` picks the match.\n\
         Given conditions in place of a rule, it shows how close they come."
    "trace" "[on|off|RULESET…]" Ruleset trace "print each firing and what it changed" "Names narrow it to those rulesets."
    "break" "[RULE|[X's] SLOT]" RuleOrSlot set_breakpoint "stop once a rule has fired or a slot has changed"
        "A run stops after that firing, and a stage after that frame; `:back` then goes to just before it.\n\
         With no argument it lists the breakpoints."
    "unbreak" "[RULE|[X's] SLOT]" RuleOrSlot clear_breakpoint "remove a breakpoint, or all" ""
    "profile" "[on|off]" Nothing profile "start timing the rules, or show the costliest" "`:profile on` starts again from zero."
    "undo" "[N]" Number undo "take back the last command, or N"
        "Each firing of a `:step` counts as a command. The last 1,000 are kept."
    "redo" "[N]" Number redo "do again what was taken back" ""
    "back" "[N]" Number back "go back one firing or frame, or N, even into a `:run` or a `:tick`"
        "It replays that command from its start, without output, and so takes about as long as the command did."
    "mark" "[NAME]" Mark mark "name the present moment, or list the marks" "A mark is kept however long ago it was made."
    "goto" "NAME" Mark goto "go to a mark" "`:goto -` returns to where you were before."
    "diff" "[MARK]" Mark diff "show what the last command changed, or all since a mark" ""
    "history" "" Nothing history "list the commands that `:undo` and `:redo` move through" ""
    "reload" "" Nothing reload "read the files again, and keep the blackboard"
        "Unchanged rules do not fire again. A file with an error changes nothing.\n\
         What you typed stays, unless a file's definition of the same name has changed."
    "drop" "NAME" Typed drop_definition "remove a definition that you typed"
        "A file's definition that it replaced comes back. For a relation, it removes all the clauses that you typed."
    "load" "NAME=FILE" Path load "make an instance or a fact of each row of a data file"
        "It reads CSV, TSV, JSON and JSON Lines. A file with a bad row loads nothing."
    "reset" "" Nothing reset "start again with a fresh blackboard" "The definitions that you typed stay, and `:undo` takes it back."
    "save" "FILE" Path save "write the whole state as JSON" "That includes what you typed, but not the files' own text."
    "restore" "FILE" Path restore "take on a saved state" "Load the same files first."
    "out" "FILE" Path out "export the frames played so far as .html, .glb or .bvh" "It replays them, without output."
    "limit" "[N]" Number limit "cut long lists at N rows; 0 shows all" "It is 50 at a terminal, and 0 in a pipe."
    "help" "[COMMAND]" Command help "list the commands, or describe one" ""
    "quit" "" Nothing quit "leave; so does Ctrl-D" ""
}

/// The words that people type without the colon.
pub fn bare(entry: &str) -> Option<&'static str> {
    match entry.trim() {
        "help" | "?" => Some("help"),
        "quit" | "exit" => Some("quit"),
        _ => None,
    }
}

/// A command can be cut short, as long as it stays the only one that starts so.
pub fn find(name: &str) -> Result<&'static Command> {
    let name = bare(name).unwrap_or(name).to_lowercase();
    let possible: Vec<_> = COMMANDS.iter().filter(|command| command.name.starts_with(&name)).collect();
    match (possible.iter().find(|command| command.name == name), &possible[..]) {
        (Some(command), _) | (None, [command]) => Ok(command),
        (None, several) if !several.is_empty() && !name.is_empty() => {
            let names: Vec<_> = several.iter().map(|command| format!(":{}", command.name)).collect();
            Err(Failure::usage(format_args!("`:{name}` could be {}", names.join(" or "))))
        }
        _ => Err(Failure::usage(match stagecue_dsl::closest(&name, COMMANDS.iter().map(|command| command.name)) {
            Some(meant) => format!("there is no command `:{name}`; did you mean `:{meant}`?"),
            None => format!("there is no command `:{name}`; `:help` lists them"),
        })),
    }
}

pub fn obey(bench: &mut Workbench, entry: &str) -> Result {
    let entry = entry.trim();
    bench.begin(entry);
    if let Some(line) = bare(entry).or_else(|| entry.strip_prefix(':')) {
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (command, argument) = (find(name)?, argument.trim());
        // A full stop after a command is a habit, and harmless.
        let argument = if command.takes == Takes::Path { argument } else { argument.trim_end_matches('.').trim_end() };
        let is_needed = command.arguments.starts_with(char::is_alphabetic);
        if argument.is_empty() && is_needed || !argument.is_empty() && command.arguments.is_empty() {
            return Err(Failure::usage(format_args!("usage: {}", command.usage())));
        }
        return (command.run)(bench, argument);
    }
    match entry.strip_prefix('?') {
        Some(conditions) => bench.query(conditions.trim_start()),
        None => bench.sentences(entry),
    }
}

/// A count that is 1 if left out.
pub fn count(argument: &str) -> Result<u64> {
    let number = if argument.is_empty() { Ok(1) } else { argument.replace('_', "").parse() };
    number.map_err(|_| Failure::usage(format_args!("expected a whole number, found `{argument}`")))
}

impl Command {
    fn usage(&self) -> String {
        format!(":{} {}", self.name, self.arguments).trim_end().into()
    }
}

impl Workbench {
    fn help(&mut self, name: &str) -> Result {
        if !name.is_empty() {
            let command = find(name.trim_start_matches(':'))?;
            screen::table(&[], [vec![command.usage(), command.about.into()]]);
            screen::marked(command.detail);
            return Ok(());
        }
        let others = [
            ["SENTENCE .", "define something, state facts or run directives; it may span lines"],
            ["? CONDITIONS", "list the matches as a table"],
        ];
        let short = |command: &Command| command.usage().split(" [in").next().unwrap_or_default().to_string();
        let commands = COMMANDS.iter().map(|command| vec![short(command), command.about.into()]);
        screen::table(&[], others.map(|row| row.map(String::from).into()).into_iter().chain(commands));
        Ok(())
    }

    fn quit(&mut self, _: &str) -> Result {
        self.is_leaving = true;
        Ok(())
    }
}
