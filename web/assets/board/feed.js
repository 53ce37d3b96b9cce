import { Subscription } from "../lib/subscription.js";

/**
 * @typedef {import("./types.js").Board} Board
 * @typedef {"loading" | "live" | "paused" | "reconnecting" | "stale" | "refused"} State
 */

const query = `subscription Board($day: Date) {
  topRanks(day: $day) {
    day timezone resetsAt closesAt version refreshedAt userCount totalSteps threshold
    top { rank userId name totalCount }
    spread { from to userCount }
  }
}`;

/** Five missed refreshes. */
const staleAfter = 5_000;

/** A smaller difference is the network's delay, and following it would make the countdown stutter. */
const clockTolerance = 3_000;

/** The boards of one day as they arrive, and how far the latest can be trusted. */
export class Feed {
  /** @type {State} */
  state = "loading";
  /** @type {Board | undefined} */
  board;
  /** @type {import("../lib/api.js").ApiError | undefined} */
  refusal;

  #credential;
  #changed;
  /** @type {string | undefined} */
  #day;
  /** @type {Subscription | undefined} */
  #subscription;
  #staleTimer = 0;
  #fresh = false;
  #clockOffset = 0;

  /**
   * @param {string} credential
   * @param {() => void} changed
   */
  constructor(credential, changed) {
    this.#credential = credential;
    this.#changed = changed;
    // A hidden tab costs the server nothing, and a woken laptop connects again at once.
    document.addEventListener("visibilitychange", () => {
      if (this.state !== "paused" && this.state !== "refused") this.resume();
    });
  }

  /** The time by the server's clock, since a wall display's own may be far off. */
  now() {
    return Date.now() + this.#clockOffset;
  }

  /** @param {string | undefined} day Undefined follows today across midnight. */
  follow(day) {
    this.#day = day;
    this.board = undefined;
    this.resume();
  }

  pause() {
    this.#subscription?.stop();
    this.#enter("paused");
  }

  resume() {
    this.#subscription?.stop();
    this.refusal = undefined;
    this.#enter("loading");
    if (document.hidden) return;
    this.#subscription = new Subscription({ query, variables: { day: this.#day } }, this.#credential, {
      next: ({ topRanks }) => this.#receive(topRanks),
      dropped: () => this.#enter("reconnecting"),
      refused: (error) => {
        this.refusal = error;
        this.board = undefined;
        this.#enter("refused");
      },
    });
  }

  /** @param {Board} board */
  #receive(board) {
    if (board.version !== this.board?.version) {
      // Only a board that follows another on the same connection is known to be new.
      if (this.state === "live") this.#setClock(Date.parse(board.refreshedAt));
      this.#expectAnother();
    }
    this.board = board;
    this.#enter(this.#fresh ? "live" : "stale");
  }

  /** @param {number} serverTime */
  #setClock(serverTime) {
    if (Math.abs(serverTime - this.now()) > clockTolerance) this.#clockOffset = serverTime - Date.now();
  }

  #expectAnother() {
    this.#fresh = true;
    clearTimeout(this.#staleTimer);
    this.#staleTimer = setTimeout(() => {
      this.#fresh = false;
      if (this.state === "live") this.#enter("stale");
    }, staleAfter);
  }

  /** @param {State} state */
  #enter(state) {
    this.state = state;
    this.#changed();
  }
}
