//! Text typed at a prompt.

use stagecue_dsl::{Diagnostic, Environment, Input, Snippet, Source};

use crate::notation::Notation;
use crate::{checked, errors, load_in};

const PROGRAM: &str = "frame glass ; slots volume . template likes ^ likes ^ . action greet(X) ; do echo(X) .";

fn shown(result: Result<Snippet, Vec<Diagnostic>>) -> String {
    result.map_or_else(|errors| errors[0].to_string(), |it| Notation(&it.body.variables).goals(&it.body.goals))
}

fn typed(text: &str) -> Source {
    Source::new("typed", text)
}

#[test]
fn a_snippet_uses_the_programs_words_and_may_bring_its_own() {
    let checked = checked(PROGRAM);
    assert_eq!(
        shown(checked.conditions(typed("X likes tea and glass#3's volume > 0"))),
        "Fact:likes(X, tea) & Greater(#(glass, 3).volume, 0)"
    );
    assert_eq!(
        shown(checked.directives(typed("do n becomes 1 and greet(n) ."))),
        "Becomes(global, n, 1) & Call:greet($n)"
    );
    assert_eq!(
        shown(checked.sentences(typed("a likes b . instance g is a glass . do nl ."))),
        "Remember:likes(a, b) & Create(glass, g, _) & Nl()"
    );
}

#[test]
fn a_snippets_errors_point_into_the_snippet() {
    let checked = checked(PROGRAM);
    assert!(shown(checked.directives(typed("greet(Who)"))).starts_with("typed:1:7: `Who` has no value"));
    assert!(shown(checked.conditions(typed("greet(a)"))).starts_with("typed:1:1: a query must be free of effects"));
    assert!(shown(checked.conditions(typed("glass's volmue > 1"))).contains("did you mean `volume`?"));
}

#[test]
fn typed_text_is_sorted_by_what_it_needs() {
    let kinds = [" % hm", "rule r if p(1.5)", "do echo('a. b')", "p(1) . do nl .", "p(1) . frame f ."].map(Input::of);
    assert_eq!(kinds, [Input::Empty, Input::Incomplete, Input::Incomplete, Input::Runnable, Input::Definitions]);
}

#[test]
fn at_a_prompt_a_later_definition_takes_the_earlier_ones_place() {
    let text = "rule a always do nl . rule b always do nl . rule a always do echo(new) . function f(X) = X . function f(_) = 2 .";
    assert_eq!(errors(text), ["the rule `a` is defined twice", "the function `f` is defined twice"]);
    let program = load_in(&Environment { redefines: true, ..Environment::default() }, text).program;
    assert_eq!(Notation(&[]).goals(&program.rules[0].directives), "Echo(new)");
    assert_eq!(Notation(&[]).value(&program.functions[0].cases[0].value), "2");
}
