import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startServer } from "../support/server.mjs";
import { expectAccessible, expectTexts, launch, open, signIn } from "./browser.mjs";

const markup = "<img src=x onerror=alert(1)> 你好 👋";
const phone = (n) => `+1202555${String(n).padStart(4, "0")}`;
const phones = (from, to) => Array.from({ length: from - to + 1 }, (_, index) => phone(from - index));

/** Messages 1 to 45, fifteen a day across a new year. Every fifth failed, and the last is pending. */
const messages = Array.from({ length: 45 }, (_, index) => ({
  messageId: `m${index + 1}`,
  phone: phone(index + 1),
  content: `Message ${index + 1}`,
  createTime: `${["2024-12-31", "2025-01-01", "2025-01-02"][Math.floor(index / 15)]} 23:59:${10 + index}`,
  loginName: index < 10 ? "shop" : "bank",
  delivery: index % 5 === 0 ? "FAILED" : "DELIVERED",
}));
Object.assign(messages[44], { delivery: null, content: markup, extra: { "<i>note</i>": "<b>bold</b>" } });

let browser, server;
before(async () => {
  browser = await launch();
  server = await startServer({ args: ["--timezone", "Asia/Shanghai", "--private"] });
  const record = "mutation($messages: [SmsInput!]!) { recordSms(messages: $messages) { outcome } }";
  const { recordSms } = await server.graphql(record, { messages });
  assert.deepEqual(recordSms, Array(45).fill({ outcome: "STORED" }));
});
after(() => Promise.all([browser?.close(), server?.close()]));

function openViewer(t) {
  const link = `${server.url}/sms#key=${server.smsReadKey}&from=2024-12-30T00:00&to=2025-01-02T23:59`;
  return open(t, browser, link, { timezoneId: "America/New_York" });
}

const listed = (page) => page.locator("#messages .phone");
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("pages follow one order across the new year, and any can be jumped to", async (t) => {
  const page = await openViewer(t);
  await expectTexts(listed(page), phones(45, 26));
  await expectTexts(page.getByRole("status"), ["1–20 of 45"]);
  await expectTexts(page.locator("#messages .sent").first(), ["2025-01-02 23:59:54"]);

  await press(page, "Next page");
  await expectTexts(listed(page), phones(25, 6));
  await page.getByRole("spinbutton", { name: "Page" }).fill("3");
  await press(page, "Go");
  await expectTexts(listed(page), phones(5, 1));

  await page.reload();
  await expectTexts(page.getByRole("status"), ["41–45 of 45"]);
  await page.getByLabel("Order").selectOption("Oldest first");
  await expectTexts(listed(page), phones(20, 1).reverse());
});

test("filters narrow the list and the chart", async (t) => {
  const page = await openViewer(t);
  const days = page.locator("#daily li .unseen");
  await expectTexts(days, [
    "Dec 30: 0",
    "Dec 31: Delivered 12 · Failed 3",
    "Jan 1: Delivered 12 · Failed 3",
    "Jan 2: Delivered 11 · Pending 1 · Failed 3",
  ]);

  await page.getByRole("checkbox", { name: "Failed" }).check();
  await expectTexts(listed(page), [41, 36, 31, 26, 21, 16, 11, 6, 1].map(phone));
  await page.getByText("More filters").click();
  await page.getByRole("textbox", { name: "Account" }).fill("shop");
  await press(page, "Search");
  await expectTexts(listed(page), [6, 1].map(phone));
  await expectTexts(days, ["Dec 30: 0", "Dec 31: Failed 2", "Jan 1: 0", "Jan 2: 0"]);

  await page.goBack();
  await page.goBack();
  await expectTexts(listed(page), phones(45, 26));
  await page.getByRole("textbox", { name: "Phone" }).fill(phone(17));
  await press(page, "Search");
  await expectTexts(listed(page), [phone(17)]);
  await page.getByRole("combobox", { name: "Log" }).selectOption("Pending log");
  await press(page, "Search");
  await page.getByText("No messages here").waitFor();
});

test("a message's text shows as text, in the list and in its details", async (t) => {
  const page = await openViewer(t);
  await expectTexts(page.locator("#messages .content").first(), [markup]);

  await page.getByRole("button", { name: `Details of the message to ${phone(45)}` }).press("Enter");
  await expectTexts(page.locator("#details-content"), [markup]);
  assert.deepEqual((await page.locator("#details-facts > *").allTextContents()).slice(-2), [
    "<i>note</i>",
    "<b>bold</b>",
  ]);
  assert.equal(await page.locator("main :is(img, b, i)").count(), 0);
  await expectAccessible(page);
});

test("a span that ends before it begins shows the server's reason", async (t) => {
  const page = await openViewer(t);
  await expectTexts(listed(page), phones(45, 26));
  await page.getByLabel("From", { exact: true }).fill("2025-02-01T00:00");
  await press(page, "Search");
  await page.getByRole("alert").getByText("endTime").waitFor();
  assert.ok(await page.getByRole("table").isHidden());
});

test("the viewer shows nothing without the right key", async (t) => {
  const page = await open(t, browser, `${server.url}/sms#key=wrong&from=2024-12-30T00:00`, {
    expected: /status of 401/,
  });
  await page.getByRole("heading", { name: "Sign in to read the SMS log" }).waitFor();
  assert.equal(await listed(page).count(), 0);

  await signIn(page, server.key);
  await expectTexts(listed(page), phones(45, 26));
});
