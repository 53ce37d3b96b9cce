import { element, setText } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { text } from "./text.js";

/**
 * What the rows of one table have in common.
 * @typedef {object} Context
 * @property {number} longest The total that fills a bar.
 * @property {string} chosen The id of the walker to mark.
 * @property {string} self The id of the viewer.
 * @property {((userId: string) => string) | undefined} link Where a name leads, for a viewer who may look users up.
 */

const letters = new Intl.Segmenter();
const riseShownFor = 4_000;

/** One walker's row, which lasts for as long as they are listed. */
export class Row {
  /** @type {number | null} */
  rank = null;
  #rank = element("span", { class: "rank" });
  #avatar = element("span", { class: "avatar", "aria-hidden": "true" });
  #name = element("a", { class: "name", dir: "auto" });
  #you = element("span", { class: "you", hidden: "" }, text.you);
  #rise = element("span", { class: "rise", role: "img", hidden: "" });
  #bar = element("span");
  #total = element("span", { class: "total" });
  #riseTimer = 0;

  element = element(
    "tr",
    {},
    element("td", {}, this.#rank),
    element("th", { scope: "row" }, element("div", { class: "who" }, this.#avatar, this.#name, this.#you, this.#rise)),
    element("td", {}, element("div", { class: "steps" }, element("span", { class: "bar" }, this.#bar), this.#total)),
  );

  /**
   * @param {import("./types.js").Entry} entry
   * @param {Context} context
   */
  show({ rank, userId, name, totalCount }, { longest, chosen, self, link }) {
    this.rank = rank;
    setText(this.#rank, rank === null ? "–" : number(rank));
    this.#rank.dataset.medal = rank !== null && rank <= 3 ? String(rank) : "";
    this.#rank.classList.toggle("long", rank !== null && rank >= 1_000);
    this.#showName(name || userId, userId);
    if (link) this.#name.href = link(userId);
    this.#you.hidden = userId !== self;
    this.element.classList.toggle("chosen", userId === chosen);
    this.#bar.style.width = `${Math.min(100, (100 * totalCount) / longest).toFixed(1)}%`;
    setText(this.#total, number(totalCount));
  }

  /** @param {number} [places] Left out for a walker who has just come onto the list. */
  showRise(places) {
    setText(this.#rise, places ? number(places) : text.newcomer);
    this.#rise.ariaLabel = places ? text.rose(number(places)) : text.newcomer;
    this.#rise.hidden = false;
    clearTimeout(this.#riseTimer);
    this.#riseTimer = setTimeout(() => this.hideRise(), riseShownFor);
  }

  hideRise() {
    this.#rise.hidden = true;
  }

  /**
   * @param {string} name
   * @param {string} userId
   */
  #showName(name, userId) {
    if (this.#name.textContent === name) return;
    this.#name.textContent = this.#name.title = name;
    this.#avatar.dataset.initial = letters.segment(name).containing(0)?.segment;
    const hue = [...userId].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0) * 47) % 360, 0);
    this.#avatar.style.setProperty("--hue", String(hue));
  }
}
