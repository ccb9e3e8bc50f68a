//! Whatever a host passes, in whatever order and from wherever, it gets an answer or an error.

use std::collections::VecDeque;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use stagecue_engine::{Checkpoint, Error, Program, Session, Value};

use crate::{error, session};

const RULES: &str = "
    frame global ; default n is 0 .
    frame thing ; slots link, tags ; default size is 1 and default double is its size * 2 .
    frame box is a kind of thing .
    instance first is a box ; size is 2 and link is second .
    instance second is a thing .
    edge(first, second) .
    question colour Which colour? ; choose one of red, green .
    relation path(A, B) if edge(A, B) .
    relation path(A, C) if edge(A, B) and path(B, C) .
    action grow(T) ; do add 1 to T's size and host and echo(T's size) .
    launch born when T is a new box then host and T's tags becomes [fresh] .
    constraint small when T's size changes to New then check that New < 50 otherwise host .
    demon relinked when T's link changes then host and add 1 to n .
    rule linked if T is a thing and T's link's size is S then host and conclude that near(T, S) .
    rule lonely if T is a thing and not edge(T, _) then host and echo(T's double) .
    rule total if Sum is the sum of T's size for [ T is a box ] then n becomes Sum and host ; score Sum .
    rule far if path(first, X) and echoed(X) is Y then for every B is a box do host and echo(B's size, Y) end for .
    ruleset main contains all rules ; update ruleset by cyclic rotation of rules .
    do host and invoke ruleset main .
    test short ; do host and restart .";

const WORDS: &[&str] = &[
    "thing", "box", "global", "first", "second", "third", "size", "double", "link", "tags", "n", "edge", "near",
    "path", "grow", "host", "main", "short", "colour", "linked", "", "#", "box#1", "é\0",
];

const TEXTS: &[&str] = &[
    "T is a thing and T's size is S",
    "path(X, Y) and not near(X, _)",
    "X is box#1 and X's double > 0",
    "colour is C",
    "for every T is a thing do destroy T and host end for",
    "X is a new box whose link is first and X's link becomes X",
    "thing's size becomes 7 and invoke ruleset main",
    "forget edge(_, _) and host and halt",
    "restart",
];

/// The words of the rules and of the texts, from which near-programs are dealt.
fn token() -> impl Strategy<Value = &'static str> {
    select(TEXTS.iter().chain([&RULES]).flat_map(|text| text.split_whitespace()).collect::<Vec<_>>())
}

/// A valid text with some of its words replaced.
fn damaged(text: &'static str) -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), prop_oneof![4 => token().prop_map(String::from), 1 => ".{0,3}"]), 0..3)
        .prop_map(move |edits| {
            let mut words: Vec<String> = text.split_whitespace().map(String::from).collect();
            edits.into_iter().for_each(|(place, word)| *place.get_mut(&mut words) = word);
            words.join(" ")
        })
}

fn word() -> impl Strategy<Value = &'static str> {
    select(WORDS)
}

fn owner() -> impl Strategy<Value = Value> {
    let instance = |(frame, serial): (&str, u64)| Value::Instance { frame: frame.into(), serial };
    prop_oneof![
        select(&WORDS[..6]).prop_map(Value::from),
        (select(&WORDS[..4]), select(&[0, 1, 1, 2, 3, u64::MAX][..])).prop_map(instance),
    ]
}

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        4 => owner(),
        4 => (0..5_i64).prop_map(Value::Int),
        1 => word().prop_map(Value::from),
        1 => Just(Value::Unknown),
        1 => select(&[i64::MIN, i64::MAX, 1 << 62, -1][..]).prop_map(Value::Int),
        1 => select(&[f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE, -0.0, 1.0, 2.5][..]).prop_map(Value::Float),
    ];
    let nested = leaf.clone().prop_recursive(3, 8, 3, |inner| {
        let items = prop::collection::vec(inner, 0..3);
        prop_oneof![
            items.clone().prop_map(Value::List),
            (word(), items).prop_map(|(it, items)| Value::Term(it.into(), items))
        ]
    });
    prop_oneof![3 => leaf, 1 => nested]
}

/// One call of a public method, with more arguments than any needs.
#[derive(Clone, Debug)]
struct Call {
    method: usize,
    frame: &'static str,
    slot: &'static str,
    word: &'static str,
    owner: Value,
    value: Value,
    text: String,
}

type Method = fn(&mut Session, &Call) -> Result<(), Error>;

#[allow(clippy::unit_arg, reason = "one line for each method")]
const METHODS: &[Method] = &[
    |it, call| it.get(&call.owner, call.word).map(drop),
    |it, call| it.set(&call.owner, call.slot, &call.value),
    |it, call| it.set(&call.value, call.word, &call.owner),
    |it, call| it.global(call.word).map(drop),
    |it, call| it.set_global(call.word, &call.value),
    |it, call| it.create(call.frame, None, &[(call.slot, call.value.clone())]).map(drop),
    |it, call| it.create(call.frame, Some(call.word), &[]).map(drop),
    |it, call| it.destroy(&call.owner),
    |it, call| it.destroy(&call.value),
    |it, call| it.remember("edge", &[call.owner.clone(), call.value.clone()]),
    |it, call| it.remember(call.word, call.value.as_list().unwrap_or_default()),
    |it, call| it.forget(call.word, &[call.owner.clone(), call.value.clone()]),
    |it, call| it.loader(call.word, &[call.slot, call.word])?.add(&[call.value.clone(), call.owner.clone()]),
    |it, call| it.insert(call.frame, &std::collections::BTreeMap::from([(call.slot, &call.value)])).map(drop),
    |it, call| it.update(&call.owner, &std::collections::BTreeMap::from([(call.slot, &call.value)])),
    |it, call| it.read::<serde_json::Value>(&call.owner).map(drop),
    |it, call| it.slots(&call.value).map(drop),
    |it, call| Ok(drop((it.instances(call.word), it.facts(call.word, 2), it.frame_of(&call.value), it.predicates()))),
    |it, _| it.run(None).map(drop),
    |it, _| it.run_for(Some("main"), 2).map(drop),
    |it, call| it.run_for(Some(call.word), 0).map(drop),
    |it, _| it.run_main(),
    |it, _| it.populate().and_then(|()| it.finish_loading()),
    |it, call| it.run_test(call.word),
    |it, call| it.call(call.word, &[call.owner.clone(), call.value.clone()]),
    |it, call| it.call("grow", std::slice::from_ref(&call.owner)),
    |it, call| it.execute(&*call.text),
    |it, call| it.query(&*call.text).map(drop),
    |it, call| {
        it.select::<Vec<Value>>(&it.program().prepare(&*call.text, &["X"])?, std::slice::from_ref(&call.value))
            .map(drop)
    },
    |it, _| it.clone().run(None).map(drop),
    |it, _| Ok(it.start_profile()),
    |it, _| Ok(it.listen(|event| drop(serde_json::to_string(event).unwrap()))),
    |it, _| Ok(it.remote().pause()),
    |it, _| Ok(it.remote().interrupt()),
    |it, call| {
        let answer = call.value.clone();
        it.on_question(move |_, _| Ok(answer.clone()));
        it.query("colour is C").map(drop)
    },
    |it, call| it.agenda(None, 9).and_then(|_| it.unfired(call.word, 9)).map(drop),
    |it, _| it.checkpoint().map(|checkpoint| it.set_host(checkpoint)),
    |it, _| it.clone().checkpoint().map(|foreign| it.set_host(foreign)),
    |it, _| it.host::<Checkpoint>().cloned().map_or(Ok(()), |checkpoint| it.rewind(&checkpoint)),
    |it, _| it.host::<Checkpoint>().cloned().map_or(Ok(()), |checkpoint| it.changes_since(&checkpoint).map(drop)),
    |it, _| it.save().and_then(|saved| it.restore(&saved)),
    |it, _| it.reload(&compile(&RULES.replace("slots link, tags", "slots tags, link").replace("* 2", "* 3"))?),
    // Enough garbage for a collection, which frees whatever the engine has failed to hold on to.
    |it, _| it.set_global("n", "x".repeat(200_000)).and_then(|()| it.set_global("n", 0)),
];

fn call() -> impl Strategy<Value = Call> {
    let text = select(TEXTS).prop_flat_map(damaged);
    (0..METHODS.len(), select(&WORDS[..4]), select(&WORDS[6..10]), word(), owner(), value(), text).prop_map(
        |(method, frame, slot, word, owner, value, text)| Call { method, frame, slot, word, owner, value, text },
    )
}

/// Makes the next call in the session's queue. The rules' `host` does too, so calls are made inside one another.
fn make_next_call(session: &mut Session) -> Option<Result<(), Error>> {
    let call = session.host_mut::<VecDeque<Call>>()?.pop_front()?;
    Some(METHODS[call.method](session, &call))
}

fn compile(rules: &str) -> Result<Program, Error> {
    Program::builder()
        .source(rules)
        .function("echoed", 1, |given| Ok(if given[0] == "third".into() { f64::NAN.into() } else { given[0].clone() }))
        .procedure("host", 0, |it, _| {
            make_next_call(it).filter(|it| matches!(it, Err(Error::Failed))).unwrap_or(Ok(()))
        })
        .compile()
}

fn play(rules: &str, calls: Vec<Call>) -> Result<Session, Error> {
    let mut session = compile(rules)?.session()?;
    session.set_max_firings(200);
    session.set_host(VecDeque::from(calls));
    while let Some(outcome) = make_next_call(&mut session) {
        assert!(outcome.err().is_none_or(|error| !error.to_string().is_empty()));
    }
    Ok(session)
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_session_outlives_any_calls(calls in prop::collection::vec(call(), 0..40)) {
        let mut session = play(RULES, calls).unwrap();
        session.remote().cancel();
        let probe = session.create("thing", None, &[("size", 21.into())]).unwrap();
        let found = session.query("T is a thing whose size is 21").unwrap();
        prop_assert_eq!(found.rows.last(), Some(&vec![probe]));
    }

    #[test]
    fn a_damaged_save_is_restored_or_changes_nothing(
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), select(&["0", "1", "7", "4294967295", "18446744073709551615", "null", ""][..])), 1..3),
        calls in prop::collection::vec(call(), 0..10),
    ) {
        let mut session = play(RULES, Vec::new()).unwrap();
        session.execute("B is a new box whose link is first").and_then(|()| session.run_for(Some("main"), 5)).unwrap();
        let before = serde_json::to_string(&session.save().unwrap()).unwrap();
        let mut json = before.clone();
        for (place, other, number) in edits {
            let words: Vec<_> = json.split(['[', ']', '{', '}', ',', ':']).filter(|word| !word.is_empty()).collect();
            let (old, new) = (*place.get(&words), if number.is_empty() { *other.get(&words) } else { number }.to_owned());
            let start = old.as_ptr().addr() - json.as_ptr().addr();
            json.replace_range(start..start + old.len(), &new);
        }
        if serde_json::from_str(&json).is_ok_and(|saved| session.restore(&saved).is_err()) {
            prop_assert_eq!(serde_json::to_string(&session.save().unwrap()).unwrap(), before);
        }
        session.set_host(VecDeque::from(calls));
        while make_next_call(&mut session).is_some() {}
    }

    #[test]
    fn damaged_rules_run_or_get_an_error_with_a_place(rules in damaged(RULES), calls in prop::collection::vec(call(), 0..20)) {
        if let Err(Error::Load(errors)) = play(&rules, calls) {
            prop_assert!(!errors.is_empty() && errors.iter().all(|error| !error.labels.is_empty()));
        }
    }
}

#[test]
fn a_value_past_the_limits_is_refused_and_one_within_them_is_kept() {
    let nested = |depth| (0..depth).fold(Value::from(1), |inner, _| vec![inner].into());
    let mut session = session("frame global ; slots n .");
    session.set_global("n", nested(1000)).unwrap();
    assert!(error(session.set_global("n", nested(1001))).contains("nest at most 1000"));
    assert!(error(Value::of(&nested(1000))).contains("nest at most"));
    assert!(error(session.set_global("n", f64::NAN)).contains("finite"));
    assert!(error(session.set_global("n", vec![Value::Unknown])).contains("unknown"));
    assert_eq!(session.global("n").unwrap(), nested(1000));
}

#[test]
fn a_destroyed_instance_has_no_slots_however_long_ago_it_went() {
    let mut session = session("frame thing ; default size is 1 .");
    let stale = session.create("thing", None, &[]).unwrap();
    session.destroy(&stale).unwrap();
    for _ in 0..20_000 {
        let other = session.create("thing", None, &[]).unwrap();
        assert_eq!(session.get(&stale, "size").unwrap(), Value::Unknown);
        assert!(session.set(&stale, "size", 2).is_err());
        session.destroy(&stale).unwrap();
        assert_eq!(session.instances("thing"), std::slice::from_ref(&other));
        session.destroy(&other).unwrap();
    }
}
