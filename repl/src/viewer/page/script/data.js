// What the page holds, and how it is unpacked. The types mirror the Rust structs that write them.

/** @typedef {[red: number, green: number, blue: number, opacity: number]} Colour In sRGB, from 0 to 255. */
/** @typedef {import("viewer/math.js").Vec3} Vec3 */

/**
 * @typedef {object} Model
 * @property {Vec3[]} positions
 * @property {Vec3[]} normals
 * @property {number[]} indices
 * @property {[joint: number, paint: number][]} parts What moves and colours each vertex.
 * @property {Colour[][]} palettes The colours of its paints. Agents take the palettes in turn.
 * @property {number} ownPaint The paint that a thing's own colour replaces.
 */

/** @typedef {{name: string, position: Vec3, rotation: import("viewer/math.js").Quat}} Piece */
/** @typedef {{model: Model, isWall: boolean, pieces: Piece[]}} Furniture */
/** @typedef {{name: string, parent: number | null, offset: Vec3}} Joint */
/** @typedef {{name: string, first: number, frames: number, blocks: number[]}} Track */

/**
 * @typedef {object} Scenery
 * @property {Joint[]} joints
 * @property {Model} figure
 * @property {Model} glass
 * @property {Model} drink
 * @property {Furniture[]} furniture
 * @property {[least: Vec3, most: Vec3]} bounds
 */

/** @typedef {{frame: number, ruleset: string, rule: string, bindings: [string, string][]}} Firing */
/** @typedef {{text: string, place: string}} Definition */

/**
 * One goal of a plan, as it was when it led to a task.
 * @typedef {object} Level
 * @property {string} kind
 * @property {string} [arguments]
 * @property {number} [parent]
 * @property {number} process
 * @property {Firing} [firing] The firing that decided what it would do.
 * @property {string} [plan]
 */

/** @typedef {{command: string, from: number, until: number, firing?: Firing}} Step */

/**
 * A task's hold on some limbs.
 * @typedef {object} Bar
 * @property {string} agent
 * @property {number} level
 * @property {number} limbs One bit for each lane.
 * @property {number} from
 * @property {number} until
 * @property {string} source
 * @property {string} category
 * @property {Step[]} steps
 */

/** @typedef {"wait" | "interruption" | "suspension" | "drop" | "failure"} MarkKind */

/**
 * @typedef {object} Entry
 * @property {MarkKind | "rule" | "control" | "note" | "change" | "output"} kind
 * @property {number} frame
 * @property {number} [until]
 * @property {string} [agent]
 * @property {string} [text]
 * @property {Firing} [firing]
 * @property {number} [level]
 * @property {number} [limbs]
 * @property {number} [rival] The other process in a conflict.
 */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {number} start
 * @property {number} frames
 * @property {number} rate
 * @property {string[]} limbs
 * @property {Scenery} scenery
 * @property {{unit: number, block: number, agents: Track[], props: Track[]}} motion
 * @property {[name: string, changes: [frame: number, colour: Vec3][]][]} colours
 * @property {{levels: Level[], bars: Bar[], entries: Entry[]}} story
 * @property {[string, Definition][]} rules
 * @property {[string, Definition][]} kinds
 */

/**
 * The bytes of one of the page's compressed blocks, which then leaves the document.
 * @param {string} id
 */
export function unpack(id) {
  const block = document.getElementById(id);
  const text = atob(block?.textContent ?? "");
  block?.remove();
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}
