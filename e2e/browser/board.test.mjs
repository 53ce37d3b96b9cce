import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, startServer } from "../support/server.mjs";
import { expectAccessible, expectTexts, launch, middayZone, open, signIn } from "./browser.mjs";

const zone = middayZone();
let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

/** A server whose walkers have these totals today, reached in this order. */
async function serverWith(t, totals, args = []) {
  const server = await startServer({ args: ["--timezone", zone.name, ...args] });
  t.after(() => server.close());
  for (const [userId, total] of Object.entries(totals)) await upload(server, userId, total);
  return server;
}

function upload(server, userId, total, day) {
  const mutation =
    "mutation($userId: ID!, $total: Int, $day: Date) { uploadSteps(userId: $userId, totalCount: $total, day: $day) { id } }";
  return server.graphql(mutation, { userId, total, day });
}

const names = (page) => page.locator("#top .name");
const status = (page) => page.getByRole("status");

/** A row's glide and its mark are brief, so the page notes them as they happen. */
function watchMoves(row) {
  return row.evaluateHandle((row) => {
    const seen = {};
    new MutationObserver(() => {
      seen.glides ||= row.getAnimations().length > 0;
      seen.mark ??= row.querySelector(".rise:not([hidden])")?.ariaLabel;
    }).observe(row.parentElement, { childList: true });
    return seen;
  });
}

test("an upload moves a walker's row, and equal totals share a rank", async (t) => {
  const server = await serverWith(t, { ann: 9000, bob: 7000, cat: 7000, dan: 5000 });
  const page = await open(t, browser, server.url);
  await expectTexts(names(page), ["ann", "bob", "cat", "dan"]);
  await expectTexts(page.locator("#top .rank"), ["1", "2", "2", "4"]);
  await expectTexts(page.locator("#walkers, #total-steps, #entry"), ["4", "28,000", "1"]);

  const row = await page.locator("#top tr").last().elementHandle();
  const seen = await watchMoves(row);
  await upload(server, "dan", 12_345);

  await expectTexts(names(page), ["dan", "ann", "bob", "cat"]);
  await expectTexts(page.locator("#top .total"), ["12,345", "9,000", "7,000", "7,000"]);
  assert.equal(await row.evaluate((row) => row.sectionRowIndex), 0, "the row was rebuilt");
  assert.deepEqual(await seen.jsonValue(), { glides: true, mark: "up 3" });
});

test("with reduced motion a row is marked, but does not glide", async (t) => {
  const server = await serverWith(t, { ann: 9000, bob: 7000 });
  const page = await open(t, browser, server.url, { reducedMotion: "reduce" });
  await expectTexts(names(page), ["ann", "bob"]);
  const seen = await watchMoves(await page.locator("#top tr").last().elementHandle());

  await upload(server, "bob", 9500);

  await expectTexts(names(page), ["bob", "ann"]);
  assert.deepEqual(await seen.jsonValue(), { glides: false, mark: "up 1" });
});

test("a restart shows reconnecting, and then live again", async (t) => {
  const server = await serverWith(t, { ann: 9000, cat: 800, dan: 700 });
  const page = await open(t, browser, server.url, { expected: /WebSocket connection to .* failed/ });
  await expectTexts(names(page), ["ann", "cat", "dan"]);

  await server.stop();
  await expectTexts(status(page), ["Reconnecting"]);
  await expectTexts(names(page), ["ann", "cat", "dan"]);
  await expectAccessible(page);

  await server.start();
  await upload(server, "bob", 9500);
  await expectTexts(status(page), ["Live"]);
  await expectTexts(names(page), ["bob", "ann", "cat", "dan"]);
  await expectTexts(page.locator("#podium .name"), ["bob", "ann", "cat"]);
});

test("a silent server makes the board stale, and its socket is then given up", async (t) => {
  const server = await serverWith(t, { ann: 9000 });
  const page = await open(t, browser, server.url, {
    expected: /WebSocket connection to .* failed/,
    prepare: (page) => page.clock.install(),
  });
  await expectTexts(status(page), ["Live"]);

  server.signal("SIGSTOP");
  for (const state of ["Stale", "Reconnecting"]) {
    await eventually(state, async () => {
      await page.clock.runFor(1000);
      return (await status(page).textContent()) === state;
    });
  }
  server.signal("SIGCONT");
  await expectTexts(status(page), ["Live"]);
});

test("a paused board holds still until it is resumed", async (t) => {
  const server = await serverWith(t, {});
  const page = await open(t, browser, server.url);
  await page.getByText("No steps yet today").waitFor();

  await page.getByRole("button", { name: "Pause" }).press("Enter");
  await upload(server, "ann", 9000);
  await expectTexts(names(await open(t, browser, server.url)), ["ann"]);
  await expectTexts(status(page), ["Paused"]);
  assert.equal(await names(page).count(), 0);

  await page.getByRole("button", { name: "Resume" }).press("Enter");
  await expectTexts(names(page), ["ann"]);
});

test("a name that looks like markup shows as text", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const server = await serverWith(t, { "<b>ann</b>": 9000, bob: 100 });
  await server.graphql('mutation($name: String) { setUserName(userId: "bob", name: $name) { id } }', { name });
  const page = await open(t, browser, `${server.url}/#token=${server.token("bob")}`);

  await expectTexts(page.locator("main .name:visible"), ["<b>ann</b>", name, name, name, "<b>ann</b>", name]);
  assert.equal(await page.locator("main img, main b").count(), 0);
});

test("a token pins the viewer's own row, and leaves the address bar", async (t) => {
  const server = await serverWith(t, { me: 750 });
  const uploads = Array.from({ length: 249 }, (_, index) => ({ userId: `w${index}`, totalCount: 1000 + index }));
  await server.graphql(
    "mutation($uploads: [StepUpload!]!) { uploadStepsBatch(uploads: $uploads) { error { code } } }",
    { uploads },
  );
  await upload(server, "me", 4321, zone.day(29));
  const page = await open(t, browser, `${server.url}/#token=${server.token("me")}`);

  await expectTexts(page.locator("#pinned :is(.rank, .name, .total)"), ["250", "me", "750"]);
  await expectTexts(page.locator("#walker-percent, #walker-goal"), ["Top 100%", "250 steps to the next rank"]);
  await expectTexts(page.locator("#neighbours .name"), ["w3", "w2", "w1", "w0", "me"]);
  await expectTexts(page.locator("#entry"), ["1,050"]);
  assert.equal(await names(page).count(), 200);
  const days = await page.getByRole("list", { name: "Last 30 days" }).locator(".unseen").allTextContents();
  assert.deepEqual(
    days.map((day) => day.split(": ")[1]),
    ["4,321 steps", ...Array(28).fill("0 steps"), "750 steps"],
  );
  assert.equal(page.url(), `${server.url}/`);
  assert.equal(await page.getByRole("group", { name: "Add steps" }).count(), 0);
});

test("a visitor goes back as far as yesterday, and further with the key", async (t) => {
  const server = await serverWith(t, { ann: 9000 });
  await upload(server, "bob", 8000, zone.day(1));
  await upload(server, "cat", 7000, zone.day(9));
  const page = await open(t, browser, server.url);
  const earlier = page.getByRole("button", { name: "Previous day" });

  await earlier.click();
  await expectTexts(names(page), ["bob"]);
  await expectTexts(page.locator("h1, #status"), ["Yesterday", "Earlier day"]);
  assert.equal(page.url(), `${server.url}/#day=${zone.day(1)}`);
  assert.ok(await earlier.isDisabled());
  await page.goBack();
  await expectTexts(names(page), ["ann"]);

  await page.goto(`${server.url}/#day=${zone.day(9)}`);
  await page.getByText("Sign in to see this board").waitFor();
  await signIn(page, server.key);
  await expectTexts(names(page), ["cat"]);

  await page.getByLabel("Day", { exact: true }).fill(zone.day(1));
  await page.getByLabel("User id").fill("bob");
  await page.keyboard.press("Enter");
  await expectTexts(page.locator("#walker-name, #walker-total, #walker-goal"), ["bob", "8,000", "In the lead"]);
});

test("a private board refuses a wrong key, and opens to a token", async (t) => {
  const server = await serverWith(t, { ann: 9000 }, ["--private"]);
  const page = await open(t, browser, `${server.url}/#key=wrong`);
  await expectTexts(status(page), ["Unavailable"]);

  await page.goto(`${server.url}/#token=${server.token("ann")}`);
  await page.locator("#pinned .name", { hasText: "ann" }).waitFor();
});

test("a Chinese browser gets the page in Chinese", async (t) => {
  const server = await serverWith(t, { ann: 9000 });
  const page = await open(t, browser, server.url, { locale: "zh-CN" });
  await expectTexts(page.locator("h1, #status, #scroller thead th"), ["今天", "实时", "名次", "用户", "步数"]);
  assert.equal(await page.locator("html").getAttribute("lang"), "zh-CN");
});
