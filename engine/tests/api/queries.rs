use serde::Deserialize;
use stagecue_engine::{Error, Program, Value};

use crate::{error, session};

const STOCK: &str = "
    frame part ; slots price, bin .
    instance bolt is a part ; price is 2 and bin is north .
    instance gear is a part ; price is 30 and bin is north .
    instance axle is a part ; price is 45.5 and bin is south .";

#[test]
fn a_prepared_query_follows_its_arguments_and_the_blackboard() {
    let mut session = session(STOCK);
    let query =
        session.program().prepare("P is a part whose bin is Bin and P's price > Least", &["Bin", "Least"]).unwrap();
    assert_eq!(session.select::<String>(&query, &["north".into(), 1.into()]).unwrap(), ["bolt", "gear"]);
    assert_eq!(session.select::<String>(&query, &["south".into(), 1.into()]).unwrap(), ["axle"]);
    session.set(&"bolt".into(), "bin", "south").unwrap();
    assert_eq!(session.select::<String>(&query, &["south".into(), 1.into()]).unwrap(), ["bolt", "axle"]);
    assert_eq!(session.find(&query, &["west".into(), 1.into()]).unwrap().variables, ["P".into()]);
}

#[test]
fn a_match_reads_as_a_struct_a_tuple_or_its_one_value() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Part {
        bin: String,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Row {
        unit_price: f64,
        part: Part,
    }
    let mut session = session(STOCK);
    let program = session.program().clone();
    let two = program.prepare("Part is a part whose price is UnitPrice and UnitPrice > 40", &[]).unwrap();
    let one = program.prepare("P is a part whose price > 40", &[]).unwrap();
    let south = || Part { bin: "south".into() };
    assert_eq!(session.select::<Row>(&two, &[]).unwrap(), [Row { unit_price: 45.5, part: south() }]);
    assert_eq!(session.select::<(Value, f32)>(&two, &[]).unwrap(), [("axle".into(), 45.5)]);
    assert_eq!(session.select::<Part>(&one, &[]).unwrap(), [south()]);
    assert_eq!(
        error(session.select::<Part>(&two, &[])),
        "`bin`: the query has no such variable; it binds Part, UnitPrice"
    );
}

#[test]
fn a_query_may_spell_what_its_program_does_not() {
    let program = Program::compile(STOCK).unwrap();
    let query = program.prepare("lent(P, Who) and P's bin is attic", &["Who"]).unwrap();
    for padding in [0, 3] {
        let mut session = program.session().unwrap();
        (0..padding).for_each(|it| session.remember(&format!("other{it}"), &[format!("name{it}").into()]).unwrap());
        session.execute("gear's bin becomes attic and remember lent(gear, ann) and remember lent(bolt, ann)").unwrap();
        assert_eq!(session.select::<String>(&query, &["ann".into()]).unwrap(), ["gear"]);
    }
}

#[test]
fn a_query_serves_a_session_of_a_later_program() {
    let query = Program::compile(STOCK).unwrap().prepare("P is a part whose bin is south", &[]).unwrap();
    let mut later = session(&format!("frame first ; slots a, b . {STOCK}"));
    assert_eq!(later.select::<String>(&query, &[]).unwrap(), ["axle"]);
    assert!(matches!(session("frame other .").find(&query, &[]), Err(Error::Load(_))));
}

#[test]
fn a_wrong_query_or_a_wrong_call_says_so() {
    let mut session = session(STOCK);
    let program = session.program().clone();
    let refusal = |text, given| error(program.prepare(text, given).map(drop));
    assert!(refusal("P is a part whose prise > 1", &[]).starts_with("<text>:1:19: no slot `prise`"));
    assert_eq!(refusal("P is a part whose bin is Bin", &["Bim"]), "the query makes no use of a variable `Bim`");
    let query = program.prepare("P is a part whose price > Least", &["Least"]).unwrap();
    assert_eq!(error(session.find(&query, &[])), "the query takes values for [Least], and is given 0");
    assert_eq!(error(session.find(&query, &[Value::Unknown])), "the query's `Least` is given no value");
    assert!(error(session.find(&query, &["cheap".into()])).contains("cannot order"));
}
