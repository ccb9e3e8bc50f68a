//! What `--out scene.html` puts in the page. How a browser shows it is checked in `tests/readers`.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::{Value, json};

use crate::folder::Folder;

fn example(name: &str) -> Folder {
    Folder::with(stagecue_rules::Example::named(name).unwrap().text)
}

fn export(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("run main.ksl --out page.html {options}")).ok();
    let page = folder.read("page.html");
    let block = page.split(r#"id="scene-data" type="application/gzip">"#).nth(1).unwrap().split('<').next().unwrap();
    serde_json::from_reader(GzDecoder::new(&BASE64_STANDARD.decode(block).unwrap()[..])).unwrap()
}

fn rows<'a>(data: &'a Value, table: &str) -> impl Iterator<Item = &'a Value> {
    data["story"][table].as_array().unwrap().iter()
}

fn level<'a>(data: &'a Value, index: &Value) -> Option<&'a Value> {
    data["story"]["levels"].get(index.as_u64()? as usize)
}

fn bars_of<'a>(data: &'a Value, kind: &str) -> Vec<&'a Value> {
    rows(data, "bars").filter(|bar| level(data, &bar["level"]).unwrap()["kind"] == kind).collect()
}

#[test]
fn every_step_that_is_sent_lies_in_a_bar_of_its_task() {
    let folder = example("bar");
    let data = export(&folder, "--frames 900 --events events.jsonl");
    let events = folder.read("events.jsonl");
    let steps = events
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|event| event["event"] == "step");
    let mut sent: Vec<_> = steps
        .map(|step| json!([step["agent"], step["task"], step["source"], step["frame"], step["until"]]).to_string())
        .collect();
    let mut shown = Vec::new();
    for bar in rows(&data, "bars") {
        for step in bar["steps"].as_array().unwrap() {
            assert!(
                bar["from"].as_u64() <= step["from"].as_u64() && step["until"].as_u64() <= bar["until"].as_u64(),
                "{bar}"
            );
            let task = &level(&data, &bar["level"]).unwrap()["kind"];
            shown.push(json!([bar["agent"], task, bar["source"], step["from"], step["until"]]).to_string());
        }
    }
    sent.sort();
    shown.sort();
    assert!(sent.len() > 100);
    assert_eq!(shown, sent);
}

#[test]
fn a_suspension_lasts_until_the_task_is_called_back_and_an_interruption_names_its_victim() {
    let data = export(&example("interruption"), "--frames 400");
    let entry = |text: &str| rows(&data, "entries").find(|entry| entry["text"] == text).unwrap();
    let (sways, suspension) = (bars_of(&data, "sway_t"), entry("sway_t is suspended"));
    assert_eq!([&suspension["frame"], &suspension["until"]], [&sways[0]["until"], &sways[1]["from"]]);
    let interruption = entry("bow_t interrupts sway_t over torso");
    assert_eq!(interruption["kind"], "interruption");
    assert_eq!(interruption["rival"], level(&data, &sways[0]["level"]).unwrap()["process"]);
}

#[test]
fn a_narrowed_page_explains_a_plan_that_was_chosen_before_its_first_frame() {
    let folder = example("drink");
    let whole = export(&folder, "--frames 300");
    let sip = bars_of(&whole, "drink_t").into_iter().find(|bar| bar["agent"] == "john").unwrap();
    let first = sip["from"].as_u64().unwrap() + 2;
    let data = export(&folder, &format!("--frames 300 --out-frames {first}..{} --out-agents john", first + 5));
    let bar = bars_of(&data, "drink_t")[0];
    assert_eq!([&bar["from"], &bar["steps"]], [&sip["from"], &sip["steps"]]);
    let firing = &level(&data, &level(&data, &bar["level"]).unwrap()["parent"]).unwrap()["firing"];
    assert_eq!(firing["rule"], "pick_up_the_drink");
    assert!(firing["bindings"].as_array().unwrap().contains(&json!(["Agent", "john"])));
    let rule = data["rules"].as_array().unwrap().iter().find(|rule| rule[0] == firing["rule"]).unwrap();
    assert!(rule[1]["text"].as_str().unwrap().starts_with("rule pick_up_the_drink\n  if the Agent performs"));
    assert!(rows(&data, "bars").chain(rows(&data, "entries")).all(|row| row["agent"] != "mary"));
}

#[test]
fn colours_reach_the_page_and_the_glb_file_and_the_page_shows_them_change() {
    let folder = Folder::with(
        "use stage . instance john is an agent ; colour is '#ff0000' .
         script(1, time(5), attr(john, colour, lime)) .",
    );
    let data = export(&folder, "--frames 10 --out scene.glb");
    assert_eq!(data["colours"], json!([["john", [[0, [255, 0, 0]], [5, [0, 255, 0]]]]]));
    let glb = std::fs::read(folder.path("scene.glb")).unwrap();
    assert!(String::from_utf8_lossy(&glb).contains(r#""baseColorFactor":[1.0,0.0,0.0,1.0]"#));
}

#[test]
fn the_same_run_writes_the_same_page_and_no_name_in_it_is_markup() {
    let folder = Folder::with("use stage . instance '</script><b>' is an agent ; activity is wave_t .");
    assert_eq!(export(&folder, "--frames 60")["motion"]["agents"][0]["name"], "</script><b>");
    let first = folder.read("page.html");
    export(&folder, "--frames 60");
    assert!(!first.contains("<b>") && first == folder.read("page.html"));
}

#[test]
fn a_page_too_large_to_open_is_refused_before_it_is_played() {
    let folder = example("drink");
    folder.run("run main.ksl --frames 2000000 --out page.html").ends(2, &["the limit is 64.00 MiB", "--out-frames"]);
    assert_eq!(folder.names(), ["main.ksl"]);
}
