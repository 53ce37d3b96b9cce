// The links that `steprank demo` prints, as a visitor follows them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, startServer } from "../support/server.mjs";
import { expectAccessible, expectTexts, launch, middayZone, open, servePinnedFiles } from "./browser.mjs";

let browser, server;
before(async () => {
  browser = await launch();
  server = await startServer({ command: "demo", args: ["--timezone", middayZone().name] });
});
after(() => Promise.all([browser?.close(), server?.close()]));

async function printedLink(path) {
  const [, link] = await server.printed(new RegExp(`(${server.url}${path}#key=\\S+)\\s`));
  return link;
}

async function figure(locator) {
  return Number((await locator.textContent()).replaceAll(",", ""));
}

test("a visitor adds steps and climbs", async (t) => {
  const page = await open(t, browser, await printedLink("/"));
  // Ranks mean nothing until a refresh has taken the walkers in.
  await page.locator("#neighbours tr").nth(4).waitFor();
  const rank = await figure(page.locator("#pinned .rank"));
  const total = await figure(page.locator("#pinned .total"));

  await page.getByRole("button", { name: "+5,000" }).click();

  await eventually("the steps to count", async () => (await figure(page.locator("#pinned .total"))) >= total + 5000);
  await eventually("a better rank", async () => (await figure(page.locator("#pinned .rank"))) < rank);
  await page.getByRole("button", { name: "Pause" }).click();
  await expectAccessible(page);
});

test("the SMS viewer opens on a history of messages", async (t) => {
  const page = await open(t, browser, await printedLink("/sms"));
  await page.locator("#messages tr").nth(19).waitFor();
  assert.equal(await page.getByRole("list", { name: "Sent, by result" }).getByRole("listitem").count(), 30);
  await expectAccessible(page);
});

test("GraphiQL runs every example, the subscription among them", async (t) => {
  const link = await printedLink("/playground");
  const page = await open(t, browser, link, { prepare: servePinnedFiles });
  const tabs = page.getByRole("tablist", { name: "Select active operation" }).locator(".graphiql-tab-button");
  const result = page.getByRole("region", { name: "Result Window" });
  const examples = { Board: "board", Live: "topRanks", Upload: "uploadSteps", Standing: "standing", Sms: "smsLogs" };
  await expectTexts(tabs, Object.keys(examples));

  for (const [name, field] of Object.entries(examples)) {
    if (name !== "Board") {
      await tabs.filter({ hasText: name }).click();
      // GraphiQL parses and stores a tab's text after a pause, and until then would run it as the last tab's operation.
      await eventually("the tab to be parsed", () =>
        page.evaluate((name) => localStorage.getItem("graphiql:query")?.includes(` ${name}`), name),
      );
    }
    await page.getByRole("button", { name: /Execute query/ }).click();
    await result.getByText(`"${field}"`).waitFor();
    const first = await result.innerText();
    assert.doesNotMatch(first, /"errors"/);
    if (name === "Live") {
      const refreshedAt = (text) => text.match(/"refreshedAt": "(.+)"/)[1];
      await eventually("a second board", async () => refreshedAt(await result.innerText()) !== refreshedAt(first));
    }
  }
  const key = new URLSearchParams(new URL(link).hash.slice(1)).get("key");
  assert.ok(
    !(await page.evaluate(() => location.href + JSON.stringify(localStorage))).includes(key),
    "the key was kept",
  );
});

test("GraphiQL says so when its files cannot be reached", async (t) => {
  const page = await open(t, browser, `${server.url}/playground`, {
    expected: /Failed to load resource/,
    prepare: (page) => page.route(/@\d+\.\d+\.\d+\//, (route) => route.abort()),
  });
  await page.getByRole("heading", { name: "GraphiQL could not be loaded" }).waitFor();
});
