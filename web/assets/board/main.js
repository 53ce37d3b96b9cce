import { dayAt } from "../lib/calendar.js";
import { loadCredentials, subjectOf } from "../lib/credentials.js";
import { byId, element, find, setNote, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { translatePage } from "../lib/language.js";
import { askToSignIn, showMasthead } from "../lib/masthead.js";
import { describe, text as sharedText } from "../lib/text.js";
import { followView, goTo, linkTo, readView } from "../lib/view.js";
import { Feed } from "./feed.js";
import { DayPicker } from "./picker.js";
import { Podium } from "./podium.js";
import { Rows } from "./rows.js";
import { Spread } from "./spread.js";
import { showStatus } from "./status.js";
import { showCountdown, showSummary } from "./summary.js";
import { text } from "./text.js";
import { Tracker } from "./tracker.js";
import { WalkerCard } from "./walker.js";

const credentials = loadCredentials();
const self = subjectOf(credentials.token) ?? "";
const feed = new Feed(credentials.strongest, showBoard);
const tracker = new Tracker(credentials.strongest, showWalker);
const picker = new DayPicker(Boolean(credentials.strongest));
const top = new Rows(byId("top"), { marksRises: true });
const card = new WalkerCard();
const podium = new Podium();
const spread = new Spread();
const lookUp = find("user", HTMLInputElement);

/** @type {import("../lib/view.js").View | undefined} */
let view;
let shownDay = "";

/** @returns {import("./row.js").Context} */
function rowContext() {
  return {
    longest: feed.board?.top[0]?.totalCount ?? 1,
    chosen: (credentials.strongest && view?.user) || self,
    self,
    link: credentials.key ? (user) => linkTo({ ...view, user }) : undefined,
  };
}

function showBoard() {
  const { board } = feed;
  const today = board && view?.day ? dayAt(feed.now(), board.timezone) : (board?.day ?? "");
  const context = rowContext();
  showStatus(feed, Boolean(board && board.day < today));
  showSummary(board, today);
  showCountdown(board, feed.now());
  if (board) picker.show(board.day, today);

  // Ranks on another day are not rises or falls.
  if (board?.day !== shownDay) top.clear();
  shownDay = board?.day ?? "";
  top.show(board?.top ?? [], context);
  byId("expand").hidden = (board?.top.length ?? 0) <= 10;

  podium.show(board && !context.chosen ? board.top : []);
  tracker.follow(context.chosen, board);
  // Adding steps takes the key as well as a token, as in the demo's link: real walkers get no such buttons.
  byId("add-steps").hidden = !credentials.key || context.chosen !== self || board?.day !== today;
  showWalker();
}

function showWalker() {
  card.show(tracker, rowContext());
  spread.show(feed.board?.spread ?? [], tracker.walker?.standing.totalCount ?? 0);
}

/** @param {import("../lib/view.js").View} next */
function showView(next) {
  const sameDay = view && view.day === next.day;
  view = next;
  lookUp.value = next.user ?? "";
  byId("to-today").hidden = !next.day;
  if (sameDay) showBoard();
  else feed.follow(next.day);
}

/** @param {number} steps */
function addStepsButton(steps) {
  const button = element("button", { type: "button" }, `+${number(steps)}`);
  button.onclick = async () => {
    const error = await tracker.addSteps(steps);
    setNote(byId("upload-error"), error ? describe(error) : "");
  };
  return button;
}

translatePage({ ...sharedText, ...text });
document.title = `${text.title} · steprank`;
showMasthead("./", credentials);
byId("add-steps").append(...[100, 1_000, 5_000].map(addStepsButton));
byId("notice-sign-in").onclick = askToSignIn;
byId("pause").onclick = () => (feed.state === "paused" ? feed.resume() : feed.pause());
byId("expand").onclick = () => {
  setText(byId("expand"), byId("board").classList.toggle("expanded") ? text.showFewer : text.showAll);
};
lookUp.placeholder = text.lookUpLabel;
byId("look-up").hidden = !credentials.key;
byId("look-up").onsubmit = (event) => {
  event.preventDefault();
  goTo({ ...readView(), user: lookUp.value.trim() });
};
followView(showView);
setInterval(() => showCountdown(feed.board, feed.now()), 250);
