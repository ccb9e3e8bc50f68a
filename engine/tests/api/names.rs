use stagecue_engine::{Error, Program, Value};

use crate::{error, session};

const SHOP: &str = "
    frame order ; slots total .
    instance first is an order .
    rule ship if wanted(X) then remember that shipped(X) .";

#[test]
fn a_misspelt_fact_is_an_error_wherever_it_is_named() {
    let (mut session, row) = (session(SHOP), ["bolt".into()]);
    let outcomes = [
        session.remember("wantde", &row),
        session.forget("wantde", &row),
        session.loader("wantde", &["part"]).map(drop),
        session.try_facts("wantde", 1).map(drop),
    ];
    for outcome in outcomes {
        assert!(matches!(outcome, Err(Error::Invalid(message)) if message.contains("did you mean `wanted`?")));
    }
    assert_eq!(error(session.remember("wanted", &[])), "the fact `wanted` takes 1 argument, not 0");
    assert_eq!(error(session.try_facts("shipped", 2)), "the fact `shipped` takes 1 argument, not 2");
    assert_eq!(session.predicates().len(), 2);
}

#[test]
fn the_host_may_keep_facts_of_its_own() {
    let program = Program::builder().source(SHOP).supplies("wasted", &["part"]).compile().unwrap();
    let (mut session, row) = (program.session().unwrap(), ["bolt".into()]);
    for fact in ["wasted", "in_stock"] {
        assert!(session.try_facts(fact, 1).unwrap().is_empty());
        session.remember(fact, &row).unwrap();
        assert_eq!(session.try_facts(fact, 1).unwrap(), std::slice::from_ref(&row));
    }
}

#[test]
fn a_misspelt_frame_is_an_error() {
    let mut session = session(SHOP);
    assert_eq!(error(session.try_instances("ordre")), "there is no frame `ordre`; did you mean `order`?");
    assert!(error(session.loader("orders", &["total"]).map(drop)).contains("did you mean `order`?"));
    assert_eq!(session.try_instances("order").unwrap(), ["first".into()]);
}

#[test]
fn a_misspelt_owner_is_an_error_and_one_that_has_gone_has_no_values() {
    let mut session = session(SHOP);
    let expected = "there is no instance `frist`; did you mean `first`?";
    assert_eq!(error(session.get(&"frist".into(), "total")), expected);
    assert_eq!(error(session.read::<serde_json::Value>(&"frist".into())), expected);
    assert!(session.set(&"frist".into(), "total", 1).is_err());

    let gone = session.create("order", Some("firsts"), &[("total", 1.into())]).unwrap();
    session.destroy(&gone).unwrap();
    assert_eq!(session.get(&gone, "total").unwrap(), Value::Unknown);
}
