import { wallClock } from "../lib/calendar.js";
import { byId, setNote, setText } from "../lib/dom.js";
import { text } from "./text.js";

/**
 * Says how current the board is and, when there is no table to show, why.
 * @param {import("./feed.js").Feed} feed
 * @param {boolean} past Whether the board is of an earlier day.
 */
export function showStatus({ state, board, refusal }, past) {
  const shown = past && state === "live" ? "past" : state;
  document.body.dataset.state = shown;
  setText(byId("status"), text.states[shown]);

  const pause = byId("pause");
  pause.hidden = state === "refused";
  pause.dataset.icon = state === "paused" ? "play" : "pause";
  pause.ariaLabel = pause.title = state === "paused" ? text.resume : text.pause;

  const held = board && (state === "paused" || state === "reconnecting" || state === "stale");
  setNote(byId("held"), held ? text.held[state](wallClock(board.refreshedAt, board.timezone).slice(11)) : "");

  const empty = board?.top.length === 0;
  byId("skeleton").hidden = Boolean(board || refusal);
  byId("scroller").hidden = !board || empty;
  byId("notice").hidden = !empty && !refusal;
  byId("notice-sign-in").hidden = !refusal?.denied;
  const [title, detail] = notice(refusal, past);
  setText(byId("notice-title"), title);
  setText(byId("notice-detail"), detail);
}

/**
 * @param {import("../lib/api.js").ApiError | undefined} refusal
 * @param {boolean} past
 */
function notice(refusal, past) {
  if (refusal?.denied) return [text.denied, text.deniedHint];
  if (refusal) return [text.refused, refusal.message];
  return past ? [text.emptyPast, ""] : [text.empty, text.emptyHint];
}
