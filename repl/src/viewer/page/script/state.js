// What the user has chosen. Views change it only through these methods, and are redrawn from it.

/** @import { Bar, Entry } from "viewer/data.js" */
/** @import { Agent, Scene } from "viewer/scene.js" */
import { clamp } from "viewer/math.js";

/** @typedef {{bar: Bar, frame: number, entry?: undefined} | {entry: Entry, bar?: undefined}} Selection */

export class State {
  /** In frames, with a fraction while playing. */
  time;
  speed = 1;
  isPlaying = false;
  follows = false;
  showsNames = true;
  listsEveryone = false;
  listsController = false;
  search = "";
  /** @type {Agent | undefined} */
  agent;
  /** @type {Selection | undefined} */
  selection;

  #scene;
  #draw;
  #isDue = false;
  #drawnAt = 0;

  /**
   * @param {Scene} scene
   * @param {() => void} draw
   */
  constructor(scene, draw) {
    this.#scene = scene;
    this.#draw = draw;
    this.time = scene.first;
    this.agent = scene.agents[0];
  }

  get frame() {
    return Math.floor(this.time);
  }

  /**
   * Redraws once before the screen's next refresh, however often it is called. A paused page does no work.
   * @param {Partial<State>} changes
   */
  change(changes = {}) {
    Object.assign(this, changes);
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.isPlaying) this.#advance();
      this.#draw();
    });
  }

  #advance() {
    const now = performance.now();
    // A tab that was hidden goes on from where it was.
    const seconds = Math.min((now - this.#drawnAt) / 1000, 0.5);
    const time = Math.min(this.time + seconds * this.#scene.data.rate * this.speed, this.#scene.last);
    this.#drawnAt = now;
    this.change({ time, isPlaying: time < this.#scene.last });
  }

  /** @param {number} frame */
  seek(frame) {
    this.change({ time: clamp(Math.round(frame), this.#scene.first, this.#scene.last), isPlaying: false });
  }

  playOrPause() {
    this.#drawnAt = performance.now();
    const isOver = this.frame === this.#scene.last;
    this.change({ isPlaying: !this.isPlaying, time: isOver ? this.#scene.first : this.frame });
  }

  /** @param {Agent | undefined} agent */
  choose(agent) {
    if (agent && agent !== this.agent) this.change({ agent, selection: undefined });
  }

  /**
   * Selects a bar or an entry, and goes to its agent and its frame.
   * @param {Selection} selection
   */
  explain(selection) {
    this.choose(this.#scene.agent((selection.bar ?? selection.entry).agent));
    this.seek(selection.bar ? selection.frame : selection.entry.frame);
    this.change({ selection });
  }
}

/**
 * A test of whether any of its arguments differs from the last call's, so that a view is rebuilt only when it must be.
 * @returns {(...inputs: unknown[]) => boolean}
 */
export function changeDetector() {
  /** @type {unknown[]} */
  let last = [];
  return (...inputs) => {
    const hasChanged = inputs.some((input, index) => index >= last.length || input !== last[index]);
    last = inputs;
    return hasChanged;
  };
}
