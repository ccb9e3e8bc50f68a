// WebGL: one draw call for all the instances of a model, once for the shadows and once for the picture.

/** @import { View } from "viewer/camera.js" */
/** @import { Colour, Model } from "viewer/data.js" */
/** @import { Vec3 } from "viewer/math.js" */
/** @import { Placement } from "viewer/motion.js" */
import { add, axes, dot, matrix } from "viewer/math.js";
import { DEPTH_ONLY, PLACE, SHADE, TEXTURE_WIDTH } from "viewer/shaders.js";

const SHADOW_SIZE = 2048;
const SUN = axes(1.05, 0.98);

/** @typedef {{pose: Placement[], palette: Colour[]}} Instance */

/** A model on the graphics card, with its instances. */
export class Batch {
  #gl;
  #vertices;
  #texture;
  #indices;
  #texels = new Float32Array(0);
  #count = 0;
  #joints = 0;
  #paints = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Model} model
   */
  constructor(gl, model) {
    this.#gl = gl;
    this.model = model;
    this.#indices = model.indices.length;
    this.#vertices = gl.createVertexArray();
    gl.bindVertexArray(this.#vertices);
    [model.positions, model.normals, model.parts].forEach((values, location) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(values.flat()), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, values[0].length, gl.FLOAT, false, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(model.indices), gl.STATIC_DRAW);
    this.#texture = createTexture(gl, gl.NEAREST);
  }

  /** @param {Instance[]} instances */
  place(instances) {
    this.#count = instances.length;
    if (this.#count === 0) return;
    [this.#joints, this.#paints] = [instances[0].pose.length, instances[0].palette.length];
    const rows = Math.ceil((this.#count * (2 * this.#joints + this.#paints)) / TEXTURE_WIDTH);
    if (this.#texels.length < rows * TEXTURE_WIDTH * 4) this.#texels = new Float32Array(rows * TEXTURE_WIDTH * 4);
    const texels = this.#texels;
    let end = 0;
    for (const { pose, palette } of instances) {
      for (const { position, height = 1, rotation } of pose) {
        for (const value of position) texels[end++] = value;
        texels[end++] = height;
        for (const value of rotation) texels[end++] = value;
      }
      for (const colour of palette) for (const value of colour) texels[end++] = value;
    }
    const gl = this.#gl;
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, TEXTURE_WIDTH, rows, 0, gl.RGBA, gl.FLOAT, texels);
  }

  /** @param {Uniforms} uniform */
  draw(uniform) {
    if (this.#count === 0) return;
    const gl = this.#gl;
    gl.bindVertexArray(this.#vertices);
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    gl.uniform1i(uniform("joints"), this.#joints);
    gl.uniform1i(uniform("paints"), this.#paints);
    gl.drawElementsInstanced(gl.TRIANGLES, this.#indices, gl.UNSIGNED_INT, 0, this.#count);
  }
}

export class Renderer {
  #gl;
  #useDepth;
  #useShading;
  #shadows;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#useDepth = link(gl, DEPTH_ONLY);
    this.#useShading = link(gl, SHADE);
    gl.activeTexture(gl.TEXTURE1);
    const depths = createTexture(gl, gl.LINEAR);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.activeTexture(gl.TEXTURE0);
    this.#shadows = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadows);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, depths, 0);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.CULL_FACE);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * @param {View} view
   * @param {{floor: Batch, solid: Batch[], clear: Batch}} batches
   * @param {number} reach How far from the camera's target shadows fall.
   * @param {Vec3 | undefined} ring Where the chosen agent is.
   */
  draw(view, { floor, solid, clear }, reach, ring) {
    const gl = this.#gl;
    const sunlight = sunlightAt(view.target, reach);
    let uniform = this.#useDepth();
    this.#begin(this.#shadows, SHADOW_SIZE, SHADOW_SIZE);
    gl.uniformMatrix4fv(uniform("camera"), false, sunlight);
    for (const batch of solid) batch.draw(uniform);

    uniform = this.#useShading();
    this.#begin(null, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.uniformMatrix4fv(uniform("camera"), false, view.matrix);
    gl.uniformMatrix4fv(uniform("sunlight"), false, sunlight);
    gl.uniform1i(uniform("shadows"), 1);
    gl.uniform1f(uniform("shadowTexel"), (2 * reach) / SHADOW_SIZE);
    gl.uniform3fv(uniform("eye"), view.eye);
    gl.uniform3fv(uniform("sun"), SUN[2]);
    gl.uniform3fv(uniform("ring"), ring ? [ring[0], ring[2], 1] : [0, 0, 0]);
    gl.uniform1i(uniform("isFloor"), 1);
    floor.draw(uniform);
    gl.uniform1i(uniform("isFloor"), 0);
    for (const batch of solid) batch.draw(uniform);
    gl.enable(gl.BLEND);
    clear.draw(uniform);
    gl.disable(gl.BLEND);
  }

  /**
   * @param {WebGLFramebuffer | null} target
   * @param {number} width
   * @param {number} height
   */
  #begin(target, width, height) {
    const gl = this.#gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }
}

/**
 * The sun's view. It moves by whole texels, so that shadows keep still while the camera follows someone.
 * @param {Vec3} centre
 * @param {number} reach
 */
function sunlightAt(centre, reach) {
  const [right, up, back] = SUN;
  const texel = (2 * reach) / SHADOW_SIZE;
  const origin = [right, up].reduce((point, axis) => add(point, axis, -(dot(centre, axis) % texel)), centre);
  return matrix(origin, [
    [right, 1 / reach, 0],
    [up, 1 / reach, 0],
    [back, -1 / (2 * reach + 10), 0],
    [back, 0, 1],
  ]);
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} filter
 */
function createTexture(gl, filter) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
  return texture;
}

/** @typedef {(name: string) => WebGLUniformLocation | null} Uniforms */

/**
 * Compiles a program, and returns a function that switches to it.
 * @param {WebGL2RenderingContext} gl
 * @param {string} fragmentSource
 * @returns {() => Uniforms}
 */
function link(gl, fragmentSource) {
  const program = gl.createProgram();
  for (const source of [PLACE, fragmentSource]) {
    const shader = gl.createShader(source === PLACE ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    if (!shader) continue;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? "");
  return () => {
    gl.useProgram(program);
    return (name) => gl.getUniformLocation(program, name);
  };
}
