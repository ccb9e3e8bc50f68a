//! Large programs load, and programs past a limit are refused, on a test thread's 2 MB of stack.

use stagecue_dsl::{Environment, Formatter, Source};

use crate::{checked, errors};

fn numbered(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// Every way to nest, so deep.
fn nestings(depth: usize) -> Vec<String> {
    let wrap = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    let values = [
        wrap("(", "1", ")"),
        wrap("[", "1", "]"),
        wrap("f(", "1", ")"),
        wrap("- ", "t's s", ""),
        wrap("", "t", "'s s"),
        wrap("the s of ", "t", ""),
        wrap("(1 + 2 * 3 ^ ", "1", ")"),
        wrap("if p then 1 else ", "1", ""),
        wrap("wrap ", "1", ""),
        wrap("near (", "1", ")"),
        wrap("", "1", " again"),
    ];
    let conditions = [
        wrap("[ ", "p", " ]"),
        wrap("not ", "p", ""),
        wrap("[ p or ", "p", " ]"),
        format!("t is a t{}", " whose s is a t".repeat(depth / 2)),
    ];
    let directives = [wrap("if p then ", "nl", " end if"), wrap("for every p do ", "nl", " end for")];
    let bodies = values
        .map(|it| format!("echo({it})"))
        .into_iter()
        .chain(conditions.map(|it| format!("check {it}")))
        .chain(directives);
    let words =
        "frame t ; slots s . template w wrap ^ . template n near ^ x . template m near ^ y . template a ^ again .";
    bodies.map(|body| format!("{words} do {body} .")).collect()
}

#[test]
fn nesting_just_below_the_limit_loads_and_formats() {
    let formatter = Formatter::new(&[], &Environment::default(), &mut |_, _| Err(String::new()));
    for text in nestings(190).iter().filter(|text| !text.contains("near (")) {
        checked(text).warnings();
        formatter.format(&Source::new("deep.ksl", &**text)).unwrap();
    }
}

#[test]
fn templates_that_fail_late_do_not_backtrack_exponentially() {
    nestings(60).iter().for_each(|text| drop(checked(text)));
}

#[test]
fn nesting_past_the_limit_is_one_clear_error() {
    for text in nestings(20_000) {
        assert_eq!(errors(&text), ["this is nested more than 200 levels deep"], "{}", &text[100..150]);
    }
}

#[test]
fn long_flat_things_are_ordinary() {
    let facts = numbered(200_000, ", ", |n| format!("edge({n}, n{n})"));
    assert_eq!(checked(&format!("{facts} .")).program.contents.len(), 200_000);
    checked(&format!("do echo({}) .", numbered(5_000, " + ", |n| n.to_string())));
    checked(&format!("rule r if {} then nl .", numbered(5_000, " and ", |n| format!("[ p(X{n}) or q(X{n}) ]"))));
}

#[test]
fn long_chains_of_definitions_take_no_stack() {
    let chain = |link: &dyn Fn(usize) -> String, end: &str| numbered(20_000, "\n", link) + end;
    checked(&chain(&|n| format!("frame f{n} is a kind of f{} .", n + 1), " frame f20000 ."));
    checked(&chain(&|n| format!("synonym s{n} s{} .", n + 1), " do echo(s0) ."));
    checked(&chain(&|n| format!("group g{n} g{} .", n + 1), " rule g20000 always do nl . ruleset s contains g0 ."));
    let calls = chain(
        &|n| format!("relation r{n}(X) if r{}(X) .", n + 1),
        " relation r20000(1) if nl . rule r if r0(X) then echo(X) .",
    );
    assert_eq!(errors(&calls), ["the conditions of `r` must be free of effects, and `r0` is not"]);
}

#[test]
fn synonyms_cannot_double_without_end() {
    let doubling = numbered(60, "\n", |n| format!("synonym s{} [s{n}, s{n}] .", n + 1));
    assert!(errors(&doubling)[0].ends_with("stands for too large a value"));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    assert_eq!(errors(&"rule . ".repeat(50_000)).len(), 500);
}

/// pest wants 64 KiB to spare, where it can tell.
#[cfg(target_os = "linux")]
#[test]
fn a_thread_with_too_little_stack_gets_an_error() {
    let thread = std::thread::Builder::new().stack_size(48 << 10).spawn(|| errors("do nl ."));
    assert_eq!(thread.unwrap().join().unwrap(), ["the parser ran out of stack, or reached pest's limit on calls"]);
}
