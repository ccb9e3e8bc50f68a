// The page's data, indexed for the questions that the views ask of it.

/** @import { Bar, Colour, Data, Entry, Level, Model } from "viewer/data.js" */
import { countWhile } from "viewer/math.js";
import { Cursor } from "viewer/motion.js";
import { isMark } from "viewer/theme.js";

/**
 * @typedef {object} Agent
 * @property {string} name
 * @property {number} index
 * @property {Cursor[]} stays One for each time that it comes on stage.
 * @property {Bar[][]} lanes Each limb's bars, in order of time.
 * @property {Entry[]} entries
 * @property {Entry[]} marks
 */

export class Scene {
  /** @type {Map<string, Agent>} */
  #named = new Map();
  #colours;

  /**
   * @param {Data} data
   * @param {Uint8Array} bytes The baked motion.
   */
  constructor(data, bytes) {
    this.data = data;
    this.first = data.start;
    this.last = data.start + Math.max(data.frames, 1) - 1;
    this.rules = new Map(data.rules);
    this.kinds = new Map(data.kinds);
    this.#colours = new Map(data.colours);
    this.props = data.motion.props.map((track) => new Cursor(bytes, data.motion, track, 8));
    for (const track of data.motion.agents) {
      const agent = this.agent(track.name) ?? this.#addAgent(track.name);
      agent.stays.push(new Cursor(bytes, data.motion, track, 3 + 4 * data.scenery.joints.length));
    }
    this.agents = [...this.#named.values()];
    for (const bar of data.story.bars) {
      // What was still going on at the end has no end of its own.
      bar.until = Math.min(bar.until, this.last + 1);
      if (bar.until <= bar.from) continue;
      for (const lane of this.lanesOf(bar.limbs)) this.agent(bar.agent)?.lanes[lane].push(bar);
    }
    for (const entry of data.story.entries) {
      entry.until &&= Math.min(entry.until, this.last + 1);
      const agent = this.agent(entry.agent);
      agent?.entries.push(entry);
      if (isMark(entry.kind)) agent?.marks.push(entry);
    }
  }

  /** @param {string} name */
  #addAgent(name) {
    const lanes = this.data.limbs.map(() => []);
    /** @type {Agent} */
    const agent = { name, index: this.#named.size, stays: [], lanes, entries: [], marks: [] };
    this.#named.set(name, agent);
    return agent;
  }

  /** @param {string | null | undefined} name */
  agent(name) {
    return typeof name === "string" ? this.#named.get(name) : undefined;
  }

  /** @param {number} limbs */
  lanesOf(limbs) {
    return [...this.data.limbs.keys()].filter((lane) => limbs & (1 << lane));
  }

  /** @param {Bar} bar */
  taskOf(bar) {
    return this.data.story.levels[bar.level];
  }

  /**
   * The goals from a process's own down to this one.
   * @param {number | undefined} level
   */
  stackOf(level) {
    /** @type {Level[]} */
    const stack = [];
    for (let index = level; index !== undefined; index = stack[0].parent) stack.unshift(this.data.story.levels[index]);
    return stack;
  }

  /**
   * The colours of a thing's paints in a frame.
   * @param {Model} model
   * @param {string} name
   * @param {number} frame
   * @returns {Colour[]}
   */
  paletteOf(model, name, frame, variant = 0) {
    const palette = model.palettes[variant % model.palettes.length];
    const own = this.#colours.get(name)?.findLast(([from]) => from <= Math.max(frame, this.first));
    return own ? palette.with(model.ownPaint, [...own[1], palette[model.ownPaint][3]]) : palette;
  }

  /**
   * The colour that stands for an agent: its shirt's, when it comes in.
   * @param {Agent} agent
   */
  colourOf(agent) {
    const { figure } = this.data.scenery;
    const shirt = this.paletteOf(figure, agent.name, agent.stays[0].track.first, agent.index)[figure.ownPaint];
    // Lifted a little, so that black shows on a dark panel.
    return `rgb(${shirt.slice(0, 3).map((channel) => 48 + channel * 0.85)})`;
  }
}

/**
 * @param {Bar[]} lane
 * @param {number} frame
 */
export function barAt(lane, frame) {
  const bar = lane[countWhile(lane, ({ until }) => until <= frame)];
  return bar && bar.from <= frame ? bar : undefined;
}

/**
 * What has each of an agent's limbs, the main action first.
 * @param {Agent} agent
 * @param {number} frame
 */
export function barsAt(agent, frame) {
  const bars = agent.lanes.flatMap((lane) => barAt(lane, frame) ?? []);
  return bars.sort((a, b) => Number(a.category === "secondary") - Number(b.category === "secondary"));
}

/**
 * @param {Agent} agent
 * @param {number} time
 */
export function readAgent(agent, time) {
  return agent.stays.map((stay) => stay.read(time)).find(Boolean);
}
