// Explains the selection: what stood in its way, the plan that it serves, and the rules that chose that plan.

/** @import { Bar, Entry, Firing, Level } from "viewer/data.js" */
/** @import { Child } from "viewer/dom.js" */
/** @import { Agent, Scene } from "viewer/scene.js" */
/** @import { State } from "viewer/state.js" */
import { codeCard } from "viewer/code.js";
import { button, coloured, counted, dot, element, find, glyph, muted } from "viewer/dom.js";
import { countWhile } from "viewer/math.js";
import { barAt, barsAt } from "viewer/scene.js";
import { changeDetector } from "viewer/state.js";
import { isMark, MARKS, sourceColour } from "viewer/theme.js";

const MOST_CONFLICTS = 6;

/** @type {(title: string, ...body: Child[]) => Child} */
const section = (title, ...body) => body.some(Boolean) && element("section", "", element("h3", "", title), ...body);

/** @type {(text: string, colour: string) => HTMLElement} */
const chip = (text, colour) => coloured(element("span", "chip", text), colour);

/** @type {(text: string) => HTMLElement} */
const code = (text) => element("code", "", text);

/** @type {(from: number, until?: number) => string} */
const frames = (from, until = from) => (until > from ? `frames ${from}–${until}` : `frame ${from}`);

export class Inspector {
  #scene;
  #state;
  #panel = find("inspector", HTMLElement);
  #hasChanged = changeDetector();

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  constructor(scene, state) {
    this.#scene = scene;
    this.#state = state;
  }

  draw() {
    const { selection, agent, frame } = this.#state;
    const present = (agent?.lanes ?? []).map((lane) => !selection && barAt(lane, frame));
    const isOnStage = agent?.stays.some(({ track }) => frame >= track.first && frame < track.first + track.frames);
    if (!this.#hasChanged(selection, agent, !selection && isOnStage, ...present)) return;
    /** @type {Child[]} */
    let parts = [element("p", "muted", "There is no agent in these frames.")];
    if (selection?.bar) parts = this.#bar(selection.bar, selection.frame);
    else if (selection) parts = this.#entry(selection.entry);
    else if (agent) parts = this.#agent(agent, Boolean(isOnStage));
    this.#panel.replaceChildren(element("div", "", ...parts));
    if (selection) this.#panel.scrollTop = 0;
  }

  /** @param {Child[]} parts */
  #header(...parts) {
    const close = button("close", () => this.#state.change({ selection: undefined }), "×");
    return element("header", "", ...parts, Object.assign(close, { ariaLabel: "Close", title: "Close (Esc)" }));
  }

  /**
   * With nothing selected, the chosen agent at the playhead.
   * @param {Agent} agent
   * @param {boolean} isOnStage
   */
  #agent(agent, isOnStage) {
    const { frame } = this.#state;
    const limbs = this.#scene.data.limbs.map((limb, lane) => {
      const bar = barAt(agent.lanes[lane], frame);
      return bar ? this.#barRow(bar, limb) : element("div", "row", element("span", "key", limb), muted("free"));
    });
    return [
      element("header", "", dot(this.#scene.colourOf(agent)), element("h2", "", agent.name)),
      element("p", "muted", isOnStage ? "Click a bar, a mark or a firing to see why it happened." : "Not on stage."),
      section("Limbs", ...limbs),
      this.#stack(barsAt(agent, frame)[0]?.level, false),
    ];
  }

  /**
   * @param {Bar} bar
   * @param {number} frame
   */
  #bar(bar, frame) {
    const limbs = this.#limbs(bar.limbs);
    const index = Math.max(countWhile(bar.steps, ({ from }) => from <= frame) - 1, 0);
    const step = bar.steps.at(index);
    const conflicts = this.#conflictsOf(bar);
    return [
      this.#header(element("h2", "", this.#scene.taskOf(bar).kind), chip(bar.source, sourceColour(bar.source))),
      element("p", "muted", [bar.agent, limbs, frames(bar.from, bar.until), bar.category].join(" · ")),
      section(
        "Conflicts",
        ...conflicts.slice(0, MOST_CONFLICTS).map((entry) => this.#markRow(entry)),
        conflicts.length > MOST_CONFLICTS && muted(`and ${conflicts.length - MOST_CONFLICTS} more`),
        conflicts.length === 0 && element("div", "row", muted("Nothing blocked it.")),
      ),
      this.#stack(bar.level, true),
      step &&
        section(
          `Step ${index + 1} of ${bar.steps.length}`,
          element("div", "row", code(step.command), element("span", "end muted", frames(step.from, step.until))),
          step.firing && this.#firing(step.firing),
        ),
    ];
  }

  /** @param {Entry} entry */
  #entry(entry) {
    const { kind, firing, agent, frame, until } = entry;
    const length = until !== undefined && until > frame && counted(until - frame, "frame");
    const about = [agent, firing && `ruleset ${firing.ruleset}`, frames(frame, until), length].filter(Boolean);
    const level = entry.level === undefined ? undefined : this.#scene.data.story.levels[entry.level];
    const title = element("h2", "", firing?.rule ?? level?.kind ?? kind);
    const rival = this.#rivalOf(entry);
    return [
      this.#header(title, isMark(kind) && chip(MARKS[kind].name, MARKS[kind].colour)),
      element("p", "muted", about.join(" · ")),
      firing ? section("Rule", this.#firing(firing)) : section("What happened", entry.text),
      rival && section(kind === "interruption" ? "Interrupted" : "Blocked by", this.#barRow(rival, undefined)),
      this.#stack(entry.level, true),
    ];
  }

  /** @param {number} limbs */
  #limbs(limbs) {
    return this.#scene
      .lanesOf(limbs)
      .map((lane) => this.#scene.data.limbs[lane])
      .join(", ");
  }

  /**
   * What held up the bar's process since its task before this one, and what it met while it ran.
   * @param {Bar} bar
   */
  #conflictsOf(bar) {
    const scene = this.#scene;
    const { process } = scene.taskOf(bar);
    const { lanes = [], marks = [] } = scene.agent(bar.agent) ?? {};
    const earlier = lanes.flat().filter((other) => other.from < bar.from && scene.taskOf(other).process === process);
    const since = earlier.reduce((latest, { until }) => Math.max(latest, Math.min(until, bar.from)), -Infinity);
    return marks.filter(({ frame, level, rival }) => {
      if (rival === process) return frame >= bar.from && frame < Math.max(bar.until, bar.from + 1);
      const isOwn = level !== undefined && scene.data.story.levels[level].process === process;
      return isOwn && frame >= since && frame <= bar.until;
    });
  }

  /**
   * The other process's task at the time, or its next one if it was between tasks.
   * @param {Entry} entry
   */
  #rivalOf({ agent, rival, frame }) {
    const bars = this.#scene.agent(agent)?.lanes.flat() ?? [];
    const theirs = bars.filter((bar) => bar.until >= frame && this.#scene.taskOf(bar).process === rival);
    theirs.sort((a, b) => a.from - b.from);
    return theirs.find(({ until }) => until > frame) ?? theirs.at(0);
  }

  /**
   * @param {Bar} bar
   * @param {string | undefined} limb
   */
  #barRow(bar, limb) {
    const explain = () => {
      this.#state.explain({ bar, frame: Math.max(bar.from, Math.min(this.#state.frame, bar.until - 1)) });
    };
    return button(
      "row",
      explain,
      limb && element("span", "key", limb),
      code(this.#scene.taskOf(bar).kind),
      !limb && muted(frames(bar.from, bar.until)),
      element("span", "end", chip(bar.source, sourceColour(bar.source))),
    );
  }

  /** @param {Entry} entry */
  #markRow(entry) {
    const when = element("span", "end muted", frames(entry.frame, entry.until));
    return button(
      "row",
      () => this.#state.explain({ entry }),
      isMark(entry.kind) && glyph(entry.kind),
      entry.text,
      when,
    );
  }

  /**
   * @param {Firing} firing
   * @param {string} [plan]
   */
  #firing({ rule, bindings }, plan) {
    return codeCard(this.#scene.rules.get(rule), plan ? [...bindings, ["plan", plan]] : bindings);
  }

  /**
   * @param {number | undefined} level
   * @param {boolean} opensRule Whether the nearest rule's text shows from the start.
   */
  #stack(level, opensRule) {
    const stack = this.#scene.stackOf(level);
    const nearest = stack.findLast(({ firing }) => firing) ?? stack.at(-1);
    return section(
      "Plan stack",
      ...stack.map((goal, depth) => this.#level(goal, depth, opensRule && goal === nearest)),
    );
  }

  /**
   * @param {Level} level
   * @param {number} depth
   * @param {boolean} isOpen
   */
  #level({ kind, arguments: given, firing, plan }, depth, isOpen) {
    const details = element(
      "details",
      "level",
      element(
        "summary",
        "",
        element("span", "", kind, given && muted(`(${given})`)),
        firing && element("span", "why", firing.rule, muted(` @${firing.frame}`)),
      ),
      firing ? this.#firing(firing, plan) : codeCard(this.#scene.kinds.get(kind), plan ? [["plan", plan]] : []),
    );
    details.style.setProperty("--depth", String(depth));
    details.toggleAttribute("open", isOpen);
    return details;
  }
}
