//! Arithmetic and the built-in functions.

use stagecue_engine::ir::Builtin;
use stagecue_engine::{Error, Session};

use crate::{compile, error_of, output_of, play};

const WORLD: &str = "frame pet . instance rex is a pet . rule idle if 1 > 2 then nl . ruleset idle contains idle .";

const VALUES: &[(&str, &str)] = &[
    ("7 / 2, 6 / 2, 6.0 / 2, -7 mod 3, 7 mod -3, 7.5 mod 2", "3.5 3 3.0 2 -2 1.5"),
    ("2 to the power of 10, 2 to the power of -1, -2 to the power of 2", "1024 0.5 4"),
    ("1 + 2 * 3 - 4, 10 - 3 - 2, 2 times 3 plus 1, 0.1 + 0.2", "3 5 7 0.30000000000000004"),
    ("(-9223372036854775807 - 1) mod -1, 9007199254740993 / 1", "0 9007199254740993"),
    ("abs(-3), abs(-2.5), sign(-4), sign(0)", "3 2.5 -1 0"),
    (
        "min(3, 1.5, 2), max([3, 9, 2]), min(pear, apple), max(9007199254740993, 9007199254740992.0)",
        "1.5 9 apple 9007199254740993",
    ),
    ("floor(-2.5), ceiling(-2.5), truncate(-2.7), round(2.5), round(-2.5), round(3.14159, 2)", "-3 -2 -2 3 -3 3.14"),
    ("sqrt(2.25), exp(0), ln(1), sin(0), cos(0), tan(0), atan2(0, 1)", "1.5 1.0 0.0 0.0 1.0 0.0 0.0"),
    ("random(1)", "0"),
    ("length([a, [b, c]]), length(nothing), length('café')", "2 0 4"),
    ("nth([a, b], 2), first_of([a, b]), last_of([a, b]), rest_of([a, b]), rest_of([a])", "b a b [b] nothing"),
    ("append([a], nothing, [b, a]), reverse([1, 2, 3])", "[a, b, a] [3, 2, 1]"),
    ("sort([f(1), [2], b, 10, a, 9.5, [1, 5]])", "[9.5, 10, a, b, [1, 5], [2], f(1)]"),
    ("distinct([2, 1, 2.0]), without([1, 2, 3, 2], [2]), intersection([3, 1, 2], [2, 3])", "[2, 1] [1, 3] [3, 2]"),
    ("numbers_from(2, 4), numbers_from(2, 1)", "[2, 3, 4] nothing"),
    ("index_of([a, b], b), index_of([a], z), index_of('éclair', air)", "2 0 4"),
    ("slice([a, b, c], 2, 3), slice('éclair', 1, 2), slice([a, b], 2, 9)", "[b, c] éc [b]"),
    ("concat(a, 1, 2.0, [x]), uppercase('café'), lowercase('ÉA'), trim('  a b ')", "a12.0[x] CAFÉ éa a b"),
    ("split_text('a,b', ','), join_text([a, 1], '-'), replace_text(banana, an, o)", "[a, b] a-1 booa"),
    ("with_decimals(12.5, 2), with_decimals(1.005, 2), with_decimals(3, 0)", "12.50 1.01 3"),
    (
        "days_between('2024-02-27', '2024-03-01'), add_days('2024-02-27', 3), weekday('2024-02-29')",
        "3 2024-03-01 thursday",
    ),
    ("to_number('12') + 1, to_number('-1.5')", "13 -1.5"),
    ("type_of(1.5), type_of(a), type_of(Stray), type_of([]), type_of(f(1))", "number name instance list term"),
    ("frame_of(rex), definitions_of(idle)", "pet [rule, ruleset]"),
    ("term_name(f(1)), term_name(f), term_arguments(f(1, 2)), make_term(f, [1])", "f f [1, 2] f(1)"),
    ("the sum of X for [ [0.1, 0.2, 0.3] includes X ], the average of X for [ [1, 2] includes X ]", "0.6 1.5"),
];

#[test]
fn each_gives_its_value() {
    let wrong = VALUES.iter().filter_map(|(values, expected)| {
        let got = output_of(&format!("{WORLD} do Stray is a new pet and echo({values}) ."));
        (got != *expected).then(|| format!("{values} is {got}, not {expected}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
    for name in Builtin::ALL.iter().map(|function| function.name()) {
        assert!(VALUES.iter().any(|(values, _)| values.contains(&format!("{name}("))), "{name} is not tested");
    }
}

#[test]
fn what_is_not_there_is_unknown() {
    for value in
        ["nth([a], 0)", "nth([a], 2)", "first_of(nothing)", "to_number(ten)", "to_number(inf)", "frame_of(ten)"]
    {
        assert_eq!(output_of(&format!("do if {value} is unknown then echo(yes) end if .")), "yes", "{value}");
    }
}

#[test]
fn what_has_no_value_is_an_error() {
    for value in [
        "1 / X",
        "1.5 mod X",
        "X to the power of -1",
        "2 to the power of (X + 63)",
        "9223372036854775807 + (X + 1)",
        "abs(X - 9223372036854775807 - 1)",
        "(X - 9223372036854775807 - 1) / -1",
        "exp(X + 1000)",
        "floor(exp(X + 100))",
        "sqrt(X - 1)",
        "ln(X)",
        "random(X)",
        "min(X, a)",
        "reverse(X)",
    ] {
        assert!(!error_of(&format!("do X is 0 and echo({value}) .")).message.is_empty());
    }
}

#[test]
fn no_arguments_make_a_function_panic() {
    let odd =
        "[0, -1, 2.5, 9223372036854775807, -9223372036854775807 - 1, exp(700), '', 'é', rex, nothing, [1, a], f(1)]";
    for function in Builtin::ALL {
        for count in function.arity().take_while(|count| *count <= 3) {
            let variables = ["A", "B", "C"][..count].join(", ");
            let call = format!("action try({variables}) ; do echo({}({variables})) .", function.name());
            let mut session =
                compile(&format!("{WORLD} {call} frame global ; default odd is {odd} .")).session().unwrap();
            let odd = session.global("odd").unwrap().as_list().unwrap().to_vec();
            for choice in 0..odd.len().pow(count as u32) {
                let arguments: Vec<_> =
                    (0..count as u32).map(|n| odd[choice / odd.len().pow(n) % odd.len()].clone()).collect();
                assert!(matches!(session.call("try", &arguments), Ok(()) | Err(Error::Run(_))));
            }
        }
    }
}

#[test]
fn random_numbers_follow_the_seed_and_cover_their_range() {
    let program = compile("do for I from 1 to 200 do write(random(6)) end for .");
    let throws = |seed| {
        let mut session = Session::new(&program).unwrap();
        session.set_seed(seed);
        play(&mut session).unwrap();
        session.take_output()
    };
    assert_eq!(throws(1), throws(1));
    assert_ne!(throws(1), throws(2));
    assert_eq!(throws(1).chars().collect::<std::collections::BTreeSet<_>>().into_iter().collect::<String>(), "012345");
}
