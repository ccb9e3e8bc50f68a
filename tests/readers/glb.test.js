import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { validateBytes } from "gltf-validator";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MILLIMETRE, ours, pathOf, worstError } from "./scenes.js";

const bar = () => new Uint8Array(readFileSync(pathOf("bar.glb")));

/** The file, with the keys of one node's rotation changed in place. */
function withRotations(node, change) {
  const bytes = bar();
  const length = new DataView(bytes.buffer).getUint32(12, true);
  const gltf = JSON.parse(new TextDecoder().decode(bytes.subarray(20, 20 + length)));
  const [{ channels, samplers }] = gltf.animations;
  const channel = channels.find(({ target }) => gltf.nodes[target.node].name === node && target.path === "rotation");
  const { bufferView, byteOffset = 0, count } = gltf.accessors[samplers[channel.sampler].output];
  const start = 28 + length + (gltf.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
  for (let key = 0; key < count; key++) {
    const quaternion = new Float32Array(bytes.buffer, start + 16 * key, 4);
    quaternion.set(change([...quaternion]));
  }
  return bytes;
}

async function complaints(bytes) {
  const { issues } = await validateBytes(bytes, { maxIssues: 0 });
  return issues.messages.filter(({ severity }) => severity <= 1).map(({ code }) => code);
}

async function play(bytes) {
  const { scene, animations } = await new GLTFLoader().parseAsync(bytes.buffer, "");
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(animations[0]).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  const nodes = new Map();
  scene.traverse((node) => nodes.set(node.name, node));
  return (name, frame) => {
    action.reset().play();
    // Times in the file are 32-bit, so a frame's own time may fall just before its key.
    mixer.setTime(Math.fround(frame / 30) + 1e-6);
    return (joint) => nodes.get(`${name}_${joint}`);
  };
}

async function errorThroughThree(bytes) {
  const at = await play(bytes);
  return worstError((agent, frame) =>
    ours.names.map(at(agent, frame)).map((node) => node.getWorldPosition(new Vector3()).toArray()),
  );
}

test("the validator finds no error and no warning in the bar", async () => {
  assert.deepEqual(await complaints(bar()), []);
});

test("the validator does object to a quaternion that is not of unit length", async () => {
  const codes = await complaints(withRotations("john_head", (parts) => parts.map((part) => part * 0.9)));
  assert.ok(codes.includes("ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION"));
});

test("three.js puts every joint within a millimetre of ours in every frame", async (context) => {
  const error = await errorThroughThree(bar());
  context.diagnostic(`worst: ${(error / MILLIMETRE).toFixed(3)} mm`);
  assert.ok(error < MILLIMETRE);
});

test("three.js shows up a quaternion in the wrong order, which the validator accepts", async () => {
  const bytes = withRotations("john_leftLowerArm", ([x, y, z, w]) => [w, x, y, z]);
  assert.deepEqual(await complaints(bytes), []);
  assert.ok((await errorThroughThree(bytes)) > MILLIMETRE);
});

test("in three.js an agent has no size until it comes in", async () => {
  const [at, [[entrance]]] = [await play(bar()), ours.agents.john];
  assert.deepEqual(
    [entrance - 1, entrance].map((frame) => at("john", frame)("hips").scale.x),
    [0, 1],
  );
});
