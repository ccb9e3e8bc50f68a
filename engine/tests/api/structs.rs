use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use stagecue_engine::{Error, Value};

use crate::{error, session};

const SHOP: &str = "
    frame customer ; slots tier, home, nickname .
    frame line ; slots price, count .
    frame order ; slots customer, lines, paid, shape, notes ; default discount is 0 .
    frame room ; default width is 2 and default depth is 3 and default area is its width * its depth .";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Tier {
    Basic,
    GoldPlus,
    #[serde(rename = "VIP")]
    Vip,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Circle(f32),
    Segment(i32, i32),
    Crate { width: u8, label: Option<char> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct GridPoint {
    x: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<i32>,
    z: i32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Customer {
    tier: Tier,
    home: GridPoint,
    nickname: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Line {
    price: f64,
    count: u32,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    customer: Customer,
    lines: Vec<Line>,
    paid: bool,
    shape: Vec<Shape>,
    notes: BTreeMap<String, (u8, bool)>,
}

fn order() -> Order {
    Order {
        customer: Customer { tier: Tier::GoldPlus, home: GridPoint { x: 1, y: None, z: -3 }, nickname: None },
        lines: vec![Line { price: 2.5, count: 4 }, Line { price: 1.0, count: 1 }],
        paid: true,
        shape: vec![Shape::Circle(0.1), Shape::Segment(1, 2), Shape::Crate { width: 3, label: None }],
        notes: [("Gift wrap".into(), (1, false))].into(),
    }
}

#[test]
fn a_struct_reads_back_as_it_went_in() {
    let mut session = session(SHOP);
    let handle = session.insert("order", &order()).unwrap();
    assert_eq!(session.read::<Order>(&handle).unwrap(), order());
}

#[test]
fn rules_see_a_struct_in_their_own_terms() {
    let mut session = session(SHOP);
    session.insert("order", &order()).unwrap();
    let show =
        "check [ O is an order ] and echo(O's customer's tier, O's customer's home, O's paid, O's shape, O's notes,
        the sum of (L's price * L's count) for [ O's lines includes L ])";
    session.execute(show).unwrap();
    assert_eq!(
        session.take_output(),
        "gold_plus grid_point(1, nothing, -3) true [circle(0.1), segment(1, 2), crate(3, nothing)] \
         [[Gift wrap, [1, false]]] 11.0\n"
    );
}

#[test]
fn variants_keep_a_name_that_is_not_camel_case() {
    assert_eq!(Value::of(&[Tier::Basic, Tier::Vip]).unwrap().to_string(), "[basic, VIP]");
    assert_eq!(Value::from("VIP").to::<Tier>().unwrap(), Tier::Vip);
    assert_eq!(Value::from("GoldPlus").to::<Tier>().unwrap(), Tier::GoldPlus);
}

#[test]
fn a_value_in_a_struct_stays_a_reference_or_a_term() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Held {
        customer: Value,
        shape: Value,
    }
    let mut session = session(SHOP);
    let customer = session.insert("customer", &json!({ "tier": "basic" })).unwrap();
    let shape = Value::Term("Odd one".into(), vec![customer.clone(), "customer#1".into(), vec![1.into()].into()]);
    let held = Held { customer, shape };
    let handle = session.insert("order", &held).unwrap();
    assert_eq!(session.read::<Held>(&handle).unwrap(), held);
    assert_eq!(session.query("O is an order and O's customer's tier is basic").unwrap().rows.len(), 1);
    assert_eq!(serde_json::to_value(&held).unwrap()["shape"], "Odd one(customer#1, customer#1, [1])");
}

#[test]
fn json_goes_in_and_comes_out() {
    let mut session = session(SHOP);
    let handle = session.insert_named("order", "first", &json!({ "paid": false, "notes": [1, 2.5, "x"] })).unwrap();
    assert_eq!(handle, "first".into());
    let read: serde_json::Value = session.read(&handle).unwrap();
    assert_eq!(read, json!({ "paid": false, "notes": [1, 2.5, "x"], "discount": 0 }));
    assert_eq!(serde_json::from_str::<Value>("[1, true]").unwrap().to_string(), "[1, true]");
}

#[test]
fn an_update_leaves_an_unchanged_slot_following_its_formula() {
    #[derive(Serialize, Deserialize)]
    struct Room {
        width: Option<u32>,
        area: u32,
    }
    let mut session = session(SHOP);
    let handle = session.create("room", None, &[]).unwrap();
    let room = Room { width: Some(10), ..session.read(&handle).unwrap() };
    session.update(&handle, &room).unwrap();
    assert_eq!(session.read::<Room>(&handle).unwrap().area, 30);
    session.update(&handle, &json!({ "width": null })).unwrap();
    assert_eq!(session.read::<Room>(&handle).unwrap().area, 6);
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Parcel {
    tags: Option<Vec<String>>,
    sizes: Option<BTreeMap<String, u8>>,
    courier: Option<String>,
}

#[test]
fn an_empty_collection_and_none_stay_apart() {
    let mut session = session("frame parcel ; slots tags, courier ; default sizes is nothing .");
    let empty = Parcel { tags: Some(Vec::new()), sizes: Some(BTreeMap::new()), courier: None };
    let handle = session.insert("parcel", &empty).unwrap();
    assert_eq!(session.read::<Parcel>(&handle).unwrap(), empty);
    session.update(&handle, &Parcel::default()).unwrap();
    assert_eq!(session.read::<Parcel>(&handle).unwrap(), Parcel::default());
}

#[test]
fn writing_back_what_was_read_does_not_bring_a_default_back() {
    let mut session = session(
        "frame parcel ; slots sizes ; default tags is [fragile] and default courier is bob .
         instance lost is a parcel ; tags is nothing and courier is nobody .",
    );
    let parcel: Parcel = session.read(&"lost".into()).unwrap();
    assert_eq!(parcel, Parcel { tags: Some(Vec::new()), ..Parcel::default() });
    session.update(&"lost".into(), &parcel).unwrap();
    assert_eq!(session.query("P is a parcel whose tags is nothing and P's courier is nobody").unwrap().rows.len(), 1);
}

#[test]
fn an_update_wakes_only_the_rules_that_read_what_changed() {
    let mut session = session(&format!("{SHOP} rule dear if L is a line whose price > 1 then echo(L's price) ."));
    let line = session.insert("line", &Line { price: 2.0, count: 1 }).unwrap();
    let mut firings = vec![session.run(None).unwrap().firings];
    for (price, count) in [(2.0, 5), (3.0, 5)] {
        session.update(&line, &Line { price, count }).unwrap();
        firings.push(session.run(None).unwrap().firings);
    }
    assert_eq!(firings, [1, 0, 1]);
}

#[test]
fn the_globals_are_a_struct_too() {
    let mut session = session("frame global ; default price is 1.5 and default count is 2 .");
    session.update(&"global".into(), &json!({ "count": 7 })).unwrap();
    assert_eq!(session.read::<Line>(&"global".into()).unwrap(), Line { price: 1.5, count: 7 });
}

#[test]
fn a_misspelt_slot_is_an_error_that_changes_nothing() {
    #[derive(Debug, Serialize, Deserialize)]
    struct Misspelt {
        prise: Option<f64>,
    }
    #[derive(Serialize)]
    struct Outer {
        lines: [Line; 1],
        payed: bool,
    }
    let mut session = session(SHOP);
    let line = session.insert("line", &Line { price: 1.0, count: 1 }).unwrap();
    let expected = "no slot `prise` in frame `line`; did you mean `price`?";
    assert_eq!(error(session.insert("line", &Misspelt { prise: None })), expected);
    assert_eq!(error(session.update(&line, &json!({ "count": 9, "prise": 2 }))), expected);
    assert_eq!(error(session.read::<Misspelt>(&line)), expected);
    assert_eq!(error(session.get(&line, "prise")), expected);
    assert_eq!(error(session.set(&line, "prise", 1)), expected);
    assert_eq!(error(session.create("line", None, &[("prise", 1.into())])), expected);
    assert!(session.insert("order", &Outer { lines: [Line { price: 1.0, count: 1 }], payed: true }).is_err());
    assert_eq!(error(session.insert("ordre", &order())), "there is no frame `ordre`; did you mean `order`?");
    assert_eq!(session.instances("line"), std::slice::from_ref(&line));
    assert_eq!(session.get(&line, "count").unwrap(), 1.into());
}

#[test]
fn a_slot_gained_at_run_time_can_be_read_and_written() {
    let mut session = session(SHOP);
    session.loader("line", &["colour"]).unwrap().add(&["red".into()]).unwrap();
    let line = session.instances("line").remove(0);
    session.set(&line, "colour", "blue").unwrap();
    assert_eq!(session.get(&line, "colour").unwrap(), "blue".into());
}

#[test]
fn a_mismatch_names_the_way_to_it() {
    let mut session = session(SHOP);
    let handle = session.insert("order", &order()).unwrap();
    let line = session.instances("line").remove(1);
    for (count, expected) in [
        (Value::from("many"), "expected u32, and found the name `many`"),
        (1.5.into(), "expected u32, and found the number 1.5"),
        ((-1).into(), "invalid value: integer `-1`, expected u32"),
        (Value::Unknown, "there is no value; give it one, or make the field an `Option`"),
    ] {
        session.set(&line, "count", count).unwrap();
        let Err(Error::Mismatch { path, message }) = session.read::<Order>(&handle) else { panic!("{expected}") };
        assert_eq!((&*path, &*message), ("lines.1.count", expected));
    }
    session.destroy(&line).unwrap();
    assert!(error(session.read::<Order>(&handle)).ends_with("`line#2`, which has been destroyed"));
    assert_eq!(error(session.read::<Line>(&line)), "there is no instance `line#2`");
}

#[test]
fn data_that_rules_cannot_hold_is_refused() {
    let mut session = session(SHOP);
    let lines = vec![Line { price: f64::NAN, count: 1 }];
    let refusal = error(session.insert("order", &Order { lines, ..order() }));
    assert_eq!(refusal, "`lines.0.price`: a number must be finite, and NaN is not");
    assert!(error(session.insert("line", &json!({ "count": u64::MAX }))).contains("does not fit"));
    assert!(error(session.insert("line", &[1, 2])).contains("come from a struct"));
    assert!(session.instances("customer").is_empty());
    let handle = session.insert("order", &order()).unwrap();
    assert!(error(session.update(&handle, &order())).starts_with("`customer`: an update makes no instances"));
}

#[test]
fn instances_that_refer_to_each_other_do_not_overflow_the_stack() {
    #[derive(Debug, Deserialize)]
    struct Node {
        #[serde(rename = "next")]
        _next: Option<Box<Node>>,
    }
    let mut session = session("frame node ; slots next . instance ring is a node ; next is ring .");
    assert!(error(session.read::<Node>(&"ring".into())).contains("read one as a `Value`"));
}
