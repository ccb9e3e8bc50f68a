//! Answers to a program's questions: given in advance, piped in, or asked at a terminal.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stagecue_engine::ir::{Expects, Expr, Question};
use stagecue_engine::{Session, Value};

use crate::{console, data};

/// The answers that a session holds ready. It is a host of that session.
#[derive(Clone, Default)]
pub struct Answers(Arc<Mutex<Ready>>);

#[derive(Default)]
struct Ready {
    /// By question. Each is used in turn, and a question's last one stays.
    given: Vec<(String, Value)>,
    /// For whichever questions come next.
    queued: VecDeque<String>,
    is_unattended: bool,
}

impl Answers {
    pub fn attach(session: &mut Session, given: Vec<(String, Value)>) {
        let answers = Self::default();
        answers.ready().given = given;
        session.set_host(answers);
        Self::resume(session);
    }

    /// Takes over a session's questions again, after something else has been answering them.
    pub fn resume(session: &mut Session) {
        if let Some(answers) = session.host::<Self>().cloned() {
            session.on_question(move |name, question| answers.ready().answer(name, question));
        }
    }

    /// Keeps a line for the next question, as if it had been typed.
    pub fn queue(&self, line: String) {
        self.ready().queued.push_back(line);
    }

    /// Makes a question with no answer ready an error, where it would wait for standard input.
    pub fn leave_unattended(&self) {
        self.ready().is_unattended = true;
    }

    fn ready(&self) -> MutexGuard<'_, Ready> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ready {
    fn answer(&mut self, name: &str, question: &Question) -> Result<Value, String> {
        if let Some(line) = self.queued.pop_front() {
            return parse(question, &line);
        }
        let mut given = (0..self.given.len()).filter(|&index| self.given[index].0 == name);
        match (given.next(), given.next()) {
            (Some(first), Some(_)) => Ok(self.given.remove(first).1),
            (Some(last), None) => Ok(self.given[last].1.clone()),
            _ if self.is_unattended => Err("the test gives no answer; put `answer(…)` before this".into()),
            _ => ask(name, question),
        }
    }
}

/// A person may ask why, and try again. A script's wrong answer is an error, or its next lines would go astray.
fn ask(name: &str, question: &Question) -> Result<Value, String> {
    let is_person = io::stdin().is_terminal();
    console::flush();
    if is_person {
        console::tell(menu(question));
    }
    loop {
        if is_person {
            console::tell(format!("{name}> "));
        }
        let mut line = String::new();
        if io::stdin().read_line(&mut line).map_err(|error| format!("cannot read the answer: {error}"))? == 0 {
            return Err(format!("the input ended; give a line on standard input, or `--answer {name}=VALUE`"));
        }
        let line = line.trim_start_matches('\u{feff}').trim();
        let asks_why = line.trim_end_matches('?').eq_ignore_ascii_case("why");
        if asks_why && !choices(question).contains(&line.into()) {
            let because = question.because.as_ref().map(|because| format!("Because {because}"));
            console::tell(format!("{}.\n", because.as_deref().unwrap_or("The program gives no reason")));
            continue;
        }
        match parse(question, line) {
            Err(fault) if is_person => console::tell(format!("{fault}\n")),
            answer => return answer,
        }
    }
}

fn menu(question: &Question) -> String {
    let choices = choices(question);
    let line = |(choice, number): (&Value, usize)| {
        if is_numbered(&choices) { format!("  {number}. {choice}\n") } else { format!("  - {choice}\n") }
    };
    let hint = match question.expects {
        Expects::OneOf(_) => "Choose one, by number or name",
        Expects::SomeOf(_) => "Choose any, by number or name, with commas between, or `nothing`",
        Expects::Number => "Type a number",
        Expects::Integer => "Type a whole number",
        Expects::Name => "Type your answer",
    };
    let why = if question.because.is_some() { "; or ask `why`" } else { "" };
    format!("{}\n{}{hint}{why}.\n", question.text, choices.iter().zip(1..).map(line).collect::<String>())
}

/// Where choices are themselves numbers, a number must not be taken for a position in the menu.
fn is_numbered(choices: &[Value]) -> bool {
    choices.iter().all(|choice| choice.as_f64().is_none())
}

fn choices(question: &Question) -> Vec<Value> {
    let (Expects::OneOf(choices) | Expects::SomeOf(choices)) = &question.expects else { return Vec::new() };
    let constant = |choice: &Expr| match choice {
        Expr::Int(number) => Some(Value::Int(*number)),
        Expr::Float(number) => Some(Value::Float(*number)),
        Expr::Name(name) => Some(Value::Name(name.clone())),
        _ => None,
    };
    choices.iter().filter_map(constant).collect()
}

/// Reads an answer as a person would type it.
pub fn parse(question: &Question, text: &str) -> Result<Value, String> {
    let text = text.trim();
    match (&question.expects, data::typed_value(text)) {
        _ if text.is_empty() => Err("the answer is empty".into()),
        (Expects::Number, number @ (Value::Int(_) | Value::Float(_))) | (Expects::Integer, number @ Value::Int(_)) => {
            Ok(number)
        }
        (Expects::Number, _) => Err(format!("`{text}` is not a number, such as 12 or 0.5")),
        (Expects::Integer, _) => Err(format!("`{text}` is not a whole number")),
        (Expects::Name, name @ Value::Name(_)) => Ok(name),
        (Expects::Name, _) => Ok(text.into()),
        (Expects::OneOf(_), _) => choose(&choices(question), text),
        (Expects::SomeOf(_), _) => choose_some(&choices(question), text),
    }
}

fn choose(choices: &[Value], text: &str) -> Result<Value, String> {
    let typed = data::typed_value(text);
    let loosely = |value: &Value| value.to_string().to_lowercase().replace('_', " ");
    let position = text.parse::<usize>().ok().filter(|_| is_numbered(choices)).and_then(|number| number.checked_sub(1));
    let chosen = (choices.iter().find(|choice| **choice == typed))
        .or_else(|| choices.iter().find(|choice| loosely(choice) == loosely(&typed)))
        .or_else(|| choices.get(position?));
    chosen.cloned().ok_or_else(|| {
        let choices: Vec<_> = choices.iter().map(Value::to_string).collect();
        format!("`{text}` is not one of the choices: {}", choices.join(", "))
    })
}

fn choose_some(choices: &[Value], text: &str) -> Result<Value, String> {
    if let Ok(only) = choose(choices, text) {
        return Ok(only);
    }
    let mut chosen = Vec::new();
    if !["nothing", "none"].contains(&text) {
        for part in text.trim_matches(['[', ']', '{', '}']).split(',').map(str::trim) {
            let words = part.split_whitespace().filter(|word| *word != "and");
            let items = choose(choices, part)
                .map(|item| vec![item])
                .or_else(|_| words.map(|word| choose(choices, word)).collect())?;
            for item in items {
                if !chosen.contains(&item) {
                    chosen.push(item);
                }
            }
        }
    }
    Ok(if chosen.len() == 1 { chosen.remove(0) } else { Value::List(chosen) })
}
