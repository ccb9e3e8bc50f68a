//! Plays a scene and prints where every joint is in every frame, for the outside readers to be compared with.
//!
//! It takes the poses straight from the stage, and shares no code with the exports.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{BufWriter, stdout};
use std::{env, fs};

use serde_json::json;
use stagecue_bas::Joint;
use stagecue_engine::{Program, Source};
use stagecue_rules::{Stage, with_stage};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, frames] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: joints FILE FRAMES".into());
    };
    let source = Source::new(file.as_str(), fs::read_to_string(file)?);
    let mut session = with_stage(Program::builder()).source(source).compile()?.session()?;
    let mut agents = BTreeMap::<_, Vec<_>>::new();
    for frame in 0..frames.parse::<u64>()? {
        Stage::tick(&mut session)?;
        for (_, agent) in Stage::of(&session).ok_or("there is no stage")?.world().agents() {
            let places = agent.pose().joints().map(|joint| joint.position);
            agents.entry(agent.name().to_owned()).or_default().push((frame, places));
        }
    }
    let joints = json!({"names": Joint::ALL.map(Joint::name), "agents": agents});
    Ok(serde_json::to_writer(BufWriter::new(stdout()), &joints)?)
}
