// Puts the scene's figures, props and furniture before the renderer, as they are at one time.

/** @import { View } from "viewer/camera.js" */
/** @import { Model, Piece } from "viewer/data.js" */
/** @import { Vec3 } from "viewer/math.js" */
/** @import { Placement } from "viewer/motion.js" */
/** @import { Agent, Scene } from "viewer/scene.js" */
import { distance, dot, rotate, subtract } from "viewer/math.js";
import { positionOf, rotationOf } from "viewer/motion.js";
import { Batch, Renderer } from "viewer/renderer.js";
import { changeDetector } from "viewer/state.js";

/** @typedef {{agent: Agent, pose: Placement[]}} Figure */

const FILL_CHANNEL = 7;
const CUT_WALL_HEIGHT = 0.06;

export class Picture {
  #scene;
  #renderer;
  #floor;
  #figures;
  #glasses;
  #drinks;
  #furniture;
  #repaints;
  #isRepainted = changeDetector();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Scene} scene
   */
  constructor(gl, scene) {
    const { figure, glass, drink, furniture, bounds } = scene.data.scenery;
    this.#scene = scene;
    this.#renderer = new Renderer(gl);
    this.#figures = new Batch(gl, figure);
    this.#glasses = new Batch(gl, glass);
    this.#drinks = new Batch(gl, drink);
    this.#furniture = furniture.map((kind) => ({ ...kind, batch: new Batch(gl, kind.model) }));
    this.#floor = new Batch(gl, floorModel(bounds));
    const pose = /** @type {Placement[]} */ ([{ position: [0, 0, 0], rotation: [0, 0, 0, 1] }]);
    this.#floor.place([{ pose, palette: this.#floor.model.palettes[0] }]);
    this.#repaints = [...new Set(scene.data.colours.flatMap(([, changes]) => changes.map(([frame]) => frame)))];
  }

  /**
   * @param {View} view
   * @param {number} time
   * @param {Figure[]} figures
   * @param {Agent | undefined} chosen
   */
  draw(view, time, figures, chosen) {
    const scene = this.#scene;
    const { figure, bounds } = scene.data.scenery;
    this.#figures.place(
      figures.map(({ agent, pose }) => ({ pose, palette: scene.paletteOf(figure, agent.name, time, agent.index) })),
    );
    this.#placeProps(view, time);
    this.#placeFurniture(view, time);
    const solid = [this.#figures, this.#drinks, ...this.#furniture.map(({ batch }) => batch)];
    const reach = Math.min(view.distance * 1.1 + 3, distance(...bounds));
    const ring = figures.find(({ agent }) => agent === chosen)?.pose[0].position;
    this.#renderer.draw(view, { floor: this.#floor, solid, clear: this.#glasses }, reach, ring);
  }

  /**
   * @param {View} view
   * @param {number} time
   */
  #placeProps(view, time) {
    const { glass, drink } = this.#scene.data.scenery;
    const props = this.#scene.props.flatMap((cursor) => {
      const value = cursor.read(time);
      if (!value || !view.project(positionOf(value), 1)) return [];
      const place = { position: positionOf(value), rotation: rotationOf(value, 0) };
      return { place, fill: value(FILL_CHANNEL), palette: this.#scene.paletteOf(glass, cursor.track.name, time) };
    });
    this.#glasses.place(props.map(({ place, palette }) => ({ pose: [place], palette })));
    const filled = props.filter(({ fill }) => fill > 0);
    this.#drinks.place(
      filled.map(({ place, fill }) => ({ pose: [{ ...place, height: fill }], palette: drink.palettes[0] })),
    );
  }

  /**
   * @param {View} view
   * @param {number} time
   */
  #placeFurniture(view, time) {
    const isRepainted = this.#isRepainted(this.#repaints.filter((frame) => frame <= time).length);
    for (const { model, isWall, pieces, batch } of this.#furniture) {
      if (!isWall && !isRepainted) continue;
      batch.place(
        pieces.map((piece) => ({
          pose: [{ ...piece, height: isWall && hidesTarget(piece, view) ? CUT_WALL_HEIGHT : 1 }],
          palette: this.#scene.paletteOf(model, piece.name, time),
        })),
      );
    }
  }
}

/**
 * @param {Piece} wall
 * @param {View} view
 */
function hidesTarget({ position, rotation }, { eye, target }) {
  const normal = rotate(rotation, [0, 0, 1]);
  return dot(subtract(eye, position), normal) * dot(subtract(target, position), normal) < 0;
}

/**
 * A slab under the whole scene.
 * @param {[Vec3, Vec3]} bounds
 * @returns {Model}
 */
function floorModel([[west, , north], [east, , south]]) {
  /** @type {Vec3[]} */
  const top = [
    [west, 0, north],
    [west, 0, south],
    [east, 0, south],
    [east, 0, north],
  ];
  /** @type {(corner: Vec3) => Vec3} */
  const below = ([x, , z]) => [x, -0.14, z];
  const sides = top.map((corner, index) => [corner, below(corner), below(top[(index + 1) % 4]), top[(index + 1) % 4]]);
  /** @type {Vec3[]} */
  const normals = [
    [0, 1, 0],
    [-1, 0, 0],
    [0, 0, 1],
    [1, 0, 0],
    [0, 0, -1],
  ];
  const positions = [top, ...sides].flat();
  return {
    positions,
    normals: positions.map((_, vertex) => normals[vertex >> 2]),
    indices: normals.flatMap((_, face) => [0, 1, 2, 0, 2, 3].map((corner) => 4 * face + corner)),
    parts: positions.map(() => [0, 0]),
    palettes: [[[132, 128, 130, 255]]],
    ownPaint: 0,
  };
}
