// The names over the figures' heads.

/** @import { View } from "viewer/camera.js" */
/** @import { Figure } from "viewer/picture.js" */
/** @import { Agent, Scene } from "viewer/scene.js" */
/** @import { State } from "viewer/state.js" */
import { button, dot, find, muted } from "viewer/dom.js";
import { add } from "viewer/math.js";
import { barsAt } from "viewer/scene.js";

const MOST_LABELS = 24;
const HEIGHT = 21;
/** In pixels for a metre. Names would hide a crowd that is drawn smaller. */
const LEAST_SCALE = 18;

export class Labels {
  #scene;
  #state;
  #head;
  #layer = find("labels", HTMLElement);
  /** @type {Map<Agent, HTMLElement>} */
  #shown = new Map();

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  constructor(scene, state) {
    this.#scene = scene;
    this.#state = state;
    this.#head = scene.data.scenery.joints.findIndex(({ name }) => name === "head");
  }

  /**
   * Names the chosen agent and then the nearest, leaving out a label that would cover another.
   * @param {View} view
   * @param {Figure[]} figures
   */
  draw(view, figures) {
    const { agent: chosen, showsNames } = this.#state;
    const heads = (showsNames ? figures : []).flatMap(({ agent, pose }) => {
      const at = view.project(add(pose[this.#head].position, [0, 0.3, 0]), 0);
      if (!at || (at.scale < LEAST_SCALE && agent !== chosen)) return [];
      return { agent, ...at, width: 30 + 6.5 * (agent.name.length + this.#activity(agent).length) };
    });
    heads.sort((a, b) => Number(b.agent === chosen) - Number(a.agent === chosen) || b.scale - a.scale);
    /** @type {typeof heads} */
    const placed = [];
    for (const head of heads) {
      if (placed.length === MOST_LABELS) break;
      const isCovered = placed.some(
        ({ x, y, width }) => Math.abs(x - head.x) < (width + head.width) / 2 && Math.abs(y - head.y) < HEIGHT,
      );
      if (!isCovered) placed.push(head);
    }
    for (const [agent, label] of this.#shown) {
      if (placed.some((head) => head.agent === agent)) continue;
      label.remove();
      this.#shown.delete(agent);
    }
    for (const { agent, x, y } of placed) {
      const label = this.#shown.get(agent) ?? this.#create(agent);
      label.ariaPressed = String(agent === chosen);
      label.children[1].textContent = this.#activity(agent);
      label.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) translate(-50%, -100%)`;
    }
  }

  /** @param {Agent} agent */
  #activity(agent) {
    const bar = agent === this.#state.agent && barsAt(agent, this.#state.frame)[0];
    return bar ? this.#scene.taskOf(bar).kind : "";
  }

  /** @param {Agent} agent */
  #create(agent) {
    const label = button(
      "label",
      () => this.#state.choose(agent),
      dot(this.#scene.colourOf(agent)),
      agent.name,
      muted(""),
    );
    this.#shown.set(agent, this.#layer.appendChild(label));
    return label;
  }
}
