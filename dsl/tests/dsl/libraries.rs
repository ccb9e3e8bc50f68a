//! What a built-in library and its user see of each other.

use stagecue_dsl::ir::Program;
use stagecue_dsl::{Environment, Source};

use crate::notation::{Notation, last_do};
use crate::{errors_in, load_in};

const LIBRARY: &str = "
    frame global ; default now is 0 and default queue is nothing .
    frame agent ; default speed is 1 .
    template waits ^ waits .
    template sleeps ^ sleeps .
    synonym fast 9 .
    function secret(X) = X .
    relation ready(A) if A waits .
    relation helper(A) if A sleeps .
    rule tick if helper(A) and busy(A) and Unused is 1 then echo(now, queue, idle, fast, step(A)) .
    ruleset control contains tick .
    export now, waits, ready .
";

fn environment() -> Environment {
    let library = |name: &str, text: &str| (name.into(), stagecue_dsl::Library::Files(vec![Source::new(name, text)]));
    Environment {
        libraries: vec![library("stage", LIBRARY), library("bar", "use stage . do echo(queue) .")],
        ..Environment::default()
    }
}

fn with_stage(text: &str) -> Program {
    load_in(&environment(), &format!("{text} use stage .")).program
}

#[test]
fn a_user_sees_only_what_is_exported() {
    let program = with_stage("do echo(now, queue, fast, secret(1), a waits) .");
    assert_eq!(last_do(&program), "Echo($now, queue, fast, secret(1), waits(a))");
    assert_eq!(errors_in(&environment(), "use stage . do echo(a sleeps) .").len(), 1);
}

#[test]
fn libraries_see_all_of_each_other() {
    let program = load_in(&environment(), "use bar .").program;
    assert_eq!((last_do(&program), program.libraries.len()), ("Echo($stage.queue)".into(), 2));
}

#[test]
fn nothing_of_the_users_captures_a_librarys_names() {
    let program = with_stage(
        "frame global ; default idle is 1 and default queue is 2 . synonym fast 0 . function step(X) = X .
         relation busy(_) . action helper(_) ; do nl . rule tick always do helper(queue) .",
    );
    let show = |name: &str| {
        let rule = &program.rules[name];
        Notation(&rule.variables).goals(&[&rule.conditions[..], &rule.directives].concat())
    };
    let untouched =
        "Call:stage.helper(A) & Fact:busy(A) & Equal(Unused, 1) & Echo($now, $stage.queue, idle, 9, step(A))";
    assert_eq!((show("stage.tick"), show("tick")), (untouched.into(), "Call:helper($queue)".into()));
    assert_eq!(program.rulesets["control"].rules, [0]);
}

#[test]
fn a_users_clauses_are_tried_before_the_librarys() {
    let program = with_stage("relation ready(a) . relation ready(b) .");
    let heads = program.relations[&("ready".into(), 1)]
        .clauses
        .iter()
        .map(|it| Notation(&it.body.variables).value(&it.head[0]));
    assert!(heads.eq(["a", "b", "A"]));
}

#[test]
fn a_user_extends_frames_and_rulesets() {
    let program = with_stage(
        "extend frame agent ; slots mood ; default speed is 2 .
         rule mine always do nl . extend ruleset control with mine before tick . ruleset own contains all rules .",
    );
    let agent = &program.frames["agent"];
    assert_eq!(Notation(&[]).value(&agent.slots["speed"].as_ref().unwrap().value), "2");
    assert!(agent.slots.contains_key("mood"));
    assert_eq!((&program.rulesets["control"].rules, &program.rulesets["own"].rules), (&vec![1, 0], &vec![1]));
}

#[test]
fn a_clash_names_the_library() {
    assert_eq!(
        errors_in(&environment(), "use stage . frame agent ."),
        ["the library `stage` already has the frame `agent`"]
    );
}

#[test]
fn a_users_copy_of_an_exported_template_is_no_tie() {
    assert_eq!(last_do(&with_stage("template pauses ^ waits . do echo(a waits) .")), "Echo(pauses(a))");
}

#[test]
fn a_rule_named_like_a_librarys_draws_a_warning() {
    let warnings = |name| {
        let text = format!("use stage . rule {name} always do nl . ruleset own contains all rules .");
        load_in(&environment(), &text).warnings().into_iter().map(|it| it.message).collect::<Vec<_>>()
    };
    assert_eq!(warnings("tick"), ["the rule `tick` does not replace `stage.tick`"]);
    assert_eq!(warnings("tock"), [""; 0]);
}

#[test]
fn libraries_draw_no_warnings() {
    let checked = load_in(&environment(), "use stage .");
    assert_eq!((checked.warnings(), checked.is_library(0), checked.is_library(1)), (Vec::new(), false, true));
}
