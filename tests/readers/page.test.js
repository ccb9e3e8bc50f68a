import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { drawn, launch, open } from "./browser.js";
import { MILLIMETRE, ours, pathOf, worstError } from "./scenes.js";

const browser = await launch();
after(() => browser.close());

/** A test on a page, which must also end with no console error and no request. */
function pageTest(name, file, fragment, body) {
  test(name, async (context) => {
    const { page, faults } = await open(browser, pathOf(file), fragment);
    context.after(() => page.close());
    await body(page, context);
    assert.deepEqual(faults, []);
  });
}

const frameOf = (page) => drawn(page).then(async () => Number(await page.inputValue("#frame")));
const textOf = (page, selector) => drawn(page).then(() => page.innerText(selector));
const pictureOf = (page) => drawn(page).then(() => page.locator("#view").screenshot());

/** Whether the scene now looks different from an earlier picture, beyond the compositor's noise. */
async function hasChanged(page, before) {
  const pictures = [before, await pictureOf(page)].map((png) => png.toString("base64"));
  return page.evaluate(async (pictures) => {
    const pixelsOf = async (text) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      return pen.getImageData(0, 0, image.width, image.height).data;
    };
    const [old, now] = await Promise.all(pictures.map(pixelsOf));
    return old.filter((value, index) => Math.abs(value - now[index]) > 24).length > 300;
  }, pictures);
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function drag(page, selector, [x, y], [toX, toY]) {
  const box = await page.locator(selector).boundingBox();
  await page.mouse.move(box.x + x, box.y + y);
  await page.mouse.down();
  await page.mouse.move(box.x + toX, box.y + toY, { steps: 2 });
  await page.mouse.up();
}

/** Clicks a limb's lane of the first agent, in a timeline that shows its first 360 frames. */
async function clickLane(page, lane, frame) {
  const { width } = await page.locator("#lanes").boundingBox();
  await page.click("#lanes", { position: { x: 132 + ((frame + 0.5) * (width - 142)) / 360, y: 56 + 18 * lane } });
}

pageTest("it plays and pauses, and the figures move", "bar.html", "#frame=200", async (page) => {
  await press(page, "l");
  const before = await pictureOf(page);
  assert.ok(!(await hasChanged(page, before)));
  await page.click("#play");
  await page.waitForFunction(() => document.getElementById("frame").valueAsNumber > 230);
  await press(page, "Space");
  const paused = await frameOf(page);
  assert.ok(await hasChanged(page, before));
  assert.equal(await frameOf(page), paused);
});

pageTest("it steps by keyboard, and scrubs by slider and by ruler", "bar.html", "", async (page) => {
  await press(page, "Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft");
  assert.equal(await frameOf(page), 31);
  const { width } = await page.locator("#lanes").boundingBox();
  await drag(page, "#lanes", [200, 10], [132 + (width - 142) / 2, 10]);
  assert.equal(await frameOf(page), 180);
  await page.click("#scrubber");
  assert.ok(Math.abs((await frameOf(page)) - 1200) < 20);
  await press(page, "End");
  assert.equal(await frameOf(page), 2399);
});

pageTest("a drag orbits the camera", "bar.html", "#frame=600", async (page) => {
  await press(page, "l");
  const before = await pictureOf(page);
  await drag(page, "#view", [100, 300], [300, 300]);
  assert.ok(await hasChanged(page, before));
});

pageTest(
  "an address opens at its frame and agent, and follows them",
  "bar.html",
  "#frame=700&agent=mary",
  async (page) => {
    assert.equal(await frameOf(page), 700);
    assert.equal(await textOf(page, "#inspector h2"), "mary");
    await press(page, "ArrowRight");
    await page.selectOption("#agent", "john");
    await page.waitForFunction(() => location.hash === "#frame=701&agent=john");
  },
);

pageTest("an address that makes no sense opens at the start", "bar.html", "#frame=soon&agent=%", async (page) => {
  assert.equal(await frameOf(page), 0);
});

pageTest("a bar is explained by its plan stack, and its rule's text and bindings", "bar.html", "", async (page) => {
  const sip = await page.evaluate(async () => {
    const { scene } = await import("viewer/main.js");
    const { agent, from, limbs } = scene.data.story.bars.findLast((bar) => scene.taskOf(bar).kind === "drink_t");
    location.hash = `frame=${from}&agent=${agent}`;
    return { agent, key: String(scene.lanesOf(limbs)[0] + 1) };
  });
  await drawn(page);
  await press(page, sip.key);
  const text = await textOf(page, "#inspector");
  assert.match(text, /customer_activity_i.*enjoy_the_drink.*drink_i.*if the Agent performs drink_i.*drink_t/s);
  assert.ok(text.includes(`Agent = ${sip.agent}`));
});

pageTest("a click on a bar shows what stood in its way", "interruption.html", "", async (page) => {
  await clickLane(page, 0, 70);
  assert.equal(await textOf(page, "#inspector h2"), "bow_t");
  assert.equal(await frameOf(page), 70);
  await page.click("#inspector button.row:has-text('interrupts sway_t over torso')");
  await page.click("#inspector section:has(h3:text('Interrupted')) button");
  assert.equal(await textOf(page, "#inspector h2"), "sway_t");
  assert.match(await textOf(page, "#inspector"), /sway_t is suspended/);
});

pageTest("the firings can be filtered, and a click goes to one", "bar.html", "#agent=john", async (page) => {
  await page.fill("#search", "greet_on_arrival");
  await drawn(page);
  assert.equal(await page.locator(".entry").count(), 1);
  await page.click(".entry");
  assert.equal(await frameOf(page), ours.agents.john[0][0]);
  assert.match(await textOf(page, "#inspector pre"), /^rule greet_on_arrival/);
});

pageTest(
  "its joints are within a millimetre of ours, read forwards or backwards",
  "bar.html",
  "",
  async (page, context) => {
    for (const isBackwards of [false, true]) {
      const json = await page.evaluate(async (isBackwards) => {
        const [{ scene }, { poseOf }] = await Promise.all([import("viewer/main.js"), import("viewer/motion.js")]);
        const frames = [...Array(scene.last + 1).keys()];
        const tracks = scene.agents.map(({ name, stays: [cursor] }) => {
          const poses = [];
          for (const frame of isBackwards ? frames.toReversed() : frames) {
            const value = cursor.read(frame);
            poses[frame] = value && poseOf(value, scene.data.scenery.joints).map(({ position }) => position);
          }
          return [name, poses];
        });
        return JSON.stringify(Object.fromEntries(tracks));
      }, isBackwards);
      const poses = JSON.parse(json);
      const error = worstError((agent, frame) => poses[agent][frame]);
      context.diagnostic(`worst: ${(error / MILLIMETRE).toFixed(3)} mm`);
      assert.ok(error < MILLIMETRE);
      assert.ok(worstError((agent, frame) => poses[agent][frame + 1] ?? poses[agent][frame]) > MILLIMETRE);
    }
  },
);

const HOSTILE = "</script><b>";

pageTest(
  "names and output stay text",
  "hostile.html",
  `#frame=5&agent=${encodeURIComponent(HOSTILE)}`,
  async (page) => {
    for (const selector of [".label", "#agent", "#inspector h2"])
      assert.ok((await textOf(page, selector)).includes(HOSTILE));
    await press(page, "a", "4");
    assert.ok((await textOf(page, "#inspector")).includes(`Agent = ${HOSTILE}`));
    for (const selector of ["#inspector pre", "#feed"]) assert.match(await textOf(page, selector), /<img src=x/);
    assert.equal(await page.locator("b, img").count(), 0);
  },
);

test("a page that logs an error, throws or asks for a file is caught", async () => {
  const faulty = '<img src="missing.png"><script>console.error("loud"); throw new Error("broken")</script></body>';
  const html = readFileSync(pathOf("hostile.html"), "utf8").replace("img-src data:", "img-src data: file:");
  writeFileSync(pathOf("faulty.html"), html.replace("</body>", faulty));
  const { faults } = await open(browser, pathOf("faulty.html"));
  for (const fault of [/console: loud/, /exception: broken/, /request: .*missing.png/])
    assert.match(faults.join("\n"), fault);
});
