// Builds elements. Strings always become text nodes, so nothing from the program is read as markup.

/** @import { MarkKind } from "viewer/data.js" */
import { MARKS } from "viewer/theme.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function find(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * @param {string} className
 * @param {() => void} act
 * @param {Child[]} children
 */
export function button(className, act, ...children) {
  return Object.assign(element("button", className, ...children), { type: "button", onclick: act });
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} target
 * @param {string} colour
 */
export function coloured(target, colour) {
  target.style.setProperty("--colour", colour);
  return target;
}

/** @type {(colour: string) => HTMLElement} */
export const dot = (colour) => coloured(element("i", "dot"), colour);

/** @type {(text: string) => HTMLElement} */
export const muted = (text) => element("span", "muted", text);

/** @param {MarkKind} kind */
export function glyph(kind) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  svg.setAttribute("class", "glyph");
  svg.setAttribute("viewBox", "0 0 12 12");
  path.setAttribute("d", MARKS[kind].path);
  path.setAttribute("fill-rule", "evenodd");
  return coloured(svg, MARKS[kind].colour);
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Gives a canvas one pixel for each of the screen's, and returns its size on the page.
 * @param {HTMLCanvasElement} canvas
 */
export function fit(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  return { width, height };
}

/**
 * Reports a press that moves as a drag, and one that does not as a click.
 * @param {HTMLElement} target
 * @param {(event: PointerEvent, across: number, down: number) => void} drag
 * @param {(event: PointerEvent) => void} [click]
 */
export function onGesture(target, drag, click) {
  /** @type {PointerEvent | undefined} */
  let last;
  let isDragging = false;
  target.addEventListener("pointerdown", (event) => {
    target.setPointerCapture(event.pointerId);
    [last, isDragging] = [event, false];
  });
  target.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    isDragging ||= Math.hypot(across, down) > 3;
    if (!isDragging) return;
    last = event;
    drag(event, across, down);
  });
  target.addEventListener("pointerup", (event) => {
    if (last && !isDragging) click?.(event);
  });
  target.addEventListener("lostpointercapture", () => {
    last = undefined;
  });
}
