import { request } from "../lib/api.js";
import { addDays } from "../lib/calendar.js";

const query = `query Walker($id: ID!, $day: Date!, $from: Date!, $withHistory: Boolean!) {
  user(userId: $id) { id name banned }
  standing(userId: $id, day: $day) { day totalCount rank topPercent stepsToNextRank sources { source totalCount } }
  neighbours: rankAround(userId: $id, day: $day, pageSize: 5) { rank userId name totalCount }
  history(userId: $id, from: $from, to: $day) @include(if: $withHistory) { day totalCount }
}`;

const upload = `mutation Walk($id: ID!, $steps: Int!, $source: String) {
  uploadSteps(userId: $id, stepCount: $steps, source: $source) { totalCount }
}`;

/** Keeps one walker's standing, neighbours and history in step with the board. */
export class Tracker {
  /** @type {import("./types.js").Walker | undefined} */
  walker;
  /** @type {import("../lib/api.js").ApiError | undefined} */
  error;

  #credential;
  #changed;
  #wanted = { id: "", day: "" };
  #boardFigures = "";
  #loading = false;
  #outdated = false;

  /**
   * @param {string} credential
   * @param {() => void} changed
   */
  constructor(credential, changed) {
    this.#credential = credential;
    this.#changed = changed;
  }

  /**
   * Asks the server only when somebody's steps have changed, or the last try failed.
   * @param {string} id "" for nobody.
   * @param {import("./types.js").Board | undefined} board
   */
  follow(id, board) {
    const day = board?.day ?? "";
    const figures = `${board?.userCount} ${board?.totalSteps} ${this.error?.passing ? board?.version : ""}`;
    if (id !== this.#wanted.id || day !== this.#wanted.day) {
      this.#wanted = { id, day };
      this.walker = this.error = undefined;
    } else if (figures === this.#boardFigures || (this.error && !this.error.passing)) {
      return;
    }
    this.#boardFigures = figures;
    this.#refresh();
  }

  /**
   * Adds to the walker's leading source, since a day's total is its highest source and not their sum.
   * @param {number} steps
   */
  async addSteps(steps) {
    const [leading] = this.walker?.standing.sources.toSorted((a, b) => b.totalCount - a.totalCount) ?? [];
    const variables = { id: this.#wanted.id, steps, source: leading?.source };
    const { error } = await request({ query: upload, variables }, this.#credential);
    this.#refresh();
    return error;
  }

  /** One request at a time, so that a slow server is not buried and answers cannot cross. */
  async #refresh() {
    this.#outdated = true;
    if (this.#loading) return;
    this.#loading = true;
    while (this.#outdated && this.#wanted.id && this.#wanted.day) {
      this.#outdated = false;
      await this.#load();
    }
    this.#loading = false;
  }

  async #load() {
    const wanted = this.#wanted;
    const variables = { ...wanted, from: addDays(wanted.day, -29), withHistory: !this.walker };
    const { data, error } = await request({ query, variables }, this.#credential);
    if (wanted !== this.#wanted) return;
    this.error = error;
    if (data) this.walker = { ...this.walker, ...data };
    this.#changed();
  }
}
