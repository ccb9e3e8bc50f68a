// A camera that orbits a point.

/** @import { Vec3 } from "viewer/math.js" */
import { add, axes, clamp, dot, matrix, mix, subtract } from "viewer/math.js";

/** One over the tangent of half the vertical field of view. */
const LENS = 3.4;

export class Camera {
  /** @type {Vec3} */
  target = [0, 0, 0];
  yaw = 0;
  pitch = 0;
  distance = 1;
  width = 1;
  height = 1;

  /**
   * Looks down on the whole of a box.
   * @param {[Vec3, Vec3]} bounds
   */
  survey([least, most]) {
    Object.assign(this, { target: mix(least, most, 0.5), yaw: 0.42, pitch: 0.52 });
    // Perspective makes the near side of a large floor take more room than the far.
    this.target[1] = Math.max(1.1 - 0.07 * Math.hypot(...subtract(most, least)), -0.3);
    const [right, up, back] = axes(this.yaw, this.pitch);
    const needed = [0, 1, 2, 3, 4, 5, 6, 7].map((corner) => {
      const [x, y, z] = [0, 1, 2].map((axis) => (corner & (1 << axis) ? most : least)[axis]);
      const offset = subtract([x, y, z], this.target);
      const reach = Math.max(Math.abs(dot(offset, up)), (Math.abs(dot(offset, right)) * this.height) / this.width);
      return reach * LENS + dot(offset, back);
    });
    // The corners of a room are mostly bare floor, and may fall outside.
    this.distance = Math.max(...needed) * 0.84;
  }

  /** @type {(across: number, down: number) => void} */
  orbit = (across, down) => {
    this.yaw -= across * 0.006;
    this.pitch = clamp(this.pitch + down * 0.006, 0.02, 1.55);
  };

  /** @type {(across: number, down: number) => void} */
  pan = (across, down) => {
    const [right, , back] = axes(this.yaw, 0);
    const metres = (2 * this.distance) / LENS / this.height;
    const depth = metres / Math.max(Math.sin(this.pitch), 0.4);
    this.target = add(add(this.target, right, -across * metres), back, -down * depth);
  };

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance * factor, 0.8, 6000);
  }

  /** How the world looks from where it now is. */
  view() {
    const [right, up, back] = axes(this.yaw, this.pitch);
    const { width, height, target, distance } = this;
    const eye = add(target, back, distance);
    const [near, far] = [distance / 20, distance * 8 + 100];
    return {
      eye,
      target,
      distance,
      matrix: matrix(eye, [
        [right, (LENS * height) / width, 0],
        [up, LENS, 0],
        [back, (far + near) / (near - far), (2 * far * near) / (near - far)],
        [back, -1, 0],
      ]),
      /**
       * Where a ball is on the canvas, and the pixels that a metre takes there. Null if none of it shows.
       * @param {Vec3} point
       * @param {number} radius
       */
      project(point, radius) {
        const offset = subtract(point, eye);
        const depth = -dot(offset, back);
        const scale = (LENS * height) / 2 / Math.max(depth, near);
        const [across, down] = [dot(offset, right) * scale, -dot(offset, up) * scale];
        const beyond = Math.max(Math.abs(across) - width / 2, Math.abs(down) - height / 2);
        return depth < -radius || beyond > radius * scale
          ? null
          : { x: width / 2 + across, y: height / 2 + down, scale };
      },
    };
  }
}

/** @typedef {ReturnType<Camera["view"]>} View */
