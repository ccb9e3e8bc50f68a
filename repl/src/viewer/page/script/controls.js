// The buttons, the fields and the keyboard.

/** @import { Scene } from "viewer/scene.js" */
/** @import { Stage } from "viewer/stage.js" */
/** @import { State } from "viewer/state.js" */
/** @import { Timeline } from "viewer/timeline.js" */
import { counted, find } from "viewer/dom.js";
import { barAt } from "viewer/scene.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];

/** @typedef {{keys: string[], button?: string, act: (isLarge: boolean) => void, isOn?: () => boolean}} Command */

/**
 * @param {Scene} scene
 * @param {State} state
 * @param {Stage} stage
 * @param {Timeline} timeline
 * @returns {Command[]}
 */
function commands(scene, state, stage, timeline) {
  /** @type {(way: number) => Command["act"]} */
  const step = (way) => (isLarge) => state.seek(state.frame + way * (isLarge ? scene.data.rate : 1));
  /** @type {(way: number) => Command["act"]} */
  const pace = (way) => () => state.change({ speed: SPEEDS[SPEEDS.indexOf(state.speed) + way] ?? state.speed });
  /** @type {(way: number) => Command["act"]} */
  const turnTo = (way) => () => state.choose(scene.agents[(state.agent?.index ?? 0) + way]);
  /** @type {(way: number) => Command["act"]} */
  const toMark = (way) => () => {
    const marks = way > 0 ? (state.agent?.marks ?? []) : (state.agent?.marks.toReversed() ?? []);
    const selected = marks.findIndex((mark) => mark === state.selection?.entry && mark.frame === state.frame);
    const entry = selected >= 0 ? marks[selected + 1] : marks.find(({ frame }) => (frame - state.frame) * way > 0);
    if (entry) state.explain({ entry });
  };
  /** @type {(lane: number) => Command["act"]} */
  const explainLimb = (lane) => () => {
    const bar = state.agent && barAt(state.agent.lanes[lane], state.frame);
    if (bar) state.explain({ bar, frame: state.frame });
  };
  /** @type {(name: "showsNames" | "listsEveryone" | "listsController") => Pick<Command, "act" | "isOn">} */
  const flag = (name) => ({ act: () => state.change({ [name]: !state[name] }), isOn: () => state[name] });
  return [
    { keys: [" "], button: "play", act: () => state.playOrPause(), isOn: () => state.isPlaying },
    { keys: ["arrowleft"], button: "back", act: step(-1) },
    { keys: ["arrowright"], button: "forward", act: step(1) },
    { keys: ["home"], button: "rewind", act: () => state.seek(scene.first) },
    { keys: ["end"], act: () => state.seek(scene.last) },
    { keys: ["["], act: pace(-1) },
    { keys: ["]"], act: pace(1) },
    { keys: ["arrowup"], act: turnTo(-1) },
    { keys: ["arrowdown"], act: turnTo(1) },
    { keys: ["p"], act: toMark(-1) },
    { keys: ["n"], act: toMark(1) },
    ...scene.data.limbs.map((_, lane) => ({ keys: [String(lane + 1)], act: explainLimb(lane) })),
    { keys: ["escape"], act: () => state.change({ selection: undefined }) },
    { keys: ["+", "="], button: "zoom-in", act: () => timeline.zoom(1.6) },
    { keys: ["-"], button: "zoom-out", act: () => timeline.zoom(1 / 1.6) },
    { keys: ["f"], button: "follow", act: () => stage.follow(!state.follows), isOn: () => state.follows },
    { keys: ["r"], button: "overview", act: () => stage.survey() },
    { keys: ["l"], button: "names", ...flag("showsNames") },
    { keys: ["a"], button: "everyone", ...flag("listsEveryone") },
    { keys: ["c"], button: "controller", ...flag("listsController") },
    { keys: ["/"], act: () => find("search", HTMLElement).focus() },
    { keys: ["?"], act: () => find("keys", HTMLElement).togglePopover() },
  ];
}

/** @param {number} seconds */
function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

export class Controls {
  #scene;
  #state;
  #commands;
  #agent = find("agent", HTMLSelectElement);
  #speed = find("speed", HTMLSelectElement);
  #frameFields = [find("scrubber", HTMLInputElement), find("frame", HTMLInputElement)];

  /**
   * @param {Scene} scene
   * @param {State} state
   * @param {Stage} stage
   * @param {Timeline} timeline
   */
  constructor(scene, state, stage, timeline) {
    this.#scene = scene;
    this.#state = state;
    this.#commands = commands(scene, state, stage, timeline);
    for (const { button, act } of this.#commands) {
      if (button) find(button, HTMLElement).addEventListener("click", (event) => act(event.shiftKey));
    }
    document.addEventListener("keydown", this.#press);
    // A control that the mouse has used gives the keys back, so that Space plays and does not press it again.
    document.addEventListener("click", ({ detail, target }) => {
      if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
    });
    this.#connectFields();
    this.#introduce();
  }

  #connectFields() {
    const [scene, state] = [this.#scene, this.#state];
    for (const { name } of scene.agents) this.#agent.add(new Option(name));
    for (const speed of SPEEDS) this.#speed.add(new Option(`${speed}×`));
    this.#agent.onchange = () => state.choose(scene.agents[this.#agent.selectedIndex]);
    this.#speed.onchange = () => state.change({ speed: SPEEDS[this.#speed.selectedIndex] });
    for (const field of this.#frameFields) {
      Object.assign(field, { min: scene.first, max: scene.last });
      field.oninput = () => field.value !== "" && state.seek(field.valueAsNumber);
      field.onblur = () => state.change();
    }
    const search = find("search", HTMLInputElement);
    search.oninput = () => state.change({ search: search.value });
  }

  #introduce() {
    const { title, frames, story } = this.#scene.data;
    const firings = story.entries.reduce((count, { kind }) => count + Number(kind === "rule"), 0);
    const counts = [counted(this.#scene.agents.length, "agent"), counted(frames, "frame"), counted(firings, "firing")];
    document.title = `${title} · Stagecue`;
    find("title", HTMLElement).textContent = title;
    find("summary", HTMLElement).textContent = counts.join(" · ");
  }

  /** @param {KeyboardEvent} event */
  #press = (event) => {
    const key = event.key.toLowerCase();
    const target = event.target instanceof HTMLElement ? event.target : document.body;
    if (target.matches("input:not([type=range])")) {
      if (key === "escape" || key === "enter") target.blur();
      return;
    }
    const isTaken = key === " " ? target.matches("button, summary") : target.matches("select") && /up|down/.test(key);
    const command = this.#commands.find(({ keys }) => keys.includes(key));
    if (!command || isTaken || event.metaKey || event.ctrlKey !== event.altKey) return;
    if (key !== "escape") event.preventDefault();
    command.act(event.shiftKey);
  };

  draw() {
    const { frame, agent, speed } = this.#state;
    const { last, data } = this.#scene;
    for (const { button, isOn } of this.#commands) {
      if (button && isOn) find(button, HTMLElement).ariaPressed = String(isOn());
    }
    for (const field of this.#frameFields) {
      if (field.type === "range" || field !== document.activeElement) field.value = String(frame);
    }
    this.#agent.selectedIndex = agent?.index ?? -1;
    this.#speed.selectedIndex = SPEEDS.indexOf(speed);
    find("clock", HTMLElement).textContent = `${clock(frame / data.rate)} / ${clock(last / data.rate)}`;
  }
}
