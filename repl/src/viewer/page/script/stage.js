// The 3D view: its camera, and what the mouse does there.

/** @import { Figure } from "viewer/picture.js" */
/** @import { Scene } from "viewer/scene.js" */
/** @import { State } from "viewer/state.js" */
import { Camera } from "viewer/camera.js";
import { element, find, fit, onGesture } from "viewer/dom.js";
import { Labels } from "viewer/labels.js";
import { poseOf, positionOf } from "viewer/motion.js";
import { Picture } from "viewer/picture.js";
import { readAgent } from "viewer/scene.js";
import { changeDetector } from "viewer/state.js";

const FOLLOWING_DISTANCE = 7;
/** A figure this near the edge of the view may still cast its shadow into it. */
const SHADOW_MARGIN = 2.5;

export class Stage {
  #scene;
  #state;
  #labels;
  #canvas = find("view", HTMLCanvasElement);
  #camera = new Camera();
  #hasChanged = changeDetector();
  /** @type {Picture | undefined} */
  #picture;
  /** @type {Figure[]} */
  #figures = [];

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  constructor(scene, state) {
    this.#scene = scene;
    this.#state = state;
    this.#labels = new Labels(scene, state);
    const canvas = this.#canvas;
    onGesture(canvas, this.#drag, this.#pick);
    canvas.addEventListener("wheel", this.#zoom, { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => this.#start());
    this.#start();
    this.survey();
  }

  #start() {
    const gl = this.#canvas.getContext("webgl2");
    if (gl) this.#picture = new Picture(gl, this.#scene);
    else
      find("labels", HTMLElement).append(element("p", "", "The 3D view needs WebGL 2, which is off in this browser."));
    this.#state.change();
  }

  survey() {
    Object.assign(this.#camera, fit(this.#canvas)).survey(this.#scene.data.scenery.bounds);
    this.#state.change({ follows: false });
  }

  /** @param {boolean} follows */
  follow(follows) {
    if (follows) this.#camera.distance = Math.min(this.#camera.distance, FOLLOWING_DISTANCE);
    this.#state.change({ follows });
  }

  /** @type {(event: PointerEvent, across: number, down: number) => void} */
  #drag = (event, across, down) => {
    const pans = event.shiftKey || event.buttons > 1;
    (pans ? this.#camera.pan : this.#camera.orbit)(across, down);
    this.#state.change(pans ? { follows: false } : {});
  };

  /** @param {WheelEvent} event */
  #zoom = (event) => {
    event.preventDefault();
    this.#camera.zoom(Math.exp(event.deltaY * 0.0012));
    this.#state.change();
  };

  /** @param {PointerEvent} event */
  #pick = ({ offsetX, offsetY }) => {
    const view = this.#camera.view();
    const hits = this.#figures.flatMap(({ agent, pose }) =>
      pose.flatMap(({ position }) => {
        const at = view.project(position, 0);
        return at && Math.hypot(at.x - offsetX, at.y - offsetY) < 0.24 * at.scale + 3 ? { agent, ...at } : [];
      }),
    );
    this.#state.choose(hits.sort((a, b) => b.scale - a.scale)[0]?.agent);
  };

  draw() {
    const { time, agent, follows, showsNames } = this.#state;
    const camera = Object.assign(this.#camera, fit(this.#canvas));
    const followed = follows && agent && readAgent(agent, time);
    if (followed) camera.target = [followed(0), 0.95, followed(2)];
    const view = camera.view();
    const looks = [String(view.matrix), this.#canvas.width, this.#canvas.height];
    if (!this.#hasChanged(time, agent, showsNames, this.#picture, ...looks) || !this.#picture) return;
    this.#figures = this.#scene.agents.flatMap((agent) => {
      const value = readAgent(agent, time);
      const isInView = value && view.project(positionOf(value), SHADOW_MARGIN);
      return isInView ? { agent, pose: poseOf(value, this.#scene.data.scenery.joints) } : [];
    });
    this.#picture.draw(view, time, this.#figures, agent);
    this.#labels.draw(view, this.#figures);
  }
}
