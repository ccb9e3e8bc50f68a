// The colours and symbols that mean something. The rest of the look is in the style sheet.

/** @import { Entry, MarkKind } from "viewer/data.js" */

/** In order of priority. */
const SOURCES = new Map([
  ["special", "#ff7a8a"],
  ["script", "#f5b04d"],
  ["message", "#b893ff"],
  ["reaction", "#f48fd0"],
  ["default", "#62a8ff"],
  ["continuation", "#4fd1b5"],
  ["associated", "#8d9ab8"],
]);
const SPARE_COLOURS = ["#b5dc5a", "#5fdcf0", "#ff9660", "#e3d7a4"];

/** @param {string} source */
export function sourceColour(source) {
  const colour = SOURCES.get(source) ?? SPARE_COLOURS[SOURCES.size % SPARE_COLOURS.length];
  SOURCES.set(source, colour);
  return colour;
}

/**
 * The built-in sources and then the program's own, whose colours this settles.
 * @param {Set<string>} used
 */
export function orderSources(used) {
  used.forEach(sourceColour);
  return [...SOURCES.keys()].filter((source) => used.has(source));
}

/**
 * Each symbol is an SVG path in a square of 12.
 * @type {Record<MarkKind, {name: string, colour: string, path: string}>}
 */
export const MARKS = {
  wait: { name: "waits", colour: "#ffe08a", path: "M2 1h8v1.5L7 6l3 3.5V11H2V9.5L5 6 2 2.5z" },
  interruption: { name: "interrupts", colour: "#ff8f5c", path: "M7.5 0 1.5 7h3.5L4.5 12l6-7H7z" },
  suspension: { name: "suspended", colour: "#cfd6e6", path: "M2.5 2h2.5v8H2.5zM7 2h2.5v8H7z" },
  drop: { name: "dropped", colour: "#b0b8cb", path: "M3 2l3 3 3-3 1 1-3 3 3 3-1 1-3-3-3 3-1-1 3-3-3-3z" },
  failure: { name: "fails", colour: "#ff6470", path: "M6 .5 12 11H0zM5.3 4v3.8h1.4V4zM5.3 8.6V10h1.4V8.6z" },
};

/**
 * @param {Entry["kind"]} kind
 * @returns {kind is MarkKind}
 */
export function isMark(kind) {
  return kind in MARKS;
}

/**
 * A custom property of the style sheet, for drawing on a canvas.
 * @param {string} name
 */
export function styled(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
