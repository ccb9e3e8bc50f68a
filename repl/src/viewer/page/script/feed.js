// The list of firings and notes, which keeps pace with the playhead. Only the rows in view exist.

/** @import { Entry } from "viewer/data.js" */
/** @import { Scene } from "viewer/scene.js" */
/** @import { State } from "viewer/state.js" */
import { button, dot, element, find, glyph, muted } from "viewer/dom.js";
import { countWhile } from "viewer/math.js";
import { changeDetector } from "viewer/state.js";
import { isMark } from "viewer/theme.js";

const ROW = 24;
/** Browsers cap an element's height, so a longer list scrolls by more than a row for each row's height. */
const TALLEST = 8e6;

export class Feed {
  #scene;
  #state;
  #scroll = find("feed", HTMLElement);
  #list = find("feed-rows", HTMLElement);
  #hasOtherFilter = changeDetector();
  #hasMoved = changeDetector();
  #hasOtherRows = changeDetector();
  /** @type {Entry[]} */
  #entries = [];

  /**
   * @param {Scene} scene
   * @param {State} state
   */
  constructor(scene, state) {
    this.#scene = scene;
    this.#state = state;
    this.#scroll.addEventListener("scroll", () => state.change());
  }

  #filter() {
    const { listsController, listsEveryone, agent, search } = this.#state;
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {Entry} entry */
    const matches = ({ agent, text, firing }) => {
      const whole = [agent, text, firing?.ruleset, firing?.rule, firing?.bindings].join(" ").toLowerCase();
      return words.every((word) => whole.includes(word));
    };
    const entries = agent && !listsEveryone ? agent.entries : this.#scene.data.story.entries;
    return entries.filter((entry) => (listsController || entry.kind !== "control") && (!search || matches(entry)));
  }

  draw() {
    const { frame, agent, listsController, listsEveryone, search, selection } = this.#state;
    if (this.#hasOtherFilter(listsEveryone || agent, listsController, search)) this.#entries = this.#filter();
    const entries = this.#entries;
    const [height, whole] = [this.#scroll.clientHeight, entries.length * ROW];
    const stretch = whole > TALLEST ? (whole - height) / (TALLEST - height) : 1;
    this.#list.style.height = `${Math.min(whole, TALLEST)}px`;
    const past = countWhile(entries, (entry) => entry.frame <= frame);
    if (this.#hasMoved(entries, past)) {
      const isPicked = selection?.entry?.frame === frame && this.#scroll.matches(":hover");
      if (!isPicked) this.#scroll.scrollTop = ((past - Math.round((height * 0.7) / ROW)) * ROW) / stretch;
    }
    const top = this.#scroll.scrollTop;
    if (!this.#hasOtherRows(entries, past, top, height, selection)) return;
    const first = Math.floor((top * stretch) / ROW);
    const rows = entries.slice(first, first + height / ROW + 2).map((entry, index) => {
      const tense = entry.frame > frame ? "future" : entry.frame === entries[past - 1].frame ? "latest" : "";
      const row = this.#row(entry, tense, index === 0 || entries[first + index - 1].frame !== entry.frame);
      row.style.top = `${(first + index) * ROW - top * (stretch - 1)}px`;
      return row;
    });
    this.#list.replaceChildren(...(rows.length > 0 ? rows : [element("p", "muted", "Nothing to list.")]));
  }

  /**
   * @param {Entry} entry
   * @param {string} tense
   * @param {boolean} beginsFrame
   */
  #row(entry, tense, beginsFrame) {
    const { kind, firing, text } = entry;
    const agent = this.#state.listsEveryone ? this.#scene.agent(entry.agent) : undefined;
    const explain = () => this.#state.explain({ entry });
    const row = button(
      `entry ${tense}`,
      explain,
      element("time", "", beginsFrame && String(entry.frame)),
      agent && dot(this.#scene.colourOf(agent)),
      agent && element("span", "who", agent.name),
      isMark(kind) && glyph(kind),
      firing
        ? element("span", "what muted", element("code", "", firing.rule), muted(` in ${firing.ruleset}`))
        : element("span", isMark(kind) || kind === "output" ? "what" : "what muted", text),
    );
    // While the scene plays, a row may be replaced between the press and the release.
    row.onpointerdown = (event) => event.pointerType === "mouse" && this.#state.isPlaying && explain();
    row.ariaPressed = String(this.#state.selection?.entry === entry);
    return row;
  }
}
