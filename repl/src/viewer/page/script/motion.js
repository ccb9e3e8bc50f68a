// Reads baked motion, in the form that `motion.rs` describes.

/** @import { Data, Joint, Track } from "viewer/data.js" */
/** @import { Quat, Vec3 } from "viewer/math.js" */
import { add, compose, rotate } from "viewer/math.js";

/** @typedef {{position: Vec3, rotation: Quat, height?: number}} Placement `height` scales it along Y. */

/** A place in one track. It moves on cheaply, and jumps by way of the nearest block. */
export class Cursor {
  #bytes;
  #format;
  #values;
  #speeds;
  #index = -1;
  #offset = 0;

  /**
   * @param {Uint8Array} bytes
   * @param {Data["motion"]} format
   * @param {Track} track
   * @param {number} channels
   */
  constructor(bytes, format, track, channels) {
    this.#bytes = bytes;
    this.#format = format;
    this.track = track;
    this.#values = new Int32Array(channels);
    this.#speeds = new Int32Array(channels);
  }

  /**
   * Gives each channel's value at this time, between frames too. Null while the thing is not on stage.
   * @param {number} time
   * @returns {((channel: number) => number) | null}
   */
  read(time) {
    const { first, frames } = this.track;
    if (time < first || time >= first + frames) return null;
    const index = Math.min(Math.ceil(time - first), frames - 1);
    this.#seek(index);
    const early = Math.max(0, index - (time - first));
    return (channel) => (this.#values[channel] - this.#speeds[channel] * early) / this.#format.unit;
  }

  /** @param {number} index */
  #seek(index) {
    const block = Math.floor(index / this.#format.block);
    if (index < this.#index || this.#index < block * this.#format.block) {
      this.#index = block * this.#format.block;
      this.#offset = this.track.blocks[block];
      this.#addRow(this.#values.fill(0));
      this.#addRow(this.#speeds.fill(0));
    }
    for (; this.#index < index; this.#index++) {
      this.#addRow(this.#speeds);
      for (let channel = 0; channel < this.#values.length; channel++) this.#values[channel] += this.#speeds[channel];
    }
  }

  /** @param {Int32Array} totals */
  #addRow(totals) {
    for (let channel = 0; channel < totals.length; channel++) {
      let [code, shift, byte] = [0, 0, 128];
      for (; byte >= 128; shift += 7) {
        byte = this.#bytes[this.#offset++];
        code |= (byte & 127) << shift;
      }
      if (code === 0) channel += this.#bytes[this.#offset++];
      else totals[channel] += (code >>> 1) ^ -(code & 1);
    }
  }
}

/** @type {(value: (channel: number) => number) => Vec3} */
export const positionOf = (value) => [value(0), value(1), value(2)];

/**
 * @param {(channel: number) => number} value
 * @param {number} joint
 * @returns {Quat}
 */
export function rotationOf(value, joint) {
  const first = 3 + 4 * joint;
  const [x, y, z, w] = [value(first), value(first + 1), value(first + 2), value(first + 3)];
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return [x / length, y / length, z / length, w / length];
}

/**
 * Every joint of a body, in the world.
 * @param {(channel: number) => number} value
 * @param {Joint[]} joints
 */
export function poseOf(value, joints) {
  /** @type {Placement[]} */
  const pose = [];
  for (const { parent, offset } of joints) {
    const rotation = rotationOf(value, pose.length);
    if (parent === null) {
      pose.push({ position: positionOf(value), rotation });
    } else {
      const base = pose[parent];
      pose.push({
        position: add(base.position, rotate(base.rotation, offset)),
        rotation: compose(base.rotation, rotation),
      });
    }
  }
  return pose;
}
