import { request } from "../shared/api.js";
import { dayAt } from "../shared/calendar.js";
import { loadCredentials } from "../shared/credentials.js";
import { byId, find, setNote, setText } from "../shared/dom.js";
import { translatePage } from "../shared/language.js";
import { askToSignIn, showMasthead } from "../shared/masthead.js";
import { describe, text as sharedText } from "../shared/text.js";
import { followView } from "../shared/view.js";
import { Daily } from "./daily.js";
import { Filters } from "./filters.js";
import { showMessages } from "./messages.js";
import { Pager } from "./pager.js";
import { countsQuery, lastDays, pageQuery, pagingOf, selectionOf } from "./search.js";
import { text } from "./text.js";

/** @typedef {import("../shared/view.js").View} View */

const credentials = loadCredentials();
const filters = new Filters(today);
const pager = new Pager();
const daily = new Daily();

/** The server's zone. Times are labelled with whichever zone they are shown in. */
let zone = "UTC";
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
  if (error?.denied) return lock(`${text.keyRefused} ${text.lockedHint}`);
  charted = { selection: error ? "" : JSON.stringify(selection), page: paging.page };
  setNote(byId("error"), error ? describe(error) : "");
  byId("results").hidden = !page.data;
  byId("figures").hidden = Boolean(error);
  if (counts) daily.show(counts.data?.smsDailyCounts ?? [], view.from.slice(0, 10), view.to.slice(0, 10));
  if (!page.data) return;
  showMessages(page.data.smsLogs.messages, zone);
  pager.show(paging, page.data.smsLogs.total);
}

/** @param {string} reason */
function lock(reason) {
  byId("viewer").hidden = byId("figures").hidden = true;
  byId("locked").hidden = false;
  setText(byId("locked-reason"), reason);
}

translatePage({ ...sharedText, ...text });
document.title = `${sharedText.sms} · steprank`;
showMasthead("sms", credentials);
byId("unlock").onclick = askToSignIn;
byId("close").onclick = () => find("details", HTMLDialogElement).close();

if (credentials.key) {
  const { data } = await request({ query: "{ board { timezone } }" }, credentials.key);
  zone = data?.board.timezone ?? zone;
  setText(byId("zone"), text.zone(zone));
  byId("viewer").hidden = false;
  followView(show);
} else {
  lock(text.lockedHint);
}
