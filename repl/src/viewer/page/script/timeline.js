// The timeline's zoom and scroll, and what the mouse does there.

/** @import { Target } from "viewer/lanes.js" */
/** @import { Agent, Scene } from "viewer/scene.js" */
/** @import { State } from "viewer/state.js" */
import { dot, element, find, fit, glyph, onGesture } from "viewer/dom.js";
import { GUTTER, Lanes, OPEN, RULER, SHUT } from "viewer/lanes.js";
import { clamp } from "viewer/math.js";
import { changeDetector } from "viewer/state.js";
import { MARKS, orderSources, sourceColour } from "viewer/theme.js";

const FRAMES_AT_FIRST = 360;
const FEWEST_FRAMES = 20;
const RIGHT_MARGIN = 10;

export class Timeline {
  #scene;
  #state;
  #canvas = find("lanes", HTMLCanvasElement);
  #scroll = find("lanes-scroll", HTMLElement);
  #tip = find("tip", HTMLElement);
  #hasMoved = changeDetector();
  #hasOtherAgent = changeDetector();
  #isScrubbing = false;
  #first;
  #span;
  /** @type {Target[]} */
  #targets = [];

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  constructor(scene, state) {
    this.#scene = scene;
    this.#state = state;
    this.#first = scene.first;
    this.#span = Math.min(FRAMES_AT_FIRST, this.#length);
    onGesture(this.#canvas, this.#scrub, this.#click);
    this.#canvas.addEventListener("pointermove", this.#hover);
    this.#canvas.addEventListener("pointerleave", () => this.#tip.toggleAttribute("hidden", true));
    this.#canvas.addEventListener("wheel", this.#wheel, { passive: false });
    this.#scroll.addEventListener("scroll", () => state.change());
    onGesture(find("splitter", HTMLElement), ({ clientY }) => {
      document.body.style.setProperty("--score-height", `${clamp(100 - (100 * clientY) / innerHeight, 15, 80)}vh`);
    });
    showLegend(scene);
  }

  get #length() {
    return Math.max(this.#scene.last - this.#scene.first, FEWEST_FRAMES);
  }

  get #scale() {
    return Math.max(this.#canvas.clientWidth - GUTTER - RIGHT_MARGIN, 1) / this.#span;
  }

  /** @param {number} x */
  #frameAt(x) {
    return this.#first + (Math.max(x, GUTTER) - GUTTER) / this.#scale;
  }

  /**
   * Where an agent's rows begin, below the ruler.
   * @param {number} index
   */
  #topOf(index) {
    return index * SHUT.height + (index > (this.#state.agent?.index ?? 0) ? OPEN.height - SHUT.height : 0);
  }

  /** @returns {{agent: Agent, y: number}[]} */
  #rows() {
    const [top, height] = [RULER - this.#scroll.scrollTop, this.#canvas.clientHeight];
    const rows = this.#scene.agents.map((agent) => ({ agent, y: top + this.#topOf(agent.index) }));
    return rows.filter(({ agent, y }) => y < height && top + this.#topOf(agent.index + 1) > RULER);
  }

  /**
   * @param {number} factor
   * @param {number} anchor The frame that stays where it is.
   */
  zoom(factor, anchor = this.#state.time) {
    const span = clamp(this.#span / factor, FEWEST_FRAMES, this.#length);
    this.#first = anchor - ((anchor - this.#first) * span) / this.#span;
    this.#span = span;
    this.#state.change();
  }

  /** @param {WheelEvent} event */
  #wheel = (event) => {
    const { deltaX, deltaY } = event;
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-deltaY * 0.004), this.#frameAt(event.offsetX));
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) this.#first += (deltaX || deltaY) / this.#scale;
    else return;
    event.preventDefault();
    this.#state.change();
  };

  /** @param {PointerEvent} event */
  #scrub = ({ offsetX }) => {
    this.#isScrubbing = true;
    this.#state.seek(this.#first + (offsetX - GUTTER) / this.#scale);
  };

  /** @param {PointerEvent} event */
  #targetAt({ offsetX: x, offsetY: y }) {
    if (x < GUTTER || y < RULER) return undefined;
    return this.#targets.findLast(({ left, right, top, bottom }) => x >= left && x < right && y >= top && y < bottom);
  }

  /** @param {PointerEvent} event */
  #click = (event) => {
    const [target, frame] = [this.#targetAt(event), this.#frameAt(event.offsetX)];
    this.#isScrubbing = true;
    if (target && "bar" in target) {
      this.#state.explain({ bar: target.bar, frame: clamp(Math.floor(frame), target.bar.from, target.bar.until - 1) });
    } else if (target) {
      this.#state.explain({ entry: target.entry });
    } else {
      if (event.offsetY > RULER) this.#state.choose(this.#rows().findLast(({ y }) => y <= event.offsetY)?.agent);
      if (event.offsetX >= GUTTER) this.#state.seek(frame);
    }
  };

  /** @param {PointerEvent} event */
  #hover = (event) => {
    const target = event.buttons === 0 ? this.#targetAt(event) : undefined;
    this.#canvas.style.cursor = target || event.offsetX < GUTTER ? "pointer" : "col-resize";
    this.#tip.hidden = !target;
    if (!target) return;
    this.#tip.textContent = this.#describe(target);
    const left = Math.min(event.clientX + 12, innerWidth - this.#tip.offsetWidth - 8);
    Object.assign(this.#tip.style, { left: `${left}px`, top: `${event.clientY - this.#tip.offsetHeight - 10}px` });
  };

  /** @param {Target} target */
  #describe(target) {
    if ("entry" in target) return `${target.entry.text ?? target.entry.firing?.rule}\nframe ${target.entry.frame}`;
    const { level, source, from, until } = target.bar;
    const kinds = this.#scene.stackOf(level).map(({ kind }) => kind);
    return `${kinds.join(" › ")}\n${source}, frames ${from}–${until}`;
  }

  /** Keeps the playhead in view when it moves, but never pulls the lanes from under the mouse. */
  #trackPlayhead() {
    const { time, isPlaying } = this.#state;
    if (this.#hasMoved(time)) {
      const share = (time - this.#first) / this.#span;
      if (this.#isScrubbing) this.#first += (share - clamp(share, 0, 1)) * this.#span * 0.2;
      else if (share < 0 || share > 1) this.#first = time - this.#span / 2;
      else if (isPlaying && share > 0.7) this.#first += (share - 0.7) * this.#span * 0.25;
    }
    this.#isScrubbing = false;
    this.#first = clamp(this.#first, this.#scene.first, this.#scene.first + this.#length - this.#span);
  }

  draw() {
    const size = fit(this.#canvas);
    const { agent } = this.#state;
    const hidden = RULER + this.#topOf(this.#scene.agents.length) - size.height;
    find("lanes-extent", HTMLElement).style.height = `${Math.max(hidden, 0)}px`;
    if (this.#hasOtherAgent(agent) && agent) {
      const top = this.#topOf(agent.index);
      this.#scroll.scrollTop = Math.min(top, Math.max(this.#scroll.scrollTop, top + OPEN.height + RULER - size.height));
    }
    this.#trackPlayhead();
    const pen = this.#canvas.getContext("2d");
    if (!pen) return;
    const lanes = new Lanes(pen, this.#scene, this.#state, { ...size, first: this.#first, scale: this.#scale });
    lanes.paint(this.#rows());
    this.#targets = lanes.targets;
  }
}

/** @param {Scene} scene */
function showLegend(scene) {
  const sources = orderSources(new Set(scene.data.story.bars.map(({ source }) => source)));
  const marks = /** @type {import("viewer/data.js").MarkKind[]} */ (Object.keys(MARKS));
  find("legend", HTMLElement).append(
    ...sources.map((source) => element("span", "", dot(sourceColour(source)), source)),
    element("span", "gap"),
    ...marks.map((kind) => element("span", "", glyph(kind), MARKS[kind].name)),
  );
}
