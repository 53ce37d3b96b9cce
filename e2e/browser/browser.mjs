// Drives the Chromium on PATH, or the one that CHROMIUM names. It can reach loopback and nothing else.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { eventually } from "../support/server.mjs";

const pinnedFile = /^https:\/\/cdn\.jsdelivr\.net\/npm\/([\w-]+)@[\d.]+\/(.+)$/;

export function launch() {
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");
  return chromium.launch({
    executablePath,
    args: ["--no-proxy-server", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

/**
 * Opens a page for the length of a test, which fails if the console shows an error
 * that `expected` does not match. `prepare` runs before the page loads.
 */
export async function open(t, browser, url, { expected, prepare, ...options } = {}) {
  const context = await browser.newContext({ locale: "en-US", viewport: { width: 1280, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error" && !expected?.test(message.text())) errors.push(message.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, [], "errors in the console");
  });
  await prepare?.(page);
  await page.goto(url);
  return page;
}

/** Stands in for the CDN that a plain build names. The browser still checks the integrity hashes. */
export function servePinnedFiles(page) {
  return page.route(pinnedFile, async (route) => {
    const [, name, path] = route.request().url().match(pinnedFile);
    await route.fulfill({
      body: await readFile(new URL(`../../node_modules/${name}/${path}`, import.meta.url)),
      contentType: path.endsWith(".css") ? "text/css" : "text/javascript",
      headers: { "Access-Control-Allow-Origin": "*" },
    });
  });
}

/** Signs in by the button that a page shows in place of what it cannot. */
export async function signIn(page, secret) {
  await page.getByRole("main").getByRole("button", { name: "Sign in" }).click();
  await page.getByLabel("Key or user token").fill(secret);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

/** Waits until the elements' texts are exactly these, and shows the difference if they never are. */
export async function expectTexts(locator, expected) {
  let actual;
  await eventually("the texts", async () =>
    isDeepStrictEqual((actual = await locator.allTextContents()), expected),
  ).catch((error) => assert.deepEqual(actual ?? error, expected));
}

/** Checks the page as it stands, light and dark, on a desktop and on the narrowest phone. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 320],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 900 });
    // A row that is still fading in has too little contrast. With reduced motion no other starts to.
    await eventually("the page to be still", () => page.evaluate(() => document.getAnimations().length === 0));
    // Preloading would fetch the stylesheets, which is not the page's doing.
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} ${node.target}: ${node.failureSummary}`),
    );
    assert.deepEqual(found, [], `${colorScheme}, ${width} px`);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, "the page scrolls sideways");
  }
}

/** A zone where it is about noon, so that no test meets midnight, and its day some days ago. */
export function middayZone() {
  const offset = 12 - new Date().getUTCHours();
  return {
    name: `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset)}`,
    day: (ago) => new Date(Date.now() + (offset - 24 * ago) * 3_600_000).toISOString().slice(0, 10),
  };
}
