// Keeps `#frame=N&agent=john` in the address, so that the address is a link to what is on screen.

/** @import { Scene } from "viewer/scene.js" */
/** @import { Stage } from "viewer/stage.js" */
/** @import { State } from "viewer/state.js" */
import { changeDetector } from "viewer/state.js";

/** Browsers refuse to rewrite the address many times a second. */
const SETTLING_MILLISECONDS = 300;

export class Link {
  #state;
  #hasChanged = changeDetector();
  #timer = 0;

  /**
   * @param {Scene} scene
   * @param {State} state
   * @param {Stage} stage
   */
  constructor(scene, state, stage) {
    this.#state = state;
    const obey = () => {
      clearTimeout(this.#timer);
      const given = new URLSearchParams(location.hash.slice(1));
      const frame = Number.parseInt(given.get("frame") ?? "", 10);
      if (!Number.isNaN(frame)) state.seek(frame);
      state.choose(scene.agent(given.get("agent")));
      if (given.has("follow")) stage.follow(true);
    };
    addEventListener("hashchange", obey);
    obey();
    this.#hasChanged(this.#fragment());
  }

  #fragment() {
    const { frame, agent, follows } = this.#state;
    return `#frame=${frame}${agent ? `&agent=${encodeURIComponent(agent.name)}` : ""}${follows ? "&follow" : ""}`;
  }

  draw() {
    if (this.#state.isPlaying || !this.#hasChanged(this.#fragment())) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => history.replaceState(null, "", this.#fragment()), SETTLING_MILLISECONDS);
  }
}
