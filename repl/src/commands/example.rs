//! `stagecue example`.

use stagecue_rules::{EXAMPLES, Example};

use crate::console;
use crate::failure::{Failure, Result};

pub fn example(name: Option<&str>) -> Result {
    let names = || EXAMPLES.iter().map(|example| example.name);
    let Some(name) = name else {
        let width = names().map(str::len).max().unwrap_or_default();
        for example in EXAMPLES {
            console::print(format!("{:width$}  {}\n", example.name, example.description()));
        }
        return Ok(());
    };
    let example = Example::named(name.trim_end_matches(".ksl")).ok_or_else(|| {
        let all = names().collect::<Vec<_>>().join(", ");
        Failure::unknown(format_args!("there is no example `{name}` among {all}"), name, names())
    })?;
    console::print(example.text);
    Ok(())
}
