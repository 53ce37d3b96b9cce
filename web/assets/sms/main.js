import { request } from "../lib/api.js";
import { dayAt } from "../lib/calendar.js";
import { loadCredentials } from "../lib/credentials.js";
import { byId, find, setNote, setText } from "../lib/dom.js";
import { translatePage } from "../lib/language.js";
import { askToSignIn, showMasthead } from "../lib/masthead.js";
import { describe, text as sharedText } from "../lib/text.js";
import { followView } from "../lib/view.js";
import { Daily } from "./daily.js";
import { Filters } from "./filters.js";
import { showMessages } from "./messages.js";
import { Pager } from "./pager.js";
import { countsQuery, lastDays, pageQuery, pagingOf, selectionOf } from "./search.js";
import { text } from "./text.js";

/** @typedef {import("../lib/view.js").View} View */

const credentials = loadCredentials();
const filters = new Filters(today);
const pager = new Pager();
const daily = new Daily();

/** The server's zone, once it has said. */
let zone = "";
/** @type {View | undefined} */
let latest;
let charted = { selection: "", page: 0 };

function today() {
  return dayAt(Date.now(), zone);
}

/** @param {View} asked */
async function show(asked) {
  const view = (latest = { ...lastDays(30, today()), ...asked });
  const selection = selectionOf(view);
  const paging = pagingOf(view);
  // Turning a page leaves the chart as it is.
  const turning = JSON.stringify(selection) === charted.selection && paging.page !== charted.page;
  filters.show(view);

  byId("viewer").ariaBusy = "true";
  const [page, counts] = await Promise.all([
    request({ query: pageQuery, variables: { ...selection, ...paging } }, credentials.key),
    turning ? undefined : request({ query: countsQuery, variables: selection }, credentials.key),
  ]);
  if (view !== latest) return;
  byId("viewer").ariaBusy = "false";

  const error = page.error ?? counts?.error;
  if (error?.denied) return lock(error);
  charted = { selection: error ? "" : JSON.stringify(selection), page: paging.page };
  setNote(byId("error"), error ? describe(error) : "");
  byId("results").hidden = !page.data;
  byId("figures").hidden = Boolean(error);
  if (counts) daily.show(counts.data?.smsDailyCounts ?? [], view.from.slice(0, 10), view.to.slice(0, 10));
  if (!page.data) return;
  showMessages(page.data.smsLogs.messages, zone);
  pager.show(paging, page.data.smsLogs.total);
}

/** @param {import("../lib/api.js").ApiError} [error] Left out when there is no key to try. */
function lock(error) {
  const reason = error?.denied ? text.keyRefused : error ? describe(error) : "";
  byId("viewer").hidden = byId("figures").hidden = true;
  byId("locked").hidden = false;
  setText(byId("locked-reason"), reason || text.lockedHint);
}

translatePage({ ...sharedText, ...text });
document.title = `${sharedText.sms} · steprank`;
showMasthead("sms", credentials);
byId("unlock").onclick = askToSignIn;
byId("close").onclick = () => find("details", HTMLDialogElement).close();

const answer = credentials.key ? await request({ query: "{ smsTimezone }" }, credentials.key) : {};
if (answer.data) {
  zone = answer.data.smsTimezone;
  setText(byId("zone"), text.zone(zone));
  byId("viewer").hidden = false;
  followView(show);
} else {
  lock(answer.error);
}
