// Paints the timeline: a ruler, and for each agent a row of firings and marks over six limb lanes.

/** @import { Bar, Entry } from "viewer/data.js" */
/** @import { Agent, Scene } from "viewer/scene.js" */
/** @import { State } from "viewer/state.js" */
import { countWhile } from "viewer/math.js";
import { isMark, MARKS, sourceColour, styled } from "viewer/theme.js";

export const RULER = 24;
export const GUTTER = 132;
/** The heights of an agent's top row, of each lane, and of the whole. The chosen agent is open. */
export const OPEN = { top: 24, lane: 18, height: 24 + 6 * 18 + 6 };
export const SHUT = { top: 15, lane: 4, height: 15 + 6 * 4 + 4 };

const TICKS = [1, 2, 5, 10, 30, 60, 150, 300, 900, 1800, 9000, 18000, 108000];

/** @typedef {{width: number, height: number, first: number, scale: number}} Viewport `scale` is pixels a frame. */
/** @typedef {{left: number, right: number, top: number, bottom: number} & ({bar: Bar} | {entry: Entry})} Target */

/** One painting. It notes where it puts each bar and mark, so that the mouse finds exactly what the eye sees. */
export class Lanes {
  /** @type {Target[]} */
  targets = [];
  #pen;
  #scene;
  #state;
  #viewport;
  #look = Object.fromEntries(
    ["back", "panel", "raised", "line", "text", "muted", "accent", "sans", "mono"].map((name) => [name, styled(name)]),
  );

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   * @param {State} state
   * @param {Viewport} viewport
   */
  constructor(pen, scene, state, viewport) {
    this.#pen = pen;
    this.#scene = scene;
    this.#state = state;
    this.#viewport = viewport;
  }

  /** @param {{agent: Agent, y: number}[]} rows */
  paint(rows) {
    const pen = this.#pen;
    const { width, height } = this.#viewport;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.textBaseline = "middle";
    this.#fill(this.#look.panel, 0, 0, width, height);
    for (const { agent, y } of rows) this.#heading(agent, y);
    pen.save();
    pen.beginPath();
    pen.rect(GUTTER, 0, width, height);
    pen.clip();
    for (const frame of this.#ticks()) this.#fill("#ffffff0a", Math.round(this.#x(frame)), 0, 1, height);
    for (const { agent, y } of rows) this.#agent(agent, y);
    pen.restore();
    this.#ruler();
    this.#playhead();
  }

  /** @param {number} frame */
  #x(frame) {
    return GUTTER + (frame - this.#viewport.first) * this.#viewport.scale;
  }

  get #last() {
    return this.#viewport.first + (this.#viewport.width - GUTTER) / this.#viewport.scale;
  }

  #ticks() {
    const { first, scale } = this.#viewport;
    const gap = TICKS.find((frames) => frames * scale >= 64) ?? 10 * TICKS[TICKS.length - 1];
    const start = Math.ceil(first / gap) * gap;
    return Array.from({ length: Math.floor((this.#last - start) / gap) + 1 }, (_, index) => start + index * gap);
  }

  /** @type {(colour: string, x: number, y: number, width: number, height: number, radius?: number) => void} */
  #fill = (colour, x, y, width, height, radius = 0) => {
    this.#pen.fillStyle = colour;
    if (radius === 0 || width < 4) return this.#pen.fillRect(x, y, width, height);
    this.#pen.beginPath();
    this.#pen.roundRect(x, y, width, height, radius);
    this.#pen.fill();
  };

  /** @type {(text: string, font: string, colour: string, x: number, y: number, room?: number) => void} */
  #write = (text, font, colour, x, y, room = Infinity) => {
    Object.assign(this.#pen, { font, fillStyle: colour });
    const fitting = Math.floor((text.length * room) / this.#pen.measureText(text).width);
    if (fitting >= text.length) this.#pen.fillText(text, x, y);
    else if (fitting > 3) this.#pen.fillText(`${text.slice(0, fitting - 1)}…`, x, y);
  };

  /**
   * @param {Agent} agent
   * @param {number} y
   */
  #heading(agent, y) {
    const { raised, line, text, muted, sans, mono } = this.#look;
    const isOpen = agent === this.#state.agent;
    const { top, lane, height } = isOpen ? OPEN : SHUT;
    const middle = y + (isOpen ? top + 2 : height) / 2;
    if (isOpen) this.#fill(`${raised}a0`, 0, y, this.#viewport.width, height);
    this.#fill(line, 0, y + height - 1, this.#viewport.width, 1);
    this.#fill(this.#scene.colourOf(agent), 14, middle - 5, 9, 9, 5);
    this.#write(agent.name, `${isOpen ? 600 : 400} 13px ${sans}`, text, 30, middle, GUTTER - 36);
    if (!isOpen) return;
    this.#scene.data.limbs.forEach((limb, index) => {
      this.#write(limb, `11px ${mono}`, muted, 30, y + top + (index + 0.5) * lane);
    });
  }

  /**
   * @param {Agent} agent
   * @param {number} y
   */
  #agent(agent, y) {
    const { top, lane } = agent === this.#state.agent ? OPEN : SHUT;
    const { first, width } = this.#viewport;
    const last = this.#last;
    agent.lanes.forEach((bars, index) => {
      const laneTop = y + top + index * lane;
      const height = lane - (lane > 8 ? 2 : 1);
      this.#fill("#00000026", GUTTER, laneTop, width, height);
      const from = countWhile(bars, ({ until }) => until <= first);
      for (let bar = from; bars[bar]?.from <= last; bar++) this.#bar(bars[bar], laneTop, height);
    });
    const { entries } = agent;
    let drawn = -Infinity;
    for (let index = countWhile(entries, ({ frame }) => frame < first); entries[index]?.frame <= last; index++) {
      const entry = entries[index];
      const x = Math.round(this.#x(entry.frame));
      if (entry.kind !== "rule" || x < drawn + 3) continue;
      drawn = x;
      this.#fill("#ffffff55", x, y + top - 7, 1, 5);
      this.targets.push({ entry, left: x - 2, right: x + 3, top: y + top - 9, bottom: y + top });
    }
    const marks = agent.marks.filter(({ frame, until = frame }) => frame <= last && until >= first);
    for (const mark of marks) this.#delay(mark, y + top / 2 - 1);
    this.#marks(marks, y, top, lane);
  }

  /**
   * Solid while a step moves the limb, and faint while the task only holds it.
   * @param {Bar} bar
   * @param {number} y
   * @param {number} height
   */
  #bar(bar, y, height) {
    const colour = sourceColour(bar.source);
    const [left, right] = [
      Math.max(this.#x(bar.from), GUTTER - 4),
      Math.min(this.#x(bar.until), this.#viewport.width + 4),
    ];
    const width = Math.max(right - left - 1, 1);
    this.#fill(`${colour}48`, left, y, width, height);
    const { steps } = bar;
    let moving = 0;
    for (let step = countWhile(steps, ({ until }) => this.#x(until) <= left); step < steps.length; step++) {
      const [from, until] = [Math.max(this.#x(steps[step].from), left), Math.min(this.#x(steps[step].until), right)];
      if (from >= right) break;
      const isLast = until === right;
      this.#fill(colour, from, y, Math.max(isLast ? until - from - 1 : until - from + 0.5, 1), height);
      if (height > 8 && from > left + 3) this.#fill(this.#look.panel, Math.round(from), y + height - 3, 1, 3);
      moving += until - from;
    }
    this.targets.push({ bar, left, right, top: y, bottom: y + height + 1 });
    if (height < 8) return;
    const ink = moving > width / 2 ? this.#look.back : this.#look.text;
    const x = Math.max(left, GUTTER) + 9;
    if (right - x > 26) {
      this.#write(this.#scene.taskOf(bar).kind, `11px ${this.#look.mono}`, ink, x, y + height / 2 + 0.5, right - x - 3);
    }
    if (this.#state.selection?.bar === bar) this.#outline(left - 1, y - 1, width + 2, height + 2);
  }

  /**
   * A dashed line for as long as a wait or a suspension lasts.
   * @param {Entry} entry
   * @param {number} y
   */
  #delay(entry, y) {
    const left = Math.max(this.#x(entry.frame), GUTTER);
    const right = Math.min(this.#x(entry.until ?? entry.frame), this.#viewport.width);
    if (right <= left || !isMark(entry.kind)) return;
    this.#pen.strokeStyle = `${MARKS[entry.kind].colour}90`;
    this.#pen.setLineDash([3, 3]);
    this.#pen.stroke(new Path2D(`M${left} ${Math.floor(y) + 0.5}H${right}`));
    this.#pen.setLineDash([]);
    this.targets.push({ entry, left, right, top: y - 4, bottom: y + 4 });
  }

  /**
   * A mark's symbol goes in the top row, beside any other of the same moment, with a tick in each lane at stake. Drops
   * are too common for that, and stay in their lanes.
   * @param {Entry[]} marks
   * @param {number} y
   * @param {number} top
   * @param {number} lane
   */
  #marks(marks, y, top, lane) {
    let free = -Infinity;
    for (const entry of marks) {
      const lanes = this.#scene.lanesOf(entry.limbs ?? 0).map((index) => y + top + (index + 0.5) * lane - 1);
      const x = this.#x(entry.frame);
      const staysInLanes = entry.kind === "drop" && lanes.length > 0;
      for (const middle of lanes) {
        if (staysInLanes && lane > 8) this.#symbol(entry, x, middle);
        else this.#fill(this.#look.text, x - 1, middle - lane / 2 + 1, 2, Math.min(lane - 1, 4));
      }
      if (staysInLanes || free > x + 27) continue;
      free = Math.max(x, free);
      this.#symbol(entry, free, y + top / 2 - 1);
      free += 13;
    }
  }

  /**
   * @param {Entry} entry
   * @param {number} x
   * @param {number} y
   */
  #symbol(entry, x, y) {
    if (!isMark(entry.kind)) return;
    const { colour, path } = MARKS[entry.kind];
    const pen = this.#pen;
    this.#fill(this.#look.panel, x - 6.5, y - 6.5, 13, 13, 7);
    pen.save();
    pen.translate(x - 5, y - 5);
    pen.scale(10 / 12, 10 / 12);
    pen.fillStyle = colour;
    pen.fill(new Path2D(path), "evenodd");
    pen.restore();
    this.targets.push({ entry, left: x - 6, right: x + 6, top: y - 6, bottom: y + 6 });
    if (this.#state.selection?.entry === entry) this.#outline(x - 8, y - 8, 16, 16);
  }

  /** @type {(x: number, y: number, width: number, height: number) => void} */
  #outline = (x, y, width, height) => {
    Object.assign(this.#pen, { strokeStyle: "#fff", lineWidth: 1.5 });
    this.#pen.beginPath();
    this.#pen.roundRect(x, y, width, height, 2);
    this.#pen.stroke();
    this.#pen.lineWidth = 1;
  };

  #ruler() {
    const { panel, line, muted, mono } = this.#look;
    this.#fill(panel, 0, 0, this.#viewport.width, RULER);
    this.#fill(line, 0, RULER - 1, this.#viewport.width, 1);
    for (const frame of this.#ticks()) {
      const x = Math.round(this.#x(frame));
      this.#fill("#4a5266", x, RULER - 9, 1, 8);
      this.#write(String(frame), `10px ${mono}`, muted, x + 5, RULER / 2 + 1);
    }
  }

  #playhead() {
    const { accent, back, mono } = this.#look;
    const x = this.#x(this.#state.time);
    if (x < GUTTER) return;
    const text = String(this.#state.frame);
    const width = 12 + 6.6 * text.length;
    const left = Math.min(x - width / 2, this.#viewport.width - width);
    this.#fill(accent, x - 0.75, RULER - 4, 1.5, this.#viewport.height);
    this.#fill(accent, left, 4, width, 16, 4);
    this.#write(text, `600 11px ${mono}`, back, left + 6, 12.5);
  }
}
