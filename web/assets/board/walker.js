import { Chart, hasTick } from "../lib/chart.js";
import { byId, setNote, setText } from "../lib/dom.js";
import { number, percent, shortDay } from "../lib/format.js";
import { describe } from "../lib/text.js";
import { Rows } from "./rows.js";
import { text } from "./text.js";

/** @typedef {import("./types.js").Walker} Walker */

/** One walker's card, and their row pinned under the board. */
export class WalkerCard {
  #pinned = new Rows(byId("pinned"), { marksRises: true });
  #neighbours = new Rows(byId("neighbours"), { marksRises: false });
  #history = new Chart(byId("history-chart"), text.history);

  /**
   * @param {import("./tracker.js").Tracker} tracker
   * @param {import("./row.js").Context} context
   */
  show({ walker, error }, context) {
    byId("walker").hidden = !walker && !error;
    byId("walker-body").hidden = !walker;
    setNote(byId("walker-error"), error ? describe(error) : "");
    setText(byId("walker-name"), walker?.user.name || context.chosen);
    byId("walker-you").hidden = context.chosen !== context.self;
    if (!walker) {
      this.#pinned.clear();
      this.#neighbours.clear();
      return;
    }
    const { user, standing, neighbours } = walker;
    this.#pinned.show([{ ...standing, userId: user.id, name: user.name }], context);
    byId("neighbours-table").hidden = neighbours.length === 0;
    this.#neighbours.show(neighbours, context);
    showStanding(walker);
    this.#showHistory(walker);
  }

  /** @param {Walker} walker */
  #showHistory({ history, standing }) {
    // The history is read once; only its last day goes on changing.
    const days = history.with(-1, standing);
    const columns = days.map(({ day, totalCount }, index) => ({
      label: text.daySteps(shortDay(day), number(totalCount)),
      tick: hasTick(index, days.length, 3) ? shortDay(day) : "",
      parts: [{ value: totalCount, tone: day === standing.day ? "chosen" : "earlier" }],
    }));
    const sum = days.reduce((total, { totalCount }) => total + totalCount, 0);
    this.#history.draw(columns, text.average(number(Math.round(sum / days.length))));
  }
}

/** @param {Walker} walker */
function showStanding(walker) {
  const { rank, totalCount, topPercent } = walker.standing;
  setText(byId("walker-rank"), rank === null ? "–" : number(rank));
  setText(byId("walker-total"), number(totalCount));
  setText(byId("walker-percent"), topPercent === null ? "–" : text.topPercent(percent(topPercent)));
  setText(byId("walker-goal"), goal(walker));
}

/** @param {Walker} walker */
function goal({ user, standing }) {
  if (user.banned) return text.banned;
  if (standing.rank === null) return text.unranked;
  return standing.stepsToNextRank === null ? text.leading : text.toNextRank(standing.stepsToNextRank);
}
