//! What each way of writing something means.

use stagecue_dsl::ir::{Expects, Expr};
use stagecue_dsl::{Environment, Source, load};

use crate::notation::{Notation, last_do};
use crate::{checked, errors, load_in};

const WORLD: &str = "
    frame global ; default g is 1 .
    frame cup ; slots size, owner, end, score, step, list, number, type, stop, the, because .
    instance mug is a cup .
    template likes ^ likes ^ ; ^ does not like ^ .
    template adores ^ likes ^ very much .
    template is_dry ^ is dry .
    template on_focus task ^ is on focus .
    template event event ^ .
    template square the square of ^ .
    template doubled ^ doubled .
    template stow add ^ to the shelf .
    function the square of X = X * X .
    function X doubled = X * 2 .
    action stow(X) ; do echo(X) .
    synonym brim 3 + 1 .
    synonym level mug's size .
";

#[track_caller]
fn conditions(cases: &[(&str, &str)]) {
    for (text, meaning) in cases {
        let program = checked(&format!("{WORLD} rule r if p(X, Y) and {text} then nl .")).program;
        let rule = &program.rules["r"];
        assert_eq!(Notation(&rule.variables).goals(&rule.conditions[1..]), *meaning, "{text}");
    }
}

#[track_caller]
fn directives(cases: &[(&str, &str)]) {
    for (text, meaning) in cases {
        assert_eq!(last_do(&checked(&format!("{WORLD} do {text} .")).program), *meaning, "{text}");
    }
}

#[track_caller]
fn values(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, meaning)| directives(&[(&format!("echo({text})"), &format!("Echo({meaning})"))]));
}

#[test]
fn operators_bind_in_the_documented_order() {
    values(&[
        ("1 + 2 * 3 - 4", "(1 Add (2 Multiply 3) Subtract 4)"),
        ("1 plus 2 times 3 divided by 4 mod 5", "(1 Add (2 Multiply 3 Divide 4 Modulo 5))"),
        ("-2 to the power of 2 to the power of 3", "(-2 Power 2 Power 3)"),
        ("-mug's size * 2", "(Negate(mug.size) Multiply 2)"),
        ("2 * 3 ^ 2 + 1", "((2 Multiply (3 Power 2)) Add 1)"),
        ("g -1, g-1", "($g Subtract 1), ($g Subtract 1)"),
    ]);
}

#[test]
fn literals_read_as_written() {
    values(&[
        ("-9223372036854775808, 1.5, 2e3", "-9223372036854775808, 1.5, 2000.0"),
        ("'it''s', \"a \"\"b\"\"\", ‘it’s’, “x”, 's', 's x'", "it's, a \"b\", it’s, x, s, s x"),
        ("café, 名前, 'g', g, global's g, the answer to g", "café, 名前, g, $g, $g, $g"),
        ("[a, b], {a and b}, nothing, nobody, f (a)", "[a, b], [a, b], [], [], f(a)"),
        ("'% no comment' /* one */", "% no comment"),
    ]);
    assert_eq!(last_do(&checked("do n becomes 0.").program), "Becomes(global, n, 0)");
}

#[test]
fn a_slot_has_four_spellings() {
    values(&[
        ("mug's size, mug`s size, mug’s size, the size of mug", "mug.size, mug.size, mug.size, mug.size"),
        ("the size of the owner of mug's owner + 1", "(mug.owner.owner.size Add 1)"),
        ("the list of mug, the number of mug", "mug.list, mug.number"),
    ]);
}

#[test]
fn keywords_serve_as_names() {
    values(&[("and, then, if, end, the, a, not, rule, because", "and, then, if, end, the, a, not, rule, because")]);
    conditions(&[
        ("X's end is end and X's stop is fail", "Equal(X.end, end) & Equal(X.stop, fail)"),
        ("X is a and Y is an", "Equal(X, a) & Equal(Y, an)"),
        ("X is above and X's because is some", "Equal(X, above) & Equal(X.because, some)"),
        ("the score of X > the step of Y", "Greater(X.score, Y.step)"),
        ("X's type is task and Y is event", "Equal(X.type, task) & Equal(Y, event)"),
        ("check(X) and add(X, Y) and note(X)", "Fact:check(X) & Fact:add(X, Y) & Fact:note(X)"),
    ]);
    directives(&[
        ("if g is a then g becomes end end if", "If[Equal($g, a)][Becomes(global, g, end)][]"),
        ("add times to g and include or in g", "Add(global, g, times) & Include(global, g, or)"),
        ("halt becomes 1 and check becomes a", "Becomes(global, halt, 1) & Becomes(global, check, a)"),
    ]);
    assert_eq!(checked("action(a, b), test (c), rule(d) .").program.contents.len(), 3);
}

#[test]
fn comparisons_have_many_spellings() {
    conditions(&[
        ("X is greater than or equal to Y and X is at most Y", "AtLeast(X, Y) & AtMost(X, Y)"),
        ("X is above Y and X is below Y and X =< Y", "Greater(X, Y) & Less(X, Y) & AtMost(X, Y)"),
        ("X is not less than Y and X \\= Y", "AtLeast(X, Y) & NotEqual(X, Y)"),
        ("X is different from Y and X are Y", "NotEqual(X, Y) & Equal(X, Y)"),
        ("g is known and g is unknown and g is not unknown", "Known($g) & Unknown($g) & Known($g)"),
        ("Z is included in X and [a] does not include Z", "Includes(X, Z) & Excludes([a], Z)"),
    ]);
}

#[test]
fn not_binds_tighter_than_and_and_that_than_or() {
    conditions(&[
        ("[ not q(X) and q(Y) or r ]", "Or[Not(Fact:q(X)) & Fact:q(Y)][Fact:r()]"),
        ("(X + 1) * 2 > Y and (q(X) and q(Y))", "Greater(((X Add 1) Multiply 2), Y) & Fact:q(X) & Fact:q(Y)"),
        ("every [ q(Z) ] satisfies [ Z > X ]", "Not(Fact:q(Z), Not(Greater(Z, X)))"),
        (
            "not Z is a cup whose size > 1 and whose owner is X",
            "Not(IsA:cup(Z), Greater(Z.size, 1), Equal(Z.owner, X))",
        ),
        ("N is the sum of Z for [ q(Z) ] + 1", "Equal(N, (Sum(Fact:q(Z), Z) Add 1))"),
    ]);
}

#[test]
fn another_differs_only_from_instances_in_scope() {
    conditions(&[(
        "A is a cup and not B is a cup and C is another cup",
        "IsA:cup(A) & Not(IsA:cup(B)) & IsA:cup(C) & NotEqual(C, A)",
    )]);
}

#[test]
fn a_frame_may_be_computed() {
    conditions(&[("X is a Y", "Or[Equal(FrameOf(X), Y)][KindOf(FrameOf(X), Y)]")]);
    directives(&[("K is cup and X is a new K called n whose size is 1", "Equal(K, cup) & Create(K, n, 1, X)")]);
}

#[test]
fn the_longest_template_wins() {
    conditions(&[
        ("X likes Y and X likes Y very much", "Fact:likes(X, Y) & Fact:adores(X, Y)"),
        ("the X does not like Y + 1", "Not(Fact:likes(X, (Y Add 1)))"),
        ("X's owner is dry and task X is on focus", "Fact:is_dry(X.owner) & Fact:on_focus(X)"),
        ("X is dry(1)", "Equal(X, dry(1))"),
        ("[X, Y] likes event f(Y)", "Fact:likes([X, Y], event(f(Y)))"),
    ]);
    directives(&[
        ("add 1 to the shelf and add 1 to g", "Call:stow(1) & Add(global, g, 1)"),
        ("remember that a does not like b", "Forget:likes(a, b)"),
    ]);
}

#[test]
fn a_template_for_a_function_binds_tighter_than_arithmetic() {
    values(&[
        ("the square of 2 + the square of 3", "(@square(2) Add @square(3))"),
        ("1 + 2 doubled * 3", "(1 Add (@doubled(2) Multiply 3))"),
    ]);
}

#[test]
fn a_synonym_is_one_value_and_may_be_a_place() {
    directives(&[("level becomes brim * 2", "Becomes(mug, size, ((3 Add 1) Multiply 2))")]);
    let program = checked("p(1) . synonym total the sum of X for [ p(X) ] . do X is 5 and echo(total) .").program;
    assert_eq!(last_do(&program), "Equal(X, 5) & Echo(Sum(Fact:p(_X#1), _X#1))");
}

#[test]
fn a_definition_hides_a_built_in() {
    let text = "function abs(X) = X . action echo(X) ; do write(X) . action destroy(X) ; do write(X) .";
    let program = checked(&format!("{text} do echo(abs(1)) and destroy(sign(1, 2)) .")).program;
    assert_eq!(last_do(&program), "Call:echo(@abs(1)) & Call:destroy(sign(1, 2))");
}

#[test]
fn free_text_keeps_its_punctuation() {
    let because = |ending: &str| {
        let rule = checked(&format!("rule r if p(N) then echo(N) {ending}")).program.rules["r"].clone();
        (rule.because.unwrap(), rule.score.map(|score| Notation(&rule.variables).value(&score)))
    };
    assert_eq!(because("because it's 50% off, e.g. today. Hurry ."), ("it's 50% off, e.g. today. Hurry".into(), None));
    assert_eq!(
        because("; because the score is % why\n high score N ."),
        ("the score is high".into(), Some("N".into()))
    );
    assert_eq!(because("because 'a. b' ; score 2."), ("a. b".into(), Some("2".into())));
    let program =
        checked("group g a, 2 . question q It's late. Tea; or not? ;\n choose one of g ; because we're out.").program;
    let question = &program.questions["q"];
    assert_eq!((&*question.text, question.because.as_deref()), ("It's late. Tea; or not?", Some("we're out")));
    assert_eq!(question.expects, Expects::OneOf(vec![Expr::Name("a".into()), Expr::Int(2)]));
}

#[test]
fn text_from_a_word_processor_means_the_same() {
    let typed =
        checked("\u{feff}frame t ;\r\n\tdefault\u{a0}n is 2 . // note\r\ndo echo(t’s n, ‘a\r\nb’) .\u{1a}").program;
    assert_eq!(last_do(&typed), "Echo(t.n, a\nb)");
}

#[test]
fn rulesets_open_groups_and_take_extensions() {
    let rules: String = ["a", "b", "c", "d"].map(|name| format!("rule {name} always do nl . ")).concat();
    let text = "group g b, h . group h a, g . ruleset s contains g, a . extend ruleset s with d before a .";
    let program = checked(&format!("{rules}{text} ruleset rest contains all other rules .")).program;
    assert_eq!((&program.rulesets["s"].rules, &program.rulesets["rest"].rules), (&vec![1, 3, 0], &vec![2]));
}

#[test]
fn parents_stand_before_children_and_globals_merge() {
    let program =
        checked("frame b is a kind of a . frame a . frame global ; slots x . frame global ; slots y . do z := 1 .")
            .program;
    assert!(program.frames.keys().map(|name| &**name).eq(["global", "a", "b"]));
    assert!(program.frames["global"].slots.keys().map(|name| &**name).eq(["x", "y", "z"]));
}

#[test]
fn relations_know_their_effects_and_cycles() {
    let text = "relation a(X) if b(X) . relation b(X) if p(X) or a(X) . relation c(X) if d(X) . relation d(X) if a(X) and nl .";
    let relations = checked(text).program.relations;
    let marks: Vec<_> = relations.values().map(|relation| (relation.has_effects, relation.cycle)).collect();
    assert_eq!(marks, [(false, Some(0)), (false, Some(0)), (true, None), (true, None)]);
}

#[test]
fn a_fingerprint_ignores_layout_but_not_meaning() {
    let print = |text: &str| checked(text).program.rules["r"].fingerprint;
    let plain = print("rule r if p(X) and X > 1 then echo(X) .");
    assert_eq!(plain, print("% why\nrule r\n if p( X ) and X is above 1\n then do echo(X)."));
    assert_ne!(plain, print("rule r if p(X) and X >= 1 then echo(X) ."));
}

#[test]
fn a_used_file_stands_in_place_of_its_use_and_is_read_once() {
    let main = Source::new("main", "a . use 'other' . c . use 'other' . do x likes y .");
    let other = Source::new("other", "use 'main' . b . template likes ^ likes ^ . action A likes B ; do echo(A, B) .");
    let mut reader = |_: &str, path: &str| Ok(if path == "main" { main.clone() } else { other.clone() });
    let program = load(std::slice::from_ref(&main), &Environment::default(), &mut reader).unwrap().program;
    assert_eq!(Notation(&[]).goals(&program.contents), "Remember:a() & Remember:b() & Remember:c()");
}

#[test]
fn supplied_columns_and_globals_count_as_declared() {
    let text = "frame row . do for every R is a row whose price > limit do echo(R) end for .";
    assert_eq!(errors(text), ["no slot `price` in frame `row`"]);
    let supplied = vec![("row".into(), vec!["price".into()])];
    let program =
        load_in(&Environment { supplied, globals: vec!["limit".into()], ..Environment::default() }, text).program;
    assert_eq!(last_do(&program), "ForEvery[IsA:row(R) & Greater(R.price, $limit)][Echo(R)]");
}

#[test]
fn what_only_resembles_a_fault_is_accepted() {
    for text in [
        "rule r if move(X, Y) and not wins(Y) then conclude that wins(X) .",
        "frame a ; default x is its y and default y is 1 . frame b is a kind of a ; default y is its x and default x is 2 .",
        "relation same(X, X) . do same(New, 1 + 1) and echo(New) .",
        "relation pick(X) if p(X) . relation pick(X) if fail . do pick(Y) and echo(Y) .",
        "action infer ; do conclude that p . rule r always do infer .",
    ] {
        assert_eq!(errors(text), [""; 0], "{text}");
    }
}
