// The files that `run` has exported, and our own joint positions.

import { readFileSync } from "node:fs";
import { join } from "node:path";

export const MILLIMETRE = 0.001;

export const pathOf = (name) => join(process.env.SCENES, name);

export const ours = JSON.parse(readFileSync(pathOf("joints.json"), "utf8"));

/** The furthest that any joint is from ours. `read(agent, frame)` gives a reader's positions, in our order. */
export function worstError(read) {
  let [worst, count] = [0, 0];
  for (const [agent, frames] of Object.entries(ours.agents)) {
    for (const [frame, places] of frames) {
      const theirs = read(agent, frame);
      places.forEach((place, joint) => {
        worst = Math.max(worst, Math.hypot(...place.map((value, axis) => value - theirs[joint][axis])));
        count++;
      });
    }
  }
  if (count < 100_000) throw new Error(`only ${count} joints were compared`);
  return worst;
}
