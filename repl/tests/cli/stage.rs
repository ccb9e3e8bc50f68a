use serde_json::Value;

use crate::folder::Folder;

fn example(name: &str) -> Folder {
    Folder::with(&Folder::new().run(&format!("example {name}")).ok())
}

fn bvh_frames(text: &str) -> usize {
    text.lines().find_map(|line| line.strip_prefix("Frames: ")).unwrap().parse().unwrap()
}

#[test]
fn every_event_of_a_played_stage_has_its_frame() {
    let lines = example("drink").run("run main.ksl --frames 200 --events -").ok();
    assert!(lines.lines().all(|line| line.matches("\"frame\":").count() <= 1));
    let events: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(events.iter().filter(|event| event["event"] == "frame").count(), 200);
    assert!(events.iter().all(|event| event["frame"].is_u64()));
    let step = events.iter().find(|event| event["event"] == "step" && event["task"] == "pick_up_t").unwrap();
    assert!(step["agent"] == "john" && step["until"].as_u64() > step["frame"].as_u64(), "{step}");
}

#[test]
fn the_trace_of_a_stage_has_frames_rules_and_motions() {
    let texts = ["frame 0\n", "[drink_i] pick_up_the_drink", "step: john's pick_up_t sends ", "volume: 3 -> 2"];
    example("drink").run("run main.ksl --trace").ends(0, &texts);
}

#[test]
fn several_exports_come_from_one_run_and_hold_every_frame_played() {
    let folder = example("drink");
    folder.run("run main.ksl --do 'play(10)' --frames 20 --out scene.glb --out scene.bvh").ok();
    assert!(std::fs::read(folder.path("scene.glb")).unwrap().starts_with(b"glTF"));
    assert_eq!(bvh_frames(&folder.read("scene.john.bvh")), 30);
    assert_eq!(folder.names().len(), 4);
}

#[test]
fn an_export_can_keep_to_some_frames_and_agents() {
    let folder = example("drink");
    folder.run("run main.ksl --frames 50 --out scene.bvh --out-frames 10..19 --out-agents john").ok();
    assert_eq!(folder.names(), ["main.ksl", "scene.john.bvh"]);
    assert_eq!(bvh_frames(&folder.read("scene.john.bvh")), 10);
    folder.run("run main.ksl --frames 5 --out scene.glb --out-agents jhon").ends(2, &["did you mean `john`?"]);
    folder.run("run main.ksl --frames 5 --out scene.glb --out-frames 5..").ends(2, &["no frame to export"]);
}

#[test]
fn an_agent_that_can_never_come_in_is_refused_before_the_frames_are_played() {
    let folder = Folder::with(
        "use bar_room .
         script(1, time(0), exec(echo(playing))), script(2, time(2), create(ann, customer, [])) .
         rule late if now is 2 then _ is a new customer and _ is a new customer called bob .",
    );
    let refusal = folder.run("run main.ksl --frames 5 --out scene.bvh --out-agents anne").ends(2, &["mean `ann`?"]);
    assert_eq!(refusal.output, "");
    folder.run("run main.ksl --frames 5 --out scene.bvh --out-agents 'ann,bob,customer#1'").ends(0, &["playing"]);

    let folder = Folder::with("use bar_room . rule late if now is 2 then _ is a new customer called concat(b, ob) .");
    folder.run("run main.ksl --frames 5 --out scene.bvh --out-agents bob").ok();
    folder.run("run main.ksl --frames 5 --out scene.bvh --out-agents bbo").ends(2, &["mean `bob`?"]);
}

#[test]
fn no_bvh_file_of_a_set_is_replaced_if_another_cannot_be() {
    let folder = Folder::with("use bar_room . instance ann is a customer . instance bob is a customer .");
    folder.write("scene.ann.bvh", "old");
    std::fs::create_dir(folder.path("scene.bob.bvh")).unwrap();
    folder.run("run main.ksl --frames 5 --out scene.bvh").ends(2, &["cannot write `scene.bob.bvh`"]);
    assert_eq!(folder.read("scene.ann.bvh"), "old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_midway_leaves_every_export_as_it_was() {
    let folder = Folder::with("use bar_room . instance ann is a customer . instance bob is a customer .");
    folder.write("scene.glb", "old").write("scene.ann.bvh", "old");
    std::os::unix::fs::symlink("/dev/full", folder.path("scene.bob.bvh")).unwrap();
    folder.run("run main.ksl --frames 5 --out scene.glb --out scene.bvh").ends(1, &["cannot write `scene.bob.bvh`"]);
    assert_eq!([folder.read("scene.glb"), folder.read("scene.ann.bvh")], ["old", "old"]);
    assert_eq!(folder.names(), ["main.ksl", "scene.ann.bvh", "scene.bob.bvh", "scene.glb"]);
}

#[test]
fn an_export_too_large_to_use_is_refused_long_before_the_end() {
    let folder = example("drink");
    folder.run("run main.ksl --frames 1000000000 --out scene.glb").ends(2, &["GiB", "512", "--out-frames"]);
    assert_eq!(folder.names(), ["main.ksl"]);
}

#[test]
fn an_export_needs_a_known_ending_and_a_stage() {
    example("drink").run("run main.ksl --out scene.fbx").ends(2, &[".glb"]);
    example("river").run("run main.ksl --out scene.glb").ends(2, &["use stage"]);
}

#[test]
fn an_agents_name_cannot_steer_the_path_of_its_file() {
    let folder = Folder::with(
        "use bar_room .
         script(1, time(0), create('../x', customer, [attr(place, door_a)])),
         script(2, time(0), create('//.X', customer, [attr(place, green_chair)])) .",
    );
    folder.run("run main.ksl --frames 5 --out scene.bvh").ok();
    assert_eq!(folder.names(), ["main.ksl", "scene.___X_2.bvh", "scene.___x.bvh"]);
}
