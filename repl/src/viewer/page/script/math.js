// Vectors, quaternions, column-major matrices, and searches.

/** @typedef {[number, number, number]} Vec3 */
/** @typedef {[number, number, number, number]} Quat */

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** @type {(a: Vec3, b: Vec3, times?: number) => Vec3} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => Math.hypot(...subtract(a, b));

/** @type {(a: Vec3 | Quat, b: Vec3) => Vec3} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(q: Quat, v: Vec3) => Vec3} */
export const rotate = (q, v) => add(v, cross(q, add(cross(q, v), v, q[3])), 2);

/** @type {(a: Quat, b: Quat) => Quat} */
export const compose = (a, b) => [
  a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
  a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
  a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
  a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
];

/**
 * The right, up and backward axes of something that looks at the origin from this direction.
 * @param {number} yaw
 * @param {number} pitch
 * @returns {[Vec3, Vec3, Vec3]}
 */
export function axes(yaw, pitch) {
  /** @type {Vec3} */
  const back = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
  /** @type {Vec3} */
  const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
  return [right, cross(back, right), back];
}

/**
 * The matrix whose rows measure a point's offset from `origin` along an axis, scale that, and add a constant.
 * @param {Vec3} origin
 * @param {[axis: Vec3, scale: number, constant: number][]} rows
 */
export function matrix(origin, rows) {
  const cells = rows.map(([axis, scale, constant]) => [
    ...axis.map((part) => part * scale),
    constant - dot(axis, origin) * scale,
  ]);
  return Float32Array.from({ length: 16 }, (_, index) => cells[index % 4][index >> 2]);
}

/**
 * How many items pass a test that those at the front pass, and the rest fail.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
export function countWhile(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
