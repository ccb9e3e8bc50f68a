//! Times a hall that grows with its crowd, in which everyone walks, sits and drinks.
//!
//! `cargo bench -p stagecue-bas -- 500 5000` takes the crowd sizes.

#[path = "../tests/bas/patrons.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod patrons;

use std::time::Instant;

use patrons::Bar;
use stagecue_bas::Spot;

const PATRONS_IN_A_BAY: usize = 7;
const WARM_UP: u32 = 300;
const FRAMES: u32 = 600;

fn main() {
    let sizes: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    for agents in if sizes.is_empty() { vec![500, 5_000, 10_000] } else { sizes } {
        let mut bar = Bar::new(1, agents.div_ceil(PATRONS_IN_A_BAY));
        for index in 0..agents {
            let bay = index / PATRONS_IN_A_BAY;
            let door = bar.world.piece(bar.bays[bay].door).expect("a bay has a door").spot().position();
            bar.admit_at(bay, Spot::new(door.x + 1.0 + (index % PATRONS_IN_A_BAY) as f32, door.z - 0.3, 0.0));
        }
        (0..WARM_UP).for_each(|_| bar.tick());
        let (mut posing, start) = (0.0, Instant::now());
        for _ in 0..FRAMES {
            let before = Instant::now();
            let finished = bar.world.tick();
            posing += before.elapsed().as_secs_f64();
            bar.respond(&finished);
        }
        let [whole, posing] =
            [start.elapsed().as_secs_f64(), posing].map(|seconds| 1000.0 * seconds / f64::from(FRAMES));
        // With no answer to finished steps, everyone soon stands still.
        (0..WARM_UP).for_each(|_| _ = bar.world.tick());
        let start = Instant::now();
        (0..FRAMES).for_each(|_| _ = bar.world.tick());
        let (idle, agents) = (1000.0 * start.elapsed().as_secs_f64() / f64::from(FRAMES), bar.world.agents().count());
        println!(
            "{agents:>6} agents: {whole:.2} ms a frame, of which {posing:.2} in tick; {idle:.3} when all are idle"
        );
    }
}
