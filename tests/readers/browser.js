// Opens exported pages in Chromium, and notes all that a page should never do.

import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    // A machine with no graphics card draws in software.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
}

/** `faults` fills with console errors, exceptions, dialogues, and requests for anything but the page itself. */
export async function open(browser, path, fragment = "", options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  const [address, faults] = [pathToFileURL(path).href, []];
  page.setDefaultTimeout(120_000);
  page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`exception: ${error.message}`));
  page.on("dialog", (dialog) => faults.push(`dialogue: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url().split("#")[0] !== address && faults.push(`request: ${request.url()}`));
  await page.goto(address + fragment);
  await page.waitForSelector("#play[aria-pressed]");
  return { page, faults };
}

/** Waits until what has been asked for is drawn. */
export function drawn(page) {
  return page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}
