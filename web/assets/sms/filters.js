import { byId, element, find } from "../lib/dom.js";
import { goTo, readView } from "../lib/view.js";
import { lastDays } from "./search.js";
import { text } from "./text.js";
import { deliveries, matchedFields } from "./types.js";

/** The search form. Each control's name is its name in the page's address. */
export class Filters {
  #form = find("filters", HTMLFormElement);

  /** @param {() => string} today */
  constructor(today) {
    byId("matched").append(
      ...matchedFields.map((name) => element("label", { class: "field" }, text[name], element("input", { name }))),
    );
    byId("deliveries").append(...deliveries.map((value) => this.#deliveryChoice(value)));
    byId("spans").append(...[1, 7, 30, 365].map((count) => this.#spanButton(count, today)));
    byId("clear").onclick = () => goTo({});
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#search();
    };
  }

  /** @param {import("../lib/view.js").View} view */
  show(view) {
    for (const control of this.#form.elements) {
      if (control instanceof HTMLInputElement && control.type === "checkbox") {
        control.checked = view[control.name]?.split(",").includes(control.value) ?? false;
      } else if (control instanceof HTMLInputElement || control instanceof HTMLSelectElement) {
        control.value = view[control.name] ?? "";
      }
    }
    // A filter in force is never left folded away.
    find("more", HTMLDetailsElement).open ||= matchedFields.some((name) => view[name]);
  }

  /** @param {import("../lib/view.js").View} [changes] */
  #search(changes) {
    const form = new FormData(this.#form);
    const fields = [...form.keys()].map((name) => [name, form.getAll(name).join(",").trim()]);
    const { rows, order } = readView();
    goTo({ ...Object.fromEntries(fields), rows, order, ...changes });
  }

  /** @param {import("./types.js").Delivery} value */
  #deliveryChoice(value) {
    const box = element("input", { type: "checkbox", name: "delivery", value });
    box.onchange = () => this.#form.requestSubmit();
    return element("label", { class: "choice", "data-tone": value }, box, text.deliveries[value]);
  }

  /**
   * @param {number} count
   * @param {() => string} today
   */
  #spanButton(count, today) {
    const button = element("button", { type: "button" }, text.lastDays(count));
    button.onclick = () => this.#search(lastDays(count, today()));
    return button;
  }
}
