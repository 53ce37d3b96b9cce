import { byId, element, setText } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { Identity } from "./identity.js";

/** The first three, large enough to read from across a room. */
export class Podium {
  #places = Array.from({ length: 3 }, () => {
    const identity = new Identity();
    const total = element("span", { class: "total" });
    const block = element("span", { class: "block" });
    const place = element("div", {}, identity.avatar, identity.name, total, block);
    byId("podium").append(place);
    return { place, identity, total, block };
  });

  /** @param {import("./types.js").Entry[]} entries */
  show(entries) {
    byId("podium").hidden = entries.length < this.#places.length;
    if (byId("podium").hidden) return;
    this.#places.forEach(({ place, identity, total, block }, index) => {
      const entry = entries[index];
      identity.show(entry);
      place.dataset.medal = String(entry.rank);
      setText(total, number(entry.totalCount));
      setText(block, String(entry.rank));
    });
  }
}
