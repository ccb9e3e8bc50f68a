//! The language, from text to the checked program.

mod diagnostics;
mod formatting;
mod libraries;
mod limits;
mod meaning;
mod notation;
mod robustness;
mod snippets;

use stagecue_dsl::{Checked, Diagnostic, Environment, Source, load};

fn try_load_in(environment: &Environment, text: &str) -> Result<Checked, Vec<Diagnostic>> {
    load(&[Source::new("test.ksl", text)], environment, &mut |_, _| Err("there is no such file".into()))
}

fn load_in(environment: &Environment, text: &str) -> Checked {
    try_load_in(environment, text).unwrap_or_else(|errors| panic!("{}", errors[0]))
}

fn checked(text: &str) -> Checked {
    load_in(&Environment::default(), text)
}

fn errors_in(environment: &Environment, text: &str) -> Vec<String> {
    try_load_in(environment, text).err().into_iter().flatten().map(|error| error.message).collect()
}

fn errors(text: &str) -> Vec<String> {
    errors_in(&Environment::default(), text)
}
