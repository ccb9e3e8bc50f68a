// Unpacks the scene and connects the views, which all draw from one state.

import { Controls } from "viewer/controls.js";
import { unpack } from "viewer/data.js";
import { find } from "viewer/dom.js";
import { Feed } from "viewer/feed.js";
import { Inspector } from "viewer/inspector.js";
import { Link } from "viewer/link.js";
import { Scene } from "viewer/scene.js";
import { Stage } from "viewer/stage.js";
import { State } from "viewer/state.js";
import { Timeline } from "viewer/timeline.js";

addEventListener("error", ({ message }) => {
  find("summary", HTMLElement).textContent = `The viewer has stopped: ${message}`;
});

const [data, motion] = await Promise.all([unpack("scene-data").json(), unpack("motion-data").arrayBuffer()]);
export const scene = new Scene(data, new Uint8Array(motion));
const state = new State(scene, () => {
  for (const view of views) view.draw();
});
const stage = new Stage(scene, state);
const timeline = new Timeline(scene, state);
/** @type {{draw(): void}[]} */
const views = [
  stage,
  timeline,
  new Feed(scene, state),
  new Inspector(scene, state),
  new Controls(scene, state, stage, timeline),
  new Link(scene, state, stage),
];
const resizes = new ResizeObserver(() => state.change());
for (const id of ["stage", "score"]) resizes.observe(find(id, HTMLElement));
